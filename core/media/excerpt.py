"""Copies spans of recordings packet by packet, with their sound, and with nothing re-encoded."""

import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from io import BytesIO
from itertools import count, groupby, takewhile
from pathlib import Path
from typing import Any

import av

from tectum.errors import InputError
from tectum.media.footage import DEFAULT_RATE
from tectum.media.inputs import Input
from tectum.media.timestamps import Position
from tectum.media.video import Video, open_container

#: What common players take from an MP4.
MP4_CODECS = {"h264", "hevc", "av1", "vp9", "mpeg4", "aac", "mp3", "ac3", "eac3", "opus"}
#: For other codecs, the first format that holds them. PyAV puts no G.711 sound in Matroska.
OTHER_FORMATS = {".mkv": "matroska", ".mov": "mov", ".asf": "asf", ".nut": "nut"}
MOST_SOUND_LAG = 5.0  # seconds by which sound is stored before or after its picture
TOLERANCE = 1e-3  # seconds; the times of events are rounded
#: Frames that are looked at after a span, so that its B-frames and its sound are all known.
FRAMES_AFTER = 300
TICKS = 90_000  # a second


@dataclass(frozen=True)
class Excerpt:
    #: A video file, or a folder of pictures.
    path: Path
    #: For each part in it: the input, and the start and end that are covered, in its own clock.
    parts: tuple[tuple[Input, float, float], ...]


@dataclass(frozen=True)
class _Cut:
    """Which packets of a video to copy. They are known by their number in the order of decoding."""

    covered: tuple[Input, float, float]
    #: Cuts can share a file only if this is equal.
    streams: tuple[Any, ...]
    suffix: str
    video_index: int
    #: When each chosen packet is shown, at the pace at which the file itself plays.
    times: dict[int, float]
    start: float
    end: float
    period: float
    #: Of all packets up to a little after the cut. They tell the clock of the sound beside them.
    positions: dict[int, Position]


def copy_span(
    parts: Sequence[tuple[Input, float, float]], stem: Path, fps: float | None = None
) -> list[Excerpt]:
    """Each part is (input, start, end) in that input's clock. `fps` is as for `Input.open`.

    A copy starts at the key frame at or before the start. Parts follow one another without a pause
    in one file, unless their streams differ. A name that is taken gets a number, from stem-2 on.
    """
    stem.parent.mkdir(parents=True, exist_ok=True)
    excerpts = []
    for are_pictures, run in groupby(parts, lambda part: bool(part[0].pictures)):
        if are_pictures:
            excerpts += [_copy_pictures(*part, stem, fps) for part in run]
            continue
        cuts = [_choose(*part, fps) for part in run]
        for _, alike in groupby(cuts, lambda cut: cut.streams):
            excerpts.append(_copy_videos(list(alike), stem))
    return excerpts


def _claim(stem: Path, suffix: str, create: Callable[[Path], None]) -> Path:
    """`create` must raise FileExistsError if the path is taken."""
    for number in count(1):
        path = stem.with_name(stem.name + (f"-{number}" if number > 1 else "") + suffix)
        with suppress(FileExistsError):
            create(path)
            break
    return path


def _copy_pictures(item: Input, start: float, end: float, stem: Path, fps: float | None) -> Excerpt:
    period = item.interval or 1 / (fps or DEFAULT_RATE)
    first, last = (
        min(max(0, math.floor((time + TOLERANCE) / period)), len(item.pictures) - 1)
        for time in (start, end)
    )
    folder = _claim(stem, "", Path.mkdir)
    for picture in item.pictures[first : last + 1]:
        shutil.copy2(picture, folder)
    return Excerpt(folder, ((item, first * period, (last + 1) * period),))


def _choose(item: Input, start: float, end: float, fps: float | None) -> _Cut:
    with closing(replace(item, interval=None).open(fps)) as video:
        if not isinstance(video, Video):
            raise InputError("a live stream cannot be copied from")

        def clock(position: Position) -> float:
            return position.index * item.interval if item.interval else position.time

        positions: dict[int, Position] = {}
        key = -1
        frames_after = 0
        for position, coded in video.decoder.positions():
            positions[coded.number] = position
            is_early = coded.number == coded.key and clock(position) <= start + TOLERANCE
            if is_early or key < 0:
                key = max(0, coded.key)
            frames_after += clock(position) > end
            if frames_after > FRAMES_AFTER:
                break
        shown = list(positions)  # in the order in which they are shown
        shown = shown[shown.index(key) :] if key in positions else shown
        wanted = takewhile(lambda number: clock(positions[number]) <= end + TOLERANCE, shown)
        chosen = _with_references(shown, max(1, len(list(wanted))))
        times = {number: positions[number].time for number in chosen}
        first, last = positions[chosen[0]], positions[chosen[-1]]
        following = [positions[number].time for number in shown[len(chosen) :][:1]]
        stop = min([last.time + video.period, *following])
        for number, stamp in video.decoder.hidden.items():
            if key <= number < max(chosen):  # an edit list hides it, but others refer to it
                times[number] = stamp - (first.origin or 0)
        streams = [video.stream, *_sounds(video.stream.container)]
        return _Cut(
            covered=(item, clock(first), clock(last) + item.interval if item.interval else stop),
            streams=(video.size, video.rotation, *map(_coding, streams)),
            suffix=_suffix(streams),
            video_index=video.stream.index,
            times=dict(sorted(times.items())),
            start=min(times.values()),
            end=stop,
            period=video.period,
            positions=positions,
        )


