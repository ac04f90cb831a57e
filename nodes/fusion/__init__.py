"""Ways of combining maps into one. Each takes `maps` and fits every still graph."""

from tectum import Network, Writer, hook

from . import iterative, layers, network, normalizing, readout, relaxation, weighted

__all__ = ["iterative", "layers", "network", "normalizing", "readout", "relaxation", "weighted"]


@hook
def tectum_writers() -> list[Writer]:
    return [Writer(Network, ".npz", network.write_network)]
