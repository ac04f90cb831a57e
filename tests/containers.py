"""Tiny videos whose frames show their own number, in any container and with any timestamps."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np

RATE = 10
SIZE = (64, 32)
BITS = 8
SOUND_RATE = 8000


def picture(number):
    """The number in binary, as stripes."""
    bits = (number >> np.arange(BITS)) & 1
    return np.tile(np.repeat(bits * 255, SIZE[0] // BITS), (SIZE[1], 1)).astype(np.uint8)


def number_in(pixels):
    stripes = pixels[2].reshape(BITS, -1).mean(axis=1) > 127
    return int(stripes @ (1 << np.arange(BITS)))


def shown(frames):
    """The index, time and number of each frame."""
    return [(f.index, f.time, number_in(f.render(SIZE, True))) for f in frames]


def record(
    path,
    ticks,
    *,
    first=0,
    gop=10,
    b_frames=0,
    open_gop=False,
    corrupt=None,
    sound=None,
    turn=0,
    codec="libx264",
    tags=None,
):
    """Frame i shows `first` + i at ticks[i] / RATE. `corrupt` adds ticks to a frame's stamp."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = f"keyint={gop}:scenecut=0:bframes={b_frames}:b-adapt=0:open-gop={int(open_gop)}"
    options = {"x264-params": settings, "preset": "veryfast", "qp": "10"}
    if codec != "libx264":
        options = {"g": str(gop), "bf": str(b_frames), "sc_threshold": "1000000000"}
    with av.open(str(path), "w") as file:
        file.metadata.update(tags or {})
        video = file.add_stream(codec, RATE, options)
        video.width, video.height = SIZE
        video.codec_context.thread_count = 1
        if turn:
            video.set_display_rotation(turn)
        packets = _sound(file, sound, ticks) if sound else []
        for number, tick in enumerate(ticks, first):
            frame = av.VideoFrame.from_ndarray(picture(number), "gray")
            frame.pts = tick
            frame.time_base = Fraction(1, RATE)
            packets += video.encode(frame)
        packets += video.encode()
        shifts = {ticks[place]: shift for place, shift in (corrupt or {}).items()}
        for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
            if packet.stream is video:
                packet.pts += shifts.get(packet.pts, 0)
            file.mux(packet)
    return path


def _sound(file, codec, ticks):
    stream = file.add_stream(codec, SOUND_RATE, layout="mono")
    packets = []
    for tick in ticks:
        samples = np.sin(np.arange(SOUND_RATE // RATE, dtype=np.float32))[None] / 2
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
        frame.sample_rate = SOUND_RATE
        frame.time_base = Fraction(1, SOUND_RATE)
        frame.pts = tick * SOUND_RATE // RATE
        packets += stream.encode(frame)
    return packets + stream.encode()


def join(path, *parts):
    path = Path(path)
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def restamp_ts(path, place, seconds):
    """Moves the timestamp of one stored frame of an MPEG-TS, even to where no muxer would."""
    data = bytearray(path.read_bytes())
    starts = [data.find(b"\0\0\1\xe0", at, at + 188) for at in range(0, len(data), 188)]
    at = [start for start in starts if start >= 0][place] + 9
    field = int.from_bytes(data[at : at + 5])
    pts = (field >> 33 & 7) << 30 | (field >> 17 & 0x7FFF) << 15 | field >> 1 & 0x7FFF
    pts = (pts + seconds * 90_000) % 2**33
    field &= 0xF100010001
    field |= (pts >> 30) << 33 | (pts >> 15 & 0x7FFF) << 17 | (pts & 0x7FFF) << 1
    data[at : at + 5] = field.to_bytes(5)
    path.write_bytes(data)
