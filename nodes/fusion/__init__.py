"""Ways of combining maps into one. Each takes `maps` and fits every still graph."""

from tectum import Writer, hook

from . import iterative, network, normalizing, readout, relaxation, weighted

__all__ = ["iterative", "network", "normalizing", "readout", "relaxation", "weighted"]


@hook
def tectum_writers() -> list[Writer]:
    return [Writer(network.Network, ".npz", network.write_network)]
