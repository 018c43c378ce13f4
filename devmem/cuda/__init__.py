"""The CUDA runtime, versions 11.8, 12 and 13. The library loads on first use.

Every call runs on the right device and leaves the calling thread's current device as it was.
"""

from devmem.cuda.gpus import Device, current_device, device, devices
from devmem.cuda.resources import DeviceResource, ManagedResource, MemoryPool, PinnedResource
from devmem.cuda.runtime import (
    driver_version,
    get_library_path,
    is_available,
    load_library,
    runtime_version,
)
from devmem.cuda.streams import Event, Stream

__all__ = [
    "Device",
    "DeviceResource",
    "Event",
    "ManagedResource",
    "MemoryPool",
    "PinnedResource",
    "Stream",
    "current_device",
    "device",
    "devices",
    "driver_version",
    "get_library_path",
    "is_available",
    "load_library",
    "runtime_version",
]
