"""Run-length encoding and labelling, against SciPy's labelling of pixels."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from masks import masks
from scipy import ndimage

from tectum import kernel
from tectum.nodes.background.runs import connected, gaps_between, runs_of


@kernel
def gaps_of(mask):
    return gaps_between(runs_of(mask), *mask.shape)


@kernel
def labels_of(mask, connectivity):
    labels = np.zeros(mask.shape, np.int64)
    for label, part in enumerate(connected(runs_of(mask), connectivity)):
        for y, start, stop in part:
            labels[y, start:stop] = label + 1
    return labels


def literal_runs(mask):
    found = (ndimage.find_objects(ndimage.label(row)[0]) for row in mask)
    return [(y, span.start, span.stop) for y, row in enumerate(found) for (span,) in row]


@given(masks())
def test_runs_and_gaps_are_the_stretches_of_each_row(mask):
    assert runs_of(mask) == literal_runs(mask)
    assert gaps_of(mask) == literal_runs(~mask)


@given(masks(), st.sampled_from([4, 8]))
def test_parts_are_numbered_in_raster_order(mask, connectivity):
    neighbours = ndimage.generate_binary_structure(2, connectivity // 4)
    assert np.array_equal(labels_of(mask, connectivity), ndimage.label(mask, neighbours)[0])
