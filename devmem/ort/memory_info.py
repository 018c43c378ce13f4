"""`MemoryInfo`: ONNX Runtime's description of where memory is, and the enums that it uses."""

from __future__ import annotations

import enum
from ctypes import c_char_p, c_int, c_void_p
from typing import Any, NamedTuple

from devmem import ranges
from devmem.dtypes import MemoryType
from devmem.ort._native.api import Api, c_string, get_api
from devmem.ort._native.enums import Choice
from devmem.ort._native.refusals import as_refused
from devmem.ranges import member_of
from devmem_raw import onnxruntime_data as raw

_MAX_DEVICE_ID = 2**15 - 1  # the library keeps it in 16 bits, and wraps a larger one
_DIRECTML = 4  # a kind of device that 1.21 reports, though its header has no such member


class AllocationDevice(str, enum.Enum):
    """The names that providers give their memory. Which ones a library knows varies."""

    CPU = "Cpu"
    CUDA = "Cuda"
    CUDA_PINNED = "CudaPinned"
    CANN = "Cann"
    CANN_PINNED = "CannPinned"
    DIRECTML = "DML"
    HIP = "Hip"
    HIP_PINNED = "HipPinned"
    OPENVINO_CPU = "OpenVINO_CPU"
    OPENVINO_GPU = "OpenVINO_GPU"
    QNN_HTP_SHARED = "QnnHtpShared"
    WEBGPU_BUFFER = "WebGPU_Buffer"

    def __str__(self) -> str:
        return self.value


_DEVICES = {it.value: it for it in AllocationDevice} | {
    "WebGPU_Buf": AllocationDevice.WEBGPU_BUFFER
}


class OrtAllocatorType(Choice):
    """How an allocator works: directly on the device, from an arena, or for read-only weights."""

    INVALID = raw.OrtInvalidAllocator
    ORT_DEVICE_ALLOCATOR = raw.OrtDeviceAllocator
    ORT_ARENA_ALLOCATOR = raw.OrtArenaAllocator
    ORT_READ_ONLY_ALLOCATOR = raw.OrtReadOnlyAllocator


class OrtMemType(Choice):
    """Whether memory is a provider's own (DEFAULT), or host memory for its inputs or outputs."""

    CPU_INPUT = raw.OrtMemTypeCPUInput
    CPU_OUTPUT = raw.OrtMemTypeCPUOutput
    CPU = raw.OrtMemTypeCPUOutput
    DEFAULT = raw.OrtMemTypeDefault


class OrtMemoryInfoDeviceType(Choice):
    """The kind of device that memory belongs to."""

    CPU = raw.OrtMemoryInfoDeviceType_CPU
    GPU = raw.OrtMemoryInfoDeviceType_GPU
    FPGA = raw.OrtMemoryInfoDeviceType_FPGA
    NPU = raw.OrtMemoryInfoDeviceType_NPU


class OrtDeviceMemoryType(Choice):
    """Whether a device's memory is its usual kind, or one that the host can access too."""

    DEFAULT = raw.OrtDeviceMemoryType_DEFAULT
    HOST_ACCESSIBLE = raw.OrtDeviceMemoryType_HOST_ACCESSIBLE


class _Facts(NamedTuple):
    """What the library reports about a native memory info. The last two are 0 before 1.23."""

    name: str
    allocator_type: OrtAllocatorType
    device_id: int
    mem_type: OrtMemType
    device_type: OrtMemoryInfoDeviceType
    device_mem_type: OrtDeviceMemoryType
    vendor_id: int


# One native object for each distinct description, for the life of the process: some versions of
# the library borrow the name, and copy that pointer into every tensor.
_NATIVE: dict[tuple[Any, ...], int] = {}


