"""The CUDA runtime, versions 11.8, 12 and 13: devices, streams, events and GPU memory.

>>> from devmem import Buffer, MemoryType, cuda
>>> with cuda.Stream() as stream:
...     on_gpu = Buffer.from_array([1, 2, 3], MemoryType.GPU, stream=stream)  # queued
...     on_gpu.to_numpy().tolist()  # waits for the copy
[1, 2, 3]

The library loads on first use, and LibraryError says why if it cannot. A call that CUDA refuses
raises CudaError. Every call runs on the right device, and leaves the calling thread's current
device as it was, and so does every finalizer. Running out of memory raises a CudaError that is also
an OutOfMemoryError.

With no `stream`, a copy of 32 MiB or more between pageable and GPU memory is shared among up to six
threads, each with 4 MiB of pinned memory, which end with the copy.

When memory is shared with another library:

- A DLPack export makes the consumer's stream wait for queued copies. Pinned memory is exported as
  CPU memory, since torch rejects `kDLCUDAHost`. Managed memory has device number 0, and the host
  does the waiting.
- The CUDA array interface exports GPU, managed and mapped memory. It names the legacy stream, which
  waits for queued copies. The memory then lasts until the Buffer is collected, even if it is
  closed.
- Each use of exported memory, or of device memory that was imported or given by address, comes
  after the default stream and the thread's current stream in torch and CuPy. A stream that is
  capturing a graph is left out.
- Any other producer is asked again at each use, by `__dlpack__(stream=...)` or
  `__cuda_array_interface__`. The Buffer keeps it alive for this, and goes on without it if it
  raises.
- A strided or unaligned device tensor is copied in logical order into the same kind of memory, and
  the call waits. A slice with large gaps is packed on the device, and any other layout goes through
  the host. A strided tensor of a packed dtype is always refused.

All of this package has run against a double of libcudart, and not on a GPU.
"""

from devmem.cuda.gpus import Device, current_device, device, devices
from devmem.cuda.resources import DeviceResource, ManagedResource, MemoryPool, PinnedResource, trim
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
    "trim",
]
