import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tectum
from scenes import Pass, traffic
from tectum import Boxes, Clock, Memory
from tectum.nodes.background.collins import Collins
from tectum.nodes.motion.tiles import TileMotion
from tectum.nodes.novelty.habituation import habituation
from tectum.nodes.novelty.pools import MEAN, SQUARES, WEIGHT, Pools
from tectum.nodes.track.nearest import Nearest

NTSC = 1 / 29.97


@given(st.integers(0, 10_000))
def test_collins_follows_equation_14(seed):
    frames = np.random.default_rng(seed).integers(0, 90, (8, 5, 6), dtype=np.uint8)
    model = Collins(threshold_time=0.2)
    found = [model(frame, Clock(n, n * NTSC, NTSC)) for n, frame in enumerate(frames)]
    beta, alpha = math.exp(-NTSC / 1.65), math.exp(-NTSC / 0.2)
    assert beta == pytest.approx(0.98, abs=1e-4)
    for y, x in np.ndindex(5, 6):
        i = [float(frames[0, y, x])] * 2 + frames[:, y, x].tolist()
        b, t = i[0], 20
        for n in range(2, len(i)):
            moving = abs(i[n] - i[n - 1]) > t and abs(i[n] - i[n - 2]) > t
            assert found[n - 2].moving[y, x] == moving
            assert found[n - 2].differing[y, x] == (abs(i[n] - b) > t)
            if not moving:
                t = max(12, alpha * t + (1 - alpha) * 5 * abs(i[n] - b))
                b = beta * b + (1 - beta) * i[n]


def test_the_threshold_keeps_its_floor_on_clean_video():
    model, grey = Collins(), np.full((4, 4), 100, np.uint8)
    for n in range(50):
        model(grey, Clock(n, n * 100, 100))
    assert not model(grey + 3, Clock(50, 5000, 100)).moving.any()


def test_an_object_in_the_first_frame_leaves_a_ghost():
    model, empty = Collins(), np.zeros((4, 4), np.uint8)
    changes = [model(frame, Clock(0, 0, 0.1)) for frame in (empty + 200, empty, empty, empty)]
    assert changes[-1].differing.all() and not changes[-1].moving.any()


def test_the_tracker_pairs_nearest_boxes():
    tracker = Nearest()

    def step(*lefts):
        boxes = np.array([[x, 0.1, x + 0.1, 0.2] for x in lefts])
        return tracker(Boxes(boxes, np.ones(len(boxes))), Clock(0, 0, 0.1))

    first, second = step(0.1, 0.5), step(0.48, 0.13, 0.9)
    assert second.ids.tolist() == [first.ids[1], first.ids[0], 3]
    assert second.velocities[:, 0] == pytest.approx([-0.2, 0.3, 0])


def feed(pools, speeds, dt=NTSC):
    velocities = (np.array([[[speed, 0]]], np.float32) for speed in speeds)
    return [pools(TileMotion(velocity), Clock(0, 0, dt)) for velocity in velocities]


def clusters(pools):
    east = pools.memory["clusters"][0, 0, 0]
    return east[east[:, WEIGHT] > 0]


@given(st.lists(st.sampled_from([0.1, 0.11, 0.13, 0.4, 0.42, 1.5]), min_size=1, max_size=120))
def test_pools_create_merge_and_split_as_the_thesis_says(speeds):
    lists = []
    for v in speeds:

        def takes(c, v=v):
            return len(c) < 4.5 or abs(v - np.mean(c)) <= 3 * max(
                np.std(c), 0.1 * np.mean(c) + 0.005
            )

        if able := [c for c in lists if takes(c)]:
            min(able, key=lambda c, v=v: abs(v - np.mean(c))).append(v)
        else:
            lists.append([v])
    pools = Pools(memory=Memory(), young_samples=4.5, capacity=64)
    feed(pools, speeds)
    found = clusters(pools)
    assert found[:, MEAN] == pytest.approx([np.mean(c) for c in lists], rel=1e-5)
    assert found[:, SQUARES] / found[:, WEIGHT] == pytest.approx(
        [np.var(c) for c in lists], abs=1e-6
    )


@pytest.mark.parametrize(("samples", "last", "count"), [(10, 0.8, 1), (25, 0.8, 2), (25, 0.21, 1)])
def test_a_young_cluster_swallows_anything_and_an_old_one_has_a_floor(samples, last, count):
    pools = Pools(memory=Memory())
    feed(pools, [0.2] * samples + [last])
    assert len(clusters(pools)) == count


def test_a_pool_has_a_bounded_size():
    pools = Pools(memory=Memory(), young_samples=0, capacity=3)
    feed(pools, [0.1 * 3**n for n in range(8)])
    assert sorted(clusters(pools)[:, MEAN]) == pytest.approx([24.3, 72.9, 218.7])


def test_habituation_is_one_minus_twice_the_printed_equation_15():
    steps = feed(Pools(memory=Memory()), [0.2] * 4 + [0] * 7)
    printed = 1 - 1 / (1 + math.exp(-3 / 10))  # 3 merges in the 10 frames since creation
    assert habituation(steps[-1].standing, rate=1).habituation == pytest.approx(1 - 2 * printed)
    assert habituation(steps[0].standing).habituation == 0


def test_a_pass_is_judged_as_it_entered_and_one_every_ten_seconds_habituates():
    steps = feed(Pools(memory=Memory()), ([0.2] * 5 + [0] * 195) * 10, dt=0.05)
    novelty = np.array([habituation(step.passing).novelty.item() for step in steps])
    assert novelty[:5].tolist() == [1] * 5
    assert len(set(novelty[1800:1805])) == 1 and 0.15 < novelty[1800] < 0.21


def novelty_of_passes(passes, fps=10):
    seconds = passes[-1].start + 5
    steps = tectum.load("burlone-novelty").stream(traffic(passes, seconds, fps), fps=fps)
    scores = np.array([step["novelty"] for step in steps])
    return np.array([scores[round(p.start * fps) :][: 5 * fps].sum() / fps for p in passes])


def test_a_first_pass_is_novel_and_repeats_habituate_at_any_frame_rate():
    passes = [Pass(1 + 5 * n) for n in range(6)]
    slow, fast = novelty_of_passes(passes, 10), novelty_of_passes(passes, 30)
    assert slow[0] > 0.015 and (slow[3:] < 0.25 * slow[0]).all()
    assert slow / slow[0] == pytest.approx(fast / fast[0], abs=0.1)


def test_four_times_the_speed_is_novel_again():
    usual = [Pass(1 + 5 * n, speed=0.25) for n in range(6)]
    *_, last_usual, speeding = novelty_of_passes([*usual, Pass(31, speed=1)], 30)
    assert speeding > 0.015 and speeding > 3 * last_usual


def test_an_idle_tile_dishabituates_while_a_busy_path_stays():
    passes = [Pass(1, y=0.25), *(Pass(1 + 6 * n) for n in range(25))]
    model = tectum.load("burlone-novelty", save=["tile_habituation"])
    steps = model.stream(traffic(passes, 150), fps=10)
    idle, busy = np.array([step["tile_habituation"][[30, 84], 80] for step in steps]).T
    assert idle[60] > 0.9 and idle[-1] < 0.3 and busy[-1] > 0.9
