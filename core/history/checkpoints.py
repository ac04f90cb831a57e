"""What was known of a camera at some point, so that later days need not learn it all again."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tectum.errors import UsageError
from tectum.graph.memory import Memory
from tectum.media.archive import read_archive, write_archive
from tectum.runner.scene import Scene, State, checksum

FORM, VERSION = "checkpoint", 1
EMPTY = "empty"  # the name of the state in which nothing is known


def save_state(path: Path, state: State) -> None:
    arrays = {
        f"{n}:{name}": a for n, memory in state.memories.items() for name, a in memory.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    write_archive(path, FORM, VERSION, {"learned": sorted(state.learned)}, arrays)


def load_state(path: Path) -> State:
    header, arrays = read_archive(path, FORM, VERSION)
    memories: dict[str, Memory] = {}
    for key, array in arrays.items():
        node, _, name = key.partition(":")
        memories.setdefault(node, Memory())[name] = array
    return State(memories, set(header["learned"]))


class Checkpoints:
    """Those of one camera. Each is named by a checksum of all that went into it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.npz"

    def find(self, name: str) -> State | None:
        if name == EMPTY:
            return State({}, set())
        with suppress(UsageError):  # it is missing or damaged, so it is made again
            return load_state(self.path(name))
        return None

    def base_of(self, scene: Scene, keys: Collection[str]) -> tuple[str, set[str]]:
        """The state from which to learn the files with these keys, and what that has learned.

        Where they are all that the memory has learned since some known state, it is that state.
        So they are judged as they were the first time, and cannot vouch for themselves.
        """
        now = scene.state()
        earlier = [EMPTY] * scene.listed + list((scene.taught or ())[:1])
        for name in () if scene.frozen else earlier:
            state = self.find(name)
            if state and now.learned.difference(keys) <= state.learned:
                return name, state.learned
        name = _name_of(now)
        if self.find(name) is None:
            save_state(self.path(name), now)
        return name, now.learned

    def keep_only(self, names: Collection[str]) -> None:
        for file in self._folder.glob("*.npz"):
            if file.stem not in names:
                file.unlink()


def _name_of(state: State) -> str:
    memories = {node: memory.checksum() for node, memory in state.memories.items()}
    return checksum([sorted(memories.items()), sorted(state.learned)])
