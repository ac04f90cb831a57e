"""Describes every node: in words for `tectum list`, and as JSON Schema for editors."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError
from pydantic_core import to_jsonable_python

from tectum.graph.nodes import REQUIRED, NodeType, Parameter, Port, Rhythm
from tectum.graph.parameters import adapter
from tectum.graph.registry import registry
from tectum.graph.spec import GraphSpec

_WHEN = {Rhythm.INPUT: " at the end of an input", Rhythm.RUN: " at the end of the run"}


def signature(node_type: NodeType) -> str:
    contract = node_type.contract
    ports = ", ".join(f"{name}: {_port(port)}" for name, port in contract.ports.items())
    outputs = (
        f"{name}: {kind.label}{_WHEN.get(method.rhythm, '')}"
        for method in contract.methods
        for name, kind in method.outputs.items()
    )
    return f"({ports}) -> {', '.join(outputs)}"


def _port(port: Port) -> str:
    name = f"Lazy[{port.kind.label}]" if port.lazy else port.kind.label
    return f"{name} | None" if port.optional else name


def defaults(node_type: NodeType) -> Iterator[str]:
    for name, parameter in node_type.contract.parameters.items():
        default = parameter.default
        shown = default.name if isinstance(default, Path) else default
        yield name if default is REQUIRED else f"{name}={shown!r}"


def json_schema() -> dict[str, Any]:
    schema = GraphSpec.model_json_schema()
    spec, cases = schema["$defs"]["NodeSpec"], []
    for name, node_type, _ in registry.nodes():
        with suppress(TypeError, NameError):  # a miswritten node is reported where it is used
            contract = node_type.contract
            known = {
                "in": {key: {"description": _port(port)} for key, port in contract.ports.items()},
                "with": {key: _parameter(given) for key, given in contract.parameters.items()},
            }
            closed = {k: {"properties": v, "additionalProperties": False} for k, v in known.items()}
            this = {"properties": {"use": {"const": name}}, "required": ["use"]}
            cases.append(
                {"if": this, "then": {"description": node_type.summary, "properties": closed}}
            )
    spec["properties"]["use"]["anyOf"].insert(0, {"enum": registry.names()})
    spec["allOf"] = cases
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _parameter(parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {}
    with suppress(PydanticUserError):
        whole = adapter(parameter.annotation).json_schema()
        schema = {} if "$defs" in whole else whole["items"]
    if parameter.default is not REQUIRED and not isinstance(parameter.default, Path):
        schema["default"] = to_jsonable_python(parameter.default, fallback=str)
    return schema
