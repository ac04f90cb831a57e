import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from containers import SIZE, join, number_in, record, shown
from tectum.media.inputs import find_inputs
from tectum.media.video import Video
from tectum.report.clips import LAPSE_RATE, cut_clip, write_digest

BOX = [0.0, 0.8, 0.1, 0.9]


def cut(parts, start, peak, end, interval=None, fps=None, path=Path("clip.mp4")):
    """The numbers of the clip's frames, and that of its poster."""
    items = find_inputs(parts, video_graph=True, interval=interval)
    event = {"start": start, "peak": peak, "end": end, "path": [[start, *BOX], [end, *BOX]]}
    cut_clip(list(zip(items, parts.values(), strict=True)), fps, event, path)
    poster = np.array(Image.open(path.with_suffix(".jpg")).convert("L").resize(SIZE))
    return [number for *_, number in shown(Video(path).frames())], number_in(poster)


def test_a_clip_from_joined_transport_streams_shows_its_event():
    join("a.ts", *(record(f"{n}.ts", range(100), first=100 * n, gop=60) for n in range(2)))
    assert cut({"a.ts": 0}, 14.05, 14.5, 15.05) == (list(range(126, 166)), 145)


def test_a_clip_goes_on_into_the_next_file_if_that_is_there():
    parts = {record("a.mp4", range(50)): 0, record("b.mp4", range(50), first=50): 5, "c.mp4": 10}
    assert cut(parts, 4.05, 5.5, 9.05)[1] == 55
    assert cut(parts, 4.05, 5.5, 9.05)[0] == list(range(26, 100))


@pytest.mark.parametrize("number", [100, 101, 102, 103])
def test_an_event_of_one_frame_is_in_its_clip_and_on_its_poster(number):
    time = round(number / 60, 3)
    frames, poster = cut({record("a.h264", range(150)): 0}, time, time, time, fps=60)
    assert number in frames and poster == number


def test_a_time_lapse_is_played_at_a_watchable_rate():
    frames, poster = cut({record("a.mp4", range(50)): 0}, 1200, 1260, 1320, interval=60)
    assert (frames, poster) == (list(range(16, 27)), 21)
    assert Video(Path("clip.mp4")).expected == pytest.approx(11 / LAPSE_RATE, abs=0.4)


def test_a_name_that_is_not_utf8_gets_a_clip_and_a_caption():
    name = os.fsdecode(b"caf\xe9")
    clip = Path(name, "clip.mp4")
    assert cut({record(f"{name}.mp4", range(20)): 0}, 1, 1, 1, path=clip)[1] == 10
    write_digest(Path("digest.mp4"), [(clip, name)])
    assert len(list(Video(Path("digest.mp4")).frames())) == 20
