"""Time per node."""

from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any


class Stopwatch:
    """A node's very first call loads libraries and kernels, so it is counted apart, as start-up."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.startup: dict[str, float] = {}
        self._started: set[str] = set()
        self._within = 0.0

    def reset(self) -> None:
        self.seconds, self.startup = defaultdict(float), {}

    def time(self, path: str, function: Callable[..., Any], *values: Any) -> Any:
        """Time spent in steps that the node pulls through a lazy port is theirs, not its own."""
        outer, self._within, start = self._within, 0.0, perf_counter()
        result = function(*values)
        spent = perf_counter() - start
        if path in self._started:
            self.seconds[path] += spent - self._within
        else:
            self.startup[path] = spent - self._within
            self._started.add(path)
        self._within = outer + spent
        return result
