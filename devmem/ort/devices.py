"""`get_ep_devices`: the hardware that each execution provider can run on."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from ctypes import POINTER, byref, c_size_t, c_void_p
from typing import Any, NamedTuple

from devmem.ort._native.api import Api, get_api, pairs_at
from devmem.ort._native.serial import DEVICES
from devmem.ort.device import OrtDevice, name_of
from devmem.ort.errors import InvalidValue, as_refused
from devmem.ort.memory_info import MemoryInfo, OrtDeviceMemoryType, copy_of, for_device
from devmem.ort.plugins import in_use
from devmem.ort.sync_stream import OrtSyncStream, ProviderStream
from devmem.ranges import member_of
from devmem_raw import onnxruntime_data as raw


class OrtHardwareDeviceType(enum.IntEnum):
    """The kind of processor that an `OrtHardwareDevice` is."""

    CPU = raw.OrtHardwareDeviceType_CPU
    GPU = raw.OrtHardwareDeviceType_GPU
    NPU = raw.OrtHardwareDeviceType_NPU


class OrtHardwareDevice(NamedTuple):
    """A processor that ONNX Runtime found on this machine.

    Attributes:
        type: Whether it is a CPU, a GPU or an NPU.
        vendor_id: Its maker's PCI id, such as 0x10DE for NVIDIA.
        vendor: Its maker's name.
        device_id: The id that the hardware reports. It is not an index, as CUDA's are.
        metadata: Whatever else the library found out about it.
    """

    type: OrtHardwareDeviceType
    vendor_id: int
    vendor: str
    device_id: int
    metadata: dict[str, str]


class OrtEpDevice(NamedTuple):
    """An execution provider, and one device that it can run on.

    Pass these to `SessionOptions.add_provider_for_devices`. Each is only a description, and does
    not keep the provider's plugin loaded.

    Attributes:
        ep_name: The provider's name, such as "CPUExecutionProvider".
        ep_vendor: Who makes the provider.
        ep_metadata: What the provider says about itself, such as its version.
        ep_options: The provider's default options for this device.
        device: The hardware.
    """

    ep_name: str
    ep_vendor: str
    ep_metadata: dict[str, str]
    ep_options: dict[str, str]
    device: OrtHardwareDevice

    def memory_info(
        self, memory_type: OrtDeviceMemoryType = OrtDeviceMemoryType.DEFAULT
    ) -> MemoryInfo | None:
        """The provider's own memory on this device, or None if it uses the CPU's.

        `memory_type` chooses between its usual memory and the kind that the host can access too.
        Needs ONNX Runtime 1.23. Raises InvalidArgument if the provider's plugin has been unloaded.
        """
        api, kind = get_api(), member_of(OrtDeviceMemoryType, memory_type, "memory_type")
        plugins = in_use()
        pointer = api.EpDevice_MemoryInfo(pointers_of(api, [self])[0], kind)
        info = copy_of(pointer) if pointer else None
        del plugins
        return info

    def create_sync_stream(self) -> OrtSyncStream:
        """A new stream of the provider's on this device. Needs ONNX Runtime 1.23.

        Raises OrtError if the provider has no streams, as the CPU's has not.
        """
        api, plugins = get_api(), in_use()
        (pointer,) = pointers_of(api, [self])
        with as_refused():
            handle = api.new(
                "SyncStream", api.CreateSyncStreamForEpDevice, pointer, None, keep=plugins
            )
        is_cudas = self.ep_name.startswith(("CUDA", "Tensorrt", "TensorRT", "NvTensorRT"))
        address = api.SyncStream_GetHandle(handle) or 0
        return OrtSyncStream(ProviderStream(handle, address, is_cudas))


def get_ep_devices() -> list[OrtEpDevice]:
    """Lists each pair of a provider and a device that it offers. Needs ONNX Runtime 1.22.

    A plugin's devices appear once `register_execution_provider_library` has loaded it.
    """
    return [device for device, _ in _devices(get_api())]


def memory_of(device_type: Any, device_id: int = 0, vendor_id: int = -1) -> MemoryInfo:
    """For devmem's own modules: the memory of a device, in any way that a user may name one."""
    if isinstance(device_type, MemoryInfo):
        return device_type
    if vendor_id > 0 and device_type in ("gpu", "npu"):
        device_type = OrtDevice.make(device_type, device_id, vendor_id)
    if not isinstance(device_type, OrtDevice):
        return for_device(device_type, device_id)
    device, name = device_type, name_of(device_type)
    if name is not None:
        return for_device(name, device.device_id())
    wanted = device.device_type(), device.device_vendor_id(), device.device_id()
    for info in filter(None, (it.memory_info() for it in get_ep_devices())):
        if (info.device_type, info.device_vendor_id, info.device_id) == wanted:
            return info
    raise InvalidValue(f"no provider has memory on {device!r}: is its library registered?")


def pointers_of(api: Api, devices: Sequence[OrtEpDevice]) -> list[int]:
    """The native pointer of each device. They are valid while the caller holds `in_use()`."""
    present = _devices(api)
    pointers = [next((at for it, at in present if it == device), 0) for device in devices]
    if not all(pointers):
        raise InvalidValue("a device is not among get_ep_devices(): is its library registered?")
    return pointers


def _devices(api: Api) -> list[tuple[OrtEpDevice, int]]:
    def read() -> list[tuple[OrtEpDevice, int]]:
        pointers, count = POINTER(c_void_p)(), c_size_t()
        api.GetEpDevices(api.env, byref(pointers), byref(count))
        return [(describe(api, pointer), pointer) for pointer in pointers[: count.value]]

    # The list is the library's own, which changes as any thread loads or unloads a plugin.
    return list(DEVICES.call(read))


def describe(api: Api, pointer: int) -> OrtEpDevice:
    """For devmem's own modules: a copy of a native `OrtEpDevice`."""
    return OrtEpDevice(
        api.EpDevice_EpName(pointer).decode(),
        api.EpDevice_EpVendor(pointer).decode(),
        pairs_at(api, api.EpDevice_EpMetadata(pointer)),
        pairs_at(api, api.EpDevice_EpOptions(pointer)),
        describe_hardware(api, api.EpDevice_Device(pointer)),
    )


def describe_hardware(api: Api, pointer: int) -> OrtHardwareDevice:
    """For devmem's own modules: a copy of a native `OrtHardwareDevice`."""
    return OrtHardwareDevice(
        OrtHardwareDeviceType(api.HardwareDevice_Type(pointer)),
        api.HardwareDevice_VendorId(pointer),
        api.HardwareDevice_Vendor(pointer).decode(errors="replace"),
        api.HardwareDevice_DeviceId(pointer),
        pairs_at(api, api.HardwareDevice_Metadata(pointer)),
    )
