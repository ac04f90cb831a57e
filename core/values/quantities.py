"""Parameter types that carry their range."""

from typing import Annotated, TypeAlias

from annotated_types import Ge, Gt, Le

Fraction: TypeAlias = Annotated[float, Ge(0), Le(1)]
Positive: TypeAlias = Annotated[float, Gt(0)]
NonNegative: TypeAlias = Annotated[float, Ge(0)]
Seconds: TypeAlias = Positive
Count: TypeAlias = Annotated[int, Ge(1)]
