"""The inside of a Stepper: frames whose carried slots are filled from the last step's outputs."""

from __future__ import annotations

import contextlib
from collections import deque
from ctypes import c_int
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from devmem._core.handle import Finalizer, Handle, OverlapGuard
from devmem._tensor import arrays, handover, memory
from devmem._tensor.view import TensorView
from devmem.buffer import Buffer
from devmem.dtypes import CPU, array_type
from devmem.errors import OrtError
from devmem.ort._run import static
from devmem.ort._run.frame import Frame, Plan
from devmem.ort._run.model import LoadedModel
from devmem.ort._run.options import follower_of
from devmem.ort._run.runner import Runner, may_stage
from devmem.ort._values import inputs, items, native
from devmem.ort._values.items import Item
from devmem.ort.errors import Fail, InvalidValue
from devmem.ort.run_options import RunOptions

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

_MAX_FRAMES = 16
# The steps at which to see whether the state can have fixed memory. Looking costs several steps.
_TRY_FIXING_AT, _TRY_FIXING_EVERY = (3, 8, 32), 256
# The official package's name for the device of each provider that has memory of its own.
_DEVICES = {
    **dict.fromkeys(("CUDA", "Tensorrt", "NvTensorRTRTX"), "cuda"),
    **dict.fromkeys(("ROCM", "MIGraphX"), "hip"),
    "Dml": "dml",
    "WebGpu": "webgpu",
}


class Values(NamedTuple):
    """Native values for some inputs, and what keeps them alive. None is an empty optional."""

    pointers: list[Any]
    keep: list[Any]
    turn: _Turn | None = None


class _Turn(NamedTuple):
    """A frame that reads one of two fixed copies of the state, and writes the other.

    That suits a state whose shapes are proved to stay the same. The library then allocates no
    output, and a step that fails has still not touched the state that it read.
    """

    frame: static.StaticFrame
    names: Any
    feed_count: int
    writes: int


class _Planned(NamedTuple):
    frame: Frame
    wanted: list[str] | None
    """The outputs to return, if some of them are carried or come twice."""
    echoes: list[int]
    """The carried outputs that may share an input's memory: inputs themselves, and sequences."""


