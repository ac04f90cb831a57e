from pathlib import Path

import av
import pytest
from PIL import Image

from containers import RATE, SIZE, join, picture, record, restamp_ts, shown
from tectum.media.excerpt import copy_span
from tectum.media.inputs import find_inputs
from tectum.media.video import Video


def found(path, interval=None):
    return find_inputs([path], video_graph=True, interval=interval)[0]


def numbers(path):
    """Of the frames, which must be whole and evenly spaced."""
    video = Video(path)
    frames = shown(video.frames())
    assert video.problem == ""
    even = [index / RATE for index in range(len(frames))]
    assert [time for _, time, _ in frames] == pytest.approx(even, abs=2e-3)
    return [number for *_, number in frames]


def seconds_of_sound(path):
    with av.open(path) as file:
        return sum(frame.samples / frame.sample_rate for frame in file.decode(audio=0))


def stored(path):
    with av.open(path) as file:
        return {bytes(packet) for packet in file.demux() if packet.size}


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "h264"])
@pytest.mark.parametrize("coding", [{}, {"b_frames": 3}, {"b_frames": 2, "open_gop": True}])
def test_a_copy_runs_from_the_key_frame_to_the_end_of_the_span(suffix, coding):
    item = found(record(f"a.{suffix}", range(70), **coding))
    (excerpt,) = copy_span([(item, 2.5, 4.1)], Path("given/event.1"))
    ((_, start, end),) = excerpt.parts
    assert excerpt.path == Path("given/event.1.mp4")
    assert start == pytest.approx(2) and 4.1 < end < 4.6
    assert numbers(excerpt.path) == list(range(20, round(end * RATE)))


@pytest.mark.parametrize(
    ("name", "sound", "suffix"),
    [("a.mp4", "aac", ".mp4"), ("a.mov", "pcm_s16le", ".mkv"), ("a.mov", "pcm_alaw", ".mov")],
)
def test_packets_sound_and_rotation_are_kept(name, sound, suffix):
    item = found(record(name, range(70), sound=sound, turn=90))
    (excerpt,) = copy_span([(item, 2, 4.9)], Path("event"))
    assert excerpt.path.suffix == suffix and stored(excerpt.path) <= stored(name)
    assert seconds_of_sound(excerpt.path) == pytest.approx(3, abs=0.2)
    assert Video(excerpt.path).size == SIZE[::-1]


def test_parts_share_a_file_unless_their_streams_differ_and_nothing_is_overwritten():
    first = found(record("1.ts", range(30), b_frames=2, sound="aac"))
    second = found(record("2.ts", range(30), first=30, b_frames=2, sound="aac"))
    third = found(record("3.avi", range(30), first=60, codec="mpeg4", b_frames=2))
    Path("event.mp4").write_text("mine")
    both, last = copy_span([(first, 2, 99), (second, 0, 0.9), (third, 0, 99)], Path("event"))
    assert [both.path.name, last.path.name] == ["event-2.mp4", "event-3.mp4"]
    assert numbers(both.path) + numbers(last.path) == [*range(20, 40), *range(60, 90)]
    assert seconds_of_sound(both.path) == pytest.approx(2, abs=0.3)
    assert Path("event.mp4").read_text() == "mine"


def test_a_copy_goes_on_over_a_join_and_a_corrupt_timestamp():
    parts = [record(f"{n}.ts", range(40), first=40 * n, sound="aac") for n in range(2)]
    restamp_ts(parts[1], 5, 600)
    (excerpt,) = copy_span([(found(join("a.ts", *parts)), 3, 5.9)], Path("event"))
    assert numbers(excerpt.path) == list(range(30, 60))
    assert seconds_of_sound(excerpt.path) == pytest.approx(3, abs=0.3)


def test_frames_that_an_edit_list_hides_are_copied_for_those_that_refer_to_them():
    item = found(record("a.mp4", range(-4, 60)))
    assert shown(found("a.mp4").open().frames_near(5.5))[-1] == (59, pytest.approx(5.9), 63)
    (excerpt,) = copy_span([(item, 0, 1)], Path("event"))
    assert numbers(excerpt.path) == list(range(15))


def test_at_a_variable_rate_a_copy_ends_where_the_next_frame_starts():
    item = found(record("a.mp4", [*range(20), *range(20, 50, 3)]))
    (excerpt,) = copy_span([(item, 1, 1.5)], Path("event"))
    assert excerpt.parts == ((item, 1, 1.6),)


def test_a_time_lapse_is_cut_by_its_interval_and_plays_at_its_own_rate():
    item = found(record("a.mp4", range(40)), 60)
    (excerpt,) = copy_span([(item, 660, 900)], Path("event"))
    assert excerpt.parts == ((item, 600, 960),) and numbers(excerpt.path) == list(range(10, 16))


def test_the_pictures_of_a_sequence_are_copied_into_a_folder():
    Path("pictures").mkdir()
    for number in range(9):
        Image.fromarray(picture(number)).save(f"pictures/{number}.png")
    item = found("pictures", 60)
    (excerpt,) = copy_span([(item, 130, 240)], Path("pictures"))
    assert excerpt.parts == ((item, 120, 300),)
    assert sorted(file.stem for file in Path("pictures-2").iterdir()) == ["2", "3", "4"]
