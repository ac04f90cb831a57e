"""For authors of nodes: `check_node` holds a node to the contract."""

from tectum.testing.contract import check_node

__all__ = ["check_node"]
