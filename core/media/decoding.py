"""Decodes one video stream, from its start or from a key frame, by the same clock.

A demuxer's own seek goes by timestamps, which may repeat or be corrupt, and in MPEG-TS it lands
late. So a seek here reads the packets on its way, and decodes only those that leave a doubt.
"""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import av

from tectum.media.timestamps import BEFORE_START, Position, counted, longest_step, timed

MOST_REORDERED = 16  # frames; the limit of H.264 and H.265
#: Packets. A longer group of pictures (GOP) is decoded, and not held in memory to be skipped.
LONGEST_GOP = 1000
#: Packets that a seek holds at most. If it finds no key frame in half as many, it decodes on.
MOST_HELD = 6 * LONGEST_GOP
#: These store the order of decoding alone, and FFmpeg cannot work out the rest for these codecs.
FORMATS_WITHOUT_PTS = ("avi", "asf")
CODECS_THAT_NEED_PTS = ("h264", "hevc")


class Coded(NamedTuple):
    """A frame as it is stored."""

    #: Its place in the order of decoding.
    number: int
    #: The number of the key frame at or before it, or -1.
    key: int
    stamp: float | None
    packet: Any = None
    #: Set once it is decoded.
    frame: av.VideoFrame | None = None


Timed = Iterator[tuple[Position, Coded]]


