"""Each stage of the graph can be replaced, and none is bypassed."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from street import HEIGHT, TOP, scan, steady, street, walker

import tectum
from scenes import save_video
from tectum import Clock, Feature, Features, ScoreTables, Surprise, Visitors, node
from tectum.nodes.scores.combine import Combine


@node("stages.unmoved")
class Unmoved:
    def __post_init__(self):
        self._combine = Combine()

    def __call__(self, scores: ScoreTables, clock: Clock) -> Surprise:
        surprise = self._combine(scores, clock)
        return replace(surprise, scores=np.zeros_like(surprise.scores))


@node("stages.badges")
def badges(visitors: Visitors, clock: Clock) -> Features:
    """Something that no built-in feature sees: who sets out at about 20 s has a high badge."""
    objects = visitors.objects
    values = np.where(abs(visitors.starts - 21) < 1, 9, 1).astype(np.float32)[:, None]
    ones = np.ones(len(objects), np.float32)
    columns = (Feature("height", resolution=0.5, span=(0, 10)),)
    return Features("badge", columns, values, objects.boxes, objects.ids, 3 * clock.dt * ones, ones)


@pytest.fixture(scope="module")
def frames():
    return list(street([*steady(36), walker(28, y=0.2)], 36))


@pytest.mark.parametrize(
    ("stage", "use"),
    [
        ("background", "collins"),
        ("background", "mog2.background"),
        ("background", "milanese-alerting"),
        ("flow", "motion.directional"),
        ("tracker", "track.nearest"),
        ("customs", "normality.histogram"),
    ],
)
def test_another_stage_fits_and_finds_the_oddity(frames, stage, use):
    best = max(scan(frames, {stage: use}).events, key=lambda event: event.score)
    assert 28 <= best.start < 31 and best.box[3] < 0.4 * HEIGHT


def test_zones_hold_with_another_flow(frames):
    assert scan(frames, {"flow": "motion.directional", "zones.ignore": [TOP]}).events == []


def test_a_plugin_that_zeroes_all_surprise_leaves_no_events(frames):
    save_video("in.mp4", frames, 10)
    settings = {"surprise": "stages.unmoved"}
    assert tectum.run("novelty", "in.mp4", "out", settings=settings).inputs[0].events == []
    found = scan(frames, settings)
    assert found.events == [] and not found.scores.any()
    assert len(found.visits) >= 14


def test_a_plugins_table_of_features_is_judged(write):
    text = files("tectum.graphs").joinpath("novelty.yaml").read_text()
    added = "nodes:\n  badges: {use: stages.badges, in: {visitors: join.visitors}}\n"
    text = text.replace("nodes:\n", added).replace("motion, stays]", "motion, stays, badges]")
    (event,) = scan(street(steady(36), 36), graph=write("badges.yaml", text)).events
    assert 20 <= event.start < 22
    assert event.reasons == ("Unusual badge height: 9, where 1 is usual.",)
