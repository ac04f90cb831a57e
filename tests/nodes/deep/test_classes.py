"""`novelty-deep`, with a stand-in that names visitors by their colour. It needs no extra."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from street import COAT, scan, steady, street, walker

import tectum
from scenes import save_video
from tectum import Clock, Crops, Description, Descriptions, Features, Memory, node
from tectum.media.video import Video
from tectum.nodes.deep import naming
from tectum.nodes.normality.categorical import Categorical
from tectum.nodes.normality.neighbours import Neighbours
from tectum.nodes.visits.classes import LABELS
from tectum.nodes.visits.crops import pixels_of

RED, GREEN, WHITE = (220, 60, 60), (60, 220, 60), (240, 240, 240)
KINDS = {COAT: ("person", "person"), RED: ("animal", "dog"), GREEN: ("vehicle", "car")}
KINDS[WHITE] = (None, "")
COLOURBLIND = {"surprise.weights": {"objects.red": [0, 0], "objects.blue": [0, 0]}}


def description(label, name="", confidence=0.8, embedding=(1, 0)):
    evidence = {one: confidence * (one == label) for one in LABELS}
    return Description(label, name, evidence, np.array(embedding, np.float32))


@node("tiny.describe")
def describe(crops: Crops, *, confidence: float = 0.8) -> Descriptions:
    found = {}
    for identity, crop in crops.best.items():
        picture = pixels_of(crop)
        x, y = np.reshape(crop.box, (2, 2)).mean(axis=0) * picture.shape[1::-1]
        colour = min(KINDS, key=lambda one: np.linalg.norm(picture[int(y), int(x)] / 0.9 - one))
        found[identity] = description(*KINDS[colour], confidence)
    return Descriptions(found)


def named(passes, seconds, settings=None):
    settings = {"describe": describe} | (settings or {})
    return scan(street(passes, seconds), settings, graph="novelty-deep")


def test_a_dog_among_walkers_is_an_event_by_its_class_alone():
    passes = [*steady(70, pause=(40, 44)), walker(40, colour=RED)]
    assert scan(street(passes, 70), COLOURBLIND).events == []
    found = named(passes, 70, COLOURBLIND)
    (event,) = found.events
    assert 40 < event.start < 43
    assert event.reasons[0].startswith("A dog, where none of about 2")
    assert event.reasons[0].endswith(" others was an animal.")
    assert [visit.label for visit in found.visits].count("animal") == 1
    assert named(passes, 70, COLOURBLIND | {"describe.confidence": 0.3}).events == []


FEW = [walker(2), walker(12, colour=GREEN), walker(22, colour=WHITE)]


def test_reasons_use_the_name_and_what_is_not_recognised_ranks_lower():
    found = named(FEW, 30)
    person, car, unknown = found.events
    assert [visit.label for visit in found.visits] == ["person", "vehicle", None]
    assert [event.reasons[0].split(",")[0] for event in found.events] == [
        "A person",
        "A car",
        "A visitor",
    ]
    assert 1 < unknown.score < min(person.score, car.score) - 0.1


@pytest.mark.parametrize("only", ["person", ["person", "animal"]])
def test_only_drops_what_is_surely_of_another_class(only):
    found = named(FEW, 30, {"classes.only": only})
    assert [visit.label for visit in found.visits] == ["person", None]
    assert [round(event.start, -1) for event in found.events] == [0, 20]
    assert found.scores[125:160].max() < 0.1 < 1 < found.scores[25:60].max()
    assert len(named(FEW, 30, {"classes.only": only, "describe.confidence": 0.3}).events) == 3


def test_a_wrong_label_gets_the_list_of_labels():
    with pytest.raises(tectum.GraphError, match="should be 'person', 'bicycle', 'vehicle'"):
        tectum.load("novelty-deep", {"classes.only": "car"})


def test_a_folder_that_novelty_has_scanned_is_named_with_no_decoding(monkeypatch):
    clip = save_video("a.mp4", street(FEW, 30), 10)
    settings = {"describe": describe}
    tectum.run("novelty-deep", clip, "fresh", settings, clips=0)
    tectum.run("novelty", clip, "out", clips=0)
    monkeypatch.setattr(Video, "frames", None)
    with pytest.warns(UserWarning, match="replace those of novelty"):
        (record,) = tectum.run("novelty-deep", clip, "out", settings, clips=0).inputs
    assert (record.status, record.frames) == ("ok", 300)
    for name in ("activity/a.json", "events/a.json", "novelty/a.csv"):
        assert Path("out", name).read_text() == Path("fresh", name).read_text()
    assert json.loads(Path("out/activity/a.json").read_text())[1]["label"] == "vehicle"


def rows_of(identity):
    one = np.ones(1, np.float32)
    boxes = np.zeros((1, 4), np.float32)
    table = Features("objects", (), one[:, None], boxes, np.array([identity]), one, one, None, one)
    return {"objects": table}


@given(st.lists(st.sampled_from(LABELS), min_size=1, max_size=150), st.sampled_from(LABELS))
def test_a_class_is_scored_by_its_share_of_the_other_folds(labels, own):
    model = Categorical(memory=Memory())
    clock = Clock(0, 0, 0.1)
    for identity, label in enumerate(labels, 1):
        model.learn_only(rows_of(identity), Descriptions({identity: description(label)}), clock)
    found = model(rows_of(803), Descriptions({803: description(own)}), clock)
    others = [label for identity, label in enumerate(labels, 1) if identity % 8 != 803 % 8]
    ratio = (min(100, len(others) * 8 / 7) + 1) / (others.count(own) * 8 / 7 + 1)
    assert found.deviations.item() == pytest.approx(np.sqrt(2 * max(0, np.log(ratio))), abs=1e-4)


def test_a_label_counts_only_soon_after_it_was_borne_out():
    model = Categorical(memory=Memory())
    for identity in range(1, 30):
        model(rows_of(identity), Descriptions({identity: description("person")}), Clock(0, 0, 0.1))
    found = [
        model(rows_of(40), Descriptions({40: description("bicycle", "", sure)}), Clock(0, time, 1))
        for time, sure in [(5, 0.5), (6, 0.5), (8, 0.5), (9, 0.6)]
    ]
    assert [one.deviations.item() > 2 for one in found] == [True, True, False, True]


@given(st.integers(0, 10_000), st.integers(30, 60))
def test_looks_are_scored_by_the_nearest_of_the_other_folds(seed, count):
    looks = np.random.default_rng(seed).normal(1, 1, (count + 1, 5))
    looks /= np.linalg.norm(looks, axis=1, keepdims=True)
    given = [Descriptions({n + 1: description(None, embedding=v)}) for n, v in enumerate(looks)]
    model = Neighbours(memory=Memory())
    for n in range(count):
        model.learn_only(rows_of(n + 1), given[n])
        model.learn_only(rows_of(n + 1), given[n])  # a description teaches once
    found = model(rows_of(count + 1), given[count])

    def distance(n):
        others = (np.linalg.norm(looks[n] - looks[m]) for m in range(count) if (m - n) % 8)
        return np.mean(sorted(others)[:3])

    usual = np.array([distance(n) for n in range(count)])
    deviation = np.hypot(1.4826 * np.median(abs(usual - np.median(usual))), 0.02)
    expected = (distance(count) - np.median(usual)) / deviation
    assert found.deviations.item() == pytest.approx(expected, abs=1e-2)


class Fooled:
    """A network that sees a horse at a glance, and a person when it looks closely."""

    classes = ("person", "horse")

    def __init__(self, _, recipe):
        self.task = recipe.task
        self.sizes = []

    def __call__(self, picture, size):
        self.sizes.append(size)
        if self.task == "backbone":
            return [np.arange(8, dtype="f").reshape(2, 2, 2)]
        is_horse = size < 400 and picture.mean() > 100
        return np.array([[0, 0.9] if is_horse else [0.9, 0]]), np.array([[0.25, 0.5, 0.5, 1]])


def grey_crop(height, width, level):
    """The thing is its left half."""
    jpeg = cv2.imencode(".jpg", np.full((height, width, 3), level, np.uint8))[1].tobytes()
    return tectum.Crop(jpeg, (0, 0, 0.5, 1))


def test_a_label_that_is_new_gets_a_close_look_and_a_familiar_one_a_glance(monkeypatch):
    monkeypatch.setattr(naming, "pretrained", Fooled)
    node = naming.Describe()
    plain = grey_crop(64, 64, 20)
    misleading = grey_crop(64, 64, 220)
    crops = [(1, plain), (1, plain), (2, plain), (3, plain), (4, plain), (5, misleading)]
    found = [node(Crops({identity: crop})).by_id[identity] for identity, crop in crops]
    assert {(one.label, round(one.confidence, 3)) for one in found} == {("person", 0.9)}
    assert node._detector.sizes == [192, 416] * 3 + [192] + [192, 416]
    assert node(Crops({6: grey_crop(8, 16, 20)})).by_id[6].confidence == pytest.approx(0.9 * 8 / 32)
    assert found[0].embedding == pytest.approx(np.array([1, 5]) / 26**0.5, abs=1e-4)
