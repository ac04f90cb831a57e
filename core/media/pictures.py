"""Pictures from files, through Pillow, and from arrays."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, ImageOps, UnidentifiedImageError
from PIL import Image as Pillow

from tectum.errors import InputError
from tectum.media.footage import Footage, Frame, check_size
from tectum.values.arrays import Image, Size, resize, to_grey, to_rgb

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "AVIF", "JPEG2000")
#: A JPEG is decoded at 1/2, 1/4 or 1/8 size only while its longest side keeps this many pixels.
LEAST_DRAFT = 640


class Picture:
    """A file, an array or a PIL image. A file is decoded when a size is first asked for."""

    def __init__(self, given: Any, *, kept: bool = False) -> None:
        self._decoded: dict[int, Image] = {}
        self._path = Path(given) if isinstance(given, str | PathLike) else None
        self._reducible = False
        if self._path is None:
            # A copy, since nodes keep frames and a caller may fill one buffer again and again.
            pixels = self._decoded[1] = as_image(given).copy() if kept else as_image(given)
            self.size: Size = check_size((pixels.shape[1], pixels.shape[0]))
            return
        with _opened(self._path) as image:
            self.size = check_size(image.size)
            self._reducible = image.format in ("JPEG", "MPO")
            if not self._reducible:
                self._decoded[1] = pixels = _from_pillow(image)
                self.size = pixels.shape[1], pixels.shape[0]
            elif image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
                self.size = image.height, image.width

    def render(self, size: Size, grey: bool) -> Image:
        spare = max(self.size) / max(1.5 * max(size), LEAST_DRAFT) if self._reducible else 1
        factor = 2 ** min(3, max(0, math.floor(math.log2(spare))))
        if factor not in self._decoded:
            assert self._path is not None
            with _opened(self._path) as image:
                image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
                self._decoded[factor] = _from_pillow(image)
        with _enough_memory():
            small = resize(self._decoded[factor], size[::-1])
            return to_grey(small) if grey else to_rgb(small)


class Pictures(Footage):
    """One picture, or several as the frames of a sequence."""

    def __init__(
        self,
        items: Iterable[Any],
        rate: float,
        *,
        still: bool = False,
        times: Sequence[float] | None = None,
    ) -> None:
        """`times` are those of the items, in place of the rate."""
        self._times = times
        rate = 1 / float(np.median(np.diff(times))) if times else rate
        self._items = items
        self._lost: dict[int, str] = {}
        self._pictures = self._readable(items)
        self._first = next(self._pictures, None)
        if self._first is None:
            raise InputError(self.problem or "there are no frames")
        super().__init__(self._first[1].size, rate, still, problem=self.problem)
        if isinstance(items, list) and not still:
            self.expected = self._time(len(items) - 1) + 1 / rate

    def frames(self) -> Iterator[Frame]:
        assert self._first is not None
        return self._frames(chain([self._first], self._pictures))

    def is_lost(self, place: int) -> bool:
        return place in self._lost

    def frames_near(self, time: float) -> Iterator[Frame]:
        """Of the files on the way, only the headers are read."""
        assert self._first is not None
        if not isinstance(self._items, list):
            return self.frames()
        passed = bisect(range(len(self._items)), time, key=self._time) - 1
        places = range(passed, self._first[0], -1)
        start = next((place for place in places if self._read(place, self._items[place])), None)
        if start is None:
            return self.frames()
        self._lost = {place: why for place, why in self._lost.items() if place < start}
        for place in range(self._first[0], start):
            self.count += self._has_header(place, self._items[place])
        return self._frames(self._readable(self._items[start:], start))

    def _frames(self, pictures: Iterable[tuple[int, Picture]]) -> Iterator[Frame]:
        for place, picture in pictures:
            self.count += 1
            self.seconds = 0 if self.still else self._time(place) + 1 / self.rate
            yield Frame(self.count - 1, self._time(place), picture.render)

    def _time(self, place: int) -> float:
        return self._times[place] if self._times else place / self.rate

    def _readable(self, items: Iterable[Any], start: int = 0) -> Iterator[tuple[int, Picture]]:
        for place, item in enumerate(items, start):
            if picture := self._read(place, item):
                yield place, picture

    def _read(self, place: int, item: Any) -> Picture | None:
        with self._may_be_lost(place, item):
            picture = Picture(item, kept=not isinstance(self._items, list))
            if self._is_one_of_several(item):
                picture.render(picture.size, False)
            return picture
        return None

    def _has_header(self, place: int, item: Any) -> bool:
        if not isinstance(item, Path):
            return True
        with self._may_be_lost(place, item), _opened(item):
            return True
        return False

    def _is_one_of_several(self, item: Any) -> bool:
        return isinstance(self._items, list) and len(self._items) > 1 and isinstance(item, Path)

    @contextmanager
    def _may_be_lost(self, place: int, item: Any) -> Iterator[None]:
        """A bad file among several leaves a gap in time."""
        try:
            yield
        except InputError as error:
            if not self._is_one_of_several(item):
                raise
            self._lost[place] = f"{item.name}: {error}"
            last = self._lost[max(self._lost)]
            self.problem = f"{len(self._lost)} of its pictures could not be read ({last})"


@contextmanager
def _enough_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, cv2.error) as error:
        if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem:
            raise
        raise InputError("there is not enough memory to read this picture") from None


@contextmanager
def _opened(path: Path) -> Iterator[Pillow.Image]:
    try:
        with _enough_memory(), _own_size_limit(), Pillow.open(path, formats=_formats()) as image:
            yield image
    except UnidentifiedImageError:
        raise InputError("it is not a picture in a format that can be read") from None
    except (OSError, SyntaxError, ValueError, EOFError, Pillow.DecompressionBombError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from error


def _formats() -> list[str]:
    Pillow.init()
    return [name for name in FORMATS if name in Pillow.OPEN]


@contextmanager
def _own_size_limit() -> Iterator[None]:
    """Pillow would warn from 89 megapixels, and refuse what some phones take."""
    before, Pillow.MAX_IMAGE_PIXELS = Pillow.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        Pillow.MAX_IMAGE_PIXELS = before


def _from_pillow(image: Pillow.Image) -> Image:
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        return as_image(np.asarray(image).clip(0, 65535).astype(np.uint16))
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("L", "RGB", "F"):
        image = image.convert("RGB")
    return as_image(np.array(image))


def as_image(given: Any) -> Image:
    """Grey, RGB or RGBA; uint8, uint16, bool, or float in 0-1 or 0-255. Alpha is laid on black."""
    if isinstance(given, Pillow.Image):
        return _from_pillow(given)
    array = np.asarray(given)
    if array.ndim not in (2, 3) or array.shape[2:] > (4,) or not array.size:
        raise InputError(
            f"a picture has the shape (h, w), (h, w, 3) or (h, w, 4), not {array.shape}"
        )
    if array.dtype != np.uint8:
        array = np.rint(array * np.float32(255 / _white(array))).astype(np.uint8)
    if array.shape[2:] in ((2,), (4,)):
        array = ((array[..., :-1] * array[..., -1:].astype(np.uint16) + 127) // 255).astype(
            np.uint8
        )
    if array.shape[2:] == (1,):
        array = array[..., 0]
    return np.require(array, requirements=["C", "W"])


def _white(array: np.ndarray) -> float:
    if array.dtype.kind == "u" and array.dtype.itemsize == 2:
        return 65535
    if array.dtype.kind not in "buif":
        raise InputError(f"a picture holds numbers, not {array.dtype}")
    low, high = float(array.min()), float(array.max())
    if not math.isfinite(low + high):
        raise InputError("the picture holds NaN or infinity")
    if low < 0 or high > 255:
        raise InputError(f"the picture's values run from {low:g} to {high:g}, not 0-1 or 0-255")
    return 1 if array.dtype.kind in "bf" and high <= 1 else 255
