"""The frames of a replay, which are decoded only if something asks for their pixels."""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock

from tectum.media.footage import Footage, Frame
from tectum.values.arrays import Image, Size

TIME_TOLERANCE = 1e-6  # seconds


class FramesOnDemand:
    """Asking in order of time is cheap. Going back opens the input again."""

    def __init__(self, reopen: Callable[[], Footage] | None) -> None:
        self._reopen = reopen
        #: The first frame, once it is known. It stands for all if the input cannot be reopened.
        self.first: Frame | None = None
        self._footage: Footage | None = None
        self._frames: Iterator[Frame] = iter(())
        self._current: Frame | None = None
        self._asked = 0.0
        self._lock = Lock()  # writers ask from threads of their own

    def frame(self, index: int, time: float) -> Frame:
        return Frame(index, time, partial(self._render, time))

    def close(self) -> None:
        if self._footage:
            self._footage.close()
        self._footage = None
        self._current = None

    def _render(self, time: float, size: Size, grey: bool) -> Image:
        if self.first and (time <= self.first.time or self._reopen is None):
            return self.first.render(size, grey)
        with self._lock:
            return self._decode(time).render(size, grey)

    def _decode(self, time: float) -> Frame:
        assert self._reopen is not None
        if self._current is None or time < self._asked:
            self.close()
            self._footage = self._reopen()
            self._frames = self._footage.frames_near(time)
            self._current = next(self._frames, None) or self._from_start()
        self._asked = time
        while self._current.time < time - TIME_TOLERANCE and (frame := next(self._frames, None)):
            self._current = frame
        return self._current

    def _from_start(self) -> Frame:
        """For a file in which a seek has landed past the end."""
        assert self._reopen is not None
        self._footage = self._reopen()
        self._frames = self._footage.frames()
        return next(self._frames)
