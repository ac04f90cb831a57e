"""The value from a moment ago, for differences that do not depend on the frame rate."""

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Delay(Generic[T]):
    def __init__(self, span: float) -> None:
        self._span = span
        self._earlier: deque[tuple[float, T]] = deque()

    def exchange(self, time: float, value: T) -> tuple[float, T]:
        """The latest time and value that are `span` old, or else the oldest. At first, these."""
        while len(self._earlier) > 1 and time - self._earlier[1][0] >= self._span - 1e-6:
            self._earlier.popleft()
        self._earlier.append((time, value))
        return self._earlier[0]
