"""Memory resources: the objects that a `Buffer` takes its block from."""

from devmem.mr.host import HostResource
from devmem.mr.resource import (
    DEFAULT_ALIGNMENT,
    MemoryResourceBase,
    SynchronousResource,
    get_memory_resource,
)

__all__ = [
    "DEFAULT_ALIGNMENT",
    "HostResource",
    "MemoryResourceBase",
    "SynchronousResource",
    "get_memory_resource",
]
