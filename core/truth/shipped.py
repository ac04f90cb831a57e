"""The truth of the data sets that lie under, or around, the path that `--truth` gives."""

from collections import defaultdict
from pathlib import Path

from tectum.media.datasets import Datasets, Sample, full_path
from tectum.media.inputs import Input
from tectum.truth.answers import Answer, FromReader, Missing
from tectum.truth.names import name_key


class ShippedTruth:
    def __init__(self, path: Path) -> None:
        self._path = path = full_path(path)
        self._datasets = Datasets(strict=True)
        self._datasets.look_above(path)
        self._datasets.look_below(path)
        self._by_name: dict[str, list[Sample]] = defaultdict(list)
        self._by_path: dict[Path, Sample] = {}
        for root, dataset in self._datasets.by_root.items():
            for sample in dataset.samples:
                file = sample.truth_file
                if root.is_relative_to(path) or (file and file.is_relative_to(path)):
                    self._by_path[sample.path] = sample
        for sample in self._by_path.values():
            self._by_name[name_key(sample.name or sample.path.name)].append(sample)

    def __bool__(self) -> bool:
        return bool(self._by_path)

    def is_truth(self, file: Path) -> bool:
        return any(map(self._datasets.ignores, (file, *file.parents)))

    def answer(self, item: Input) -> Answer | None:
        """None for an input that these data sets know nothing of."""
        path = full_path(item.path)
        if item.is_picture and path.parent in self._by_path:
            return Missing(self._path, "it is a frame of a sequence, which needs a video graph")
        if not item.is_picture and item.pictures and full_path(item.pictures[0]) in self._by_path:
            return Missing(self._path, "it holds still pictures, which a video graph cannot score")
        found = [self._by_path[path]] if path in self._by_path else self._namesakes(item)
        if len(found) > 1:
            return Missing(self._path, f"it could be either of {found[0].path} and {found[1].path}")
        if not found:
            is_inside = not self._datasets.by_root.keys().isdisjoint(path.parents)
            return Missing(self._path) if is_inside and self else None
        (sample,) = found
        if sample.truth is None:
            return Missing(self._path, "its data set has no truth for it")
        return FromReader(sample.truth_file or self._path, str(sample.path), sample=sample)

    def absent(self) -> list[Sample]:
        """The samples whose footage is not where their data set has it."""
        return [sample for sample in self._by_path.values() if not sample.path.exists()]

    def _namesakes(self, item: Input) -> list[Sample]:
        """For an input that was copied out of the data set."""
        folder = item.path.parent.name
        names = [item.path.name] if item.is_picture else [item.path.name, folder]
        found = next((self._by_name[k] for k in map(name_key, names) if k in self._by_name), [])
        if item.sample:
            found = [sample for sample in found if sample.training == item.sample.training]
        return [sample for sample in found if sample.path.parent.name == folder] or found
