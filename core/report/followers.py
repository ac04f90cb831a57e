"""The parts of the report that follow an input as it plays."""

from tectum.report.activity import VisitLog
from tectum.report.alerts import Alerts
from tectum.report.digest import Digest
from tectum.runner.following import Follower, Playing
from tectum.values.kinds import EVENTS, VISITS


def follow(playing: Playing) -> list[Follower]:
    digest = Digest(playing)
    followers: list[Follower] = []
    if playing.footage.live and playing.outputs(EVENTS):
        followers.append(Alerts(playing, digest))
    if playing.outputs(VISITS):
        followers.append(VisitLog(playing))
    return [*followers, digest]
