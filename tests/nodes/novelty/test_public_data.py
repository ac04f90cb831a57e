"""The accuracy of `novelty` on real footage, and on scenes that another program renders."""

import json
import subprocess
import sys

import pytest

import tectum


def tool(shared, name, *arguments):
    command = [sys.executable, shared / "tools" / name, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_real_cameras_have_their_incident_first_and_their_visits_listed(shared):
    cameras = shared / "data/cameras"
    tectum.run("novelty", cameras / "clips", "out", clips=0)
    table = tool(shared, "score_cameras.py", cameras, "out")
    figures = json.loads(table.splitlines()[-1])
    assert figures["found"] >= 0.92, table
    assert figures["first"] >= 0.85, table
    assert figures["pieces"] <= 1.5, table
    assert figures["flagged"] <= 0.03, table
    assert figures["empty"] == 0, table
    assert figures["seen"] >= 0.93, table


@pytest.mark.parametrize(
    ("name", "least"), [("ped2", 0.975), ("ped1_odd", 0.88), ("umn_indoor", 0.93), ("avenue", 0.7)]
)
def test_frame_auc(shared, name, least):
    data = shared / "data/novelty" / name
    rows = tectum.compare("novelty", data / "test", train=data / "train", truth=data / "labels.csv")
    means = {row["metric"]: row["mean"] for row in rows}
    assert means["frame_auc"] >= least


def test_the_light_switches_of_a_lobby_are_no_event(shared):
    (lobby,) = tectum.run("novelty", shared / "data/nuisance/lobby.mp4", "out", clips=0).inputs
    assert lobby.events
    for start, end in [(425 / 25, 450 / 25), (1061 / 25, 1097 / 25)]:
        assert [e for e in lobby.events if e["start"] <= end and start <= e["end"]] == []


def test_the_rendered_nuisances_raise_nothing(shared):
    names = ["rain", "swaying_tree", "camera_shake", "light_drift", "night_switch", "clock_overlay"]
    tool(shared, "make_scenes.py", "in", *names, "--seed", "5")
    assert len(tectum.run("novelty", "in", "out", clips=0).inputs) == len(names)
    tool(shared, "score_scenes.py", "in", "out")
