"""Checks a node's parameters, once, when the graph is loaded."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from tectum.errors import hint
from tectum.graph.nodes import REQUIRED, NodeType
from tectum.graph.problems import Located, Problems, Where

_CONFIG = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


def adapter(annotation: Any) -> TypeAdapter[Any]:
    """Validates a list of one value: pydantic takes no config for a bare model or dataclass."""
    return TypeAdapter(list[annotation], config=_CONFIG)


def check_parameters(
    path: str, node_type: NodeType, given: dict[str, Located], where: Where, problems: Problems
) -> dict[str, Any]:
    """Every parameter's value, with defaults filled in and paths made absolute."""
    declared = node_type.contract.parameters
    values = {name: p.default for name, p in declared.items() if p.default is not REQUIRED}
    for name in declared.keys() - values.keys() - given.keys():
        problems.add(where, f'"{path}" ({node_type.name}) needs the parameter "{name}".')
    for name, located in given.items():
        if name not in declared:
            message = f'"{path}" ({node_type.name}) has no parameter "{name}".'
            problems.add(located.where, message + hint(name, declared))
            continue
        try:
            (value,) = adapter(declared[name].annotation).validate_python([located.value])
            if isinstance(located.value, bool) and type(value) in (int, float):
                problems.add(located.where, f"{path}.{name} takes a number, not true or false.")
            values[name] = _anchored(value, located.where.folder)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Input ")
            problems.add(located.where, f"{path}.{name} is {located.value!r:.80}: {reason}.")
        except PydanticUserError:
            problems.add(located.where, f"{path}.{name} has a type that a graph cannot set.")
    return values


def _anchored(value: Any, folder: Path) -> Any:
    if isinstance(value, Path):
        return (folder / value.expanduser()).resolve()
    if type(value) in (list, tuple):
        return type(value)(_anchored(item, folder) for item in value)
    if isinstance(value, dict):
        return {key: _anchored(item, folder) for key, item in value.items()}
    return value
