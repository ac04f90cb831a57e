import json
import os
from pathlib import Path

import pytest
from PIL import Image, ImageFile

import tectum
from containers import picture, shown
from tectum.media.inputs import find_inputs
from tectum.media.ledger import written_files

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def make(*names, content=b"not what its suffix says"):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def save_pictures(*names):
    make(*names)
    for number, name in enumerate(names):
        Image.fromarray(picture(number)).save(name, "PNG")


def listed(folder="f"):
    return [str(item) for item in find_inputs([folder], video_graph=True)]


def test_only_what_tectum_wrote_is_skipped():
    make("f/cam/a.mp4", "f/cam/digest.mp4", "f/cam/events/b.mp4", "f/cam/events/a.mkv")
    make("f/cam/report_files/a/clip-0.mp4", "f/report_files/c.mp4")
    make("f/cam/.tectum/written", content=b'"digest.mp4"\n"events/a.mkv"\n"eve\xc3')
    assert listed() == ["f/cam/a.mp4", "f/cam/events/b.mp4", "f/report_files/c.mp4"]


def test_the_records_of_the_first_release_tell_what_it_wrote():
    record = json.dumps(["fingerprint", [1], {"files": ["mask/a.mkv"]}])
    make("f/.tectum/finished/a.json", content=record.encode())
    make("f/.tectum/finished/b.json", content=b"[")
    make("f/.tectum/summaries.json", content=b'["digest.mp4"]')
    assert written_files(Path("f")) == {"mask/a.mkv", "digest.mp4"}
    assert written_files(Path("absent")) == set()


def test_formats_with_no_reader_fail_by_name_and_spoil_no_sequence():
    save_pictures("f/1.png", "f/2.png")
    make("f/3.HEIC", "f/4.nef", "f/5.bvr")
    sequence, *others = find_inputs(["f"], video_graph=True)
    assert len(list(sequence.open().frames())) == 2
    for item, name in zip(others, ["HEIC", "camera raw", "Blue Iris"], strict=True):
        with pytest.raises(tectum.InputError, match=f"the {name} format"):
            item.open()


def test_what_is_left_out_gets_one_warning_of_each_kind(monkeypatch):
    make("f/a.mp4", "f/1.jpg", "f/2.jpg", "f/b/a.mp4", "f/b/3.jpg", "f/locked/a.mp4")
    make("f/small.idx", "f/._a.mp4", "f/@eaDir/a.jpg", "f/.DS_Store", "f/.old/a.mp4")
    make("f/a.bin", "f/b.xyz", "f/log.txt", content=bytes(2_000_000))
    iterdir = Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda p: p.open() if p.name == "locked" else iterdir(p))
    with pytest.warns(UserWarning) as caught:
        assert listed() == ["f/a.mp4", "f/b/a.mp4"]
    assert sorted(str(warning.message) for warning in caught) == [
        "left out folders that cannot be read: 1, such as f/locked",
        "left out hidden files and folders: 1, such as f/.old",
        "left out large files of an unknown kind: 2, such as f/a.bin",
        "left out pictures beside videos, as snapshots: 3, such as f/1.jpg",
    ]


def test_a_sequence_starts_when_its_first_picture_does_whatever_its_name():
    folder = os.fsdecode(b"caf\xe9")
    save_pictures(f"{folder}/20260315_030000.png", f"{folder}/20260315_030100.png")
    (item,) = find_inputs([folder], video_graph=True)
    assert f"{item.open().started:%F %T}" == "2026-03-15 03:00:00"


@pytest.mark.parametrize("time", [0, 2, 4, 5.5, 99])
def test_a_sequence_with_bad_pictures_is_sought_as_it_is_read(time):
    save_pictures(*(f"f/{number}.png" for number in range(8)))
    make("f/0.png", "f/4.png", "f/7.png")
    (item,) = find_inputs(["f"], video_graph=True)
    whole, sought = item.open(1), item.open(1)
    frames, rest = shown(whole.frames()), shown(sought.frames_near(time))
    assert rest[0][1] <= max(time, 1) and rest == frames[rest[0][0] :]
    assert (sought.count, sought.seconds, sought.problem) == (5, whole.seconds, whole.problem)


def test_running_out_of_memory_fails_a_picture_in_words(monkeypatch):
    def exhausted(image):
        raise MemoryError

    save_pictures("a.png")
    monkeypatch.setattr(ImageFile.ImageFile, "load", exhausted)
    with pytest.raises(tectum.InputError, match="not enough memory"):
        find_inputs(["a.png"], video_graph=False)[0].open()
