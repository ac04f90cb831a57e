"""One score for each frame."""

from dataclasses import field

from tectum import CameraState, Clock, Seconds, Surprise, node
from tectum.nodes.averages import learning_rate

CAMERA_SCORE = 3.0  # of a camera that is moved or covered


@node("scores.highest")
class Highest:
    """The highest score in the frame, averaged over about `time` seconds."""

    time: Seconds = 0.3
    _level: float = field(default=0.0, init=False)
    _count: int = field(default=0, init=False)

    def __call__(
        self, surprise: Surprise, clock: Clock, camera: CameraState | None = None
    ) -> float:
        if camera and camera.gap:
            self._count = 0
        top = max(surprise.scores.tolist(), default=0.0)
        rate = learning_rate(max(self._count, 1), clock.dt, self.time)  # frame 0 shows no motion
        self._level += rate * (top - self._level)
        if camera and camera.lost:
            self._level = CAMERA_SCORE
        self._count += 1
        return self._level
