import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

import tectum
import toys
from tectum.graph.catalogue import json_schema
from tectum.graph.registry import registry


def mistakes(graph, settings=None):
    with pytest.raises(tectum.GraphError) as caught:
        tectum.load(graph, settings)
    return str(caught.value)


def test_all_mistakes_are_reported_at_once_by_line(write):
    write(
        "bad.yaml",
        """
        version: 1
        inputs: {image: Image}
        nodes:
          a: {use: toy.levle, in: {image: image}}
          b: {use: toy.level, in: {imge: image}}
          c: {use: toy.scale, in: {value: image}}
          d: {use: toy.scale, in: {value: b}, with: {gian: 2}}
          e: {use: toy.scale, in: {value: b}, with: {share: 7}}
          f: {use: toy.scale, in: {value: g}}
          g: {use: toy.scale, in: {value: f}}
          g: {use: toy.scale, in: {value: f}}
          h: {use: toy.scale, wiht: {}}
        outputs: {x: zz}
        """,
    )
    text = mistakes("bad.yaml")
    for expected in [
        'bad.yaml:4: there is no node "toy.levle". Did you mean "toy.level"?',
        'bad.yaml:5: node "b" has no port "imge". Did you mean "image"?',
        'bad.yaml:5: node "b" needs a wire to its port image: Image.',
        'bad.yaml:6: node "c" takes value: float, but "image" gives Image.\n  Nodes here that give',
        'bad.yaml:7: "d" (toy.scale) has no parameter "gian". Did you mean "gain"?',
        "bad.yaml:8: e.share is 7: should be less than or equal to 1",
        "bad.yaml:9: these nodes form a cycle: f -> g -> f",
        'bad.yaml:11: "g" is given twice',
        'bad.yaml:12: unknown key "wiht". Did you mean "with"?',
        'bad.yaml:13: there is no node or input "zz"',
    ]:
        assert expected in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("extends: g.yaml", "extends itself, in a loop: g.yaml -> g.yaml"),
        ("nodes: {me: {use: ./g.yaml}}\noutputs: {x: me}", "uses itself"),
        ("version: 2", "version 1, not 2"),
        ("", "a graph is a mapping"),
        ("nodes:\n\ta: 1", "g.yaml:2"),
        ("inputs: {image: Imag}\noutputs: {x: image}", 'Did you mean "Image"'),
        ("about: !!python/object/apply:os.getcwd []", "cannot be read as YAML"),
        ("about: " + "[" * 5000, "nested more than"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(30)),
            "once its aliases are written out",
        ),
        ("nodes:\n" + "".join(f"  n{i}: {{use: toy.constant}}\n" for i in range(2001)), "2,000"),
    ],
    ids=range(11),
)
def test_bad_files_are_refused_with_the_cause(write, text, expected):
    assert expected in mistakes(write("g.yaml", text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = "extends: collins\r\nabout: Café\r\n"
    Path("g.yaml").write_bytes(text.encode(encoding))
    assert tectum.load("g.yaml").graph.about == "Café"


def test_previous_needs_a_port_that_takes_none():
    graph = toys.graph({"x": "s"}, s=("toy.scale", {"value": "previous(s)"}))
    assert "is None at first" in mistakes(graph)


def test_bad_settings_are_named():
    text = mistakes("burlone-novelty", {"pool.floor": 1, "pools.floor": 9, "*nothing": "toy.add"})
    assert 'Did you mean "pools"' in text
    assert "--set pools.floor: pools.floor is 9" in text
    assert '"*nothing" fits no node' in text


anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["a", "toy.add", "Image", "a.b", ""]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["a", "use", "in", "with", "type", 1]), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(["inputs", "nodes", "outputs", "report", "x", 2]), anything))
def test_any_data_loads_or_gets_a_clear_error(data):
    try:
        assert tectum.load(data).graph.outputs
    except tectum.GraphError as error:
        assert str(error).startswith("graph")


def test_the_schema_takes_every_shipped_graph_and_refuses_a_typo():
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(json_schema())))
    for _, path, _ in registry.graphs():
        validator.validate(YAML(typ="safe").load(path))
    assert not validator.is_valid({"nodes": {"a": {"use": "toy.scale", "with": {"gian": 1}}}})
