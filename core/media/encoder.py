"""Writes pictures as a video, each at its own time, counted from the first."""

from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import av
import cv2
from numpy.typing import NDArray

from tectum.values.arrays import Size

TICK = Fraction(1, 1000)


class Encoder:
    """A .mkv is lossless (FFV1). Any other file is H.264 for browsers, and needs even sides."""

    def __init__(self, path: Path, size: Size, rate: float, *, grey: bool = False) -> None:
        self._lossless = path.suffix == ".mkv"
        flags = {} if self._lossless else {"movflags": "faststart"}
        form = "matroska" if self._lossless else "mp4"
        self._file = av.open(str(path.absolute()), "w", form, {"fflags": "+bitexact", **flags})
        nominal = Fraction(rate).limit_denominator(1001)
        self._stream: Any
        if self._lossless:
            self._stream = self._file.add_stream("ffv1", nominal)
            self._stream.codec_context.pix_fmt = "gray" if grey else "bgr0"
        else:
            self._stream = self._file.add_stream(
                "libx264", nominal, {"preset": "ultrafast", "crf": "26"}
            )
            self._stream.codec_context.pix_fmt = "yuv420p"
        codec = self._stream.codec_context
        codec.width, codec.height = size
        codec.thread_count, codec.time_base = 1, TICK
        self._last, self._start = -1, -1.0

    def add(self, pixels: NDArray[Any], time: float) -> None:
        if self._lossless:
            frame = av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")
        else:
            planes: Any = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        self._start = time if self._last < 0 else self._start
        self._last = frame.pts = max(round((time - self._start) / TICK), self._last + 1)
        frame.time_base = TICK
        self._file.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._file:
            self._file.mux(self._stream.encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()
