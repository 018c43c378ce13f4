"""An instance of a model: how it batches the requests that Triton hands it, and answers each."""

from __future__ import annotations

import os
import traceback
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from time import monotonic_ns
from typing import Any

import devmem
from devmem._core.process import PROCESS, get_ident
from devmem.errors import TritonError
from devmem.triton._api import Api
from devmem.triton._backend.contract import Contract, Source
from devmem.triton._backend.pin import Pin
from devmem.triton._backend.requests import OutParameters, Request, Spares, gather
from devmem.triton.errors import CancelledError, InternalError
from devmem_raw import tritonserver as raw

_PACKAGE = os.path.dirname(devmem.__file__) + os.sep


class Instance:
    """Runs one call at a time, on a thread that Triton keeps for it.

    A request is counted before it is answered, so statistics never lag behind responses.
    """

    def __init__(
        self, api: Api, native: int, contract: Contract, source: Source, gpu: int | None
    ) -> None:
        self._api, self._native, self._contract, self._out = api, native, contract, OutParameters()
        self._compute, self._takes_request = source.compute_on(gpu), source.takes_request
        self._joins = contract.is_batched and not (contract.streams or source.takes_request)
        self._process, self._spares, self._pin = PROCESS.identity, Spares(), Pin(api)
        self.source, self.thread = source, 0

    def execute(self, requests: Any, count: int) -> None:
        """Answers and releases each of a C array of requests."""
        self.thread, natives = get_ident(), requests[:count]
        self._pin.enter(natives, requests)  # needed: or an unload can crash
        try:
            self._answer(natives)
        finally:
            self._pin.leave()

    def _answer(self, natives: list[int]) -> None:
        """Those whose shapes agree run as one batch."""
        batches: dict[object, list[Request]] = {}
        for native in natives:
            request = Request(self._api, native, self._out)
            try:
                request.read(self._contract)
            except BaseException as error:
                self._fail(request, error)
                continue
            key: object = native
            if self._joins and len(natives) > 1:
                key = frozenset((name, it.shape[1:]) for name, it in request.inputs.items())
            if request.outputs:
                batches.setdefault(key, []).append(request)
            else:  # Triton made it up, to fill an idle slot among sequences
                request.end()
        for batch in batches.values():
            self._serve(batch)

    def _serve(self, batch: list[Request]) -> None:
        """If a batch fails, each of its requests runs alone, so that only the faulty ones fail."""
        for request in batch:
            if request.is_cancelled():
                self._fail(request, CancelledError())
        batch = [it for it in batch if it.native]
        try:
            if batch:
                self._run(batch)
            return
        except BaseException as error:
            self._end_if_forked(error)
            if len(batch) == 1:
                self._fail(batch[0], error)
        for request in batch:
            if request.native:
                self._serve([request])

    def _run(self, batch: list[Request]) -> None:
        began, contract, first, rows = monotonic_ns(), self._contract, batch[0], batch[0].rows
        wanted: Collection[str] = first.outputs
        if len(batch) > 1 or contract.states:
            wanted = {name for it in batch for name in it.outputs} | contract.states.keys()
            rows = sum(it.rows for it in batch)
        feed = {name: gather(name, batch, self._spares) for name in first.inputs}
        if self._takes_request:
            feed["request"] = first.context()
        started = monotonic_ns()
        results = self._compute(feed, wanted)
        self._end_if_forked()
        if contract.streams and isinstance(results, Iterator):
            self._stream(first, results)
            results = None
        elif results is None and first.is_cancelled():
            raise CancelledError
        else:
            results = contract.check(results, wanted, rows)
        times = began, started, monotonic_ns()

        at = 0
        for request in batch:
            response, own = None, results
            if own is not None:
                if len(batch) > 1:
                    own = {name: it[at : at + request.rows] for name, it in own.items()}
                response = request.new_response(own, contract, True)
            at, now = at + request.rows, monotonic_ns()
            if request is first:
                self._api.ModelInstanceReportBatchStatistics(self._native, rows, *times, now)
            self._api.ModelInstanceReportStatistics(self._native, request.native, True, *times, now)
            request.end(response)

    def _stream(self, request: Request, stream: Iterator[Any]) -> None:
        """Sends a response for each item. A generator is closed before the request ends."""
        contract, states = self._contract, {}
        with ExitStack() as stack:
            stack.callback(getattr(stream, "close", int))
            for item in stream:
                self._end_if_forked()
                if request.is_cancelled():
                    break
                results = contract.check(item, (), request.rows)
                states.update({k: it.copy() for k, it in results.items() if k in contract.states})
                self._api.ResponseSend(request.new_response(results, contract, False), 0, None)
        self._end_if_forked()
        if request.is_cancelled():
            raise CancelledError
        request.keep_states(states, contract)

    def _end_if_forked(self, error: BaseException | None = None) -> None:
        """Ends a child that the function forked, which would wait in Triton for ever."""
        if PROCESS.identity is not self._process:
            status = error.code if isinstance(error, SystemExit) else error
            os._exit(status if isinstance(status, int) else status is not None)

    def _fail(self, request: Request, error: BaseException) -> None:
        if request.native:
            api, now = self._api, monotonic_ns()
            api.ModelInstanceReportStatistics(self._native, request.native, False, *[now] * 4)
            native = native_error(api, error, f"{self._contract.name} raised ")
            try:
                request.end(error=native)
            finally:
                api.ErrorDelete(native)


def native_error(api: Api, error: BaseException, preface: str = "") -> int:
    """A new native error for `error`. A TritonError keeps its class and its message.

    Any other is described after `preface`, with its place. Its traceback goes to Triton's log.
    """
    code, message = InternalError.code, preface + type(error).__name__
    with suppress(Exception):  # a user's exception can fail to describe itself
        if isinstance(error, TritonError):
            code, message = int(error.code), str(error)
        else:
            described = traceback.TracebackException.from_exception(error)
            message += f": {described}" * bool(str(described))
            theirs = [it for it in described.stack if not it.filename.startswith(_PACKAGE)]
            message += "".join(f" (at {it.filename}:{it.lineno})" for it in theirs[-1:])
            whole = _c_text("".join(described.format()))
            api.LogMessage(raw.TRITONSERVER_LOG_ERROR, b"devmem", 0, whole)
    return int(api.ErrorNew(code, _c_text(message)))


def _c_text(text: str) -> bytes:
    return text.replace("\0", "\\x00").encode(errors="backslashreplace")
