import random
from pathlib import Path

import pytest
from PIL import Image

import tectum
from containers import RATE, join, picture, record, restamp_ts, shown
from tectum.media.decoding import Decoder
from tectum.media.inputs import find_inputs

COUNT = 70
FAR = 600  # seconds; from 900 on, FFmpeg itself drops the timestamp of an FLV


def opened(path, interval=None):
    (item,) = find_inputs([path], video_graph=True, interval=interval)
    return item.open()


def drawn(draw):
    """A recording with some fault, and the true time of each frame."""
    suffix = draw.choice(["mp4", "mkv", "ts", "ts", "ts", "flv", "avi", "h264", "mov"])
    coding = {
        "gop": draw.choice([1, 4, 10, 25, 100]),
        "b_frames": draw.choice([0, 2, 3]),
        "open_gop": draw.random() < 0.3,
    }
    faults = {"ts": ["gap", "join", "corrupt"], "h264": [], "avi": []}.get(suffix, ["gap", "ahead"])
    fault = draw.choice(["none", *faults, *faults])
    ticks = list(range(COUNT))
    middle = draw.randrange(15, COUNT - 15)
    place = draw.choice([0, COUNT - 1, middle, middle])
    path = Path(f"a.{suffix}")
    print(suffix, coding, fault, middle, place)
    if fault == "gap":
        ticks[middle:] = [tick + 300 for tick in ticks[middle:]]
    if fault == "join":
        start = draw.choice([0, FAR * RATE])
        before = record("1.ts", range(start, start + middle), **coding)
        join(path, before, record("2.ts", range(COUNT - middle), first=middle, **coding))
    elif fault == "corrupt":
        record(path, [tick + 2 * FAR * RATE for tick in ticks], **coding)
        restamp_ts(path, place, draw.choice([-FAR, FAR]))
    else:
        # A muxer would take a corrupt first timestamp for the start of the file.
        corrupt = {place or 1: FAR * RATE} if fault == "ahead" else None
        record(path, ticks, corrupt=corrupt, **coding)
    return path, [tick / RATE for tick in ticks]


@pytest.mark.parametrize("seed", range(80))
def test_every_frame_has_its_true_time_from_the_start_and_after_a_seek(seed):
    draw = random.Random(seed)
    path, times = drawn(draw)
    whole = opened(path)
    frames = shown(whole.frames())
    assert [(index, number) for index, _, number in frames] == [(n, n) for n in range(COUNT)]
    assert [time for _, time, _ in frames] == pytest.approx(times, abs=1e-3)
    assert whole.problem == ""
    for target in (*(time for _, time, _ in draw.sample(frames, 4)), 0.05, 20.0, 2 * FAR):
        sought = opened(path)
        rest = shown(sought.frames_near(target))
        assert rest[0][1] <= target and rest == frames[rest[0][0] :], target
        assert (sought.count, sought.seconds, sought.problem) == (COUNT, whole.seconds, "")


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "h264"])
def test_a_seek_does_not_decode_its_way_there(suffix, monkeypatch):
    footage = opened(record(f"a.{suffix}", range(200), b_frames=2))
    packets = []
    decode = Decoder._decode_packet
    monkeypatch.setattr(Decoder, "_decode_packet", lambda *a: packets.append(1) or decode(*a))
    assert next(footage.frames_near(15.5)).index >= 130 and len(packets) < 30


def test_a_file_that_starts_between_key_frames_or_is_cut_off_is_sought_as_it_is_read():
    data = record("whole.ts", range(COUNT)).read_bytes()
    Path("a.ts").write_bytes(data[188 * 12 : -188 * 4])
    frames = shown(opened("a.ts").frames())
    rest = shown(opened("a.ts").frames_near(3))
    assert 0 < rest[0][1] <= 3 and rest == frames[rest[0][0] :]


@pytest.mark.parametrize("path", ["a.mp4", "a.mkv", "a.h264", "pictures"])
def test_a_time_lapse_is_timed_by_its_interval(path):
    if path == "pictures":
        Path(path).mkdir()
        for number in range(30):
            Image.fromarray(picture(number)).save(f"{path}/{number}.png")
    else:
        record(path, range(30), b_frames=2)
    footage = opened(path, 60)
    assert (footage.rate, footage.clocked) == (1 / 60, False)
    assert footage.expected == (None if path == "a.h264" else 1800)
    rest = shown(footage.frames_near(1750))
    assert rest == [(n, pytest.approx(60 * n), n) for n in range(rest[0][0], 30)]
    assert rest[0][0] and (footage.count, footage.seconds, footage.problem) == (30, 1800, "")


def test_only_a_file_with_timestamps_is_clocked():
    assert opened(record("a.mp4", range(5))).clocked
    assert not opened(record("a.h264", range(5))).clocked


def test_the_name_gives_the_start_before_the_tag_does():
    tags = {"creation_time": "2026-07-01T12:00:00Z"}
    named = opened(record("20260315_030000.mp4", range(5), tags=tags)).started
    tagged = opened(record("a.mp4", range(5), tags=tags)).started
    assert f"{named:%F %T}" == "2026-03-15 03:00:00"
    assert tagged.timestamp() == 1782907200
    assert tagged.utcoffset() == tagged.astimezone().utcoffset()


def test_an_mp4_without_its_index_says_that_it_was_cut_short():
    data = record("a.mp4", range(COUNT)).read_bytes()
    Path("a.mp4").write_bytes(data[: data.index(b"moov") - 100])
    with pytest.raises(tectum.InputError, match="cut short"):
        opened("a.mp4")
