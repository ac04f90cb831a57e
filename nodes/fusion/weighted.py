"""A weighted sum, with weights that are given or learned."""

import numpy as np
from numpy.typing import NDArray

from tectum import Map, Maps, Memory, MemoryFileError, NonNegative, Truth, UsageError, node
from tectum.nodes.fusion.normalizing import unit_stack, weighted_sum


def check_names(memory: Memory, maps: Maps) -> None:
    """What was learned of some maps says nothing of others."""
    known = memory.setdefault("names", np.array(list(maps))).tolist()
    if known != list(maps):
        raise MemoryFileError(f"the memory was fitted to the maps {known}, not {list(maps)}.")


@node("fusion.weighted")
class Weighted:
    """Stretch each map to [0, 1], and add them by weight.

    `weights` gives them by name, where a name stands for every map that starts with it, or as a
    list; the rest get 1. With truth, it learns the non-negative weights that fit that best, by
    least squares. A picture is fused before it is learned from. Without `stretch`, maps are added
    as they are, so that a faint one stays faint.
    """

    weights: dict[str, NonNegative] | tuple[NonNegative, ...] | None = None
    stretch: bool = True
    memory: Memory

    def __call__(self, maps: Maps, truth: Truth | None = None) -> Map:
        stack = unit_stack(maps) if self.stretch else np.array(list(maps.values()))
        if self.memory:
            check_names(self.memory, maps)
        fused = weighted_sum(stack, self.memory.get("weights", self._given(list(maps))))
        if (
            truth
            and not self.memory.frozen
            and (target := truth.attention(fused.shape)) is not None
        ):
            check_names(self.memory, maps)
            self._learn(stack.reshape(len(stack), -1), target.ravel())
        return fused

    def _given(self, names: list[str]) -> list[float]:
        if isinstance(self.weights, tuple):
            if len(self.weights) != len(names):
                raise UsageError(f"there are {len(self.weights)} weights for the maps {names}.")
            return list(self.weights)
        given = sorted((self.weights or {}).items(), key=lambda item: -len(item[0]))
        if stray := [key for key, _ in given if not any(name.startswith(key) for name in names)]:
            raise UsageError(f'the weight "{stray[0]}" fits none of the maps {names}.')
        return [next((w for key, w in given if name.startswith(key)), 1.0) for name in names]

    def _learn(self, rows: NDArray[np.float32], target: NDArray[np.float32]) -> None:
        from scipy.optimize import nnls

        if target.std() == 0:
            return
        covariance = self.memory.array("covariance", (len(rows) + 1,) * 2)
        covariance += np.cov(np.vstack([rows, target / target.std()]))
        ridge = np.eye(len(rows)) * (1e-6 * np.trace(covariance))
        root = np.linalg.cholesky(covariance[:-1, :-1] + ridge)
        weights, _ = nnls(root.T, np.linalg.solve(root, covariance[:-1, -1]))
        if weights.any():
            self.memory["weights"] = weights * len(rows) / weights.sum()
