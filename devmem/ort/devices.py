"""The devices that providers offer."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from typing import NamedTuple

from devmem.ort.api import Api, get_api
from devmem.ort.errors import InvalidValue
from devmem.ort.memory_info import MemoryInfo, OrtDeviceMemoryType
from devmem.ort.plugins import in_use
from devmem.ranges import member_of
from devmem_raw import onnxruntime as raw


class OrtHardwareDeviceType(enum.IntEnum):
    CPU = raw.OrtHardwareDeviceType_CPU
    GPU = raw.OrtHardwareDeviceType_GPU
    NPU = raw.OrtHardwareDeviceType_NPU


class OrtHardwareDevice(NamedTuple):
    type: OrtHardwareDeviceType
    vendor_id: int
    vendor: str
    device_id: int
    metadata: dict[str, str]


class OrtEpDevice(NamedTuple):
    """A provider and a device that it can run on. It is a description, and holds nothing."""

    ep_name: str
    ep_vendor: str
    ep_metadata: dict[str, str]
    ep_options: dict[str, str]
    device: OrtHardwareDevice

    def memory_info(
        self, memory_type: OrtDeviceMemoryType = OrtDeviceMemoryType.DEFAULT
    ) -> MemoryInfo | None:
        """The provider's own memory, or None if it uses the CPU's."""
        api, kind = get_api(), member_of(OrtDeviceMemoryType, memory_type, "memory_type")
        plugins = in_use()
        pointer = api.EpDevice_MemoryInfo(pointers_of(api, [self])[0], kind)
        info = MemoryInfo._copy_of(pointer) if pointer else None
        del plugins
        return info


def get_ep_devices() -> list[OrtEpDevice]:
    """Needs version 1.22."""
    return [device for device, _ in _devices(get_api())]


def pointers_of(api: Api, devices: Sequence[OrtEpDevice]) -> list[int]:
    """The caller holds `in_use()` for as long as it uses them."""
    present = _devices(api)
    pointers = [next((at for it, at in present if it == device), 0) for device in devices]
    if not all(pointers):
        raise InvalidValue("a device is not among get_ep_devices(): is its library registered?")
    return pointers


def _devices(api: Api) -> list[tuple[OrtEpDevice, int]]:
    plugins, pointers, count = in_use(), POINTER(c_void_p)(), c_size_t()
    api.GetEpDevices(api.env, byref(pointers), byref(count))
    devices = [(_describe(api, pointer), pointer) for pointer in pointers[: count.value]]
    del plugins
    return devices


def _describe(api: Api, pointer: int) -> OrtEpDevice:
    hardware = api.EpDevice_Device(pointer)
    return OrtEpDevice(
        api.EpDevice_EpName(pointer).decode(),
        api.EpDevice_EpVendor(pointer).decode(),
        _pairs(api, api.EpDevice_EpMetadata(pointer)),
        _pairs(api, api.EpDevice_EpOptions(pointer)),
        OrtHardwareDevice(
            OrtHardwareDeviceType(api.HardwareDevice_Type(hardware)),
            api.HardwareDevice_VendorId(hardware),
            api.HardwareDevice_Vendor(hardware).decode(errors="replace"),
            api.HardwareDevice_DeviceId(hardware),
            _pairs(api, api.HardwareDevice_Metadata(hardware)),
        ),
    )


def _pairs(api: Api, pointer: int | None) -> dict[str, str]:
    keys, values, count = POINTER(c_char_p)(), POINTER(c_char_p)(), c_size_t()
    if pointer:
        api.GetKeyValuePairs(pointer, byref(keys), byref(values), byref(count))
    pairs = zip(keys[: count.value], values[: count.value])
    return {key.decode(errors="replace"): value.decode(errors="replace") for key, value in pairs}
