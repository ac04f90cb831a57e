import json
import subprocess
import sys
from pathlib import Path

from PIL import Image


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_command_line_starts_without_the_heavy_libraries():
    assert not {"numpy", "cv2", "pydantic", "networkx"} & imported_by("import tectum.cli.commands")


def test_only_the_namespaces_in_use_are_imported():
    modules = imported_by("import tectum; tectum.load('collins')")
    assert "tectum.nodes.background" in modules
    assert not {"tectum.nodes.track", "numba", "sklearn", "matplotlib", "scipy.optimize"} & modules


def test_check_exits_with_two_on_a_mistake(cli, write):
    assert "is sound" in cli("check", "burlone-novelty").stdout
    write("g.yaml", "extends: collins\nnodes:\n  smooth: {with: {sigma: -1}}")
    assert cli("check", "g.yaml", status=2).stderr.startswith("g.yaml:3: smooth.sigma is -1")


def test_list_gives_ports_parameters_and_origins(cli):
    text = cli("list", "smooth").stdout
    assert (
        "image.smooth  (from tectum)" in text and "(image: Image) ->" in text and "sigma=" in text
    )


def test_show_and_schema(cli):
    assert "-->|Mask|" in cli("show", "collins").stdout
    cli("show", "collins", "-o", "g.png")
    assert min(Image.open("g.png").size) > 200
    assert "nodes" in json.loads(cli("schema").stdout)["properties"]


def test_the_demo_ends_in_a_report_that_has_its_oddities(cli):
    cli("demo")
    events = json.loads(Path("tectum-demo/events/street.json").read_text())
    assert any(event["start"] < 50 < event["end"] for event in events)
    assert "<video" in Path("tectum-demo/report.html").read_text()
