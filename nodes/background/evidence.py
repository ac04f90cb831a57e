"""How unlike the background each pixel is. Pictures are planes of Y, Cr and Cb."""

import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, kernel

BLOCK = 2048  # pixels that are compared with every sample while they are in the cache
#: Evidence is a byte on which this is the threshold, and twice this is certainty.
EVIDENT = 100
CELL, SURROUND = 4, 2  # pixels: texture is compared for each cell, over it and its surround
#: Gradients that correlate this well are the same texture. Lower, and faint objects are lost.
SAME_TEXTURE = 0.85
LEAST_TEXTURE = 4.0  # grey levels: a root mean square gradient under this is too flat to tell

# Casting each step keeps numba from widening it to 64 bits, which would undo the vectorizing.
F32, I16 = np.float32, np.int16
Planes = NDArray[np.float32]


@kernel
def sample_distance(planes: Image, samples: Image) -> NDArray[np.int16]:
    """The distance to the second nearest sample: luma, plus twice the chroma. Pixels are flat."""
    count = planes.shape[1]
    nearest, second = np.full(count, 2000, np.int16), np.full(count, 2000, np.int16)
    for start in range(0, count, BLOCK):
        span = slice(start, min(count, start + BLOCK))
        y, u, v = planes[0, span], planes[1, span], planes[2, span]
        first, other = nearest[span], second[span]
        for k in range(len(samples)):
            sy, su, sv = samples[k, 0, span], samples[k, 1, span], samples[k, 2, span]
            for i in range(len(y)):
                luma = I16(max(y[i], sy[i]) - min(y[i], sy[i]))
                red = I16(max(u[i], su[i]) - min(u[i], su[i]))
                chroma = I16(red + I16(max(v[i], sv[i]) - min(v[i], sv[i])))
                distance = I16(luma + I16(chroma + chroma))
                other[i] = min(other[i], max(first[i], distance))
                first[i] = min(first[i], distance)
    return second


@kernel
def slope_change(grey: Image, background: Map) -> Map:
    """How far the frame's slopes are from the background's, beyond what shade would explain."""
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
    slopes: Map,
    noise: Planes,
    clutter: Map,
    sensitivity: float,
) -> Image:
    """Colour and texture differences, each over what is usual at that pixel. Pixels are flat."""
    out, scale = np.empty(len(distance), np.uint8), F32(EVIDENT * sensitivity)
    y, u, v, usual_y, usual_u, usual_v = planes[0], planes[1], planes[2], mean[0], mean[1], mean[2]
    colour_noise, slope_noise, one, middle = noise[0], noise[1], F32(1), F32(128)
    for i in range(len(out)):
        # A shadow keeps the hue and at least half of the light; its darkening counts for little.
        light = (F32(y[i]) + one) / (usual_y[i] + one)
        hue = abs(F32(u[i]) - middle - light * (usual_u[i] - middle))
        hue += abs(F32(v[i]) - middle - light * (usual_v[i] - middle))
        darkening = F32(0.27) * (one - light) + F32(4) * max(F32(0), F32(0.5) - light)
        as_shadow = F32(1.5) * hue + darkening * usual_y[i]
        colour = min(F32(distance[i]), as_shadow) if light < one else F32(distance[i])
        leeway = one + F32(9) * clutter[i]
        colour /= (F32(8) + F32(0.04) * usual_y[i] + F32(2) * colour_noise[i]) * leeway
        texture = min(one, slopes[i] / ((F32(15) + F32(2) * slope_noise[i]) * leeway))
        out[i] = np.int32(
            min(F32(2 * EVIDENT), scale * (colour + (F32(0.16) + F32(0.33) * colour) * texture))
        )
    return out


@kernel
def clear_where_texture_shows(evidence: Image, grey: Image, background: Map) -> None:
    """An object hides the background's texture. Light, shade and colour noise leave it there."""
    height, width = grey.shape
    for top in range(0, height, CELL):
        bottom = min(height, top + CELL)
        strongest = evidence[top].copy()
        for y in range(top + 1, bottom):
            for x in range(width):
                strongest[x] = max(strongest[x], evidence[y, x])
        for left in range(0, width, CELL):
            right = min(width, left + CELL)
            peak = 0
            for x in range(left, right):
                peak = max(peak, strongest[x])
            if peak > EVIDENT and _correlation(grey, background, top, left) > SAME_TEXTURE:
                evidence[top:bottom, left:right] = 0


@kernel
def _correlation(grey: Image, background: Map, top: int, left: int) -> float:
    """The normalized correlation of the two pictures' gradients around a cell."""
    height, width = grey.shape
    product = own = usual = F32(0)
    count = 0
    for y in range(max(1, top - SURROUND), min(height - 1, top + CELL + SURROUND)):
        for x in range(max(1, left - SURROUND), min(width - 1, left + CELL + SURROUND)):
            across = F32(grey[y, x + 1]) - F32(grey[y, x - 1])
            down = F32(grey[y + 1, x]) - F32(grey[y - 1, x])
            usual_across = background[y, x + 1] - background[y, x - 1]
            usual_down = background[y + 1, x] - background[y - 1, x]
            product += across * usual_across + down * usual_down
            own += across * across + down * down
            usual += usual_across * usual_across + usual_down * usual_down
            count += 1
    return float(product / np.sqrt(own * usual + 1)) if usual > LEAST_TEXTURE**2 * count else 0.0
