"""The rule that orders a runtime's work with all else that uses its tensors.

A run comes after two things: the queued work that it conflicts with, and whatever is on the default
stream of a GPU that can touch its tensors. The second is where other libraries write, as both
exchange protocols tell them to, and is what `to_numpy()` waits for too.

- A runtime that picks its own threads and streams is called after `wait_until_ready`, and has
  finished when it reports so.
- One that is given a stream is called inside that stream's `Queue.work`. The stream then does the
  waiting, and later readers wait for the run. The default stream counts only for memory that
  another library has, so that streams of devmem's own memory stay independent.
"""

from __future__ import annotations

from collections.abc import Iterable

from devmem._tensor.view import TensorView


# needed: each call
def wait_until_ready(reads: Iterable[TensorView], writes: Iterable[TensorView] = ()) -> None:
    """Waits until the host, or any stream, may read the tensors in `reads` and write `writes`."""
    gpus: set[int] = set()
    for tensors, is_written in ((reads, False), (writes, True)):
        for block, offset, nbytes, *_ in tensors:
            if block.memory_type.host_accessible:
                block.prepare_host_access(offset, nbytes, is_written)
            else:
                block.wait_for_pending(offset, nbytes, is_written)
            gpus.update(block.reached_by())
    if gpus:
        from devmem.cuda._queues import LEGACY, Queue

        for gpu in gpus:
            Queue(LEGACY, gpu).synchronize()
