"""Reading a request's responses, blocking or under asyncio."""

from __future__ import annotations

from typing import Any

from devmem.errors import TritonError
from devmem.process import PROCESS
from devmem.triton import outputs
from devmem.triton.api import LIBRARY
from devmem.triton.flight import Flight, failure
from devmem.triton.inbox import Inbox
from devmem.triton.messages import InferenceResponse


class Streamed(Flight):
    """Its responses go to an iterator's inbox, and perhaps to one for the user's queue."""

    inboxes: list[Inbox]
    request_id: str | None

    def receive(self, native: int | None, final: bool, error: TritonError | None = None) -> bool:
        response = InferenceResponse(self.model, self.request_id, error=error, final=final)
        if native:
            api = LIBRARY.get()
            try:
                outputs.describe(api, native, response)
                response.outputs = outputs.read(api, native, self.resource)
            except BaseException as fault:
                response.error = failure(fault)
            finally:
                api.InferenceResponseDelete(native)
        return sum(inbox.put(response) for inbox in self.inboxes) > 0


class _Responses:
    """Closing or dropping it cancels the request, unless a `response_queue` is taking responses."""

    _queue: Any = None

    def __init__(self, flight: Streamed, raise_on_error: bool) -> None:
        self._flight, self._raise_on_error = flight, raise_on_error
        self._queue = flight.inboxes[0].queue
        self._process = PROCESS.identity

    def cancel(self) -> None:
        """Asks Triton to stop. The responses go on until the final one."""
        self._flight.cancel()

    def close(self) -> None:
        queue, (own, *others) = self._queue, self._flight.inboxes
        if queue is not None:
            self._queue = own.queue = None
            own.deliver(queue, None)  # which wakes whoever else is reading
            if all(it.queue is None for it in others):
                self.cancel()

    @property
    def closed(self) -> bool:
        return self._queue is None

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._queue is not None and self._process is PROCESS.running:
            self.close()

    def _next_from(self) -> Any:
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
            raise type(error)(str(error), error.code)  # a new one, whose traceback makes no cycle
        return response


class ResponseIterator(_Responses):
    """The last response has `final` set, and may hold nothing else."""

    def __enter__(self) -> ResponseIterator:
        return self

    def __iter__(self) -> ResponseIterator:
        return self

    def __next__(self) -> InferenceResponse:
        queue = self._next_from()
        if queue is None:
            raise StopIteration
        return self._take(queue, queue.get(), StopIteration)


class AsyncResponseIterator(_Responses):
    """Cancelling a task that waits on it cancels the request."""

    def __enter__(self) -> AsyncResponseIterator:
        return self

    async def __aenter__(self) -> AsyncResponseIterator:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    async def aclose(self) -> None:
        self.close()

    def __aiter__(self) -> AsyncResponseIterator:
        return self

    async def __anext__(self) -> InferenceResponse:
        queue = self._next_from()
        if queue is None:
            raise StopAsyncIteration
        try:
            response = await queue.get()
        except BaseException:
            self.close()
            raise
        return self._take(queue, response, StopAsyncIteration)
