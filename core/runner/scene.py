"""A memory file: what a graph's nodes have learned of one scene."""

import hashlib
import json
import os
import uuid
import warnings
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, BaseModel, PositiveInt, ValidationError

from tectum.errors import InputError, MemoryFileError, UsageError
from tectum.graph.flat import FlatGraph, saved_name
from tectum.graph.memory import Memory, StoredMemory
from tectum.graph.registry import registry
from tectum.media.archive import read_archive, write_archive
from tectum.media.files import exclusive, stamp
from tectum.runner.views import View
from tectum.values.arrays import ImageOptions, Size

FORMAT_VERSION = 1
ASPECT_TOLERANCE = 0.02


class _Grid(BaseModel):
    size: int | None  # the input's option
    width: int
    height: int


def _check_view(text: str) -> str:
    View.from_bytes(b64decode(text))
    return text


class _Header(BaseModel):
    id: str
    nodes: dict[str, str]  # path -> type
    grids: dict[str, _Grid] = {}
    #: A working size from before an upgrade, which still gives the scene's aspect ratio.
    aspect: tuple[PositiveInt, PositiveInt] | None = None
    learned: list[str] = []  # checksums of the finished inputs
    #: It has learned nothing but those.
    listed: bool = False
    #: What its camera looks at, in Base64.
    views: list[Annotated[str, AfterValidator(_check_view)]] = []
    #: Checksums of the state from which a catalogue last taught it, and of all that it then taught.
    taught: tuple[str, str] | None = None


class State(NamedTuple):
    """What has been learned, by node path, and the keys of the inputs that taught it."""

    memories: dict[str, Memory]
    learned: set[str]


def checksum(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, default=str).encode()).hexdigest()[:32]


def same_aspect(one: Size, other: Size, slack: float = 0.0) -> bool:
    across, down = one[0] * other[1], one[1] * other[0]
    return abs(across - down) <= (ASPECT_TOLERANCE + slack) * down