def _with_references(shown: list[int], wanted: int) -> list[int]:
    """The first frames, and as many more as were stored before any of those."""
    latest = max(shown[:wanted])
    for place, number in enumerate(shown[wanted:], wanted):
        if number < latest:
            latest = max(latest, *shown[wanted : place + 1])
            wanted = place + 1
    return shown[:wanted]


def _sounds(container: Any) -> list[Any]:
    return [s for s in container.streams.audio if s.codec_context and s.codec_context.sample_rate]


def _suffix(streams: list[Any]) -> str:
    codecs = [stream.codec_context.codec for stream in streams]
    if all(codec.canonical_name in MP4_CODECS for codec in codecs):
        return ".mp4"
    for suffix, form in OTHER_FORMATS.items():
        with av.open(BytesIO(), "w", form) as trial:
            if all(codec.name in trial.supported_codecs for codec in codecs):
                return suffix
    raise InputError(f"no format holds a copy of {' with '.join(codec.name for codec in codecs)}")


def _coding(stream: Any) -> tuple[Any, ...]:
    codec = stream.codec_context
    sound = (codec.sample_rate, codec.layout.name) if stream.type == "audio" else ()
    return codec.name, codec.extradata, *sound


def _copy_videos(cuts: list[_Cut], stem: Path) -> Excerpt:
    path = _claim(stem, cuts[0].suffix, lambda path: path.touch(exist_ok=False))
    shifts = []
    length = 0.0
    for cut in cuts:
        shifts.append(length - cut.start)
        length += cut.end - cut.start
    shown = [t + shift for cut, shift in zip(cuts, shifts, strict=True) for t in cut.times.values()]
    stamps = _stamps(shown, cuts[0].period)
    with _writing(path) as file:
        streams: list[Any] = []
        sounded: dict[int, float] = {}
        for cut, shift in zip(cuts, shifts, strict=True):
            with open_container(cut.covered[0].path) as source:
                given = [source.streams[cut.video_index], *_sounds(source)]
                streams = streams or [file.add_stream_from_template(s, opaque=True) for s in given]
                for packet, time in _packets(source, given, cut):
                    place = given.index(packet.stream)
                    if not place:
                        _restamp(packet, *next(stamps), round(cut.period * TICKS))
                    elif time + shift > sounded.get(place, -math.inf) + TOLERANCE:
                        sounded[place] = time + shift
                        tick = round(sounded[place] * TICKS)
                        lasts = round((packet.duration or 0) * packet.time_base * TICKS)
                        _restamp(packet, tick, tick, lasts)
                    else:
                        continue
                    packet.stream = streams[place]
                    file.mux(packet)
    return Excerpt(path, tuple(cut.covered for cut in cuts))


@contextmanager
def _writing(path: Path) -> Iterator[Any]:
    """A copy that fails leaves no file."""
    with ExitStack() as on_failure:
        on_failure.callback(path.unlink)
        options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
        try:
            with av.open(str(path.absolute()), "w", options=options) as file:
                yield file
        except (av.FFmpegError, ValueError) as error:
            why = getattr(error, "strerror", None) or error
            raise InputError(f"it cannot be copied to {path}: {why}") from None
        on_failure.pop_all()


def _stamps(shown: list[float], period: float) -> Iterator[tuple[int, int]]:
    """PTS and DTS. Frames are decoded at the times of showing, as many frames early as needed."""
    pts = [round(time * TICKS) for time in shown]
    ascending = sorted(pts)
    ranks = {tick: rank for rank, tick in enumerate(ascending)}
    delay = max(place - ranks[tick] for place, tick in enumerate(pts))
    lead_in = [ascending[0] - round(early * period * TICKS) for early in range(delay, 0, -1)]
    return zip(pts, lead_in + ascending, strict=False)


def _restamp(packet: Any, pts: int, dts: int, duration: int) -> None:
    packet.time_base = Fraction(1, TICKS)
    packet.pts = pts
    packet.dts = dts
    packet.duration = duration


def _packets(source: Any, streams: list[Any], cut: _Cut) -> Iterator[tuple[Any, float]]:
    """The cut's video packets, and the sound that goes with them, each with its time."""
    numbers = count()
    last = max(cut.positions)
    beside = next(iter(cut.positions.values()))
    for packet in _readable(source, streams):
        if packet.stream is streams[0]:
            if (number := next(numbers)) > last:
                return
            beside = cut.positions.get(number, beside)
            if number in cut.times:
                yield packet, cut.times[number]
        elif packet.pts is not None and beside.origin is not None:
            time = float(packet.pts * packet.time_base) - beside.origin
            if cut.start <= time < cut.end and abs(time - beside.time) <= MOST_SOUND_LAG:
                yield packet, time


def _readable(source: Any, streams: list[Any]) -> Iterator[Any]:
    """A damaged end was met when the cut was chosen, too, and so lies after it."""
    with suppress(av.FFmpegError, IndexError):
        yield from (packet for packet in source.demux(streams) if packet.size)
