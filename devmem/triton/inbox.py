"""Where a request's responses wait for their reader, within a bound."""

from __future__ import annotations

import queue
from typing import Any

from devmem.triton.errors import UnavailableError
from devmem.triton.messages import InferenceResponse

_LEAST_COST = 1024


class Inbox:
    """One thread puts at a time, and one reads. With a `loop`, the queues are asyncio's."""

    def __init__(self, limit: int, loop: Any, users_queue: Any) -> None:
        self._limit, self._loop, self.users_queue = limit, loop, users_queue
        self._put_bytes = self._read_bytes = 0
        self.queue: Any = queue.SimpleQueue()
        if loop is not None:
            import asyncio

            self.queue = asyncio.Queue()

    def put(self, response: InferenceResponse) -> bool:
        """Whether anyone is still taking responses."""
        own, users = self.queue, self.users_queue
        if own is not None:
            if self._put_bytes - self._read_bytes > self._limit and not response.final:
                self.queue = None
            self._put_bytes += _cost(response)
            self._deliver(own, response, overflowed=self.queue is None)
        if users is not None:
            if users.qsize() * _LEAST_COST > self._limit and not response.final:
                self.users_queue = None
            self._deliver(users, response, overflowed=self.users_queue is None)
        if response.final:
            self.queue = self.users_queue = None
        return self.queue is not None or self.users_queue is not None

    def was_read(self, response: InferenceResponse) -> None:
        self._read_bytes += _cost(response)

    def _deliver(self, to: Any, response: InferenceResponse, overflowed: bool) -> None:
        if overflowed:
            error = UnavailableError(
                f"over {self._limit} bytes of responses were waiting to be read, so the rest were "
                "dropped: read faster, or raise max_buffered_bytes"
            )
            response = InferenceResponse(
                response.model, response.request_id, error=error, final=True
            )
        if isinstance(to, queue.SimpleQueue):
            queue.SimpleQueue.put(to, response)  # and not a subclass's code, on Triton's thread
            return
        try:
            self._loop.call_soon_threadsafe(to.put_nowait, response)
        except RuntimeError:  # the loop has closed
            self.queue = self.users_queue = None


def _cost(response: InferenceResponse) -> int:
    return max(_LEAST_COST, sum(output.nbytes for output in response.outputs.values()))
