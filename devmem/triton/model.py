"""`Model`: a name on a server, and inference on it."""

from __future__ import annotations

import dataclasses
import enum
from typing import Any

from devmem import ranges
from devmem._core.handle import Closeable, state_of
from devmem.triton._api import ModelId, c_string
from devmem.triton._requests import BlockingRequest, StreamedRequest, sole
from devmem.triton._server.native import NativeServer
from devmem.triton.errors import InvalidArgumentError
from devmem.triton.iterators import AsyncResponseIterator, ResponseIterator
from devmem.triton.messages import InferenceRequest
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw


class ModelBatchFlag(enum.IntEnum):
    """Whether a model batches along its tensors' first dimension, or Triton cannot tell."""

    UNKNOWN = raw.TRITONSERVER_BATCH_UNKNOWN
    FIRST_DIM = raw.TRITONSERVER_BATCH_FIRST_DIM


class ModelTxnPropertyFlag(enum.IntEnum):
    """Whether a model gives one response to each request, or is decoupled and gives any number."""

    ONE_TO_ONE = raw.TRITONSERVER_TXN_ONE_TO_ONE
    DECOUPLED = raw.TRITONSERVER_TXN_DECOUPLED


class Model:
    """A model on a server, by name. Get one from `Server.model`, `Server.models` or `Server.load`.

    It keeps its server alive, but does not keep the model loaded. Any number of threads may use it.
    While the server is not running, calls raise an InvalidArgumentError that is also a ClosedError.

    Args:
        server: The `Server` that has the model.
        name: The model's name in its repository.
        version: The version to use, or -1 for the one that the model's policy picks.
        state: Its state when `Server.models` listed it, such as "READY". It is not kept up to date.
        reason: Why it was in that state, if Triton said.
    """

    def __init__(
        self,
        server: Closeable[NativeServer],
        name: str,
        version: int = -1,
        state: str | None = None,
        reason: str | None = None,
    ) -> None:
        self._server, self.state, self.reason = server, state, reason
        self._id = _model_id(name, version)
        self._versions: dict[int, Model] = {}

    @property
    def name(self) -> str:
        """The name of the model that requests go to."""
        return str(self._id)

    @name.setter
    def name(self, name: str) -> None:
        self._id = _model_id(name, self.version)

    @property
    def version(self) -> int:
        """The version that requests go to, or -1 for the one that the model's policy picks."""
        return self._id.version

    @version.setter
    def version(self, version: int) -> None:
        self._id = _model_id(self.name, version)

    def run(self, inputs: dict[str, Any], **request_fields: Any) -> dict[str, Tensor]:
        """Runs a model that gives one response, and returns its outputs by name.

        The outputs are the caller's, and stay valid after the server has stopped.

        Args:
            inputs: Arrays, Buffers, DLPack producers or lists, by name. A list takes the dtype that
                the model declares. Contiguous inputs are not copied, and Triton has let go of them
                by the time that the outputs are returned.
            **request_fields: Any other fields of `InferenceRequest`.

        Raises:
            TritonError: Triton refused the request, the model failed, or it gave several responses.
            DataTypeError: An input is not tensor data, or Triton does not have its dtype.
        """
        if not request_fields:
            return BlockingRequest(state_of(self._server).use(), self._id, inputs).run()
        outputs: dict[str, Tensor] = {}
        request = self._prepare(None, {"inputs": inputs, **request_fields})
        held = request.inputs  # needed: see `wait`
        try:
            with ResponseIterator(request, True) as responses:
                for response in responses:
                    outputs = sole(outputs, response.outputs, self._id)
                request.wait()
        finally:
            del held
        return outputs

    async def arun(self, inputs: dict[str, Any], **request_fields: Any) -> dict[str, Tensor]:
        """`run` for asyncio: takes the same `inputs` and fields, and returns the outputs by name.

        Cancelling the task cancels the request. Triton may hold the inputs for a few milliseconds
        after this returns.
        """
        outputs: dict[str, Tensor] = {}
        with self.async_infer(None, True, inputs=inputs, **request_fields) as responses:
            async for response in responses:
                outputs = sole(outputs, response.outputs, self._id)
        return outputs

    def create_request(self, **request_fields: Any) -> InferenceRequest:
        """An `InferenceRequest` for this model with the given fields, to pass to `infer`."""
        return InferenceRequest(**{**request_fields, "model": self})

    def infer(
        self,
        inference_request: InferenceRequest | None = None,
        raise_on_error: bool = True,
        **request_fields: Any,
    ) -> ResponseIterator:
        """Sends a request without waiting, and returns an iterator over its responses.

        The inputs are kept alive, and must not be changed, until Triton has finished with them.
        Dropping the iterator cancels the request, unless it has a `response_queue`.

        Args:
            inference_request: The request, which goes to its own `model`. By default it is made
                from the keywords, and goes to this one.
            raise_on_error: Whether reading a failed response raises its error. Otherwise that is
                left in the response's `error`.
            **request_fields: Fields of `InferenceRequest`, such as `inputs`. They take the place of
                those in `inference_request`, which is not changed.

        Raises:
            TritonError: The request was refused, as for an unknown model or a wrong input.
        """
        return ResponseIterator(self._prepare(inference_request, request_fields), raise_on_error)

    def async_infer(
        self,
        inference_request: InferenceRequest | None = None,
        raise_on_error: bool = True,
        **request_fields: Any,
    ) -> AsyncResponseIterator:
        """`infer` for `async for`, with the same `inference_request`, `raise_on_error` and fields.

        It is not a coroutine. If it is called in an event loop, read the responses in that loop.
        Otherwise any loop may read them, and `response_queue` cannot be an asyncio.Queue.
        """
        import asyncio

        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            loop = None
        request = self._prepare(inference_request, request_fields, loop)
        return AsyncResponseIterator(request, raise_on_error)

    def ready(self) -> bool:
        """Whether the model is loaded and can take requests."""
        native = state_of(self._server)
        return native.ask("ModelIsReady", *self._id) and self._id[0] not in native.broken_models()

    def metadata(self) -> dict[str, Any]:
        """The model's name, versions and platform, and its tensors' names, dtypes and shapes."""
        return state_of(self._server).report("ModelMetadata", *self._id)

    def config(self, config_version: int = 1) -> dict[str, Any]:
        """The model's configuration, in the layout `config_version`. Triton has only layout 1."""
        version = ranges.bounded(config_version, 0, ranges.MAX_INT, "config_version")
        return state_of(self._server).report("ModelConfig", *self._id, version)

    def statistics(self) -> dict[str, Any]:
        """Triton's counts of the model's requests, and their durations in nanoseconds."""
        return state_of(self._server).report("ModelStatistics", *self._id)

    def batch_properties(self) -> ModelBatchFlag:
        """Whether the model batches along the first dimension of its tensors."""
        return ModelBatchFlag(state_of(self._server).flags("Batch", self._id))

    def transaction_properties(self) -> ModelTxnPropertyFlag:
        """Whether the model gives one response to each request, or is decoupled."""
        return ModelTxnPropertyFlag(state_of(self._server).flags("Transaction", self._id))

    def __repr__(self) -> str:
        return f"Model(name={self.name!r}, version={self.version}, state={self.state!r})"

    def _at(self, name: bytes, version: int) -> Model:
        """The Model for the version that answered a request to `name`."""
        known = self._versions.get(version)
        if known is None or known._id != (name, version):  # noqa: SLF001 (either can be assigned)
            answered = ModelId(name, version)
            known = self._versions[version] = Model(self._server, str(answered), version)
        return known

    def _prepare(
        self, given: InferenceRequest | None, fields: dict[str, Any], loop: Any = None
    ) -> StreamedRequest:
        """A checked request, which its iterator will submit."""
        if not isinstance(given, (InferenceRequest, type(None))):
            raise InvalidArgumentError("infer takes an InferenceRequest; pass tensors as inputs=")
        wanted = dataclasses.replace(given, **fields) if given else InferenceRequest(self, **fields)
        model: Model = wanted.model  # which is another, if that one made the request
        native, model_id, at = state_of(model._server), model._id, model._at
        native.has_had_sequences |= bool(wanted.correlation_id)
        return StreamedRequest(native.use(), model_id, wanted, at, loop)


def _model_id(name: str, version: int) -> ModelId:
    version = ranges.bounded(version, -1, ranges.MAX_BYTES, "a model's version")
    return ModelId(c_string(name, "a model's name"), version)
