"""Runs a plan, frame by frame."""

import copy
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from operator import itemgetter
from typing import Any

from tectum.errors import TectumError
from tectum.graph.flat import GatherType, InputType
from tectum.graph.memory import Memory
from tectum.graph.nodes import Method, Rhythm
from tectum.graph.plan import Feed, Plan, Step, Tap
from tectum.graph.stopwatch import Stopwatch


class _Call:
    """A step bound to its function or instance."""

    __slots__ = ("deferred", "fault", "function", "read", "step", "tick", "write")

    def __init__(
        self, step: Step, method: Method, function: Callable[..., Any], arguments: list[int]
    ) -> None:
        self.step = step
        self.function = function
        #: Says what is wrong with a result, or gives None.
        self.fault: Callable[[Any], str | None] | None = None
        self.deferred = False
        self.tick = -1
        first = arguments[0] if arguments else 0
        few = slice(first, first + len(arguments))  # itemgetter gives a tuple only for two or more
        self.read = itemgetter(*arguments) if len(arguments) > 1 else itemgetter(few)
        outputs = step.outputs
        self.write: Any = slice(outputs.start, outputs.stop) if method.several else outputs[0]


class Scheduler:
    """For each input: `begin`, `step` at every frame, `end_input`. Last of all, `end_run`."""

    def __init__(
        self, plan: Plan, *, stopwatch: Stopwatch | None = None, checks: bool = True
    ) -> None:
        self.plan = plan
        self._checks = checks
        #: The inputs that the wanted outputs need.
        self.feeds: list[Feed] = []
        self._stopwatch = stopwatch
        self._constants: dict[Step, list[Any]] = {}
        self._instances: dict[str, Any] = {}
        self._slots: list[Any] = [None] * plan.size
        self._calls: dict[Step, _Call] = {}
        self._phases: dict[Rhythm, list[_Call]] = {}
        self._taps: dict[Rhythm, list[tuple[str, int]]] = {}
        self._loops: list[_Call] = []
        self._tick = 0

    def begin(
        self,
        wanted: Mapping[str, Tap],
        memories: Mapping[str, Memory] | None = None,
        *,
        also: Iterable[Tap] = (),
        given: Collection[int] = (),
    ) -> None:
        """Start an input. Nodes start afresh, with the memories given here, by node path.

        A node whose memory is learning runs even if no wanted output needs it. The values of
        `also` are made too, for `read`. Those in the slots `given` are fed at each step, not made.
        """
        memories = memories or {}
        taps = [*wanted.values(), *also]
        roots = [tap.step for tap in taps if tap.slot not in given]
        used = set(self.plan.needed(roots, given=given))
        learning = {path for path, memory in memories.items() if not memory.frozen}
        roots += [s for s in self.plan.learners() if s.node.path in learning and s not in used]
        eager = set(self.plan.needed(roots, lazily=False, given=given))
        used = set(self.plan.needed(roots, given=given))
        # A node that runs is also ended, if it is learning or its ending gives nothing.
        running = {step.node.path for step in used}
        endings = (s for s in self.plan.steps if s.node.path in learning or not s.method.outputs)
        used |= {step for step in endings if step.node.path in running}
        steps = [step for step in self.plan.steps if step in used]
        self.feeds = self.plan.feeds(steps)
        read = {tap.slot for tap in taps}.union(*(step.reads() for step in steps))

        del self._slots[self.plan.size :]  # the rest stay, for end-of-run nodes to read
        self._calls = {}
        self._phases = {rhythm: [] for rhythm in Rhythm}
        for step in steps:
            if not isinstance(step.node.type, InputType):
                unread = read.isdisjoint(step.outputs)
                call = self._calls[step] = self._bind(step, memories, unread=unread)
                call.deferred = step.rhythm is Rhythm.FRAME and step not in eager
                if not call.deferred:
                    self._phases[step.rhythm].append(call)
        self._loops = [call for call in self._calls.values() if call.step.feedback]
        for link in (link for call in self._loops for link in call.step.feedback):
            self._slots[link.slot] = None
        self._taps = {rhythm: [] for rhythm in Rhythm}
        for name, tap in wanted.items():
            self._taps[tap.step.rhythm or Rhythm.RUN].append((name, tap.slot))
        for call in self._phases[Rhythm.CONSTANT]:
            span = slice(call.step.outputs.start, call.step.outputs.stop)
            if call.step not in self._constants:
                self._run([call])
                self._constants[call.step] = self._slots[span]
            self._slots[span] = self._constants[call.step]

    def step(self, feeds: Iterable[tuple[int, Any]]) -> dict[str, Any]:
        slots = self._slots
        for slot, value in feeds:
            slots[slot] = value
        self._tick += 1
        self._run(self._phases[Rhythm.FRAME])
        if self._loops:
            self._feed_back()
        return {name: slots[slot] for name, slot in self._taps[Rhythm.FRAME]}

    def read(self, taps: Iterable[Tap]) -> list[Any]:
        """The values that the last step left."""
        return [self._slots[tap.slot] for tap in taps]

    def end_input(self) -> dict[str, Any]:
        return self._end(Rhythm.INPUT)

    def end_run(self) -> dict[str, Any]:
        """The values of the whole run, constants among them."""
        return self._end(Rhythm.RUN)

    def forget(self) -> None:
        """Start a new run: nodes that gather over a whole run start afresh too."""
        self._instances.clear()

    def _end(self, rhythm: Rhythm) -> dict[str, Any]:
        self._run(self._phases[rhythm])
        return {name: self._slots[slot] for name, slot in self._taps[rhythm]}

    def _run(self, calls: list[_Call]) -> None:
        slots = self._slots
        try:
            for call in calls:
                result = call.function(*call.read(slots))
                if call.fault and call.fault(result):
                    check_result(call.step.method, result)
                slots[call.write] = result
        except Exception as error:
            _blame(error, call.step)
            raise

    def _pull(self, step: Step, slot: int) -> Any:
        """Run a deferred step, and the deferred steps that it needs, once a frame."""
        call = self._calls.get(step)
        if call is not None and call.deferred and call.tick != self._tick:
            call.tick = self._tick
            for need in step.needs:
                self._pull(need, slot)
            self._run([call])
        return self._slots[slot]

    def _feed_back(self) -> None:
        """A node that was skipped keeps what it would have been fed."""
        values = {}
        for call in self._loops:
            if not call.deferred or call.tick == self._tick:
                for link in call.step.feedback:
                    values[link.slot] = self._pull(link.source.step, link.source.slot)
        for slot, value in values.items():
            self._slots[slot] = value

    def _bind(self, step: Step, memories: Mapping[str, Memory], *, unread: bool) -> _Call:
        node = step.node
        arguments = list(step.arguments)
        method = step.method
        if unread and method.name == "__call__" and hasattr(node.type.target, "learn_only"):
            method = Method("learn_only", method.rhythm, {})
        if not node.type.stateful:
            function = partial(node.type.target, **node.parameters)
        else:
            if step.method.name == "__call__":
                self._instantiate(step, memories.get(node.path, Memory()))
            function = getattr(self._instances[node.path], method.name)
        for position, source in step.lazy.items():
            self._slots.append(partial(self._pull, source, arguments[position]))
            arguments[position] = len(self._slots) - 1
        if self._stopwatch:
            function = partial(self._stopwatch.time, node.path, function)
        call = _Call(step, method, function, arguments)
        if self._checks and method.outputs and not isinstance(node.type, GatherType):
            faults = [kind.fault for kind in method.outputs.values()]
            call.fault = partial(_first_fault, faults) if method.several else faults[0]
        return call

    def _instantiate(self, step: Step, memory: Memory) -> None:
        node, contract = step.node, step.node.type.contract
        lasts = any(method.rhythm is Rhythm.RUN and method.outputs for method in contract.methods)
        if lasts and node.path in self._instances:
            if contract.memory:
                setattr(self._instances[node.path], contract.memory, memory)
            return
        fields = copy.deepcopy(node.parameters) | (
            {contract.memory: memory} if contract.memory else {}
        )
        try:
            self._instances[node.path] = node.type.target(**fields)
        except Exception as error:
            _blame(error, step)
            raise


def _first_fault(faults: list[Callable[[Any], str | None]], result: Any) -> str | None:
    if not isinstance(result, tuple) or len(result) != len(faults):
        return "it has other outputs"
    return "one is at fault" if any(map(operator.call, faults, result)) else None


def check_result(method: Method, result: Any) -> None:
    """Hold a node to the outputs that it declares."""
    if method.several and not (isinstance(result, tuple) and len(result) == len(method.outputs)):
        names = ", ".join(method.outputs)
        raise TectumError(f"it must return ({names}), but gave {type(result).__name__}.")
    values = result if method.several else [result]
    for (name, kind), value in zip(method.outputs.items(), values, strict=False):
        if fault := kind.fault(value):
            raise TectumError(f'its output "{name}" is declared as {kind.label}, but {fault}.')


def _blame(error: Exception, step: Step) -> None:
    if not any(note.startswith("in node ") for note in getattr(error, "__notes__", ())):
        path = step.node.path.rpartition("|")[2]  # a comparison puts a variant's number before it
        error.add_note(f'in node "{path}" ({step.node.type.name})')