class Scene:
    """Each input works on a copy, which is kept only if the input is finished."""

    def __init__(self, graph: FlatGraph, path: Path | None = None, *, frozen: bool = False) -> None:
        self.path, self.frozen = path, frozen
        self._types = {n.path: n.type.name for n in graph.stages() if n.type.contract.memory}
        self._memories = {node: Memory() for node in self._types}
        self._header = _Header(id=uuid.uuid4().hex, nodes=self._stored_types(), listed=True)
        #: Footage is taken to be of this scene, whatever it shows.
        self.trusting = False
        self._learned: set[str] = set()
        self._grids: dict[str, _Grid] = {}
        self._stamp: list[Any] = []
        self._unsaved = False
        #: The file is still as other nodes wrote it, so a copy must be left before it is replaced.
        self._upgraded = False
        if path is not None and not self._types:
            warnings.warn(f"no node of {graph.name} learns, so {path} holds nothing", stacklevel=1)
        self.refresh()

    @property
    def identity(self) -> Any:
        """Results made with a memory of the same identity need not be made again."""
        return self._stamp if self.frozen else self._header.id

    @property
    def listed(self) -> bool:
        return self._header.listed

    @property
    def taught(self) -> tuple[str, str] | None:
        return self._header.taught

    def has_learned(self, keys: Iterable[str]) -> bool:
        return not self._learned.isdisjoint(keys)

    def state(self) -> State:
        return State(self._memories, self._learned)

    def restate(self, state: State, taught: tuple[str, str]) -> None:
        self._memories, self._learned, self._header.taught = *state, taught
        self._header.grids = self._grids
        self._unsaved = True

    def admit(self, view: View) -> None:
        """Refuse footage that plainly shows another scene. Of any other, note what it shows."""
        known = [View.from_bytes(b64decode(text)) for text in self._header.views]
        if self._types and not self.trusting and view.contradicts(known):
            raise InputError(
                f"it shows another view than the camera in {self.path}: use a memory file for "
                "each camera, or say with --camera NAME that this is the same one"
            )
        if not self.frozen and view.adds_to(known):
            self._header.views.append(b64encode(view.to_bytes()).decode())

    def borrow(self, *, frozen: bool = False) -> dict[str, Memory]:
        self._grids = dict(self._header.grids)
        frozen |= self.frozen
        return {node: memory.clone(frozen=frozen) for node, memory in self._memories.items()}

    def keep(self, memories: Mapping[str, Memory], key: str | None = None) -> None:
        if self.frozen or any(memory.frozen for memory in memories.values()):
            return
        self._unsaved |= key is not None or not all(
            _same(memory, self._memories[node]) for node, memory in memories.items()
        )
        if key is None and self._unsaved:
            self._header.listed = False
            self._header.taught = None
        elif key is not None and self._header.taught:
            self._header.taught = self._header.taught[0], ""
        learned = self._learned if key is None else self._learned | {key}
        # In one statement, so that Ctrl-C cannot part what was learned from the list of it.
        self._memories, self._learned, self._header.grids = dict(memories), learned, self._grids

    def grid(self, name: str, options: ImageOptions, size: Size) -> Size:
        """The working size of a video input: that of the scene's first, if the aspect agrees."""
        width, height = options.fit(size)
        if not self._types:
            return width, height
        grid = self._grids.setdefault(name, _Grid(size=options.size, width=width, height=height))
        if grid.size != options.size:
            raise MemoryFileError(
                f"{self.path} was learned with {name}.size={grid.size}, not {options.size}."
            )
        known = self._header.aspect or (grid.width, grid.height)
        if not same_aspect(size, known, slack=1 / height):
            raise InputError(
                f"its aspect ratio ({size[0]}x{size[1]}) is not that of the scene in the memory "
                f"({known[0]}x{known[1]}): use a memory file for each camera"
            )
        return grid.width, grid.height

    @contextmanager
    def held(self) -> Iterator[None]:
        """While learning, keep other runs from the file, and start from what it holds now."""
        if self.path is None or self.frozen:
            yield
            return
        real = self.path.resolve()
        with exclusive(real.with_name(f".{real.name}.lock"), self.path):
            self.refresh()
            yield

    def save(self) -> None:
        if self.path is None or not self._unsaved:
            return
        self._header.learned = sorted(self._learned)
        arrays = {
            f"{saved_name(node)}:{name}": array
            for node, memory in self._memories.items()
            for name, array in memory.items()
        }
        if self._upgraded:
            _leave_copy(self.path)
            self._upgraded = False
        write_archive(self.path, "memory", FORMAT_VERSION, self._header.model_dump(), arrays)
        self._stamp, self._unsaved = stamp(self.path), False

    def save_part(self, prefix: str, path: Path) -> None:
        """Write the memory of the nodes under `prefix`, as that of a graph of their own."""

        def own(entries: Mapping[str, Any]) -> dict[str, Any]:
            return {k.removeprefix(prefix): v for k, v in entries.items() if k.startswith(prefix)}

        part = Scene(FlatGraph(""))
        part.path, part._memories = path, own(self._memories)
        part._header.listed = False
        part._unsaved = any(part._memories.values())
        part._header.nodes, part._header.grids = own(self._header.nodes), own(self._header.grids)
        part.save()

    def refresh(self) -> None:
        path = self.path
        if path is None or not (path.exists() or self.frozen) or stamp(path) == self._stamp:
            return
        try:
            stored, arrays = read_archive(path, "memory", FORMAT_VERSION)
            header = _Header.model_validate(stored)
        except UsageError as error:
            raise MemoryFileError(str(error)) from error
        except ValidationError as error:
            raise MemoryFileError(f"{path} is damaged: its header is not whole.") from error
        contents = StoredMemory(dict(header.nodes), {node: {} for node in header.nodes})
        for key, array in arrays.items():
            node, _, name = key.partition(":")
            contents.arrays.setdefault(node, {})[name] = array
        upgraded = header.nodes != self._stored_types()
        if upgraded:
            contents = self._upgrade(contents, header)
        self._header, self._learned, self._stamp = header, set(header.learned), stamp(path)
        self._upgraded = upgraded
        for node in self._types:
            self._memories[node] = Memory(contents.arrays.get(saved_name(node), {}))

    def _upgrade(self, contents: StoredMemory, header: _Header) -> StoredMemory:
        """Have a plugin convert what other nodes learned, and bring the header up to date."""
        wanted = self._stored_types()
        contents = registry.upgrade_memory(contents, wanted)
        if contents.nodes != wanted:
            raise MemoryFileError(
                f"{self.path} does not fit this graph: it holds the memory of "
                f"{_listed(header.nodes)}, and the graph learns in {_listed(wanted)}."
            )
        sizes = [(grid.width, grid.height) for grid in header.grids.values()]
        header.aspect = header.aspect or max(sizes, default=None)
        header.nodes = wanted
        header.grids = {}
        header.listed = False
        return contents

    def _stored_types(self) -> dict[str, str]:
        return {saved_name(node): name for node, name in self._types.items()}


def open_scene(graph: FlatGraph, memory: str | Path | None, frozen: bool) -> Scene | None:
    if memory is None and frozen:
        raise UsageError("--frozen needs --memory FILE, the memory to use without learning.")
    return None if memory is None else Scene(graph, Path(memory), frozen=frozen)


def _leave_copy(path: Path) -> None:
    """Copy a file to the first free name beside it."""
    for number in count(1):
        mark = "before-upgrade" if number == 1 else f"before-upgrade-{number}"
        with suppress(FileExistsError), path.with_stem(f"{path.stem}.{mark}").open("xb") as file:
            file.write(path.read_bytes())
            file.flush()
            os.fsync(file.fileno())
            return


def _same(a: Memory, b: Memory) -> bool:
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)


def _listed(nodes: Mapping[str, str]) -> str:
    return ", ".join(f'"{path}" ({name})' for path, name in nodes.items()) or "no node"
