"""Requests and responses, as plain values."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Any, Callable

from devmem.errors import TritonError
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw


class RequestFlag(enum.IntFlag):
    """Marks the first or last request of a sequence, in `InferenceRequest.flags`."""

    SEQUENCE_START = raw.TRITONSERVER_REQUEST_FLAG_SEQUENCE_START
    SEQUENCE_END = raw.TRITONSERVER_REQUEST_FLAG_SEQUENCE_END


_NO_FLAGS = RequestFlag(0)


@dataclass
class InferenceRequest:
    """What to send to a model with `Model.infer`. It may be changed and sent again.

    Without `output_memory_type`, a small output has no `resource`, and cannot be detached. An
    output is complete when it arrives, and one whose size contradicts its shape is an error. In a
    `response_queue` that several requests share, each counts the others' responses towards its
    `max_buffered_bytes`.

    Args:
        model: The `Model` that it goes to.
        request_id: A label, which the model sees and each response repeats.
        flags: `RequestFlag`s, for the first and last requests of a sequence.
        correlation_id: The sequence that it belongs to, for a stateful model.
        priority: Its level in the model's queue, where 1 goes first. 0 is the model's default.
        timeout: The most microseconds to wait in a queue whose policy allows a timeout. 0 sets
            none.
        inputs: Arrays, Buffers, DLPack producers or lists, by name. Contiguous ones are not copied,
            so do not change them until Triton has finished with the request.
        parameters: Values for the model to read, by name.
        output_memory_type: Where outputs go, by default host memory. It is what `Tensor.to_device`
            takes, or a memory resource, which is called on Triton's threads.
        response_queue: A queue.SimpleQueue, or with `async_infer` an unbounded asyncio.Queue, that
            also gets each response.
        outputs: The names of the outputs to compute, by default all.
        max_buffered_bytes: Once unread responses pass this, the request is cancelled and ends with
            an UnavailableError. Each response counts as 1 KiB or more. The default is 256 MiB.
    """

    model: Any
    request_id: str | None = None
    flags: int = 0
    correlation_id: int | str | None = None
    priority: int = 0
    timeout: int = 0
    inputs: dict[str, Any] = field(default_factory=dict)
    parameters: dict[str, str | int | bool | float] = field(default_factory=dict)
    output_memory_type: Any = None
    response_queue: Any = None
    outputs: list[str] | None = None
    max_buffered_bytes: int = 2**28


@dataclass
class InferenceResponse:
    """One response from a model. It stays valid after the server has stopped.

    Args:
        model: The `Model` that answered, with the version that did so if Triton named it.
        request_id: The request's own `request_id`.
        parameters: Values that the model sent along, by name.
        outputs: Tensors by name. The final response of a stream may have none.
        error: Why the request failed, or None.
        final: Whether this is the request's last response.
        classification_label: Always None, as in the official package, which never fills it in.
    """

    model: Any
    request_id: str | None = None
    parameters: dict[str, str | int | bool | float] = field(default_factory=dict)
    outputs: dict[str, Tensor] = field(default_factory=dict)
    error: TritonError | None = None
    final: bool = False
    classification_label: str | None = None


class RequestContext:
    """What a function that is served is told of a request, if it has a parameter named `request`.

    Args:
        request_id: The request's label, or None.
        flags: Whether it is the first or the last of a sequence.
        correlation_id: The sequence that it belongs to, or None.
        parameters: The values that it came with, by name.
        is_cancelled: Gives `cancelled`. To test a function without a server, leave it out.
    """

    def __init__(
        self,
        request_id: str | None = None,
        flags: RequestFlag = _NO_FLAGS,
        correlation_id: int | str | None = None,
        parameters: dict[str, str | int | bool | float] | None = None,
        is_cancelled: Callable[[], bool] = bool,
    ) -> None:
        self.request_id, self.flags, self.correlation_id = request_id, flags, correlation_id
        self.parameters, self._is_cancelled = parameters or {}, is_cancelled

    @property
    def cancelled(self) -> bool:
        """Whether no answer is wanted any more: the request was cancelled, or has been answered.

        A function that finds it so may return None.
        """
        return self._is_cancelled()
