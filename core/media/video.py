"""Video files, through PyAV."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event, get_ident
from typing import Any

import av
import numpy as np
from av.format import Flags
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from tectum.errors import InputError
from tectum.media.footage import DEFAULT_RATE, Footage, Frame, check_size
from tectum.values.arrays import Image, Size

REWIND = 1.0  # seconds; a clock that steps back further has been reset, as in joined recordings
#: Pixels in a second of footage. Under this, one thread keeps ahead of the nodes, and more would
#: only take their time.
LIGHT_DECODING = 4_000_000

#: Tags that are not UTF-8 must not stop a file. Only PyAV 18, the last for Python 3.11, needs this.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}


class Video(Footage):
    #: Once this is set, reading fails.
    stop: Event | None = None

    def __init__(
        self,
        source: Path | str,
        rate: float | None = None,
        interval: float | None = None,
        **options: Any,
    ) -> None:
        self._interval = interval
        if isinstance(source, Path):
            # An absolute path cannot read as a protocol, and a playlist may name only files.
            source, options = str(source.absolute()), {"options": {"protocol_whitelist": "file"}}
        try:
            self._container = av.open(source, "r", **LENIENT_TAGS, **options)
        except av.FFmpegError as error:
            raise InputError(f"it cannot be opened as a video: {error.strerror}") from None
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
        self.clocked = not bare and container.format.name not in ("mpjpeg", "jpeg_pipe")
        stated = (stream.average_rate if self.clocked else None) or stream.guessed_rate
        self._reformatters: dict[object, VideoReformatter] = defaultdict(VideoReformatter)
        self._damaged, self._reached = 0, 0.0
        self._decoded: Iterator[av.VideoFrame] = self._decode()
        if (first := next(self._decoded, None)) is None:
            raise InputError("none of its frames can be decoded")
        self._decoded = chain([first], self._decoded)
        self._origin = first.time or 0.0
        size = (round(first.width * (stream.sample_aspect_ratio or 1)), first.height)
        super().__init__(
            size[::-1] if round(first.rotation / 90) % 2 else size,
            (None if self.clocked else rate) or float(stated or DEFAULT_RATE),
            expected=self._stated_length(),
            started=_stated_start(container.metadata),
            clocked=self.clocked,
        )

    def frames(self, since: float = 0.0) -> Iterator[Frame]:
        """With `since`, start at a key frame before that time; the count then starts there."""
        origin, time, period = self._origin, -1 / self.rate, 1 / self.rate
        try:
            if since > REWIND and self.clocked and self._stream.time_base:
                with suppress(av.FFmpegError):
                    target = int((origin + since) / self._stream.time_base)
                    self._container.seek(target, stream=self._stream)
                    self._decoded = self._decode(skip_until=target)
            for frame in self._decoded:
                if self.stop and self.stop.is_set():
                    raise InputError("the run was stopped before its end")
                stamped = self.clocked and frame.pts is not None
                stated = (frame.time or 0.0) - origin if stamped else None
                if stated is not None and stated < time - REWIND:
                    origin += stated - time - period
                time = stated if stated is not None and stated > time else time + period
                lasts = frame.duration * (frame.time_base or 0) if self.clocked else 0
                self.count, self.seconds = self.count + 1, time + (float(lasts) or period)
                yield Frame(self.count - 1, time, partial(self._render, frame))
            self._judge()
        finally:
            self.close()

    def frames_near(self, time: float) -> Iterator[Frame]:
        return self.frames(time)

    def close(self) -> None:
        self._decoded = iter(())  # it refers back to this object, and holds frames
        self._container.close()

    def _decode(self, skip_until: int | None = None) -> Iterator[av.VideoFrame]:
        """Packet by packet, so that a bad one costs only its own frames."""
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base or 0)
                    self._reached = max(self._reached, end)
                if packet.stream is self._stream and packet.size:
                    if skip_until is not None:  # on the way there, only what later frames need
                        early = (packet.pts or 0) < skip_until
                        self._stream.codec_context.skip_frame = "NONREF" if early else "DEFAULT"
                    yield from self._decode_packet(packet)
        except (av.FFmpegError, IndexError):  # IndexError: a stream that appeared midway
            self._damaged += 1
        yield from self._decode_packet(None)

    def _decode_packet(self, packet: Any) -> Iterator[av.VideoFrame]:
        try:
            for frame in self._stream.decode(packet):
                frame.time_base = self._stream.time_base
                self._damaged += frame.is_corrupt
                yield frame
        except av.FFmpegError:
            self._damaged += 1

    def _render(self, frame: av.VideoFrame, size: Size, grey: bool) -> Image:
        turns = round(frame.rotation / 90) % 4
        width, height = size[::-1] if turns % 2 else size
        scaled = self._reformatters[size, grey, get_ident()].reformat(
            frame, width, height, "gray" if grey else "rgb24", interpolation="AREA", threads=1
        )
        pixels = scaled.to_ndarray()
        return np.array(np.rot90(pixels, turns) if turns else pixels, np.uint8, order="C")

    def _stated_length(self) -> float | None:
        stream, container = self._stream, self._container
        if not self.clocked:
            return None
        if container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)  # its duration shrinks with the file
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return container.duration / av.time_base if container.duration else None

    def _judge(self) -> None:
        """A truncated file raises nothing, so what was read is set against what is stated."""
        # A length stated for the whole file may be the sound's, which can outlast the picture.
        read = self.seconds if self._stream.duration else max(self.seconds, self._reached)
        causes = ["some frames are damaged"] if self._damaged else []
        if self.expected and read < self.expected - max(2.5 / self.rate, 0.1):
            causes.append("the file ends early")
        if causes:
            of = f" of {self.expected:.1f} s" if self.expected else ""
            self.problem = f"{' and '.join(causes)}: read {self.seconds:.1f} s{of}"


def _stated_start(metadata: dict[str, str]) -> datetime | None:
    try:
        start = datetime.fromisoformat(metadata.get("creation_time", ""))
    except ValueError:
        return None
    # A clock that was never set says 1904 or 1970.
    return start.astimezone() if start.year > 1980 else None
