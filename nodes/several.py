"""Parameters that take a list, or one value alone."""

from typing import Any

from pydantic import BeforeValidator


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


ONE_OR_MORE = BeforeValidator(_as_list)
