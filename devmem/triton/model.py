"""`Model`: a name on a server, and inference on it."""

from __future__ import annotations

import dataclasses
import enum
from ctypes import c_bool
from typing import Any, TypeVar

from devmem import ranges
from devmem.triton import request, single
from devmem.triton.api import c_string
from devmem.triton.errors import InvalidArgumentError
from devmem.triton.iterators import AsyncResponseIterator, ResponseIterator
from devmem.triton.messages import InferenceRequest
from devmem.triton.running import Running
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw

_Responses = TypeVar("_Responses", ResponseIterator, AsyncResponseIterator)


class ModelBatchFlag(enum.IntEnum):
    UNKNOWN = raw.TRITONSERVER_BATCH_UNKNOWN
    FIRST_DIM = raw.TRITONSERVER_BATCH_FIRST_DIM


class ModelTxnPropertyFlag(enum.IntEnum):
    ONE_TO_ONE = raw.TRITONSERVER_TXN_ONE_TO_ONE
    DECOUPLED = raw.TRITONSERVER_TXN_DECOUPLED


class Model:
    """Version -1 is the one that the model's policy picks. Any number of threads may use it."""

    def __init__(
        self,
        server: Any,
        name: str,
        version: int = -1,
        state: str | None = None,
        reason: str | None = None,
    ) -> None:
        self._server, self._c_name = server, c_string(name, "a model's name")
        self.name, self.state, self.reason = name, state, reason
        self._version = ranges.bounded(version, -1, ranges.MAX_BYTES, "a model's version")
        self._versions: dict[int, Model] = {}

    @property
    def version(self) -> int:
        return self._version

    def run(self, inputs: dict[str, Any], **request_fields: Any) -> dict[str, Tensor]:
        """The outputs by name, for a model that gives one response.

        By the time that it returns, Triton has let go of the inputs.
        """
        outputs = None if request_fields else single.run(self._running(), self, inputs)
        if outputs is not None:
            return outputs
        outputs = {}
        with self.infer(None, True, inputs=inputs, **request_fields) as responses:
            for response in responses:
                outputs = single.only(outputs, response.outputs, self)
            responses._flight.wait()
        return outputs

    async def arun(self, inputs: dict[str, Any], **request_fields: Any) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = {}
        with self.async_infer(None, True, inputs=inputs, **request_fields) as responses:
            async for response in responses:
                outputs = single.only(outputs, response.outputs, self)
        return outputs

    def create_request(self, **request_fields: Any) -> InferenceRequest:
        return InferenceRequest(self, **request_fields)

    def infer(
        self,
        inference_request: InferenceRequest | None = None,
        raise_on_error: bool = True,
        **request_fields: Any,
    ) -> ResponseIterator:
        """Sends a request, or one made from the keywords, and returns without waiting."""
        return self._send(ResponseIterator, None, inference_request, raise_on_error, request_fields)

    def async_infer(
        self,
        inference_request: InferenceRequest | None = None,
        raise_on_error: bool = True,
        **request_fields: Any,
    ) -> AsyncResponseIterator:
        """`infer` for `async for`. Call it in the event loop that will read the responses."""
        import asyncio

        loop = asyncio.get_running_loop()
        return self._send(
            AsyncResponseIterator, loop, inference_request, raise_on_error, request_fields
        )

    def ready(self) -> bool:
        running = self._running()
        api, arguments = running.api, (running.use(), self._c_name, self._version)
        return bool(api.get(c_bool, api.ServerModelIsReady, *arguments))

    def metadata(self) -> dict[str, Any]:
        return self._json("ServerModelMetadata")

    def config(self, config_version: int = 1) -> dict[str, Any]:
        version = ranges.bounded(config_version, 0, ranges.MAX_INT, "config_version")
        return self._json("ServerModelConfig", version)

    def statistics(self) -> dict[str, Any]:
        return self._json("ServerModelStatistics")

    def batch_properties(self) -> ModelBatchFlag:
        running = self._running()
        return ModelBatchFlag(running.flags("Batch", running.use(), self))

    def transaction_properties(self) -> ModelTxnPropertyFlag:
        running = self._running()
        return ModelTxnPropertyFlag(running.flags("Transaction", running.use(), self))

    def __repr__(self) -> str:
        return f"Model(name={self.name!r}, version={self._version}, state={self.state!r})"

    def _at(self, version: int) -> Model:
        if version not in self._versions:
            self._versions[version] = Model(self._server, self.name, version)
        return self._versions[version]

    def _running(self) -> Running:
        running: Running = self._server._running()
        return running

    def _json(self, function: str, *arguments: object) -> dict[str, Any]:
        running = self._running()
        model = running.use(), self._c_name, self._version
        return dict(running.api.json(getattr(running.api, function), *model, *arguments))

    def _send(
        self,
        kind: type[_Responses],
        loop: Any,
        given: InferenceRequest | None,
        raise_on_error: bool,
        fields: dict[str, Any],
    ) -> _Responses:
        if not isinstance(given, (InferenceRequest, type(None))):
            raise InvalidArgumentError("infer takes an InferenceRequest; pass tensors as inputs=")
        wanted = dataclasses.replace(given, **fields) if given else InferenceRequest(self, **fields)
        running = wanted.model._running()
        running.has_had_sequences |= bool(wanted.correlation_id)
        allocator, server = running.allocator, running.use()
        flight = request.build(running.api, server, wanted, loop)
        responses = kind(flight, raise_on_error)
        flight.take_off(server, allocator)
        return responses