class Decoder:
    """It is read once. Without `clocked`, frame n is at n x `period`."""

    def __init__(self, container: Any, stream: Any, period: float, *, clocked: bool) -> None:
        self._container = container
        self._stream = stream
        self._period = period
        self._clocked = clocked
        self._timed = timed if clocked else counted
        self._tick = float(stream.time_base or 0)
        self._reorders = bool(stream.codec_context.has_b_frames)
        self._lacks_pts = (
            self._reorders
            and container.format.name in FORMATS_WITHOUT_PTS
            and stream.codec_context.name in CODECS_THAT_NEED_PTS
        )
        self.damaged = False
        #: The latest time that a packet of any stream states.
        self.reached = 0.0
        self.earliest_stamp = math.inf
        self.latest_stamp = -math.inf
        #: By number, the timestamps of frames that an edit list hides but others may refer to.
        self.hidden: dict[int, float] = {}
        #: The packets that may have to be decoded again. None once that can no longer happen.
        self._held: deque[Coded] | None = deque(maxlen=MOST_HELD)
        self._packets = self._demux()
        self._frames = self._timed(self._decode(self._packets), period, BEFORE_START)
        self._first = next(self._frames, None)

    @property
    def first_frame(self) -> av.VideoFrame | None:
        return self._first[1].frame if self._first else None

    def frames(self, since: float = 0.0) -> Timed:
        """Decoded, from a key frame at or before `since`."""
        assert self._first is not None
        if since > 0:
            last, packets = self._seek(since)
            frames = self._timed(self._decode_after(last, packets), self._period, last)
        else:
            frames = chain([self._first], self._frames)
        self._held = None
        return ((position, coded) for position, coded in frames if coded.frame is not None)

    def positions(self) -> Timed:
        """Of every frame, with as little decoding as tells their order."""
        packets = self._again()
        self._held = None
        return self._timed(self._skim(packets, BEFORE_START, True), self._period, BEFORE_START)

    def close(self) -> None:
        """The generators refer back to this object, and hold frames."""
        self._packets = iter(())
        self._frames = iter(())
        self._held = None

    def _again(self) -> Iterator[Coded]:
        assert self._held is not None
        return chain(list(self._held), self._packets)

    def _seek(self, time: float) -> tuple[Position, Iterator[Coded]]:
        """The packets from the right key frame on, and the position of the frame before them."""
        held = self._held
        assert held is not None and self._first is not None
        start = last = before_gop = self._seek_by_index(time) or BEFORE_START
        if self._reorders and (self._lacks_pts or self._first[1].stamp is None):
            time -= MOST_REORDERED * self._period  # a key frame may be shown later than it seems
        key = -1
        skimmed = self._skim(self._again(), start, False)
        for position, coded in self._timed(skimmed, self._period, start):
            if position.time > time or len(held) > MOST_HELD // 2:
                break
            if coded.key > key:
                key = coded.key
                before_gop = last
            if coded.number == key and position.index:
                start = before_gop
                while held[0].number < key:
                    held.popleft()
            last = position
        return start, self._again()

    def _seek_by_index(self, time: float) -> Position | None:
        """An MP4 lists every frame, so that most of the way need not even be read."""
        assert self._first is not None and self._held is not None
        origin = self._first[0].origin
        if origin is None or "mp4" not in self._container.format.name:
            return None
        size = self._container.size
        entries = [
            entry for entry in self._stream.index_entries if 0 < entry.size <= size - entry.pos
        ]
        stamps = [entry.timestamp for entry in entries]
        passed = bisect_right(stamps, (origin + time) / self._tick)
        keys = [number for number in range(passed) if entries[number].is_keyframe]
        # It lists times of decoding, and the clock needs a few frames to settle: so 2 GOPs early.
        if len(keys) < 4 or keys[0] or any(a >= b for a, b in pairwise(stamps)):
            return None
        places = [entry.pos for entry in entries]
        hidden = [entry.is_discard for entry in entries]
        try:
            self._container.seek(stamps[keys[-3]], stream=self._stream)
        except av.FFmpegError:
            return None
        self._held.clear()
        self._packets = self._demux(places)
        if (landed := next(self._packets, None)) is None:
            return None
        index = landed.number - sum(hidden[: landed.number])
        if not index:
            return None
        before = stamps[landed.number] * self._tick - origin - self._period
        return Position(index - 1, before, origin)

    def _demux(self, places: list[int] | None = None) -> Iterator[Coded]:
        """After a seek, `places` tells from the first packet's offset which number it has."""
        number = 0
        key = -1
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base or 0)
                    self.reached = max(self.reached, end)
                if packet.stream is not self._stream or not packet.size:
                    continue
                if places:
                    number = places.index(packet.pos)
                    places = None
                key = number if packet.is_keyframe else key
                coded = Coded(number, key, self._stamp(packet), packet)
                if packet.is_discard and coded.stamp is not None:
                    self.hidden[number] = coded.stamp
                if self._held is not None:
                    self._held.append(coded)
                yield coded
                number += 1
        except (av.FFmpegError, IndexError):  # IndexError: a stream that appeared midway
            self.damaged = True

    def _stamp(self, packet: Any) -> float | None:
        ticks = packet.pts
        if self._lacks_pts:
            ticks = packet.dts if packet.is_keyframe else None
        if ticks is None:
            return None
        stamp: float = ticks * self._stream.time_base.numerator / self._stream.time_base.denominator
        self.earliest_stamp = min(self.earliest_stamp, stamp)
        self.latest_stamp = max(self.latest_stamp, stamp)
        return stamp

    def _skim(self, packets: Iterable[Coded], last: Position, exact: bool) -> Iterator[Coded]:
        """The frames in the order in which they are shown, most of them not decoded.

        Unless `exact`, frames without timestamps are only counted.
        """
        is_start = last.index < 0
        gops = ((gop, self._in_order(gop, exact)) for gop in _gops(packets))
        for is_known, run in groupby(gops, lambda pair: pair[1] is not None):
            if is_known:
                for gop, ordered in run:
                    assert ordered is not None
                    # At the start, frames shown before the key frame lack what they refer to.
                    is_cut = is_start and gop[0] in ordered
                    yield from ordered[ordered.index(gop[0]) :] if is_cut else ordered
                    is_start = False
            else:
                coded = chain.from_iterable(gop for gop, _ in run)
                yield from self._decode(coded) if is_start else self._resume(coded)
                is_start = False

    def _in_order(self, gop: list[Coded], exact: bool) -> list[Coded] | None:
        """None if only decoding can tell which frames are shown, and in which order."""
        is_whole = gop[0].number == gop[0].key and len(gop) < LONGEST_GOP
        if not is_whole or any(coded.packet.is_corrupt for coded in gop):
            return None
        shown = [coded for coded in gop if coded.number not in self.hidden]
        stamps = [coded.stamp for coded in shown if coded.stamp is not None]
        if len(stamps) < len(shown):
            return None if exact and self._reorders else shown
        steps = [later - earlier for earlier, later in pairwise(sorted(stamps))]
        # The period of a time-lapse says nothing of its timestamps.
        longest = longest_step(self._period if self._clocked else 0)
        is_steady = all(0 < step <= longest for step in steps)
        is_ascending = stamps == sorted(stamps)
        if self._reorders and is_steady and _is_slightly_reordered(stamps):
            return sorted(shown, key=lambda coded: coded.stamp or 0)
        return shown if is_ascending and not self._reorders else None

    def _decode_after(self, last: Position, packets: Iterable[Coded]) -> Iterator[Coded]:
        return self._decode(packets) if last.index < 0 else self._resume(packets)

    def _resume(self, packets: Iterable[Coded]) -> Iterator[Coded]:
        """Decodes from a key frame in the middle of the stream.

        In an open GOP, the next packets are shown before the key frame and refer to the GOP
        before. They cannot be decoded, but they count. They end where the decoded ones begin.
        """
        was_damaged = self.damaged
        fed: list[Coded] = []
        frames = self._decode(_noting(packets, fed, 4 * MOST_REORDERED))
        head: list[Coded] = []
        for coded in frames:
            key = fed[0].number
            if coded.number == key:
                head.clear()
            head.append(coded)
            if (head[0].number == key and coded.number == key + 1) or len(head) > MOST_REORDERED:
                break
        if fed:
            key = fed[0].number
            trailing = min((coded.number for coded in head if coded.number > key), default=math.inf)
            leading = [c for c in fed if key < c.number < trailing and c.number not in self.hidden]
            self.damaged = was_damaged if leading else self.damaged
            yield from sorted(leading, key=lambda coded: coded.stamp or 0)
        yield from head
        yield from frames

    def _decode(self, packets: Iterable[Coded]) -> Iterator[Coded]:
        """Packet by packet, so that a bad one costs only its own frames."""
        self._stream.codec_context.flush_buffers()
        waiting: dict[int | None, Coded] = {}
        coded = Coded(-1, -1, None)
        for coded in packets:
            waiting[coded.number] = coded._replace(packet=None)
            coded.packet.pts = coded.number  # a frame keeps it, and so tells which packet it was
            yield from self._decode_packet(coded.packet, waiting, coded)
        yield from self._decode_packet(None, waiting, coded)

    def _decode_packet(
        self, packet: Any, waiting: dict[int | None, Coded], latest: Coded
    ) -> Iterator[Coded]:
        try:
            for frame in self._stream.decode(packet):
                self.damaged |= frame.is_corrupt
                number, key, stamp, *_ = waiting.pop(frame.pts, None) or (*latest[:2], None)
                yield Coded(number, key, stamp, None, frame)
        except av.FFmpegError:
            self.damaged = True


def _gops(packets: Iterable[Coded]) -> Iterator[list[Coded]]:
    gop: list[Coded] = []
    for coded in packets:
        if gop and (coded.number == coded.key or len(gop) == LONGEST_GOP):
            yield gop
            gop = []
        gop.append(coded)
    if gop:
        yield gop


def _is_slightly_reordered(stamps: list[float]) -> bool:
    """B-frames move a frame by a few places; a reset of the clock moves it by more."""
    return all(a < b for a, b in zip(stamps, stamps[2 * MOST_REORDERED :], strict=False))


def _noting(packets: Iterable[Coded], noted: list[Coded], most: int) -> Iterator[Coded]:
    for coded in packets:
        if len(noted) < most:
            noted.append(coded)
        yield coded
