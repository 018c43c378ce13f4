"""`OrtDevice`: how the official package's compiled module names a device."""

from __future__ import annotations

import enum

from devmem import ranges
from devmem.errors import DataTypeError
from devmem.ort.errors import InvalidValue

_CPU, _GPU, _FPGA, _NPU, _DML = range(5)


class OrtDeviceVendorId(enum.IntEnum):
    """The PCI ids of the makers of devices."""

    NONE = 0
    AMD = 0x1002
    NVIDIA = 0x10DE
    ARM = 0x13B5
    MICROSOFT = 0x1414
    HUAWEI = 0x19E5
    QUALCOMM = 0x5143
    INTEL = 0x8086


# The type of device, and the maker if it implies one, for each of the official package's names.
_NAMES: dict[str, tuple[int, OrtDeviceVendorId | None]] = {
    "cpu": (_CPU, None),
    "cuda": (_GPU, OrtDeviceVendorId.NVIDIA),
    "webgpu": (_GPU, OrtDeviceVendorId.NONE),
    "cann": (_NPU, OrtDeviceVendorId.HUAWEI),
    "dml": (_DML, OrtDeviceVendorId.MICROSOFT),
    "gpu": (_GPU, None),
    "npu": (_NPU, None),
}


class OrtDevice:
    """One device. It is an immutable value, and goes wherever a `device_type` does.

    `OrtDevice.make("cuda", 0)` is the plain way to get one. The constructor takes another
    OrtDevice, or the compiled module's numbers: `(type, memory, id)` or `(type, memory, vendor,
    id)`, with the type from a function such as `OrtDevice.cuda()`. Without a vendor, a GPU is
    NVIDIA's and an NPU is Huawei's.
    """

    __slots__ = ("_numbers",)

    _numbers: tuple[int, int, int, int]

    def __init__(self, *parts: int | OrtDevice) -> None:
        if len(parts) == 1 and isinstance(parts[0], OrtDevice):
            self._numbers = parts[0]._numbers  # noqa: SLF001
            return
        if len(parts) not in (3, 4):
            raise DataTypeError("an OrtDevice takes 3 or 4 numbers: use OrtDevice.make(name, id)")
        kind = ranges.bounded(parts[0], _CPU, _DML, "a device's type")
        memory, *vendor, index = (ranges.bounded(it, 0, 2**32 - 1, "a number") for it in parts[1:])
        usual = next((maker for it, maker in _NAMES.values() if it == kind), None)
        maker = vendor[0] if vendor and kind != _DML else int(usual or 0)
        self._numbers = _GPU if kind == _DML else kind, memory, maker, index

    @staticmethod
    def make(ort_device_name: str, device_id: int, vendor_id: int = -1) -> OrtDevice:
        """Device `device_id` of the kind `ort_device_name`, such as "cpu", "cuda" or "npu".

        `vendor_id` is its maker, and -1 is the usual one. Raises InvalidArgument for other names.
        """
        kind = get_ort_device_type(ort_device_name)
        vendor = get_vendor_id_for_device_type(ort_device_name) if vendor_id < 0 else vendor_id
        return OrtDevice(kind, 0, *(() if vendor is None else (vendor,)), device_id)

    def device_type(self) -> int:
        """The number of its kind, to compare with `OrtDevice.cpu()` and the like."""
        return self._numbers[0]

    def device_mem_type(self) -> int:
        """0 for the device's usual memory."""
        return self._numbers[1]

    def device_vendor_id(self) -> int:
        """The PCI id of its maker, or 0 for none."""
        return self._numbers[2]

    def device_id(self) -> int:
        """Which device of its kind it is, counting from 0."""
        return self._numbers[3]

    mem_type, vendor_id = device_mem_type, device_vendor_id

    @staticmethod
    def cpu() -> int:
        """The type of the CPU."""
        return _CPU

    @staticmethod
    def gpu() -> int:
        """The type of a GPU. `cuda` and `webgpu` are other names for this function."""
        return _GPU

    @staticmethod
    def fpga() -> int:
        """The type of an FPGA."""
        return _FPGA

    @staticmethod
    def npu() -> int:
        """The type of an NPU. `cann` is another name for this function."""
        return _NPU

    @staticmethod
    def dml() -> int:
        """Stands for a GPU under DirectML, which a device then reports as a GPU of Microsoft's."""
        return _DML

    @staticmethod
    def default_memory() -> int:
        """The number of a device's usual memory."""
        return 0

    cuda, webgpu, cann = gpu, gpu, npu

    def _get_c_device(self) -> OrtDevice:
        """Private in the official package, but libraries that are built on it call it."""
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OrtDevice) and self._numbers == other._numbers

    def __hash__(self) -> int:
        return hash(self._numbers)

    def __reduce__(self) -> tuple[type[OrtDevice], tuple[int, ...]]:
        return OrtDevice, self._numbers

    def __repr__(self) -> str:
        return f"OrtDevice{self._numbers}"


def get_ort_device_type(device_type: str) -> int:
    """OrtDevice's number for the name `device_type`. Raises InvalidArgument for an unknown one."""
    if device_type not in _NAMES:
        raise InvalidValue(f"a device is one of {', '.join(_NAMES)}, and not {device_type!r}")
    return _NAMES[device_type][0]


def get_vendor_id_for_device_type(device_type: str) -> OrtDeviceVendorId | None:
    """The maker that the name `device_type` implies, or None if it implies none."""
    return _NAMES.get(device_type, (0, None))[1]


def name_of(device: OrtDevice) -> str | None:
    """For devmem's own modules: the library's own name for it, or None if only a plugin has one."""
    kind, vendor = device.device_type(), device.device_vendor_id()
    if kind == _CPU:
        return "cpu"
    if kind == _GPU and vendor in (OrtDeviceVendorId.AMD, OrtDeviceVendorId.MICROSOFT):
        return "hip" if vendor == OrtDeviceVendorId.AMD else "dml"
    return next((name for name, it in _NAMES.items() if it == (kind, vendor)), None)
