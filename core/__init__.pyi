from .checking import check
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
from .media.datasets import Dataset, Sample
from .media.files import write_csv
from .media.tables import read_mot, read_number, read_table
from .media.writers import InputInfo, Writer, write_picture
from .model import Model, load
from .resources import once
from .running import run
from .truth.files import read_array, read_mot_truth, read_truth_frames
from .tuning.study import tune
from .values.arrays import Floats, Image, Map, Maps, Mask, resize, to_grey, to_rgb, to_unit_range
from .values.attention import Density, Evidence, Match, Matches, Network, ScanPath
from .values.filters import (
    Filter,
    FilterBank,
    Filters,
    LevelChanges,
    LevelMasks,
    Levels,
    Patches,
    Pyramids,
)
from .values.geometry import Boxes, Tracks
from .values.layers import Layers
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
    Description,
    Descriptions,
    Exposure,
    Objects,
    Shift,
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
from .values.truth import ClipLabels, Truth

__all__ = [
    "PALETTE",
    "ROC_GRID",
    "Box",
    "Boxes",
    "CameraState",
    "Caveats",
    "Change",
    "Changes",
    "ClipLabels",
    "Clock",
    "Count",
    "Crop",
    "Crops",
    "Curve",
    "Dataset",
    "Density",
    "Description",
    "Descriptions",
    "Event",
    "Events",
    "Evidence",
    "Exposure",
    "Feature",
    "FeatureTables",
    "Features",
    "Filter",
    "FilterBank",
    "Filters",
    "Floats",
    "Fraction",
    "Graph",
    "GraphError",
    "Image",
    "InputError",
    "InputInfo",
    "Kind",
    "Layers",
    "Lazy",
    "LevelChanges",
    "LevelMasks",
    "Levels",
    "Map",
    "Maps",
    "Mask",
    "Match",
    "Matches",
    "Memory",
    "MemoryFileError",
    "Model",
    "Network",
    "NonNegative",
    "Objects",
    "Origin",
    "Patches",
    "Positive",
    "Pyramids",
    "Reason",
    "Recording",
    "Region",
    "Regions",
    "Sample",
    "ScanPath",
    "Score",
    "ScoreTables",
    "Scores",
    "Seconds",
    "Shift",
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
    "check",
    "compare",
    "export",
    "hook",
    "kernel",
    "load",
    "node",
    "once",
    "outline",
    "read_archive",
    "read_array",
    "read_mot",
    "read_mot_truth",
    "read_number",
    "read_table",
    "read_truth_frames",
    "resize",
    "run",
    "thumbnail",
    "to_grey",
    "to_rgb",
    "to_unit_range",
    "tune",
    "write_archive",
    "write_csv",
    "write_picture",
]
