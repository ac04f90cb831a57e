"""Operations on maps."""

from tectum import Density, Writer, hook

from . import converters, density, shaping

__all__ = ["converters", "density", "shaping"]


@hook
def tectum_writers() -> list[Writer]:
    return [Writer(Density, ".npy", density.write_density)]
