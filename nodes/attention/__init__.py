"""Where attention goes, given a saliency map."""

from tectum import ScanPath, Writer, hook

from . import regions, scanpath

__all__ = ["regions", "scanpath"]


@hook
def tectum_writers() -> list[Writer]:
    return [
        Writer(ScanPath, ".csv", scanpath.write_path),
        Writer(ScanPath, ".csv", scanpath.write_paths, series=True),
    ]