class Steps:
    """`carried` is the state. It is replaced whole, and only by a step that succeeded."""

    def __init__(
        self,
        runner: Runner,
        providers: dict[str, dict[str, str]],
        carry: dict[str, str],
        initial: dict[str, Any],
        constants: dict[str, Any],
    ) -> None:
        self._runner, self.model = runner, runner.model
        self.carried_in, self._carried_out = (*carry.values(),), (*carry,)
        self._optional = [
            index
            for index, it in enumerate(carry)
            if self.model.outputs[it].type.form == "optional"
        ]
        self._tail = slice(-len(carry), None) if carry else slice(0)
        constants = self.model.present(constants)
        self._constant_names, self._constants = (*constants,), self._copy(constants)
        self._initial = self.carried = self._copy({it: initial[it] for it in self.carried_in})
        self._device = _device_of(self.model, providers)
        self._frames: dict[tuple[Any, ...], _Planned] = {}
        self._pair: list[Values] = []
        self._count = 0
        self.guard = OverlapGuard(
            lambda: Fail("this stepper is in use already: make one for each thread")
        )

    def step(self, arguments: tuple[Any, Any, RunOptions | None, Any]) -> list[Any]:
        feeds, names, options, timeout = arguments
        carried = self.carried
        deadline = None if timeout is None else self._runner.deadline(timeout, keep=(self, carried))
        if names is not None:
            is_empty = isinstance(names, (list, tuple)) and not names
            names = None if is_empty else (*self.model.check_names(names),)
        if carried.turn and type(feeds) is dict:
            frame, wanted, count, writes = carried.turn
            if names == wanted and len(feeds) == count:
                try:
                    results = frame.run(feeds, options, deadline)
                except BaseException:
                    self.carried, self._pair = carried._replace(turn=None), []
                    raise
                if results is not None:
                    self.carried = self._pair[writes]
                    return results
        return self._step_to_new_state(feeds, names, options, deadline)

    def reset(self, _: None) -> None:
        self.carried, self._pair, self._count = self._initial, [], 0

    def state(self, _: None) -> dict[str, Any]:
        return {name: self._to_python(self.carried, i) for i, name in enumerate(self.carried_in)}

    def read(self, carried: Values, index: int) -> Item:
        if carried.pointers[index] is None:
            return None
        borrowed = Handle(id, carried.keep)
        borrowed.value = carried.pointers[index]
        kind = self.model.inputs[self.carried_in[index]].type
        return native.from_native(self.model.places, borrowed, kind)

    def _step_to_new_state(self, feeds: Any, names: Any, options: Any, deadline: Any) -> list[Any]:
        """The library allocates the carried outputs, whose pointers become the state."""
        model = self.model
        if model.captures:  # which replay on fixed addresses
            options = follower_of(options)
            options.add_run_config_entry("gpu_graph_id", "-1")
        feeds, pointers, present = model.present(feeds), self.carried.pointers, self.carried_in
        if model.has_optional_inputs:  # the library takes one with no value to be left out
            present = tuple(name for name, it in zip(present, pointers) if it)
            pointers = list(filter(None, pointers))
        key = (names, present if model.has_optional_inputs else (), *feeds)
        # A frame is out of the cache while it runs, so that one which raises is dropped.
        planned = self._frames.pop(key, None) or self._plan(names, feeds, present)
        frame, wanted, echoes = planned
        if echoes:  # which share the inputs' memory, so that must last until they are copied
            feeds = {name: model.check_value("input", name, it) for name, it in feeds.items()}

        frame.pointers_in[len(frame.pointers_in) - len(pointers) :] = pointers
        results: Any = frame.run(feeds, options, None, deadline)
        owned: list[Any] = []
        release: Any = partial(deque, map(model.api.ReleaseValue, owned), 0)
        following = Values(
            frame.pointers_out[self._tail], [Finalizer(release, model.places.result_owner)]
        )
        frame.pointers_out[self._tail] = [None] * len(following.pointers)
        owned += following.pointers

        for index in self._optional:
            if not model.api.get(c_int, model.api.HasValue, following.pointers[index]):
                name = self.carried_in[index]
                if model.inputs[name].type.form != "optional":
                    raise Fail(
                        f"output {self._carried_out[index]!r} has no value for input {name!r}"
                    )
                following.pointers[index] = None
        for index in echoes:
            own = self._copy({self.carried_in[index]: self.read(following, index)})
            following.pointers[index] = own.pointers[0]
            following.keep.append(own)
        self._count = count = self._count + 1
        if wanted is not None:
            found = dict(zip(frame.plan.outputs, results))
            results = [
                found[it]
                if it in found
                else self._to_python(following, self._carried_out.index(it))
                for it in wanted
            ]
        elif (count in _TRY_FIXING_AT or not count % _TRY_FIXING_EVERY) and not echoes:
            following = self._fix_state(frame.plan, names, feeds, results, following) or following
        if not model.captures:
            self._frames[key] = planned
        self.carried = following
        return results  # type: ignore[no-any-return]

    def _fix_state(self, plan: Plan, names: Any, feeds: Any, results: Any, state: Values) -> Any:
        """`state` again, in the first of two fixed copies, if the shapes of this step will hold."""
        model = self.model
        # Converting any other value again might consume it, as with a DLPack capsule.
        is_plain = {*map(type, feeds.values())} <= {array_type(), Buffer, list}
        if not (is_plain and may_stage(model, plan)):
            return None
        feeds = {k: inputs.as_numbers(model.places, model.inputs[k], v) for k, v in feeds.items()}
        results, fixed = dict(zip(plan.outputs, results)), model.fixed_outputs(self._constant_names)
        if not (fixed >= {*results, *plan.carried_out} and static.suits(model, results)):
            return None
        views: list[Any] = [self.read(state, index) for index in range(len(self.carried_in))]
        for index, (name, view) in enumerate(zip(plan.carried_out, views)):
            before: Any = self.read(self.carried, index)
            if view.shape != before.shape or not model.outputs[name].fits(view.shape):
                return None

        copies = [self._copy(dict(zip(self.carried_in, views))) for _ in range(2)]
        pair = []
        for reads, writes in ((0, 1), (1, 0)):
            frame = static.StaticFrame(model, feeds, results)
            read = self._constants.pointers + copies[reads].pointers
            for name, value in zip(plan.carried_in, read):
                model.api.BindInput(frame.binding, model.inputs[name].c_name, value)
            for name, value in zip(plan.carried_out, copies[writes].pointers):
                model.api.BindOutput(frame.binding, model.outputs[name].c_name, value)
            turn = _Turn(frame, names, len(feeds), writes)
            pair.append(Values(copies[reads].pointers, copies, turn))
        self._pair = pair
        return pair[0]

    def _plan(self, names: Any, feeds: dict[str, Any], present: tuple[str, ...]) -> _Planned:
        model, held = self.model, self._constant_names + self.carried_in
        for name in feeds:
            if model.port("input", name).name in held:
                role = "carried" if name in self.carried_in else "constant"
                raise InvalidValue(f"input {name!r} is {role}, so a step cannot be given it")
        given, carried = {*feeds, *held}, {*self._carried_out}
        model.check_complete(given)
        wanted = [it for it in model.check_names(names) if names or it not in carried]
        devices = [(it, self._device) for it in carried if self._device and model.outputs[it].dtype]
        plan = Plan(
            (*feeds,),
            tuple(name for name in dict.fromkeys(wanted) if name not in carried),
            devices=tuple(devices),
            carried_in=self._constant_names + present,
            carried_out=self._carried_out,
        )
        frame, constants = Frame(model, plan), self._constants.pointers
        frame.pointers_in[len(feeds) : len(feeds) + len(constants)] = constants
        if len(self._frames) >= _MAX_FRAMES:
            self._frames.clear()
        echoes = [
            index
            for index, name in enumerate(self._carried_out)
            if name in given or "seq" in str(model.outputs[name].type)
        ]
        return _Planned(frame, None if len(wanted) == len(plan.outputs) else wanted, echoes)

    def _copy(self, given: dict[str, Any]) -> Values:
        """Native values over copies of `given`."""
        model, natives = self.model, []
        for name, value in given.items():
            item = _clone(model.check_value("input", name, value))
            kind = model.inputs[name].type
            natives.append(None if item is None else native.to_native(model.places, item, kind))
        return Values([None if it is None else it.value for it in natives], natives)

    def _to_python(self, carried: Values, index: int) -> Any:
        return items.to_python(self.read(carried, index), arrays.copy_out)


def _clone(item: Any) -> Item:
    if isinstance(item, TensorView):
        handover.wait_until_ready([item])
        # Steps read this copy with no wait, which the host may not do to managed memory.
        on_host = item.allocation.memory_type.host_accessible
        return item.copy_to(memory.resource_for(CPU)) if on_host else item.clone()
    return [_clone(it) for it in item] if type(item) is list else item  # a map is a copy already


def _device_of(model: LoadedModel, providers: dict[str, dict[str, str]]) -> MemoryInfo | None:
    """The memory of the preferred provider, or None if that is the host's."""
    name, settings = next(iter(providers.items()))
    device = _DEVICES.get(name.removesuffix("ExecutionProvider"))
    if device is not None:
        from devmem.ort._values.devices import memory_of

        with contextlib.suppress(OrtError, ValueError):
            info = memory_of(device, int(settings.get("device_id") or 0))
            return info if model.places.allocator(info) else None
    return None
