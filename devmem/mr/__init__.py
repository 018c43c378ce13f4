"""Memory resources: the objects that a `Buffer` takes its block of memory from.

>>> from devmem import Buffer, mr
>>> tracking = mr.TrackingResource(mr.HostResource())
>>> pool = mr.PoolResource(tracking)
>>> for _ in range(100):
...     Buffer.alloc(1024, "uint8", pool).close()
>>> tracking.peak_bytes  # one block served them all
1024

An adaptor, such as a pool, gets its blocks from another resource, its `upstream`. Adaptors stack,
and all the resources here are thread-safe. Their own methods deal in bare addresses, so pass them
to a Buffer, which frees its block exactly once. To write one, see `SynchronousResource`.

A CUDA block that was exported reaches its resource only after a later wait for the device. That
wait always comes before a Buffer reports that the resource is out of memory.
"""

from typing import TYPE_CHECKING

from devmem._core import lazy
from devmem._memory.resources import DEFAULT_ALIGNMENT
from devmem.mr.adapter import SynchronousResourceAdapter
from devmem.mr.host import HostResource
from devmem.mr.resource import (
    CopyingResource,
    MemoryResourceBase,
    StreamOrderedResource,
    SynchronousResource,
    get_memory_resource,
)

if TYPE_CHECKING:
    from devmem.mr.guarded import GuardedResource
    from devmem.mr.limiting import LimitingResource
    from devmem.mr.pool import PoolResource
    from devmem.mr.shared import SharedResource, make_shared_resource
    from devmem.mr.tracking import Leak, TrackingResource
else:
    __getattr__, __dir__ = lazy.on_demand(
        __name__,
        {
            "guarded": "GuardedResource",
            "limiting": "LimitingResource",
            "pool": "PoolResource",
            "shared": "SharedResource make_shared_resource",
            "tracking": "Leak TrackingResource",
        },
    )

__all__ = [
    "DEFAULT_ALIGNMENT",
    "CopyingResource",
    "GuardedResource",
    "HostResource",
    "Leak",
    "LimitingResource",
    "MemoryResourceBase",
    "PoolResource",
    "SharedResource",
    "StreamOrderedResource",
    "SynchronousResource",
    "SynchronousResourceAdapter",
    "TrackingResource",
    "get_memory_resource",
    "make_shared_resource",
]