class MemoryInfo:
    """Describes a kind of memory on one device. `OrtMemoryInfo` is another name for it.

    It is an immutable, hashable value, with nothing to close, and cannot be pickled. Its
    properties give what the library made of the arguments, which may differ from them.

    Args:
        name: An `AllocationDevice`, or its string, such as "Cuda".
        allocator_type: How the memory is allocated.
        device_id: Which device of that kind, from 0 to 32,767. For the CPU, -1 is taken as 0.
        mem_type: Whether it is the provider's own memory, or host memory that it uses.

    Raises:
        OrtError: This version of the library does not know `name`. See `create_v2`.
        RangeError: `device_id` is out of range.
    """

    __slots__ = ("_as_parameter_", "_facts")

    def __init__(
        self,
        name: str = AllocationDevice.CPU,
        allocator_type: OrtAllocatorType = OrtAllocatorType.ORT_DEVICE_ALLOCATOR,
        device_id: int = 0,
        mem_type: OrtMemType = OrtMemType.DEFAULT,
    ) -> None:
        least = -1 if name == AllocationDevice.CPU else 0  # which is torch's number for the CPU
        self._create(
            "CreateMemoryInfo",
            c_string(name, "name"),
            member_of(OrtAllocatorType, allocator_type, "allocator_type"),
            max(0, ranges.bounded(device_id, least, _MAX_DEVICE_ID, "device_id")),
            member_of(OrtMemType, mem_type, "mem_type"),
        )

    @classmethod
    def create_v2(
        cls,
        name: str,
        device_type: OrtMemoryInfoDeviceType,
        vendor_id: int,
        device_id: int,
        device_mem_type: OrtDeviceMemoryType,
        alignment: int,
        allocator_type: OrtAllocatorType,
    ) -> MemoryInfo:
        """Describes memory that the library does not know by name. Needs ONNX Runtime 1.23.

        Args:
            name: What the provider calls this memory.
            device_type: The kind of device.
            vendor_id: The PCI id of the device's maker, such as 0x10DE for NVIDIA.
            device_id: Which device of that kind, from 0 to 32,767.
            device_mem_type: Whether the host can access the memory too.
            alignment: The alignment that blocks need, in bytes, or 0 for the default.
            allocator_type: How the memory is allocated.
        """
        self = cls.__new__(cls)
        self._create(
            "CreateMemoryInfo_V2",
            c_string(name, "name"),
            member_of(OrtMemoryInfoDeviceType, device_type, "device_type"),
            ranges.bounded(vendor_id, 0, 2**32 - 1, "vendor_id"),
            ranges.bounded(device_id, 0, _MAX_DEVICE_ID, "device_id"),
            member_of(OrtDeviceMemoryType, device_mem_type, "device_mem_type"),
            ranges.bounded(alignment, 0, ranges.MAX_INT, "alignment"),
            member_of(OrtAllocatorType, allocator_type, "allocator_type"),
        )
        return self

    @classmethod
    def from_address(cls, address: int) -> MemoryInfo:
        """Copies the native `OrtMemoryInfo` at `address`. Unchecked: you vouch that it is one."""
        api = get_api()
        name, allocator, device_id, mem_type, device, device_memory, vendor = _read(api, address)
        if api.version < 23 or name in _DEVICES:
            return cls(name, allocator, device_id, mem_type)
        return cls.create_v2(name, device, vendor, device_id, device_memory, 0, allocator)

    def _create(self, function: str, *arguments: Any) -> None:
        api = get_api()
        if arguments not in _NATIVE:
            with as_refused():
                _NATIVE.setdefault(arguments, api.get(c_void_p, getattr(api, function), *arguments))
        self._as_parameter_ = _NATIVE[arguments]  # what ctypes passes in its place
        self._facts = _read(api, self._as_parameter_)

    @property
    def name(self) -> str:
        """What the provider calls this memory, such as "Cpu" or "Cuda"."""
        return self._facts.name

    @property
    def allocation_device(self) -> AllocationDevice | str:
        """The name, as a member of AllocationDevice if it is one."""
        return _DEVICES.get(self.name, self.name)

    @property
    def allocator_type(self) -> OrtAllocatorType:
        """How the memory is allocated."""
        return self._facts.allocator_type

    @property
    def device_id(self) -> int:
        """Which device of its kind the memory belongs to, counting from 0."""
        return self._facts.device_id

    @property
    def mem_type(self) -> OrtMemType:
        """Whether it is the provider's own memory, or host memory for its inputs or outputs."""
        return self._facts.mem_type

    @property
    def device_type(self) -> OrtMemoryInfoDeviceType:
        """The kind of device. For pinned memory it is CPU before ONNX Runtime 1.23, then GPU."""
        return self._facts.device_type

    @property
    def device_mem_type(self) -> OrtDeviceMemoryType:
        """Whether this is a device's usual or host-accessible memory. Needs ONNX Runtime 1.23."""
        api = get_api()
        return OrtDeviceMemoryType(api.MemoryInfoGetDeviceMemType(self))

    @property
    def device_vendor_id(self) -> int:
        """The PCI id of the device's maker, or 0 for none. Needs ONNX Runtime 1.23."""
        return int(get_api().MemoryInfoGetVendorId(self))

    @property
    def is_cpu_accessible(self) -> bool:
        """Whether the host can read and write this memory directly."""
        return (
            self.device_type is OrtMemoryInfoDeviceType.CPU
            or self._facts.device_mem_type is OrtDeviceMemoryType.HOST_ACCESSIBLE
        )

    @property
    def memory_type(self) -> MemoryType:
        """What a Buffer in this memory has as its `memory_type`."""
        cuda = {"Cuda": MemoryType.GPU, "CudaPinned": MemoryType.PINNED}
        return cuda.get(self.name, MemoryType.CPU if self.is_cpu_accessible else MemoryType.OPAQUE)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MemoryInfo) and self._facts == other._facts

    def __hash__(self) -> int:
        return hash(self._facts)

    def __copy__(self) -> MemoryInfo:
        return self

    def __deepcopy__(self, memo: object) -> MemoryInfo:
        return self

    def __reduce__(self) -> str:
        raise TypeError("a MemoryInfo cannot be pickled")

    def __repr__(self) -> str:
        kinds = self.allocator_type.name, self.device_id, self.mem_type.name
        return "MemoryInfo({!r}, {}, {}, {})".format(self.name, *kinds)


def _read(api: Api, pointer: int) -> _Facts:
    device = api.get(c_int, api.MemoryInfoGetDeviceType, pointer)
    return _Facts(
        api.get(c_char_p, api.MemoryInfoGetName, pointer).decode(errors="surrogateescape"),
        OrtAllocatorType(api.get(c_int, api.MemoryInfoGetType, pointer)),
        api.get(c_int, api.MemoryInfoGetId, pointer),
        OrtMemType(api.get(c_int, api.MemoryInfoGetMemType, pointer)),
        OrtMemoryInfoDeviceType.GPU if device == _DIRECTML else OrtMemoryInfoDeviceType(device),
        OrtDeviceMemoryType(api.MemoryInfoGetDeviceMemType(pointer) if api.version >= 23 else 0),
        api.MemoryInfoGetVendorId(pointer) if api.version >= 23 else 0,
    )


OrtMemoryInfo = MemoryInfo
