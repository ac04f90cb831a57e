"""Says when a recording cannot be judged well."""

from dataclasses import field

from tectum import Caveats, Clock, node

SHORTEST = 3.0  # seconds: the background must settle, and a visitor must be seen to move
SLOWEST = 1.5  # seconds between frames, past which a walker cannot be followed


@node("camera.caveats")
class RecordingCaveats:
    """A sentence if the input is too short, or if its frames are too far apart."""

    _frames: int = field(default=0, init=False)
    _slow_frames: int = field(default=0, init=False)
    _seconds: float = field(default=0.0, init=False)

    def __call__(self, clock: Clock) -> None:
        self._frames += 1
        self._slow_frames += clock.dt > SLOWEST
        self._seconds += clock.dt

    def end_input(self) -> Caveats:
        if self._seconds < SHORTEST or self._frames < 3:
            return [f"It is too short to judge: {self._seconds:.1f} s. A visitor may be missed."]
        if self._slow_frames > self._frames / 2:
            interval = self._seconds / self._frames
            return [
                f"It is too slow to judge well: one frame every {interval:.1f} s. "
                "Small or passing visitors may be missed."
            ]
        return []
