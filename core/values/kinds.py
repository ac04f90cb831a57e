"""The types that the runner and the reports treat in ways of their own."""

from tectum.graph.kinds import kind_of
from tectum.values.arrays import Image, Map, Maps, Mask
from tectum.values.scores import Score
from tectum.values.temporal import Caveats, Clock, Events, Origin, Visits
from tectum.values.truth import Truth

IMAGE = kind_of(Image)
MAP = kind_of(Map)
MAPS = kind_of(Maps)
MASK = kind_of(Mask)
FLOAT = kind_of(float)
INT = kind_of(int)
BOOL = kind_of(bool)
SCORE = kind_of(Score)
EVENTS = kind_of(Events)
VISITS = kind_of(Visits)
CAVEATS = kind_of(Caveats)
CLOCK = kind_of(Clock)
ORIGIN = kind_of(Origin)
TRUTH = kind_of(Truth)

#: These list things which happened. Each item is given once, and never repeated.
OCCURRENCES = (EVENTS, VISITS)
#: These are known without decoding.
REPLAYABLE = (CLOCK, ORIGIN)
