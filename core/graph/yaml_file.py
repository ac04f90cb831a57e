"""YAML with line numbers."""

import copy
import io
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import YAMLError

from tectum.graph.problems import Problems, Where

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with aliases written out
MAX_DEPTH = 40

Lines = dict[tuple[Any, ...], int]


def read_yaml(path: Path, problems: Problems) -> tuple[Any, Lines] | None:
    """The file's data and the line of each key, or None if it cannot be read."""
    line = 0
    try:
        if path.stat().st_size > MAX_BYTES:
            raise YAMLError(f"a graph file may have at most {MAX_BYTES:,} bytes")
        data, lines, repeated = copy.deepcopy(_parse(path.read_bytes()))
        for number, message in repeated:
            problems.add(Where(path, number), message)
        return data, lines
    except OSError as error:
        message = f"cannot be read: {error.strerror}"
    except RecursionError:
        message = f"is nested more than {MAX_DEPTH} deep"
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        message = f"cannot be read as YAML: {getattr(error, 'problem', None) or error}"
        if "unacceptable character" in message:
            message = "is not UTF-8 text: save it as UTF-8"
        elif "'\\t'" in message:
            message += ". Indent with spaces, not tabs"
    problems.add(Where(path, line), f"{message}.")
    return None


def parse_value(text: str) -> Any:
    """A value typed on the command line. What is not YAML is text."""
    try:
        return YAML(typ="safe", pure=True).load(text) if text.strip() else text
    except (YAMLError, ValueError, RecursionError):
        return text


def dump_yaml(data: Any, *, flow: bool | None = None) -> str:
    """By default only the innermost collections are written in braces."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, 1000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, text)
    return text.getvalue()


@lru_cache(maxsize=32)  # each variant or trial of a graph reads the same files
def _parse(content: bytes) -> tuple[Any, Lines, list[tuple[int, str]]]:
    """The data, the line of each key, and a line and a message for each key that is repeated."""
    yaml = YAML(typ="safe", pure=True)
    yaml.allow_duplicate_keys = True  # they are reported along with every other mistake
    root = yaml.compose(content)
    repeated: list[tuple[int, str]] = []
    lines = _lines(root, repeated)
    return (root and yaml.constructor.construct_document(root)), lines, repeated


def _lines(root: Any, repeated: list[tuple[int, str]]) -> Lines:
    lines: Lines = {(): 1}
    waiting: list[tuple[tuple[Any, ...], Any]] = [((), root)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return lines
        keys, item = waiting.pop()
        if len(keys) > MAX_DEPTH:
            raise RecursionError
        if isinstance(item, SequenceNode):
            waiting += [((*keys, i), child) for i, child in enumerate(item.value)]
        elif isinstance(item, MappingNode):
            for key, child in item.value:
                at, line = (*keys, str(key.value)), key.start_mark.line + 1
                if at in lines:
                    message = f'"{key.value}" is given twice; it is also on line {lines[at]}.'
                    repeated.append((line, message))
                else:
                    lines[at] = line
                    waiting.append((at, child))
    raise YAMLError(f"it holds more than {MAX_VALUES:,} values once its aliases are written out")
