import os
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from commands import command_line
from hypothesis import settings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

# A rebuild of the editable install would take numba's cache with it.
os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / ".numba_cache"))
os.environ.setdefault("TECTUM_CACHE", str(ROOT / ".network_cache"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("deep") and not (find_spec("onnxruntime") and find_spec("timm")):
        pytest.skip("needs the extra: uv run --extra deep pytest -m deep")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the labelled data and tools in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cli():
    def call(*arguments, status=0):
        command = command_line(*arguments)
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return call


@pytest.fixture
def write():
    def write_file(name, text):
        from textwrap import dedent

        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"))
        return path

    return write_file


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Twelve seconds in which one object crosses three times."""
    from scenes import Pass, save_video, traffic

    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    return save_video(path, traffic([Pass(0.5), Pass(4.5), Pass(8.5)], 12), 10)
