"""One graph of a provider's, and the memory that it reads and writes."""

from __future__ import annotations

import copy
from functools import partial
from typing import Any

from devmem import ranges
from devmem._tensor.view import TensorView
from devmem.dtypes import DataType, MemoryType
from devmem.mr import HostResource
from devmem.ort._capture.call import Call
from devmem.ort._capture.provider import Provider
from devmem.ort._capture.staging import Staging, StreamStaging, Tensors, new_tensor
from devmem.ort._native.settings import settings_of
from devmem.ort._run import ordering
from devmem.ort._run.frame import Frame, Plan
from devmem.ort._run.model import LoadedModel
from devmem.ort._run.options import follower_of
from devmem.ort._values import items
from devmem.ort.run_options import RunOptions

Shapes = dict[str, tuple[int, ...]]
_HOST = HostResource()
_SHRINK = "memory.enable_memory_arena_shrinkage"
_UNLIKELY = b"\x3c"
"""A byte that makes a small, normal number of every floating-point type."""


def numbered(options: RunOptions | None, number: int) -> RunOptions:
    """A follower of `options` for the graph with that `number`. With -1, a run has no graph."""
    options = follower_of(options)
    options.add_run_config_entry("gpu_graph_id", str(number))
    if arenas := settings_of(options).config.get(_SHRINK):  # a graph uses what is free on a device
        kept = (it for it in arenas.split(";") if it.startswith("cpu"))
        options.add_run_config_entry(_SHRINK, ";".join(kept))
    return options


class Graph:
    """The graph with that `number`, for calls like `call`, whose results have those `shapes`.

    It is for one caller at a time. Drop it if `capture` raises: the provider may have kept a part.

    Attributes:
        is_captured: Whether the provider's next run of it will be a replay.
    """

    def __init__(
        self, model: LoadedModel, provider: Provider, number: int, call: Call, shapes: Shapes
    ) -> None:
        self.number, self.shapes, self.is_captured = number, shapes, False
        self.nbytes = self.bytes_for(model, call, shapes)
        self._model, self._provider = model, provider
        feed: Any = call.feed
        inputs = {
            name: new_tensor(provider.resource(provider.inputs[name]), it.shape, it.dtype)
            for name, it in feed.items()
            if name in provider.inputs
        }
        # The host works out its share only once, so those inputs and outputs never change.
        constant = {name: it.copy_to(_HOST) for name, it in feed.items() if name not in inputs}
        self._outputs = {name: self._new(name, it, provider.outputs) for name, it in shapes.items()}
        outputs = {name: it for name, it in self._outputs.items() if name in provider.outputs}
        self._from_host = [name for name in shapes if name not in outputs]
        self._staging = (
            StreamStaging(inputs, outputs, model.stream)
            if model.stream and (inputs or outputs)
            else Staging(inputs, outputs)
        )
        inputs, outputs = inputs | constant, self._outputs
        # Whatever lies at a GPU's address later will do as well. A token may be used for anything.
        in_place = *call.in_place.inputs.values(), *call.in_place.outputs.values()
        tokens = [it for it in in_place if it.allocation.memory_type is MemoryType.OPAQUE]
        self._keep = constant, tokens
        inputs, outputs = inputs | call.in_place.inputs, outputs | call.in_place.outputs
        plan = Plan((*inputs,), (*outputs,), (*outputs,), may_update=True, is_ordered=True)
        self._frame = Frame(model, plan._replace(is_graph=True))
        self._frame.fill(inputs, outputs)
        self._options = self._for_replay(None)

    @staticmethod
    def bytes_for(model: LoadedModel, call: Call, shapes: Shapes) -> int:
        """The most device memory that such a graph has of its own."""
        outputs: Any = model.outputs
        nbytes = sum(ranges.bytes_for(it, outputs[name].dtype.bits) for name, it in shapes.items())
        return nbytes + sum(it.nbytes for it in items.tensors_in([*call.feed.values()]))

    def capture(self, call: Call, options: RunOptions | None) -> None:
        """Has the provider record it. That takes several runs, whose effects this undoes."""
        if self._model.stream:
            self._model.stream.synchronize()
        for name, fixed in self._staging.inputs.items():
            if self._provider.drops_copies:  # other values, so that `rehearse` shows a stale copy
                _fill(fixed, _UNLIKELY if fixed.dtype.kind == "float" else b"\0")
            else:
                fixed.copy_from(call.feed[name])  # type: ignore[arg-type]
        unstoppable = copy.copy(ordering.waiting(numbered(options, self.number)))
        unstoppable.terminate = False  # or the provider would keep a part, and never free it
        with call.in_place.undone():
            self._start(unstoppable)
        self.is_captured = True

    def rehearse(self, call: Call, options: RunOptions | None) -> dict[str, bytes]:
        """The bytes that a replay puts in each output, after which its effects are undone."""
        in_place, state = call.in_place, call.in_place.state
        for tensor in (*self._staging.outputs.values(), *in_place.outputs.values()):
            if tensor not in state:
                _fill(tensor, _UNLIKELY)
        with in_place.undone():
            results = self.replay(call._replace(given={}, plan=Plan()), options)
            return {name: it.read() for name, it in (results | in_place.outputs).items()}

    def replay(self, call: Call, options: RunOptions | None) -> Tensors:
        """Returns the outputs in `call.names`."""
        devices = dict(call.plan.devices)
        results = {
            name: call.given.get(name) or self._new(name, it.shape, devices)
            for name, it in self._outputs.items()
        }
        chosen = self._options if options is None else self._for_replay(options, call.plan)
        self._staging.run(call.feed, partial(self._start, chosen), results)
        for name in self._from_host:
            results[name].copy_from(self._outputs[name])
        return results

    def _start(self, options: RunOptions) -> None:
        if status := self._frame.start_with(options):
            raise self._model.api.error(status)

    def _for_replay(self, options: RunOptions | None, plan: Plan | None = None) -> RunOptions:
        options = numbered(options, self.number)
        if self._staging.waits or not (plan and plan.is_ordered):
            options.add_run_config_entry(ordering.NO_WAIT, str(int(self._staging.waits)))
        return options

    def _new(self, name: str, shape: tuple[int, ...], devices: dict[str, Any]) -> TensorView:
        """Memory for an output: on its device, or on the host if it has none."""
        resource = self._provider.resource(devices[name]) if name in devices else _HOST
        return new_tensor(resource, shape, self._model.outputs[name].dtype)


def _fill(tensor: TensorView, byte: bytes) -> None:
    tensor.copy_from(TensorView.of_bytes(byte * tensor.nbytes, (tensor.nbytes,), DataType.UINT8))
