"""Boxes around the parts of a mask."""

import cv2
import numpy as np
from hypothesis import given
from masks import masks

from tectum.nodes.motion.blobs import blobs, contours


def in_pixels(mask, **parameters):
    return np.rint(blobs(mask, **parameters).boxes * (mask.shape[::-1] * 2)).tolist()


@given(masks())
def test_there_is_a_box_around_each_outer_contour(mask):
    literal = [[x, y, x + w, y + h] for x, y, w, h in map(cv2.boundingRect, contours(mask))]
    assert in_pixels(mask, min_area=0) == literal


def test_two_upright_shapes_are_cut_apart_at_their_neck():
    mask = np.zeros((40, 40), np.bool_)
    mask[5:30, 5:12] = mask[15:18, 12:15] = mask[10:35, 15:22] = True
    assert in_pixels(mask) == [[5, 5, 22, 35]]
    assert in_pixels(mask, neck=0.85) == [[5, 5, 12, 30], [12, 10, 22, 35]]
