"""Copies a call's tensors into a graph's memory, and its results out."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any, Callable

from devmem import ranges
from devmem._tensor import memory
from devmem._tensor.view import TensorView
from devmem.dtypes import CPU, MemoryType
from devmem_raw import cudart as raw

if TYPE_CHECKING:
    from devmem.cuda._queues import Queue

Tensors = dict[str, TensorView]


def new_tensor(resource: Any, shape: tuple[int, ...], dtype: Any) -> TensorView:
    nbytes = ranges.bytes_for(shape, dtype.bits)
    return TensorView.whole(memory.allocate(resource, nbytes), shape, dtype)


class Staging:
    """A graph's own `inputs` and `outputs` on a device. Each copy waits for itself."""

    waits = False
    """Whether `run` waits for the provider, so that `start` need not."""

    def __init__(self, inputs: Tensors, outputs: Tensors) -> None:
        self.inputs, self.outputs = inputs, outputs

    def run(self, feed: Any, start: Callable[[], None], targets: Tensors) -> None:
        """Copies in from `feed`, calls `start`, and copies out to `targets`."""
        for name, fixed in self.inputs.items():
            fixed.copy_from(feed[name])
        start()
        for name, fixed in self.outputs.items():
            targets[name].copy_from(fixed)


class StreamStaging(Staging):
    """The same on the CUDA stream of the session, through pinned memory, and with one wait."""

    waits = True

    def __init__(self, inputs: Tensors, outputs: Tensors, queue: Queue) -> None:
        super().__init__(inputs, outputs)
        resource, self._queue = memory.resource_for(MemoryType.PINNED, queue.device), queue
        self._up, self._down = (
            [(name, it.address, memory.allocate(resource, it.nbytes)) for name, it in side.items()]
            for side in (inputs, outputs)
        )

    def run(self, feed: Any, start: Callable[[], None], targets: Tensors) -> None:
        queue, arriving = self._queue, []
        copy, how = queue.runtime.cudaMemcpyAsync, (raw.cudaMemcpyDefault, queue.address)
        with queue.work((), None, wait=True):
            for name, fixed, pinned in self._up:
                source = feed[name].address
                if feed[name].allocation.memory_type is CPU:
                    source = ctypes.memmove(pinned.address, source, pinned.nbytes)
                copy(fixed, source, pinned.nbytes, *how)
            start()
            for name, fixed, pinned in self._down:
                target = targets[name].address
                if targets[name].allocation.memory_type is CPU:
                    arriving.append((target, pinned.address, pinned.nbytes))
                    target = pinned.address
                copy(target, fixed, pinned.nbytes, *how)
        for move in arriving:
            ctypes.memmove(*move)
