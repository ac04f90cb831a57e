from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import tectum
from scenes import save_picture, spot
from tectum.media.encoder import Encoder
from tectum.media.inputs import find_inputs
from tectum.truth.matching import TruthSource


def truths(path, given, count=1):
    (item,) = find_inputs([given], video_graph=False)
    (answer,) = TruthSource(Path(path)).match([item])
    return list(islice(answer(item.open()), count))


@pytest.mark.parametrize(
    "text",
    [
        "image,subject,x,y\n01.png,0,39.5,59.5\n",
        '\ufeffImage;Subject;X;Y\r\n"01.png";0;39,5;59,5\r\n;;;\r\n',
        "Study of May\n\n y \tx\timage\n59.5\t39.5\t1\n",
        "image, x, y,,\nC:\\study\\01.PNG, 39.5, 59.5,,\nC:\\study\\01.PNG,-40,900",
    ],
)
def test_fixations_read_the_same_however_they_were_saved(text):
    Path("f.csv").write_bytes(text.encode())
    (truth,) = truths("f.csv", save_picture("01.png", spot()))
    assert truth.fixations.tolist() == [[0.25, 0.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "needs a header row"),
        ("image,x,y\n01.png,left,2", 'f.csv:2: "left" is not a number'),
        ("image;x;y\n01.png;1,234;2", "could be 1234 or 1.234"),
        ("image,x,y\n01.png,1,5,2,5", "more cells than the header"),
        ("image,x,y\n01.png,0.2,0.4", "in pixels, not fractions"),
        ("clip,first_frame,last_frame\n01,9,3", "not a range"),
    ],
)
def test_a_doubtful_table_gets_a_message_with_the_cause(text, message):
    Path("f.csv").write_text(text)
    with pytest.raises(tectum.TectumError, match=message):
        truths("f.csv", save_picture("01.png", spot()))


def test_a_picture_is_taken_for_a_mask_or_dots_or_a_density():
    y, x = np.mgrid[:120, :160]
    forms = {
        "mask": x < 30,
        "fixations": (x % 20 == 0) & (y == 9),
        "density": 255 * np.exp(-((x - 60) ** 2 + (y - 60) ** 2) / 200),
    }
    for form, pixels in forms.items():
        save_picture(f"{form}/a.png", pixels.astype(np.uint8))
        (truth,) = truths(form, save_picture("a.jpg", spot()))
        assert [name for name in forms if getattr(truth, name) is not None] == [form]


def test_a_mask_video_follows_cdnets_levels_and_range(clip, write):
    write("clip/roi.txt", "1 2")
    with Encoder(Path("clip/truth.mkv"), (160, 120), 10, grey=True) as video:
        for index in range(4):
            video.add(np.tile(np.uint8([0, 50, 85, 170, 255]), (120, 32)), index / 10)
    found = truths("clip", clip, 4)
    assert [truth.mask is not None for truth in found] == [False, True, True, False]
    assert found[1].mask[0, :5].tolist() == [0, 0, 0, 0, 1]
    assert found[1].scored[0, :5].tolist() == [1, 1, 0, 0, 1]


def test_mot_rows_count_from_one_and_zero_means_ignore(clip, write):
    first, second = truths(write("gt.txt", "2,7,16,12,16,12,1,-1\n2,8,0,0,5,5,0,-1\n"), clip, 2)
    assert not first.tracks and second.tracks.ids.tolist() == [7]
    assert second.tracks.boxes.tolist() == [[0.1, 0.1, 0.2, 0.2]]
