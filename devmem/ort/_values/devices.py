"""Finds the memory of a device, however a user or a Buffer names it, and allocates there."""

from __future__ import annotations

from typing import Any

from devmem._memory.resources import innermost
from devmem.buffer import Buffer
from devmem.dtypes import DataType, MemoryType
from devmem.errors import DataTypeError
from devmem.ort._native.types import element_type
from devmem.ort.devices import OrtDevice, OrtDeviceVendorId, get_ep_devices
from devmem.ort.errors import InvalidValue
from devmem.ort.memory_info import AllocationDevice, MemoryInfo
from devmem.ranges import ShapeLike

# The library's name for each kind of memory, by the names that the official package takes.
_MEMORY = {it.lower(): it.value for it in AllocationDevice}
_MEMORY |= {"gpu": "Cuda", "webgpu": "WebGPU_Buffer", "webgpu_buf": "WebGPU_Buf"}
# The devices that the library knows without a plugin, by their type and their maker.
_BUILT_IN = {
    (OrtDevice.gpu(), OrtDeviceVendorId.NVIDIA.value): "cuda",
    (OrtDevice.gpu(), OrtDeviceVendorId.AMD.value): "hip",
    (OrtDevice.gpu(), OrtDeviceVendorId.MICROSOFT.value): "dml",
    (OrtDevice.gpu(), OrtDeviceVendorId.NONE.value): "webgpu",
    (OrtDevice.npu(), OrtDeviceVendorId.HUAWEI.value): "cann",
}


def memory_of(device: Any, device_id: int = 0, vendor_id: int = -1) -> MemoryInfo:
    """The memory of `device`, which is a name such as "cuda", an OrtDevice or a MemoryInfo."""
    if isinstance(device, MemoryInfo):
        return device
    if vendor_id > 0 and device in ("gpu", "npu"):
        device = OrtDevice.make(device, device_id, vendor_id)
    if not isinstance(device, OrtDevice):
        return MemoryInfo(_MEMORY.get(str(device).lower(), device), device_id=device_id)
    wanted = device.device_type(), device.device_vendor_id(), device.device_id()
    if name := "cpu" if wanted[0] == OrtDevice.cpu() else _BUILT_IN.get(wanted[:2]):
        return memory_of(name, device.device_id())
    for info in filter(None, (it.memory_info() for it in get_ep_devices())):
        if (info.device_type, info.device_vendor_id, info.device_id) == wanted:
            return info
    raise InvalidValue(f"no provider has memory on {device!r}: is its library registered?")


def of_place(place: Any, resource: Any) -> MemoryInfo | None:
    """The device memory that `place`, a block or a resource, is in. None if host or unknown."""
    if place.memory_type in (MemoryType.GPU, MemoryType.MANAGED):
        return MemoryInfo(AllocationDevice.CUDA, device_id=place.device_id)
    info = getattr(innermost(resource), "memory_info", None)
    return info if place.memory_type is MemoryType.OPAQUE and type(info) is MemoryInfo else None


def zeros(shape: ShapeLike, given_type: Any, place: Any) -> Buffer:
    """Allocates from the resource `place`. `given_type` is a dtype, or ONNX's number for one."""
    dtype = element_type(given_type)
    if dtype is DataType.BYTES:
        raise DataTypeError("a value of strings is made from the strings, by ortvalue_from_numpy")
    return Buffer.alloc(shape, dtype, place)
