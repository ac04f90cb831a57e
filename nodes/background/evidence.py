"""How unlike the background each pixel is. Pictures are planes of Y, Cr and Cb."""

import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, kernel
from tectum.nodes.casts import F32, I16, INDEX

GROUP = 3  # samples that are read side by side, which hides the wait for memory
#: Evidence is a byte on which this is the threshold, and twice this is certainty.
EVIDENT = 100
CELL, SURROUND = 4, 2  # pixels: texture is compared for each cell, over it and its surround
WINDOW = CELL + 2 * SURROUND
#: Gradients that correlate this well are the same texture. Lower, and faint objects are lost.
SAME_TEXTURE = 0.85
LEAST_TEXTURE = 4.0  # grey levels: a root mean square gradient under this is too flat to tell
PRODUCT, OWN, USUAL = range(3)  # frame by background, frame by itself, background by itself

FARTHEST = 2000  # more than any distance
Planes = NDArray[np.float32]


@kernel
def sample_distance(planes: Image, samples: Image) -> NDArray[np.int16]:
    """The distance to the second nearest sample: luma, plus twice the chroma.

    Pixels are flat, and the number of samples is a multiple of GROUP.
    """
    count = planes.shape[1]
    nearest = np.full(count, FARTHEST, np.int16)
    second = np.full(count, FARTHEST, np.int16)
    for group in samples.reshape(-1, GROUP, 3, count):
        for i in range(count):
            y, u, v = planes[0, i], planes[1, i], planes[2, i]
            best, next_best = nearest[i], second[i]
            for k in range(GROUP):
                sy, su, sv = group[k, 0, i], group[k, 1, i], group[k, 2, i]
                luma = I16(max(y, sy) - min(y, sy))
                chroma = I16(I16(max(u, su) - min(u, su)) + I16(max(v, sv) - min(v, sv)))
                distance = I16(luma + I16(chroma + chroma))
                next_best = min(next_best, max(best, distance))
                best = min(best, distance)
            nearest[i], second[i] = best, next_best
    return second


@kernel
def gradient_change(grey: Image, background: Map) -> Map:
    """How far the frame's gradients are from the background's, beyond what shade would explain."""
    out = np.zeros(grey.shape, np.float32)
    for y in range(1, grey.shape[0] - 1):
        above, here, below = grey[y - 1, 1:], grey[y], grey[y + 1, 1:]
        up, level, down, row = (
            background[y - 1, 1:],
            background[y],
            background[y + 1, 1:],
            out[y, 1:],
        )
        for x in range(grey.shape[1] - 2):
            across, along = level[x + 2] - level[x], down[x] - up[x]
            gap = abs(F32(here[x + 2]) - F32(here[x]) - across)
            gap += abs(F32(below[x]) - F32(above[x]) - along)
            row[x] = max(F32(0), gap - F32(0.3) * (abs(across) + abs(along)))
    return out


@kernel
def weigh(
    planes: Image,
    mean: Planes,
    distance: NDArray[np.int16],
    gradients: Map,
    noise: Planes,
    clutter: Map,
    sensitivity: float,
    shade: float,
) -> Image:
    """Colour and texture differences, each over what is usual at that pixel. Pixels are flat."""
    out, scale = np.empty(len(distance), np.uint8), F32(EVIDENT * sensitivity)
    y, u, v, usual_y, usual_u, usual_v = planes[0], planes[1], planes[2], mean[0], mean[1], mean[2]
    colour_noise, gradient_noise, one, middle = noise[0], noise[1], F32(1), F32(128)
    for i in range(len(out)):
        # A shadow keeps the hue and at least half of the light; `shade` of its darkening counts.
        light = (F32(y[i]) + one) / (usual_y[i] + one)
        hue = abs(F32(u[i]) - middle - light * (usual_u[i] - middle))
        hue += abs(F32(v[i]) - middle - light * (usual_v[i] - middle))
        darkening = F32(shade) * (one - light) + F32(4) * max(F32(0), F32(0.5) - light)
        as_shadow = F32(1.5) * hue + darkening * usual_y[i]
        colour = min(F32(distance[i]), as_shadow) if light < one else F32(distance[i])
        leeway = one + F32(9) * clutter[i]
        colour /= (F32(8) + F32(0.04) * usual_y[i] + F32(2) * colour_noise[i]) * leeway
        texture = min(one, gradients[i] / ((F32(15) + F32(2) * gradient_noise[i]) * leeway))
        out[i] = np.int32(
            min(F32(2 * EVIDENT), scale * (colour + (F32(0.16) + F32(0.33) * colour) * texture))
        )
    return out


@kernel
def clear_where_texture_shows(evidence: Image, grey: Image, background: Map) -> None:
    """An object hides the background's texture. Light, shade and colour noise leave it there."""
    height, width = grey.shape
    if min(height, width) < WINDOW + 2:
        return
    strongest = np.zeros(-(-width // CELL) * CELL, np.uint8)
    cells = strongest.view(np.uint32)  # one word for each, which is 0 if nothing is evident
    sums = np.empty((3, width - 2), np.float32)
    for top in range(0, height, CELL):
        bottom = min(height, top + CELL)
        strongest[:] = 0
        for y in range(top, bottom):
            for x in range(width):
                strongest[x] |= np.uint8(evidence[y, x] > EVIDENT)
        if cells.max():
            _sum_products(grey, background, _window_start(top, height), sums)
            for cell in range(len(cells)):
                left = cell * CELL
                if cells[cell] and _correlation(sums, _window_start(left, width)) > SAME_TEXTURE:
                    evidence[top:bottom, left : left + CELL] = 0


@kernel
def _window_start(cell_start: int, length: int) -> int:
    """Along one side, among the pixels that have a gradient: all but the first and the last."""
    return min(max(0, cell_start - SURROUND - 1), length - 2 - WINDOW)


@kernel
def _sum_products(grey: Image, background: Map, start: int, sums: Map) -> None:
    """Sum the dot products of the two pictures' gradients down each column of a window's rows."""
    sums[:] = 0
    for y in range(start, start + WINDOW):
        for x in range(sums.shape[1]):
            across = F32(grey[y + 1, x + 2]) - F32(grey[y + 1, x])
            down = F32(grey[y + 2, x + 1]) - F32(grey[y, x + 1])
            usual_across = background[y + 1, x + 2] - background[y + 1, x]
            usual_down = background[y + 2, x + 1] - background[y, x + 1]
            sums[PRODUCT, x] += across * usual_across + down * usual_down
            sums[OWN, x] += across * across + down * down
            sums[USUAL, x] += usual_across * usual_across + usual_down * usual_down


@kernel
def _correlation(sums: Map, start: int) -> float:
    """The normalized correlation of the two pictures' gradients in a window."""
    product = own = usual = F32(0)
    for x in range(WINDOW):
        product += sums[PRODUCT, INDEX(start + x)]
        own += sums[OWN, INDEX(start + x)]
        usual += sums[USUAL, INDEX(start + x)]
    textured = usual > (LEAST_TEXTURE * WINDOW) ** 2
    return float(product / np.sqrt(own * usual + 1)) if textured else 0.0
