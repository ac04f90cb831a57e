"""Writes docs/nodes.md from the nodes' signatures and docstrings."""

import inspect
from itertools import groupby
from pathlib import Path

from tectum.graph import hooks
from tectum.graph.catalogue import defaults, signature
from tectum.graph.registry import BUILT_IN, registry

PAGE = Path(__file__).parent.parent / "docs/nodes.md"


def reference():
    parts = [
        "# Node reference",
        "This page is generated. `tectum list` shows the same, with any plugins' nodes.",
    ]
    offers = (offer for offer in registry.nodes() if offer.origin == BUILT_IN)
    for namespace, group in groupby(offers, lambda offer: offer.name.partition(".")[0]):
        parts.append(f"## {namespace}")
        for name, node_type, _ in group:
            traits = ["stateful"] * node_type.stateful + ["learns"] * bool(
                node_type.contract.memory
            )
            parts += [
                f"### {name}",
                f"`{signature(node_type)}`" + "".join(f", {t}" for t in traits),
            ]
            parts += [inspect.getdoc(node_type.target)]
            if parameters := ", ".join(f"`{text}`" for text in defaults(node_type)):
                parts.append(f"Parameters: {parameters}")
    parts.append("## Hooks")
    for name in (name for name in vars(hooks) if name.startswith("tectum_")):
        parts += [f"### {name}", inspect.getdoc(getattr(hooks, name))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())
