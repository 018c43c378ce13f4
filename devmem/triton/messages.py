"""Requests and responses, as plain values."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Any

from devmem.errors import TritonError
from devmem.triton.tensor import Tensor
from devmem_raw import tritonserver as raw


class RequestFlag(enum.IntFlag):
    SEQUENCE_START = raw.TRITONSERVER_REQUEST_FLAG_SEQUENCE_START
    SEQUENCE_END = raw.TRITONSERVER_REQUEST_FLAG_SEQUENCE_END


@dataclass
class InferenceRequest:
    """It may be changed and sent again. Inputs are not copied: leave them be until it is done."""

    model: Any
    request_id: str | None = None
    flags: int = 0
    correlation_id: int | str | None = None
    priority: int = 0
    timeout: int = 0
    """In microseconds, of waiting in a queue whose policy allows a timeout. 0 is none."""
    inputs: dict[str, Any] = field(default_factory=dict)
    parameters: dict[str, str | int | bool | float] = field(default_factory=dict)
    output_memory_type: Any = None
    """What `Tensor.to_device` takes, or a memory resource, which is called on Triton's threads."""
    response_queue: Any = None
    """A queue.SimpleQueue, or with `async_infer` an asyncio.Queue, that also gets each response."""
    outputs: list[str] | None = None
    """The names to compute, by default all."""
    max_buffered_bytes: int = 2**28
    """Once unread responses pass this, the request is cancelled. Each counts as 1 KiB or more."""


@dataclass
class InferenceResponse:
    """It holds nothing of the server's, and stays valid after that has stopped."""

    model: Any
    request_id: str | None = None
    parameters: dict[str, str | int | bool | float] = field(default_factory=dict)
    outputs: dict[str, Tensor] = field(default_factory=dict)
    error: TritonError | None = None
    final: bool = False
