"""The built-in graphs."""

from pathlib import Path

from tectum import hook


@hook
def tectum_graphs() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.yaml"))
