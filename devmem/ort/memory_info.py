"""The library's description of where memory is."""

from __future__ import annotations

import enum
from ctypes import c_char_p, c_int, c_void_p
from typing import Any, NamedTuple

from devmem import ranges
from devmem.dtypes import MemoryType
from devmem.ort.api import Api, c_string, get_api
from devmem.ranges import member_of
from devmem_raw import onnxruntime as raw

_MAX_DEVICE_ID = 2**15 - 1  # the library keeps it in 16 bits, and wraps a larger one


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


class OrtAllocatorType(enum.IntEnum):
    INVALID = raw.OrtInvalidAllocator
    ORT_DEVICE_ALLOCATOR = raw.OrtDeviceAllocator
    ORT_ARENA_ALLOCATOR = raw.OrtArenaAllocator
    ORT_READ_ONLY_ALLOCATOR = raw.OrtReadOnlyAllocator


class OrtMemType(enum.IntEnum):
    CPU_INPUT = raw.OrtMemTypeCPUInput
    CPU_OUTPUT = raw.OrtMemTypeCPUOutput
    CPU = raw.OrtMemTypeCPUOutput
    DEFAULT = raw.OrtMemTypeDefault


class OrtMemoryInfoDeviceType(enum.IntEnum):
    CPU = raw.OrtMemoryInfoDeviceType_CPU
    GPU = raw.OrtMemoryInfoDeviceType_GPU
    FPGA = raw.OrtMemoryInfoDeviceType_FPGA
    NPU = raw.OrtMemoryInfoDeviceType_NPU


class OrtDeviceMemoryType(enum.IntEnum):
    DEFAULT = raw.OrtDeviceMemoryType_DEFAULT
    HOST_ACCESSIBLE = raw.OrtDeviceMemoryType_HOST_ACCESSIBLE


class _Facts(NamedTuple):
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
    """An immutable value. Its properties give what the library made of the arguments."""

    __slots__ = ("_facts", "_pointer")

    _facts: _Facts
    _pointer: int

    def __init__(
        self,
        name: str = AllocationDevice.CPU,
        allocator_type: OrtAllocatorType = OrtAllocatorType.ORT_DEVICE_ALLOCATOR,
        device_id: int = 0,
        mem_type: OrtMemType = OrtMemType.DEFAULT,
    ) -> None:
        self._create(
            "CreateMemoryInfo",
            c_string(name, "name"),
            member_of(OrtAllocatorType, allocator_type, "allocator_type"),
            ranges.bounded(device_id, 0, _MAX_DEVICE_ID, "device_id"),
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
        """For a device that the library does not know by name. Needs version 1.23."""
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
    def _copy_of(cls, pointer: int) -> MemoryInfo:
        """For a native object that belongs to something else."""
        api = get_api()
        it = _read(api, pointer)
        if api.version < 23 or it.name in _DEVICES:
            return cls(it.name, it.allocator_type, it.device_id, it.mem_type)
        return cls.create_v2(
            it.name,
            it.device_type,
            it.vendor_id,
            it.device_id,
            it.device_mem_type,
            0,
            it.allocator_type,
        )

    def _create(self, function: str, *arguments: Any) -> None:
        api = get_api()
        if arguments not in _NATIVE:
            _NATIVE.setdefault(arguments, api.get(c_void_p, getattr(api, function), *arguments))
        self._pointer = _NATIVE[arguments]
        self._facts = _read(api, self._pointer)

    @property
    def name(self) -> str:
        return self._facts.name

    @property
    def allocation_device(self) -> AllocationDevice | str:
        """The name, as a member of AllocationDevice if it is one."""
        return _DEVICES.get(self.name, self.name)

    @property
    def allocator_type(self) -> OrtAllocatorType:
        return self._facts.allocator_type

    @property
    def device_id(self) -> int:
        return self._facts.device_id

    @property
    def mem_type(self) -> OrtMemType:
        return self._facts.mem_type

    @property
    def device_type(self) -> OrtMemoryInfoDeviceType:
        """For pinned memory this is CPU before version 1.23, and GPU from then on."""
        return self._facts.device_type

    @property
    def device_mem_type(self) -> OrtDeviceMemoryType:
        """Needs version 1.23."""
        api = get_api()
        return OrtDeviceMemoryType(api.MemoryInfoGetDeviceMemType(self._pointer))

    @property
    def device_vendor_id(self) -> int:
        """Needs version 1.23."""
        return int(get_api().MemoryInfoGetVendorId(self._pointer))

    @property
    def is_cpu_accessible(self) -> bool:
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
    return _Facts(
        api.get(c_char_p, api.MemoryInfoGetName, pointer).decode(errors="surrogateescape"),
        OrtAllocatorType(api.get(c_int, api.MemoryInfoGetType, pointer)),
        api.get(c_int, api.MemoryInfoGetId, pointer),
        OrtMemType(api.get(c_int, api.MemoryInfoGetMemType, pointer)),
        OrtMemoryInfoDeviceType(api.get(c_int, api.MemoryInfoGetDeviceType, pointer)),
        OrtDeviceMemoryType(api.MemoryInfoGetDeviceMemType(pointer) if api.version >= 23 else 0),
        api.MemoryInfoGetVendorId(pointer) if api.version >= 23 else 0,
    )


OrtMemoryInfo = MemoryInfo


def for_device(device_type: str, device_id: int) -> MemoryInfo:
    """For the official package's names of devices, such as "cpu", "cuda" and "webgpu"."""
    names = {"gpu": "Cuda", "webgpu": "WebGPU_Buffer"} | {it.lower(): it for it in _DEVICES}
    name = names.get(str(device_type).lower(), device_type)
    return MemoryInfo(name, device_id=device_id)
