"""Where a request's responses wait for their readers, within a bound."""

from __future__ import annotations

import sys
from collections import deque
from queue import SimpleQueue
from typing import Any

from devmem.triton.errors import UnavailableError
from devmem.triton.messages import InferenceResponse

_LEAST_COST = 1024


class Inbox:
    """Puts responses in a SimpleQueue, or in an asyncio.Queue through its `loop`.

    Once more than `limit` bytes are unread, it ends the responses with an error. `queue` becomes
    None when no more are wanted. Only one thread may put at a time. It calls the methods of the
    queue's base class, because a subclass's would run a user's code on Triton's thread.
    """

    __slots__ = ("_arrived", "_costs", "_limit", "_loop", "_sent", "_total", "queue")

    def __init__(self, queue: Any, loop: Any, limit: int) -> None:
        self.queue, self._limit = queue, limit
        self._loop = None if isinstance(queue, SimpleQueue) else loop
        self._costs: deque[int] | None = None
        self._total = self._sent = self._arrived = 0

    def put(self, response: InferenceResponse) -> bool:
        """Delivers `response` within the limit, and returns whether more are wanted."""
        queue = self.queue
        if queue is None:
            return False
        if not response.final and self._overflows(queue, response):
            error = UnavailableError(
                f"over {self._limit} bytes of responses were waiting to be read, so the rest were "
                "dropped: read faster, or raise max_buffered_bytes"
            )
            response = InferenceResponse(
                response.model, response.request_id, error=error, final=True
            )
        if response.final:
            self.queue = None
        self.deliver(queue, response)
        return self.queue is not None

    def deliver(self, queue: Any, item: InferenceResponse | None) -> None:
        """Queues `item` regardless of the limit. None tells a reader that there will be no more."""
        if self._loop is None:
            SimpleQueue.put(queue, item)
            return
        self._sent += 1
        try:
            self._loop.call_soon_threadsafe(self._arrive, queue, item)
        except RuntimeError:  # the loop has closed
            self.queue = None

    def _arrive(self, queue: Any, item: InferenceResponse | None) -> None:
        queue.put_nowait(item)
        self._arrived += 1

    def _overflows(self, queue: Any, response: InferenceResponse) -> bool:
        """Whether too many bytes are unread. If not, it adds those of `response` to the count.

        In a queue that several requests share, every unread item counts as one of this request's.
        """
        base = SimpleQueue if self._loop is None else sys.modules["asyncio"].Queue
        waiting = self._sent - self._arrived + base.qsize(queue)
        costs = self._costs = self._costs or deque()
        while len(costs) > waiting:
            self._total -= costs.popleft()
        if self._total > self._limit:
            return True
        costs.append(max(_LEAST_COST, sum(output.nbytes for output in response.outputs.values())))
        self._total += costs[-1]
        return False
