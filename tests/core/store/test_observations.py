import io
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.typing import NDArray

import tectum
from tectum.media.footage import Footage
from tectum.store import observations
from tectum.store.encoding import Codec
from tectum.store.observations import Column, Observations, ObservationWriter


class Pair(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Inner:
    array: NDArray[Any]
    note: str | bytes | None


@dataclass(frozen=True)
class Outer:
    number: float
    pair: Pair
    inners: Sequence[Inner]
    named: Mapping[tuple[int, str], "Inner | None"]


DTYPES = st.one_of(arrays.scalar_dtypes(), arrays.unicode_string_dtypes(max_len=3))
ARRAYS = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
NUMBERS = st.one_of(
    st.floats(),
    st.booleans(),
    st.integers(-(2**63), 2**63),
    st.floats(width=32).map(np.float32),
    st.floats().map(np.float64),
)
INNERS = st.builds(Inner, ARRAYS | ARRAYS.map(np.transpose), st.none() | st.text() | st.binary())
LISTS = st.lists(INNERS, max_size=2)
OUTERS = st.builds(
    Outer,
    NUMBERS,
    st.builds(Pair, NUMBERS, NUMBERS),
    LISTS | LISTS.map(tuple),
    st.dictionaries(st.tuples(st.integers(0, 9), st.text()), st.none() | INNERS, max_size=2),
)


def bits(value):
    if isinstance(value, np.ndarray | np.generic | float):
        array = np.asarray(value)
        return type(value), array.dtype, array.shape, array.tobytes()
    if is_dataclass(value):
        return type(value), [bits(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, list | tuple | dict):
        return type(value), list(map(bits, value.items() if isinstance(value, dict) else value))
    return type(value), value


def round_trip(annotation, rows):
    file, footage = io.BytesIO(), Footage((4, 3))
    columns = [Column("passed over", "a", int), Column("wire", "b", annotation)]
    clocks = [tectum.Clock(n, n / 7, 1 / 7, size=footage.size) for n in range(len(rows))]
    writer = ObservationWriter(file, columns)
    try:
        for clock, row in zip(clocks, rows, strict=True):
            writer.add(clock, row and [0, *row])
        writer.finish(footage, "", None)
    finally:
        writer.close()
    found = list(Observations(file, columns[1:]).rows(footage))
    assert [clock for clock, _ in found] == clocks
    return [row for _, row in found]


@settings(max_examples=100)
@given(st.lists(st.none() | OUTERS.map(lambda value: [value]), max_size=4))
def test_values_come_back_bit_for_bit(rows):
    found = round_trip(Outer, rows)
    assert bits(found) == bits(rows)
    flags = [inner.array.flags for row in filter(None, found) for inner in row[0].inners]
    assert all(one.writeable and one.c_contiguous and one.aligned for one in flags)


def test_a_repeated_object_is_still_one_object_across_chunks(monkeypatch):
    monkeypatch.setattr(observations, "CHUNK_FRAMES", 2)
    same, other = np.zeros(3), np.zeros(3)
    a, _, b, c = round_trip(tectum.Map, [[same], None, [same], [other]])
    assert a[0] is b[0] and b[0] is not c[0]


@pytest.mark.parametrize("annotation", [Any, object, set[int], list[Footage]])
def test_other_types_are_refused(annotation):
    with pytest.raises(TypeError, match="is not an array"):
        Codec(annotation)


@pytest.mark.parametrize("value", [Inner(np.array([None]), ""), Inner(np.zeros(1), {1}), 2**70])
def test_a_value_that_belies_its_type_is_refused_by_name(value):
    with pytest.raises(tectum.TectumError, match='"wire" cannot be kept'):
        round_trip(Inner, [[value]])


def test_a_codec_lets_go_of_its_last_value_without_the_garbage_collector():
    codec = Codec(tuple[int, ...])
    codec.unpack(codec.pack((1, 2)))
    alive = weakref.ref(codec)
    del codec
    assert alive() is None
