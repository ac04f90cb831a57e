import av
import numpy as np

import tectum
from tectum.testing import check_node


def test_the_node_keeps_the_contract():
    check_node("counter.line")


def street(path):
    """30 vehicles go right and 20 go left, in two lanes."""
    random = np.random.default_rng(0)
    ground = random.integers(70, 90, (120, 240, 3), dtype=np.uint8)
    cars = [(10 + 16 * n + random.integers(4), 25, 8) for n in range(30)]
    cars += [(15 + 24 * n + random.integers(6), 75, -6) for n in range(20)]
    colours = random.integers(130, 250, (len(cars), 3))
    with av.open(path, "w") as video:
        stream = video.add_stream("libx264", 10, width=240, height=120)
        for index in range(540):
            frame = ground.copy()
            for (start, y, speed), colour in zip(cars, colours, strict=True):
                x = (-30 if speed > 0 else 240) + speed * (index - start)
                frame[y : y + 18, max(x, 0) : max(x + 30, 0)] = colour
            video.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        video.mux(stream.encode())
    return path


def test_fifty_crossings_are_counted_exactly(tmp_path):
    tectum.run("line-counter", street(tmp_path / "street.mp4"), tmp_path / "out")
    directions = np.loadtxt(tmp_path / "out/crossings/street.csv", delimiter=",", skiprows=1)[:, 2]
    assert sorted(directions) == [-1] * 20 + [1] * 30
    assert (tmp_path / "out/count/street.csv").read_text().endswith(",50.0\n")
