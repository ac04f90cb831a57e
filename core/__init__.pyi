from .comparison.study import compare
from .errors import GraphError, InputError, MemoryFileError, TectumError, UsageError
from .graph.builder import Graph
from .graph.hooks import hook
from .graph.kinds import Kind
from .graph.memory import Memory, StoredMemory
from .graph.nodes import Lazy, node
from .history.export import export
from .kernels import kernel
from .media.archive import read_archive, write_archive
from .media.files import write_csv
from .media.tables import read_mot
from .media.writers import InputInfo, Writer, write_picture
from .model import Model, load
from .running import run
from .values.arrays import Floats, Image, Map, Maps, Mask, resize, to_grey, to_rgb, to_unit_range
from .values.geometry import Boxes, Tracks
from .values.normality import (
    Feature,
    Features,
    FeatureTables,
    Reason,
    Scores,
    ScoreTables,
    Surprise,
)
from .values.observations import (
    CameraState,
    Change,
    Changes,
    Crop,
    Crops,
    Objects,
    TileMotion,
    View,
    Views,
    Visitors,
)
from .values.painting import PALETTE, outline, thumbnail
from .values.quantities import Count, Fraction, NonNegative, Positive, Seconds
from .values.regions import Region, Regions
from .values.scores import ROC_GRID, Score
from .values.temporal import (
    Box,
    Caveats,
    Clock,
    Curve,
    Event,
    Events,
    Origin,
    Recording,
    Visit,
    Visits,
)
from .values.truth import Truth

__all__ = [
    "PALETTE",
    "ROC_GRID",
    "Box",
    "Boxes",
    "CameraState",
    "Caveats",
    "Change",
    "Changes",
    "Clock",
    "Count",
    "Crop",
    "Crops",
    "Curve",
    "Event",
    "Events",
    "Feature",
    "FeatureTables",
    "Features",
    "Floats",
    "Fraction",
    "Graph",
    "GraphError",
    "Image",
    "InputError",
    "InputInfo",
    "Kind",
    "Lazy",
    "Map",
    "Maps",
    "Mask",
    "Memory",
    "MemoryFileError",
    "Model",
    "NonNegative",
    "Objects",
    "Origin",
    "Positive",
    "Reason",
    "Recording",
    "Region",
    "Regions",
    "Score",
    "ScoreTables",
    "Scores",
    "Seconds",
    "StoredMemory",
    "Surprise",
    "TectumError",
    "TileMotion",
    "Tracks",
    "Truth",
    "UsageError",
    "View",
    "Views",
    "Visit",
    "Visitors",
    "Visits",
    "Writer",
    "compare",
    "export",
    "hook",
    "kernel",
    "load",
    "node",
    "outline",
    "read_archive",
    "read_mot",
    "resize",
    "run",
    "thumbnail",
    "to_grey",
    "to_rgb",
    "to_unit_range",
    "write_archive",
    "write_csv",
    "write_picture",
]
