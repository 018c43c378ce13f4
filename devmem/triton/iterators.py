"""Reading a request's responses, blocking or under asyncio."""

from __future__ import annotations

import sys
from queue import SimpleQueue
from typing import Any

from devmem._core.interrupts import finalizer
from devmem._core.process import PROCESS
from devmem.triton._requests import StreamedRequest
from devmem.triton.errors import copy_of
from devmem.triton.messages import InferenceResponse


class _Responses:
    """What the two iterators share. `_queue` is None once the responses have ended."""

    _queue: Any = None

    def __init__(self, flight: StreamedRequest, raise_on_error: bool) -> None:
        self._request, self._raise_on_error = flight, raise_on_error
        self._queue = flight.inboxes[0].queue
        self._process = PROCESS.identity
        flight.submit()  # only once there is an iterator, which cancels it after an interrupt

    def cancel(self) -> None:
        """Asks Triton to stop working on the request. Responses go on until the final one.

        This stops a stream, and a request that waits in the dynamic batcher or for devmem's
        backend. Any other request is finished.
        """
        self._request.cancel()

    def close(self) -> None:
        """Drops the unread responses, and ends the iteration for every reader.

        It also cancels the request, unless a `response_queue` is taking its responses.
        """
        queue, (own, *others) = self._queue, self._request.inboxes
        if queue is not None:
            own.queue = None
            own.deliver(queue, None)  # which wakes whoever else is reading
            if all(it.queue is None for it in others):
                self.cancel()
            self._queue = None  # last, so that a close that was interrupted can be repeated

    @property
    def closed(self) -> bool:
        """Whether it has been closed, or its final response has been read."""
        return self._queue is None

    def __exit__(self, *exception: object) -> None:
        self.close()

    @finalizer
    def __del__(self) -> None:
        if self._queue is not None and PROCESS.is_running(self._process):
            self.close()

    def _open_queue(self) -> Any:
        PROCESS.check(self._process, "this request")
        return self._queue

    def _take(
        self, queue: Any, response: InferenceResponse | None, end: type[Exception]
    ) -> InferenceResponse:
        if response is None or response.final:
            self._queue = None
            queue.put_nowait(None)  # for the next reader
        if response is None:
            raise end
        error = response.error
        if error is not None and self._raise_on_error:
            raise copy_of(error)
        return response


class ResponseIterator(_Responses):
    """The responses to a request, as `Model.infer` returns them. `next()` waits for one.

    The last response has `final` set, and may hold nothing else. Closing or dropping the iterator
    cancels the request, unless a `response_queue` is taking its responses. `with` closes it.
    """

    def __enter__(self) -> ResponseIterator:
        return self

    def __iter__(self) -> ResponseIterator:
        return self

    def __next__(self) -> InferenceResponse:
        queue = self._open_queue()
        if queue is None:
            raise StopIteration
        return self._take(queue, queue.get(), StopIteration)


class AsyncResponseIterator(_Responses):
    """The responses to a request, for `async for`, as `Model.async_infer` returns them.

    The last response has `final` set, and may hold nothing else. Closing or dropping the iterator
    cancels the request, unless a `response_queue` is taking its responses. `with` and `async with`
    close it, and so does cancelling a task that waits on it.
    """

    def __enter__(self) -> AsyncResponseIterator:
        return self

    async def __aenter__(self) -> AsyncResponseIterator:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    async def aclose(self) -> None:
        """`close()`, for `contextlib.aclosing`. It does not wait."""
        self.close()

    def __aiter__(self) -> AsyncResponseIterator:
        return self

    async def __anext__(self) -> InferenceResponse:
        queue = self._open_queue()
        if queue is None:
            raise StopAsyncIteration
        try:
            if isinstance(queue, SimpleQueue):  # the request was made outside any loop
                response = await sys.modules["asyncio"].to_thread(queue.get)
            else:
                response = await queue.get()
        except BaseException:
            self.close()
            raise
        return self._take(queue, response, StopAsyncIteration)
