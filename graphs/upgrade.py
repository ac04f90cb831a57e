"""Rewrites graphs that name the stages which `novelty` had in 0.1.0."""

import warnings
from typing import Any

Data = dict[str, Any]

#: The types that spell out the old model. Each is replaced by the stages of today's.
RETIRED = {
    "novelty.traits",
    "novelty.customs",
    "novelty.discount",
    "novelty.level",
    "novelty.moments",
    "novelty.hindsight",
}
#: The old stages that have no heir of the same name.
GONE = ("traits", "pools", "habituation", "hindsight")
#: By old type: the stage that takes its place, and the parameters that still mean the same.
HEIRS = {
    "novelty.customs": ("customs", {"forget"}),
    "novelty.level": ("score", {"time"}),
    "novelty.moments": ("events", {"sensitivity", "min_length", "gap"}),
    "novelty.hindsight": ("events", set()),
}
OLD_SENSITIVITY = 1.0  # of the background; today's graph has another default
IMAGE_OPTIONS = ("size", "rate", "start", "end", "repeat")


def upgraded(data: Data) -> Data | None:
    nodes = data.get("nodes") or {}
    if not isinstance(nodes, dict) or not isinstance(data.get("inputs") or {}, dict):
        return None
    if any(_use(entry) == "novelty.traits" for entry in nodes.values()):
        return _spelled_out(data)
    return _extension(data) if data.get("extends") == "novelty" else None


def _use(entry: Any) -> str:
    return str(entry.get("use", "")) if isinstance(entry, dict) else ""


def _part(entry: Any, key: str) -> Data:
    part = entry.get(key) if isinstance(entry, dict) else None
    return part if isinstance(part, dict) else {}


def _extension(data: Data) -> Data | None:
    """Drop what it sets on stages that have gone. All else keeps its meaning."""
    nodes = data.get("nodes") or {}
    inputs = data.get("inputs") or {}
    dropped = [name for name in GONE if name in nodes and not _is_own(nodes[name])]
    for name in dropped:
        del nodes[name]
    if "small" in inputs and not (
        isinstance(inputs["small"], str) or "type" in _part(inputs, "small")
    ):
        del inputs["small"]
        dropped.append("small")
    if _part(nodes.get("customs"), "with").pop("warm_up", None) is not None:
        dropped.append("customs.warm_up")
    changed = bool(dropped)
    for entry in nodes.values():
        if _use(entry) in RETIRED:
            del entry["use"]
            changed = True
        wires = _part(entry, "in")
        for port in [port for port, source in wires.items() if source == "small"]:
            if "small" not in inputs:
                wires[port] = "steady"
                changed = True
    if dropped:
        warnings.warn(f"novelty no longer has {', '.join(dropped)}: left out", stacklevel=1)
    return data if changed else None


def _is_own(entry: Any) -> bool:
    """A node that the file both types and wires does not depend on an old one of its name."""
    return bool(_use(entry) and _part(entry, "in")) and _use(entry) not in RETIRED


def _spelled_out(data: Data) -> Data:
    """The same settings and swapped stages, laid over today's graph."""
    old = data["nodes"]
    traits = _part(next(e for e in old.values() if _use(e) == "novelty.traits"), "in")
    retired = {name for name, entry in old.items() if _use(entry) in RETIRED}
    retired |= _downstream(
        old, retired, ("novelty.pools", "novelty.habituation", "novelty.sigmoid_habituation")
    )
    nodes = {name: _rewired(entry) for name, entry in old.items() if name not in retired}
    heirs = {name: HEIRS[_use(old[name])] for name in retired if _use(old[name]) in HEIRS}
    for name, (heir, carried) in heirs.items():
        if given := {key: v for key, v in _part(old[name], "with").items() if key in carried}:
            nodes[heir] = {"with": given}
    if (mask := traits.get("mask", "background")) != "background":
        nodes |= {name: {"in": {"mask": mask}} for name in ("plate", "blobs", "objects")}
    keep = {}
    if (flow := traits.get("motion", "flow")) != "flow":
        nodes["motion"] = {"in": {"flow": flow}}
        keep["flow"] = flow
    outputs: Data = dict.fromkeys(("novelty", "events"))
    for name, source in _part(data, "outputs").items():
        heir = heirs.get(str(source).partition(".")[0], (source,))[0]
        outputs[name] = "events.ranked" if heir == "events" else heir
    inputs = {name: v for name, v in _part(data, "inputs").items() if name != "small"}
    inputs["image"] = {key: v for key, v in _part(inputs, "image").items() if key in IMAGE_OPTIONS}
    report = _part(data, "report").items()
    return data | {
        "extends": "novelty",
        "inputs": inputs,
        "nodes": nodes,
        "keep": keep,
        "outputs": outputs,
        "report": {text: s for text, s in report if str(s).partition(".")[0] not in retired},
    }


def _downstream(nodes: Data, sources: set[str], types: tuple[str, ...]) -> set[str]:
    """The nodes of these types that are fed by the sources, or by each other."""
    found: set[str] = set()
    for _ in types:
        for name, entry in nodes.items():
            feeders = {str(source).partition(".")[0] for source in _part(entry, "in").values()}
            if _use(entry) in types and feeders & (sources | found):
                found.add(name)
    return found


def _rewired(entry: Any) -> Any:
    """A stage that stays now sees the stabilised picture, and zones apply after it."""
    wires = _part(entry, "in")
    for port, source in list(wires.items()):
        if _use(entry) == "motion.zones" or port == "within":
            del wires[port]
        elif source in ("image", "small"):
            wires[port] = "steady"
    parameters = _part(entry, "with")
    if _use(entry) == "background.adaptive" and parameters.get("sensitivity") == OLD_SENSITIVITY:
        del parameters["sensitivity"]
    return entry
