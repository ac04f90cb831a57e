"""The built-in graphs."""

from pathlib import Path
from typing import Any

from tectum import hook

from .upgrade import upgraded


@hook
def tectum_graphs() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.yaml"))


@hook
def tectum_upgrade_graph(data: dict[str, Any]) -> dict[str, Any] | None:
    return upgraded(data)
