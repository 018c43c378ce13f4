"""A run whose inputs and outputs are checked once, and can then be repeated cheaply."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

from devmem._core.handle import OverlapGuard
from devmem._core.process import PROCESS, delays_exit
from devmem._memory.ordering import UNFINISHED
from devmem.dtypes import CPU
from devmem.ort._run.frame import Frame, Plan, check_written
from devmem.ort._run.model import LoadedModel, ModelUser
from devmem.ort._run.ordering import ordered
from devmem.ort._values import items
from devmem.ort.errors import Fail, InvalidValue
from devmem.ort.run_options import RunOptions, with_adapters

_call: Any = getattr(operator, "call", partial.__call__)  # the first is quicker, from Python 3.11


class Prepared:
    """The inside of a PreparedCall: a frame that is filled once.

    `start` is None if a call is more than the native one: if an output has to be copied to its
    memory, or if a device may be using the memory.
    """

    __slots__ = ("_inputs", "_is_whole", "_keep", "_outputs", "frame", "guard", "model", "start")

    def __init__(self, model: LoadedModel, inputs: Any, outputs: Any) -> None:
        self.model, self._inputs = model, model.check_inputs(inputs, in_place=True)
        self._outputs = model.check_outputs(outputs, self._inputs)
        if not self._outputs:
            raise InvalidValue("prepare needs memory for at least one output")
        names = (*self._outputs,)
        self.frame = frame = Frame(
            model, Plan((*self._inputs,), names, given=names, is_ordered=True)
        )
        self._keep = frame.fill(self._inputs, self._outputs)
        frame.bind()
        self._is_whole = not all(frame.pointers_out)
        tensors = items.tensors_in([*self._inputs.values(), *self._outputs.values()])
        is_plain = model.cpu_only and all(it.allocation.memory_type is CPU for it in tensors)
        self.start = frame.start if is_plain and not self._is_whole else None
        self.guard = OverlapGuard(
            lambda: Fail("this call is running already: prepare one for each thread")
        )

    def run(self, options: RunOptions | None) -> int | None:
        """Returns the native status."""
        if self.start is not None and options is not None and not UNFINISHED:
            return self.frame.start_with(options)
        with ordered(self.model, self._inputs, self._outputs, options) as chosen:
            if self._is_whole:
                self._run_whole(chosen)
                return None
            return self.frame.start() if chosen is None else self.frame.start_with(chosen)

    def _run_whole(self, options: RunOptions | None) -> None:
        try:
            results = self.frame.run(self._inputs, options, self._outputs) or []
        except BaseException:
            self.frame = Frame(self.model, self.frame.plan)
            raise
        check_written(self._outputs, dict(zip(self._outputs, results)))


class PreparedCall(ModelUser[Prepared]):
    """A checked run that can be repeated cheaply. Only `InferenceSession.prepare` makes one.

    It keeps the session and the memory alive until it is closed. It is one thread's object: a call
    that overlaps another raises Fail. The constructor's `call` is internal.
    """

    __slots__ = ()

    def __init__(self, call: Prepared) -> None:
        super().__init__(call)

    @delays_exit
    def __call__(self, run_options: RunOptions | None = None) -> None:
        """Reads the inputs as they are now, and writes the outputs.

        `run_options` and the errors are as in `InferenceSession.run`. It also raises Fail if an
        optional output turns out to have no value.
        """
        call = self._state
        if call is None or self._process is not PROCESS.running:
            call = self._use()
        if run_options is None and call.start is not None and not UNFINISHED:
            status = call.guard.call(_call, call.start)
        else:
            if run_options is not None and with_adapters({}, run_options):
                raise InvalidValue("a prepared call's inputs are fixed, so it takes no adapters")
            status = call.guard.call(call.run, run_options)
        if status:
            raise call.frame.error(status)
