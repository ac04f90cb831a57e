"""Graphs as Python objects: load one, call it on a picture, stream a video through it."""

import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tectum.errors import InputError, UsageError, hint
from tectum.graph.resolve import GraphLike
from tectum.graph.yaml_file import dump_yaml
from tectum.media.footage import DEFAULT_RATE
from tectum.media.inputs import Input, find_inputs
from tectum.media.pictures import Pictures
from tectum.media.start_times import parse_paths
from tectum.runner.delivery import deliver
from tectum.runner.feeding import is_video_graph
from tectum.runner.loading import Paths, check_rate, load_graph
from tectum.runner.playback import Playback, caveat_wires, caveats_among
from tectum.runner.scene import open_scene
from tectum.runner.session import Session
from tectum.runner.source import Source, Task
from tectum.values.arrays import Size
from tectum.values.kinds import IMAGE
from tectum.values.truth import Truth


class Step(dict[str, Any]):
    """One frame's outputs by name, in the input's pixels."""

    frame: int
    time: float


class Stream(Iterator[Step]):
    """The steps of one input. Once they are used up, `results` holds its end-of-input outputs."""

    def __init__(self, steps: Generator[Step, None, None], results: dict[str, Any]) -> None:
        self._steps, self.results = steps, results

    def __next__(self) -> Step:
        return next(self._steps)

    def close(self) -> None:
        self._steps.close()


class Loaded(NamedTuple):
    graph: GraphLike
    settings: Mapping[str, Any]
    save: Sequence[str]
    memory: str | Path | None
    frozen: bool
    plugins: Paths


