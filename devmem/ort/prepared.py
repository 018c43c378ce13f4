"""A run whose inputs and outputs are checked once, and can then be repeated cheaply."""

from __future__ import annotations

from devmem.handle import RuntimeObject
from devmem.mr.ordering import UNFINISHED
from devmem.ort.call import Call
from devmem.ort.errors import Fail
from devmem.ort.options import RunOptions
from devmem.process import PROCESS, delays_exit

IDLE = object()


class PreparedCall(RuntimeObject[Call]):
    """Made by `InferenceSession.prepare`. Keeps the session and the memory alive until closed.

    It is one thread's object: a call that overlaps another raises.
    """

    __slots__ = ("_idle",)

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._idle = {IDLE: None}

    @delays_exit
    def __call__(self, run_options: RunOptions | None = None) -> None:
        """Reads the inputs as they are now, and writes the outputs."""
        call = self._state
        if call is None or self._process is not PROCESS.running:
            call = self._use()
        idle = self._idle
        try:
            del idle[IDLE]  # atomic like a lock, but cheaper, and an interrupt cannot leave it held
            if UNFINISHED:
                call.settle()
            status = call.start() if run_options is None else call.start_with(run_options)
            if status or call.echoes:
                call.finish(status)
            idle[IDLE] = None
        except BaseException as error:
            if error.args == (IDLE,):
                raise Fail("this call is running already: prepare one for each thread") from None
            idle[IDLE] = None
            raise
