"""Turns an event's reasons into sentences. This is the only place that does."""

import math
from collections.abc import Callable, Mapping, Sequence

from tectum import Description, Reason
from tectum.nodes.visits.classes import LABELS, SURE

SCARCITY, HOUR = "objects.scarcity", "time.hour"
#: The reasons that tell of a visit's circumstances, and not of how it differs from others.
CIRCUMSTANCES = (SCARCITY, HOUR)
MOST = 3  # sentences for one event
TOLD = 0.4  # a lesser reason is told if it has this share of the strongest one's score
FEWEST_OTHERS = 5  # visits; a comparison with fewer is not worth telling
BELIEVABLE = 6.0  # a ratio past this says more about the measurement than about the visitor
NAMED = 0.25  # the evidence from which a sentence says what a visitor is; at first, only roughly
ROUGHLY = {"person": "person", "bicycle": "rider", "vehicle": "vehicle", "animal": "animal"}
RIDERS = {"bicycle": "cyclist", "motorcycle": "motorcyclist", "motorbike": "motorcyclist"}
VERBS = ("Came", "Lingered", "Looked", "Moved", "Stayed", "Went")  # with which sentences start
KINDS = dict(
    zip(
        LABELS, ("a person", "on two wheels", "a vehicle", "an animal", "such a thing"), strict=True
    )
)
#: Clockwise from the right, as headings are.
WAYS = (
    "right",
    "down and right",
    "down",
    "down and left",
    "left",
    "up and left",
    "up",
    "up and right",
)


def sentences(
    reasons: Mapping[str, Sequence[Reason]], visitor: Description | None = None
) -> tuple[str, ...]:
    """What was unusual, strongest first. `reasons` has samples over the event, by kind."""
    strength = {kind: max(one.score for one in samples) for kind, samples in reasons.items()}
    typical = {kind: _typical(samples) for kind, samples in reasons.items()}
    kinds = sorted(strength, key=lambda kind: -strength[kind])
    scarce = strength.get(SCARCITY, 0) >= 1
    comparable = not scarce or typical[SCARCITY].evidence >= FEWEST_OTHERS
    # Among few others, only a difference that would be an event of itself is worth telling.
    least = 1 if scarce else TOLD * min(max(strength.values(), default=0), 2)
    told: dict[Callable[[Reason], str], str] = {}
    for kind in kinds:
        compares = kind not in CIRCUMSTANCES and typical[kind].since is None
        slight = strength[kind] < (1 if kind == SCARCITY else least)
        if not ((told and slight) or (compares and not comparable)):
            wording = WORDINGS.get(kind, _other)
            told.setdefault(wording, wording(typical[kind]))
    first, *rest = list(told.values())[:MOST] or ["Something unusual moved."]
    return (_named(first, visitor), *rest)


def _named(sentence: str, visitor: Description | None) -> str:
    """With the visitor as its subject, if the detector is fairly sure of it."""
    if visitor is None or visitor.label in (None, "other") or visitor.confidence < NAMED:
        return sentence
    is_sure = visitor.confidence >= SURE
    name = RIDERS.get(visitor.name, visitor.name) if is_sure else ROUGHLY[visitor.label or ""]
    subject = f"{'An' if name[0] in 'aeiou' else 'A'} {name}"
    if sentence.startswith("A visitor"):
        return subject + sentence.removeprefix("A visitor")
    joint = " " if sentence.startswith(VERBS) else ": "
    return f"{subject}{joint}{sentence[0].lower()}{sentence[1:]}"