class Model:
    """A checked graph. Without a memory, every call and every stream starts afresh."""

    def __init__(self, loaded: Loaded, *, raw: bool = False) -> None:
        #: What it was loaded from.
        self.loaded = loaded
        self.graph = load_graph(loaded.graph, loaded.settings, loaded.save, loaded.plugins)
        self._scene = open_scene(self.graph, loaded.memory, loaded.frozen)
        self._raw = raw
        self._idle = [Session(self.graph, self._scene)]

    def __call__(self, image: Any = None, /, **inputs: Any) -> dict[str, Any]:
        """All outputs for one picture, which is an array, a PIL image or a path.

        The picture goes to every Image input. Other inputs, such as `truth`, are given by name.
        """
        kinds = {node.path: kind for node, kind in self.graph.inputs()}
        pictures = [] if image is None else [image]
        truth = inputs.pop("truth", None) if isinstance(inputs.get("truth"), Truth) else None
        for name in list(inputs):
            if name not in kinds:
                raise UsageError(f'{self.graph.name} has no input "{name}".{hint(name, kinds)}')
            if kinds[name] == IMAGE:
                pictures.append(inputs.pop(name))
            elif fault := kinds[name].fault(inputs[name]):
                raise InputError(f'the input "{name}" takes {kinds[name].name}, but {fault}.')
        for name, kind in kinds.items():
            if not (kind.supplied or name in inputs or (kind == IMAGE and pictures)):
                raise UsageError(f'{self.graph.name} needs its input "{name}" ({kind.name}).')
        if any(other is not pictures[0] for other in pictures):
            raise UsageError("every Image input is a view of one picture: give just one.")
        source = pictures[0] if pictures else np.zeros((1, 1), np.uint8)
        item = _picture_at(Path(source)) if isinstance(source, str | PathLike) else None
        reopen = item.open if item else partial(Pictures, [source], DEFAULT_RATE, still=True)
        with _naming(item):
            opened = Source(reopen(), reopen, (lambda _: repeat(truth)) if truth else None, inputs)
        results: dict[str, Any] = {}
        *_, last = self._play(opened, item, results, resize=bool(pictures))
        return last | results

    def stream(self, source: Any, *, fps: float | None = None) -> Stream:
        """Step through a video, a folder of frames, or any iterable of arrays at `fps` a second.

        If the graph keeps wires, a file's steps are judged in hindsight, as `run` judges them.
        The steps of arrays come as the arrays do, and only their `results` are made in hindsight.
        """
        check_rate(fps)
        results: dict[str, Any] = {}
        if not isinstance(source, str | PathLike):
            if fps is None and is_video_graph(self.graph):
                raise UsageError(
                    "arrays carry no clock: give their rate, as stream(frames, fps=25)."
                )
            if getattr(source, "ndim", 4) < 3 or getattr(source, "shape", ())[2:] in ((3,), (4,)):
                raise InputError("that is one picture; stream takes a sequence of them.")
            return Stream(self._play_arrays(source, fps or DEFAULT_RATE, results), results)
        item, *others = find_inputs([source], video_graph=True)
        if others:
            raise UsageError(f"{source} holds several inputs: stream each, or use tectum.run.")
        with _naming(item):
            return Stream(self._play(Task(item).open(fps), item, results), results)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the graph, with its settings applied, as a file that stands alone."""
        Path(path).write_text(dump_yaml(self.graph.to_data()), encoding="utf-8")

    def _repr_svg_(self) -> str:
        from tectum.graph.drawing import draw

        return draw(self.graph, "svg").decode()

    def _play_arrays(
        self, arrays: Iterable[Any], rate: float, results: dict[str, Any]
    ) -> Generator[Step, None, None]:
        source = Source(Pictures(arrays, rate), read_ahead=False)
        yield from self._play(source, None, results, causal=True)

    def _play(
        self,
        source: Source,
        item: Input | None,
        results: dict[str, Any],
        *,
        resize: bool = True,
        causal: bool = False,
    ) -> Generator[Step, None, None]:
        footage = source.footage
        size = footage.size if resize else None
        task = None
        if item and self._scene and not (source.truths or footage.live):
            task = Task(item).with_content() if is_video_graph(self.graph) else Task(item)
        key = task.key(self.graph) if task else None
        wanted = self.graph.outputs | caveat_wires(self.graph)
        with self._session() as session, _naming(item), Playback(source, [session]) as playback:
            known = bool(self._scene and task and self._scene.has_learned(task.aliases(self.graph)))
            try:
                for clock, values, _ in playback.play(wanted, frozen=known, causal=causal):
                    step = Step(self._deliver(session, values, size))
                    step.frame, step.time = clock.frame, clock.time
                    yield step
            except GeneratorExit:
                if key is None:  # frames that cannot be played again are not thrown away
                    self._keep(session, key)
                raise
            results |= self._deliver(session, playback.results, size)
            results |= self._deliver(session, session.end_run(), None)
            self._keep(session, key)
        if footage.problem and item:
            warnings.warn(f"{item}: {footage.problem}", stacklevel=2)
        for caveat in caveats_among(values | playback.results):
            warnings.warn(f"{item}: {caveat}" if item else caveat, stacklevel=2)

    @contextmanager
    def _session(self) -> Iterator[Session]:
        """Streams that are open at once each have nodes of their own."""
        session = self._idle.pop() if self._idle else Session(self.graph, self._scene)
        try:
            with self._scene.held() if self._scene else nullcontext():
                yield session
        finally:
            session.forget()
            self._idle.append(session)

    def _keep(self, session: Session, key: str | None) -> None:
        if self._scene:
            session.keep(key)
            self._scene.save()

    def _deliver(
        self, session: Session, values: Mapping[str, Any], size: Size | None
    ) -> dict[str, Any]:
        outputs = {name: value for name, value in values.items() if name in self.graph.outputs}
        if self._raw:
            return outputs
        return {
            name: deliver(session.kinds[name], value, size, video_graph=session.video_graph)
            for name, value in outputs.items()
        }


def _picture_at(path: Path) -> Input:
    return Input(path, path.stem, (path,), named=parse_paths([path.absolute()])[0])


@contextmanager
def _naming(item: Input | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if item is None or str(error).startswith(str(item)):
            raise
        raise InputError(f"{item}: {error}") from error
    except Exception as error:
        if item is not None:
            error.add_note(f"of the input {item}")
        raise


def load(
    graph: GraphLike,
    settings: Mapping[str, Any] | None = None,
    *,
    save: Sequence[str] = (),
    memory: str | Path | None = None,
    frozen: bool = False,
    plugins: Paths = (),
    raw: bool = False,
) -> Model:
    """Check a graph, given by name, as a file or as a dict, and make it callable.

    `settings`, `save`, `memory`, `frozen` and `plugins` act as the command line's `--set`,
    `--save`, `--memory`, `--frozen` and `--plugin` do. With `raw`, values come as they are on the
    wires: unscaled, at the working size, and with places as fractions of the frame.
    """
    return Model(Loaded(graph, dict(settings or {}), save, memory, frozen, plugins), raw=raw)
