"""Video files, through PyAV."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Event, get_ident
from typing import Any

import av
import numpy as np
from av.format import Flags
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from tectum.errors import InputError
from tectum.media.decoding import Decoder
from tectum.media.footage import DEFAULT_RATE, Footage, Frame, check_size
from tectum.media.timestamps import longest_end_gap
from tectum.values.arrays import Image, Size

#: Pixels in a second of footage. Under this, one thread keeps ahead of the nodes, and more would
#: only take their time.
LIGHT_DECODING = 4_000_000
#: A playlist may name only files. Timestamps that start again lower must not read as an overflow.
FILE_OPTIONS = {"protocol_whitelist": "file", "correct_ts_overflow": "0"}
FASTEST_RATE = 120  # frames a second; a guess above it is the unit of the timestamps, not a rate

#: Tags that are not UTF-8 must not stop a file. Only PyAV 18, the last for Python 3.11, needs this.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}


class Video(Footage):
    #: Once this is set, reading fails.
    stop: Event | None = None
    _decoder: Decoder | None = None

    def __init__(
        self,
        source: Path | str,
        rate: float | None = None,
        interval: float | None = None,
        **options: Any,
    ) -> None:
        self._interval = interval
        self._container = open_container(source, **options)
        try:
            self._open(rate)
        except BaseException:
            self.close()
            raise

    def _open(self, rate: float | None) -> None:
        container = self._container
        videos = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        if not videos or container.format.name == "tty" or videos[0].codec_context is None:
            raise InputError("it holds no video that can be decoded")
        best = container.streams.best("video")
        stream = self._stream = next((s for s in videos if s is best), videos[0])
        check_size((stream.codec_context.width, stream.codec_context.height))
        stream.codec_context.thread_type = "AUTO"
        pixels = stream.codec_context.width * stream.codec_context.height
        if 0 < pixels * (stream.guessed_rate or 0) < LIGHT_DECODING:
            stream.codec_context.thread_count = 1
        bare = container.format.flags & Flags.no_timestamps.value
        stamped = not bare and container.format.name not in ("mpjpeg", "jpeg_pipe")
        self.clocked = stamped and not self._interval
        stated = (stream.average_rate if stamped else None) or stream.guessed_rate
        self._reformatters: dict[object, VideoReformatter] = defaultdict(VideoReformatter)
        self._own_rate = float(stated or DEFAULT_RATE)
        rate = (None if self.clocked else rate) or self._own_rate
        #: The usual time from one frame to the next. Gaps lower the average rate, not the guess.
        self.period = self._interval or 1 / rate
        if self.clocked and 2 * rate < (stream.guessed_rate or 0) <= FASTEST_RATE:
            self.period = float(1 / (stream.guessed_rate or 1))
        self._decoder = Decoder(container, stream, self.period, clocked=self.clocked)
        if (first := self._decoder.first_frame) is None:
            raise InputError("none of its frames can be decoded")
        self.rotation = first.rotation
        size = (round(first.width * (stream.sample_aspect_ratio or 1)), first.height)
        super().__init__(
            size[::-1] if round(first.rotation / 90) % 2 else size,
            1 / self._interval if self._interval else rate,
            expected=self._expected() if stamped else None,
            started=_stated_start(container.metadata),
            clocked=self.clocked,
        )

    @property
    def stream(self) -> Any:
        return self._stream

    @property
    def decoder(self) -> Decoder:
        assert self._decoder is not None
        return self._decoder

    def frames(self, since: float = 0.0) -> Iterator[Frame]:
        """With `since`, start at a key frame at or before that time."""
        try:
            for position, coded in self.decoder.frames(since):
                if self.stop and self.stop.is_set():
                    raise InputError("the run was stopped before its end")
                assert coded.frame is not None
                self.count = position.index + 1
                self.seconds = position.time + self._duration(coded.frame)
                yield Frame(position.index, position.time, partial(self._render, coded.frame))
            self._judge()
        finally:
            self.close()

    def frames_near(self, time: float) -> Iterator[Frame]:
        return self.frames(time)

    def close(self) -> None:
        if self._decoder:
            self._decoder.close()
        self._container.close()

    def _duration(self, frame: av.VideoFrame) -> float:
        stated = float(frame.duration * (self._stream.time_base or 0)) if self.clocked else 0
        return stated if 0 < stated <= longest_end_gap(self.period) else self.period

    def _render(self, frame: av.VideoFrame, size: Size, grey: bool) -> Image:
        turns = round(frame.rotation / 90) % 4
        width, height = size[::-1] if turns % 2 else size
        if not grey and frame.format.name == "yuv420p" and width < frame.width:
            # FFmpeg has vector code for scaling, and for converting, but not for both at once.
            frame = self._reformat(frame, (width, height), "yuv422p")
        pixels = self._reformat(frame, (width, height), "gray" if grey else "rgb24").to_ndarray()
        return np.array(np.rot90(pixels, turns) if turns else pixels, np.uint8, order="C")

    def _reformat(self, frame: av.VideoFrame, size: Size, form: str) -> av.VideoFrame:
        reformatter = self._reformatters[size, form, get_ident()]
        return reformatter.reformat(frame, *size, form, interpolation="AREA", threads=1)

    def _expected(self) -> float | None:
        stated = self._stated_length()
        if stated and self._interval:
            return round(stated * self._own_rate) * self._interval
        return stated

    def _stated_length(self) -> float | None:
        stream, container = self._stream, self._container
        if container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)  # its duration shrinks with the file
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return container.duration / av.time_base if container.duration else None

    def _judge(self) -> None:
        """A truncated file raises nothing, so what was read is set against what is stated."""
        decoder = self.decoder
        # A corrupt timestamp lengthens what is stated, and moves no frame.
        stamped = decoder.latest_stamp - decoder.earliest_stamp + 1 / self._own_rate
        # A length stated for the whole file may be the sound's, which can outlast the picture.
        reached = 0 if self._stream.duration else decoder.reached
        read = max(self.seconds if self.clocked else 0, stamped, reached)
        stated = self._stated_length() if self.expected else None
        causes = ["some frames are damaged"] if decoder.damaged else []
        if stated and read < stated - max(2.5 / self._own_rate, 0.1):
            causes.append("the file ends early")
        if causes:
            of = f" of {self.expected:.1f} s" if self.expected else ""
            self.problem = f"{' and '.join(causes)}: read {self.seconds:.1f} s{of}"


def open_container(source: Path | str, **options: Any) -> Any:
    """A path is a file, and a string is an address."""
    name = source
    if isinstance(source, Path):
        name = str(source.absolute())  # so that it cannot read as a protocol
        options = {"options": dict(FILE_OPTIONS)}
    try:
        return av.open(name, "r", **LENIENT_TAGS, **options)
    except av.FFmpegError as error:
        if isinstance(source, Path) and _lacks_index(source):
            raise InputError(
                "it was cut short, or is still being written: it lacks the index (moov) that ends "
                "an MP4 or MOV"
            ) from None
        raise InputError(f"it cannot be opened as a video: {error.strerror}") from None


def _lacks_index(path: Path) -> bool:
    """Whether it starts as an MP4 or MOV does, and none of its whole boxes is the index."""
    if not path.is_file():
        return False
    kinds = []
    with suppress(OSError), path.open("rb") as file:
        start, length = 0, path.stat().st_size
        while len(header := file.read(16)) >= 8:
            size = int.from_bytes(header[:4])
            size = int.from_bytes(header[8:]) if size == 1 else size
            if size < 8 or start + size > length:
                break
            kinds.append(header[4:8])
            start = file.seek(start + size)
    return kinds[:1] in ([b"ftyp"], [b"wide"]) and b"moov" not in kinds


def _stated_start(metadata: dict[str, str]) -> datetime | None:
    try:
        start = datetime.fromisoformat(metadata.get("creation_time", ""))
    except ValueError:
        return None
    # A clock that was never set says 1904 or 1970.
    return start.astimezone() if start.year > 1980 else None