def _typical(samples: Sequence[Reason]) -> Reason:
    """A stay is told at its longest. Of all else, the extreme moment would overstate it."""
    if samples[0].since is not None:
        return max(samples, key=lambda reason: reason.value)
    return sorted(samples, key=lambda reason: reason.score)[len(samples) * 2 // 3]


def _times(ratio: float) -> str:
    return "twice" if round(ratio * 2) == 4 else f"{round(ratio * 2) / 2:g} times"


def _speed(reason: Reason) -> str:
    ratio = math.exp(reason.value - reason.usual)
    if ratio < 1:
        share = {2: "half", 3: "a third of", 4: "a quarter of"}.get(round(1 / ratio))
        return f"Moved at about {share} the usual speed here." if share else _slowly(ratio)
    if 1.25 < ratio < BELIEVABLE:
        return f"Moved about {_times(ratio)} as fast as others here."
    return f"Moved {'far ' * (ratio > 2)}faster than others here."


def _slowly(ratio: float) -> str:
    return f"Moved {'far ' * (ratio < 0.5)}more slowly than others here."


def _size(reason: Reason) -> str:
    ratio = math.exp(reason.value - reason.usual)
    if 1.25 < ratio < BELIEVABLE:
        return f"About {_times(ratio)} the size of others here."
    return (
        f"{'Far larger' if ratio > 2 else 'Larger' if ratio > 1 else 'Smaller'} than others here."
    )


def _colour(reason: Reason) -> str:
    tints = ("Greener", "Redder") if reason.kind.endswith("red") else ("Yellower", "Bluer")
    return f"An unusual colour: {tints[reason.value > reason.usual].lower()} than others here."


def _count(number: float) -> str:
    """Counts are estimates, so a large one is rounded."""
    return f"{round(number)}" if number < 10 else f"about {float(f'{number:.2g}'):,.0f}"


def _place(reason: Reason) -> str:
    if reason.evidence < FEWEST_OTHERS:
        return "Went where others have not."
    if reason.usual < 0.5:
        return f"Went where none of {_count(reason.evidence)} others went."
    return (
        f"Went where only {_count(max(reason.usual, 1))} of {_count(reason.evidence)} others went."
    )


def _way(angle: float) -> str:
    return WAYS[round(angle / (2 * math.pi) * len(WAYS)) % len(WAYS)]


def _heading(reason: Reason) -> str:
    return f"Moved {_way(reason.value)}, where others move {_way(reason.usual)}."


def _scarcity(reason: Reason) -> str:
    if reason.evidence < 0.5:
        return "A visitor, where hardly anyone else has come."
    if reason.evidence < 1.5:
        return "A visitor, where only one other has come."
    return f"A visitor, where few come: {_count(reason.evidence)} others in all."


def _hour(reason: Reason) -> str:
    hour, minute = divmod(round(reason.value * 60) % (24 * 60), 60)
    others = "nobody else has" if reason.usual < 0.05 else "few others have"
    days = _count(reason.evidence)
    return f"Came at {hour:02}:{minute:02}, an hour at which {others} come in {days} days."


def _class(reason: Reason) -> str:
    few = "none" if reason.usual < 0.5 else f"only {_count(max(reason.usual, 1))}"
    verb = "was" if reason.usual < 1.5 else "were"
    kind = KINDS[LABELS[round(reason.value)]]
    return f"A visitor, where {few} of {_count(reason.evidence)} others {verb} {kind}."


def _length(reason: Reason) -> str:
    seconds = math.exp(reason.value)
    return f"{seconds:.0f} seconds" if seconds < 100 else f"{seconds / 60:.0f} minutes"


def _other(reason: Reason) -> str:
    name = reason.kind.replace(".", " ")
    return f"Unusual {name}: {reason.value:.3g}, where {reason.usual:.3g} is usual."


WORDINGS: dict[str, Callable[[Reason], str]] = {
    "objects.speed": _speed,
    "objects.pace": _speed,
    "motion.speed": _speed,
    "objects.size": _size,
    "objects.red": _colour,
    "objects.blue": _colour,
    "objects.place": _place,
    "objects.heading": _heading,
    "objects.first": lambda r: f"The first to go this way, after {_count(r.evidence)} who did not.",
    SCARCITY: _scarcity,
    "motion.lingering": lambda _: "Lingered where others pass by.",
    "stays.stopped": lambda r: f"Stayed in one place for {_length(r)}.",
    "stays.left": lambda r: f"Something was left behind, and was still there after {_length(r)}.",
    "stays.taken": lambda _: "Something that stood here was taken away.",
    HOUR: _hour,
    "class.label": _class,
    "appearance.distance": lambda _: "Looked unlike the others here.",
    "scene.gone": lambda _: "Something that was here in the last recording has gone.",
    "scene.new": lambda _: "Something is here that was not in the last recording.",
    "camera.moved": lambda _: "The whole view changed: the camera was moved or covered.",
    "camera.covered": lambda _: (
        "The picture went blank: the camera was covered, or the light failed."
    ),
}
