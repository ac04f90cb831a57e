"""The manual's examples, run in the order in which a reader meets them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tectum
from reference import PAGE, reference
from scenes import Pass, save_crops, save_picture, save_video, spot, traffic

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(autouse=True)
def _readers_files():
    save_video("street.mp4", traffic([Pass(1)], 6), 10)
    save_crops("crops", ["pen"])
    for n in (1, 2, 3):
        save_picture(f"photos/{n}.png", spot(0.2 * n))
    Path("fixations.csv").write_text(
        "image,x,y\n" + "".join(f"{n}.png,{32 * n},72\n" for n in (1, 2, 3))
    )
    Path("det.txt").write_text("1,-1,10,10,20,20,0.9\n")


def shell(script, programs, **more):
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} | more
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done


def follow(page, programs, **environment):
    """A block whose sentence ends with a file's name is saved as that file; the others are run."""
    blocks = re.findall(
        r"(?:`([\w.-]+)`:\n\n)?```(sh|python|yaml)\n(.*?)```", page.read_text(), re.S
    )
    for name, language, text in blocks:
        Path(name or "example.py").write_text(text)
        if not name:
            script = (
                text.replace("pip install", "uv pip install")
                if language == "sh"
                else "python example.py"
            )
            shell(script, programs, **environment)
    return len(blocks)


@pytest.mark.parametrize(
    "name",
    [
        *["README", "footage", "history", "graphs", "comparing", "datasets", "tuning", "models"],
        pytest.param("deep", marks=pytest.mark.deep),
    ],
)
def test_the_examples_run(name):
    (page,) = (page for page in PAGES if page.stem == name)
    assert follow(page, Path(sys.executable).parent) > 0


def test_the_plugin_tutorial_works_against_the_wheel(tmp_path):
    if shutil.which("uv") is None:
        pytest.skip("needs uv on the path")
    unwanted = shutil.ignore_patterns(
        ".*", "build", "*.egg-info", "__pycache__", "tests", "plugins"
    )
    shutil.copytree(ROOT, "source", ignore=unwanted)
    programs, inside = (
        tmp_path / "clean/bin",
        dict.fromkeys(["VIRTUAL_ENV", "UV_PYTHON"], str(tmp_path / "clean")),
    )
    setup = f"uv build -q -p {sys.executable} --wheel --no-sources source -o dist; rm -r source"
    setup += f"; uv venv -q -p {sys.executable} clean"
    shell(f"{setup}; uv pip install -q dist/*.whl pytest mypy", programs, **inside)
    assert follow(ROOT / "docs/plugins.md", programs, **inside) > 0
    shell(
        "mypy --strict my-lab/src lab.py; tectum run burlone-novelty street.mp4 -o video",
        programs,
        **inside,
    )
    assert Path("mine/saliency/1.png").exists() and Path("video/report.html").exists()


def test_a_first_run_says_that_it_is_compiling(tmp_path):
    run = "tectum run collins street.mp4 -o"
    options = {"programs": Path(sys.executable).parent, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert (
        "Compiling" in shell(f"{run} a", **options).stderr
        and not shell(f"{run} b", **options).stderr
    )


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("docs/examples/burlone-*.yaml")), ids=lambda file: file.stem
)
def test_each_example_graph_differs_from_its_base(file):
    base = re.search(r"extends: (.*)", file.read_text())[1]
    streams = (tectum.load(graph).stream("street.mp4") for graph in (file, base))
    own, theirs = ([np.sum(*step.values()) for step in stream] for stream in streams)
    assert any(own) and own != theirs


def test_the_node_reference_is_current():
    assert PAGE.read_text() == reference(), "run: uv run tests/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
