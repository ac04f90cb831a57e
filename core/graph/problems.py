"""Places in graph files, and the mistakes found at them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tectum.errors import GraphError

SETTING = "--set "


@dataclass(frozen=True)
class Where:
    """A line of a file, or a setting such as `--set fusion=...`."""

    source: Path | str
    line: int = 0

    @property
    def folder(self) -> Path:
        """What a relative path written here is relative to."""
        return self.source.parent if isinstance(self.source, Path) else Path.cwd()

    @property
    def is_setting(self) -> bool:
        return str(self.source).startswith(SETTING)

    def __str__(self) -> str:
        name = str(self.source).removeprefix(f"{Path.cwd()}{os.sep}")
        return f"{name}:{self.line}" if self.line else name


@dataclass(frozen=True)
class Located:
    value: Any
    where: Where


class Problems:
    """Collects mistakes, so that all of them are reported at once."""

    def __init__(self) -> None:
        self._found: dict[tuple[Where, str], None] = {}

    def add(self, where: Where, message: str) -> None:
        self._found[where, message] = None

    def raise_if_any(self) -> None:
        ordered = sorted(self._found, key=lambda found: (str(found[0].source), found[0].line))
        if ordered:
            raise GraphError("\n".join(f"{where}: {message}" for where, message in ordered))
