"""Refuses the options of a run that cannot hold, and names those that had no effect."""

import math
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from tectum.errors import UsageError
from tectum.graph.flat import FlatGraph
from tectum.media.inputs import Input
from tectum.runner.loading import check_rate
from tectum.runner.record import Record
from tectum.values.kinds import IMAGE

LONGEST_INTERVAL = 31 * 86_400.0  # seconds


class RunOptions(NamedTuple):
    has_memory: bool
    frozen: bool
    fps: float | None
    interval: float | None
    camera: str | None
    apart: bool
    workers: int | None
    cluster: str | None

    def check(self) -> None:
        check_rate(self.fps)
        interval = self.interval
        if interval is not None and not (
            math.isfinite(interval) and 0 < interval <= LONGEST_INTERVAL
        ):
            raise UsageError(f"--interval must be above 0 and at most a month, not {interval:g} s.")
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"there must be at least one worker, not {self.workers}.")
        if self.camera is not None and not self.camera.strip():
            raise UsageError("--camera needs a name.")
        if self.camera is not None and self.apart:
            raise UsageError(
                "--camera makes the inputs one scene, and --apart parts them: give one."
            )
        if self.apart and self.has_memory and not self.frozen:
            raise UsageError(
                "--memory learns the inputs as one scene: add --frozen, or drop --apart."
            )

    def check_streams(self, items: Sequence[Input]) -> None:
        streams = sum(bool(item.address) for item in items)
        if streams and self.cluster:
            raise UsageError(
                "a stream is watched where the command runs: start one run on each machine."
            )
        if streams > 1 and self.has_memory:
            raise UsageError(
                "a memory is of one scene: give each stream a run and a memory of its own."
            )

    def warn_of_idle(
        self,
        graph: FlatGraph,
        items: Sequence[Input],
        records: Sequence[Record],
        *,
        has_cameras: bool,
    ) -> None:
        pairs = zip(items, records, strict=True)
        footage = [(i, r) for i, r in pairs if r.status != "failed" and not i.is_picture]
        if self.fps and footage and all(item.interval or r.clocked for item, r in footage):
            hint = "For a time-lapse, give --interval."
            own_clock = f"every input carries its own clock. {hint}"
            warn_of_no_effect("--fps", "--interval sets the rate." if self.interval else own_clock)
        if self.interval and all(item.address or item.is_picture for item in items):
            warn_of_no_effect("--interval", "no input is a video file or a sequence of pictures.")
        images = (node for node, kind in graph.inputs() if kind == IMAGE)
        settings = {o: w for node in images for o, w in node.places.items() if w.is_setting}
        if all(item.is_picture for item in items):
            for option in settings.keys() & {"start", "end", "rate"}:
                warn_of_no_effect(str(settings[option]), "every input is a single picture.")
        elif "repeat" in settings and not any(item.is_picture for item in items):
            warn_of_no_effect(str(settings["repeat"]), "no input is a single picture.")
        if not has_cameras and (self.apart or (self.camera and not self.has_memory)):
            option = "--apart" if self.apart else "--camera"
            warn_of_no_effect(option, "this graph takes each input alone.")


def warn_of_no_effect(option: str, reason: str) -> None:
    warnings.warn(f"{option} has no effect: {reason}", stacklevel=1)
