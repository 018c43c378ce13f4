"""`OrtSyncStream`: a queue of work that belongs to an execution provider."""

from __future__ import annotations

from typing import Any, NamedTuple

from devmem._core.handle import Handle, RuntimeObject, state_of
from devmem.errors import DataTypeError


class ProviderStream(NamedTuple):
    """The inside of an OrtSyncStream. `address` is the provider's own handle for it."""

    handle: Handle
    address: int
    is_cudas: bool


class OrtSyncStream(RuntimeObject[ProviderStream]):
    """A provider's stream on one device. Only `OrtEpDevice.create_sync_stream` makes one.

    That of a CUDA or TensorRT provider goes wherever devmem takes a CUDA stream. It keeps its
    plugin loaded until it is closed. The constructor's `stream` is internal.
    """

    __slots__ = ()

    def __init__(self, stream: ProviderStream) -> None:
        super().__init__(stream)

    def get_handle(self) -> int:
        """The provider's own handle, such as a `cudaStream_t`. It keeps nothing alive."""
        return self._use().address

    def __cuda_stream__(self) -> tuple[int, int]:
        stream = self._use()
        if not stream.is_cudas:
            raise DataTypeError("this OrtSyncStream is not a CUDA stream")
        return 0, stream.address


def for_copies(stream: Any) -> Any:
    """For devmem's own modules. The C API cannot wait for a stream, so only CUDA's get copies."""
    return None if isinstance(stream, OrtSyncStream) and not state_of(stream).is_cudas else stream
