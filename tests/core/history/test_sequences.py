"""However the footage came to be scanned, the history is that of one clean scan."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from street import TOP

from recorder import film, rows, scan
from scenes import Pass
from tectum.history import timeline

SEQUENCES = int(os.environ.get("TECTUM_SEQUENCES", 5))
STEPS = 12
SETTINGS = [{}, {"events.sensitivity": 1.4}, {"zones.ignore": [TOP]}, {"customs.needed": 3}]
STARTS = ["01_140000", "01_140006", "02_030000", "03_235954", "04_000000", "05_140000"]
#: Ends its process, with no cleaning up, at the nth change that it makes to a file.
KILLED = """
import json, os, sys, tectum, tectum.history.timeline as timeline
timeline.FIRST_DAYS = 2
left, inputs, settings, options = json.loads(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "tempfile.mkdtemp"):
        left -= 1
        if not left:
            os._exit(9)
sys.addaudithook(count)
tectum.run("novelty", inputs, "out", settings, clips=0, **options)
"""


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """By name: the bytes of each recording. A walk spans each pair that adjoins."""
    folder = tmp_path_factory.mktemp("footage")
    files = {}
    for camera, name in enumerate(["Door", "Yard"]):
        for number, start in enumerate(STARTS):
            passes = [Pass(4, y=0.2 + 0.5 * camera), Pass(0.5, y=0.7, speed=0.6)]
            path = folder / f"{name}_202603{start}.ts"
            since = 6 * (number in (1, 4))
            film(path, passes, 6, camera=camera, since=since, seed=number)
            files[path.name] = path.read_bytes()
    return files


class Recorder:
    def __init__(self, footage, chance, options):
        self.footage = footage
        self.chance = chance
        self.options = options
        self.settings = {}
        self.waiting = chance.sample(sorted(footage), len(footage))
        self.record()

    def files(self):
        return sorted(Path("nvr").rglob("*.ts"))

    def record(self):
        Path("nvr/new").mkdir(parents=True, exist_ok=True)
        for name in self.waiting[-3:]:
            whole = self.footage[self.waiting.pop(self.waiting.index(name))]
            share = self.chance.choice([0.6, 1, 1])
            Path("nvr/new", name).write_bytes(whole[: round(share * len(whole))])

    def grow(self):
        for file in self.files():
            if file.read_bytes() != self.footage[file.name]:
                file.write_bytes(self.footage[file.name])

    def move(self):
        file = self.chance.choice(self.files())
        folder = Path("nvr", self.chance.choice(["kept", "old"]))
        folder.mkdir(exist_ok=True)
        file.rename(folder / file.name)

    def remove(self):
        """A recorder removes what is whole, and it was scanned before that."""
        if len(self.files()) > 1:
            self.grow()
            file = self.chance.choice(self.files())
            assert scan(file, self.settings, **self.options).ok
            Path("removed").mkdir(exist_ok=True)
            file.rename(Path("removed", file.name))

    def change_settings(self):
        self.settings = self.chance.choice(SETTINGS)

    def inputs(self):
        return str(self.chance.choice(["nvr", self.chance.choice(self.files())]))

    def scan(self):
        assert scan(self.inputs(), self.settings, **self.options).ok

    def kill(self):
        arguments = self.chance.randint(1, 40), self.inputs(), self.settings, self.options
        done = subprocess.run([sys.executable, "-c", KILLED, json.dumps(arguments)], check=False)
        assert done.returncode in (0, 9)


def history(out):
    tables = {name: rows(name, out) for name in ("events", "activity")}
    for row in (*tables["events"], *tables["activity"]):
        row["input"] = Path(row["input"]).name
        row.pop("rank", None)
        assert Path(out, row.get("crop", "")).exists()
    outputs = [
        file for name in ("events", "activity", "novelty") for file in Path(out, name).iterdir()
    ]
    tables["events"].sort(key=lambda row: (row["input"], row["start"]))
    return tables, {str(file.relative_to(out)): file.read_bytes() for file in outputs}


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_sequence_ends_as_one_clean_scan(footage, monkeypatch, seed):
    monkeypatch.setattr(timeline, "FIRST_DAYS", 2)
    chance = random.Random(seed)
    has_memory = seed % 2
    chosen = {name: data for name, data in footage.items() if "Door" in name or not has_memory}
    recorder = Recorder(chosen, chance, {"memory": "m.npz"} if has_memory else {})
    steps = ["scan", "scan", "record", "kill", "move", "grow", "remove", "change_settings"]
    for step in chance.choices(steps, k=STEPS):
        print(step)
        getattr(recorder, step)()
    recorder.grow()
    scan("nvr", recorder.settings, **recorder.options)
    if Path("removed").exists():
        shutil.move("removed", "nvr")
    scan("nvr", recorder.settings, "clean", **({"memory": "clean.npz"} if has_memory else {}))
    assert history("out") == history("clean")
