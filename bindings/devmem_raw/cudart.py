"""Generated from cudart.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, c_char, c_char_p, c_float, c_int, c_size_t, c_ubyte, c_uint, c_void_p
from typing import Any

cudaStreamLegacy = 1
cudaStreamPerThread = 2
cudaStreamNonBlocking = 1
cudaEventDisableTiming = 2
cudaHostAllocPortable = 1
cudaHostAllocMapped = 2
cudaHostRegisterPortable = 1
cudaHostRegisterReadOnly = 8
cudaMemAttachGlobal = 1
cudaIpcMemLazyEnablePeerAccess = 1
cudaStream_t = c_void_p
cudaEvent_t = c_void_p
cudaMemPool_t = c_void_p
cudaSuccess = 0
cudaErrorInvalidValue = 1
cudaErrorMemoryAllocation = 2
cudaErrorInitializationError = 3
cudaErrorCudartUnloading = 4
cudaErrorInsufficientDriver = 35
cudaErrorNoDevice = 100
cudaErrorInvalidDevice = 101
cudaErrorECCUncorrectable = 214
cudaErrorInvalidResourceHandle = 400
cudaErrorNotReady = 600
cudaErrorIllegalAddress = 700
cudaErrorLaunchTimeout = 702
cudaErrorAssert = 710
cudaErrorHostMemoryAlreadyRegistered = 712
cudaErrorHardwareStackError = 714
cudaErrorIllegalInstruction = 715
cudaErrorMisalignedAddress = 716
cudaErrorInvalidAddressSpace = 717
cudaErrorInvalidPc = 718
cudaErrorLaunchFailure = 719
cudaErrorNotSupported = 801
cudaError_t = c_int
cudaDevAttrIntegrated = 18
cudaDevAttrCanMapHostMemory = 19
cudaDevAttrComputeCapabilityMajor = 75
cudaDevAttrComputeCapabilityMinor = 76
cudaDevAttrManagedMemory = 83
cudaDevAttrConcurrentManagedAccess = 89
cudaDevAttrMemoryPoolsSupported = 115
cudaStreamCaptureModeGlobal = 0
cudaStreamCaptureModeRelaxed = 2
cudaMemoryTypeUnregistered = 0
cudaMemoryTypeHost = 1
cudaMemoryTypeDevice = 2
cudaMemoryTypeManaged = 3
cudaMemcpyDefault = 4


class cudaIpcMemHandle_st(Structure):
    pass


cudaIpcMemHandle_st._fields_ = [
    ("reserved", (c_char * 64)),
]
cudaIpcMemHandle_t = cudaIpcMemHandle_st
cudaMemAllocationTypePinned = 1
cudaMemHandleTypeNone = 0
cudaMemLocationTypeDevice = 1
cudaMemPoolAttrReleaseThreshold = 4
cudaMemPoolAttrReservedMemCurrent = 5
cudaMemPoolAttrUsedMemCurrent = 7


class cudaMemLocation(Structure):
    pass


cudaMemLocation._fields_ = [
    ("type", c_int),
    ("id", c_int),
]


class cudaMemPoolProps(Structure):
    pass


cudaMemPoolProps._fields_ = [
    ("allocType", c_int),
    ("handleTypes", c_int),
    ("location", cudaMemLocation),
    ("win32SecurityAttributes", c_void_p),
    ("unused", (c_ubyte * 64)),
]

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "cudaGetErrorName": [c_char_p, c_int],
    "cudaGetErrorString": [c_char_p, c_int],
    "cudaGetLastError": [c_int],
    "cudaRuntimeGetVersion": [c_int, POINTER(c_int)],
    "cudaDriverGetVersion": [c_int, POINTER(c_int)],
    "cudaGetDeviceCount": [c_int, POINTER(c_int)],
    "cudaGetDevice": [c_int, POINTER(c_int)],
    "cudaSetDevice": [c_int, c_int],
    "cudaDeviceSynchronize": [c_int],
    "cudaDeviceGetAttribute": [c_int, POINTER(c_int), c_int, c_int],
    "cudaMemGetInfo": [c_int, POINTER(c_size_t), POINTER(c_size_t)],
    "cudaStreamCreateWithPriority": [c_int, POINTER(c_void_p), c_uint, c_int],
    "cudaStreamDestroy": [c_int, c_void_p],
    "cudaStreamQuery": [c_int, c_void_p],
    "cudaStreamSynchronize": [c_int, c_void_p],
    "cudaStreamWaitEvent": [c_int, c_void_p, c_void_p, c_uint],
    "cudaThreadExchangeStreamCaptureMode": [c_int, POINTER(c_int)],
    "cudaEventCreateWithFlags": [c_int, POINTER(c_void_p), c_uint],
    "cudaEventDestroy": [c_int, c_void_p],
    "cudaEventRecord": [c_int, c_void_p, c_void_p],
    "cudaEventQuery": [c_int, c_void_p],
    "cudaEventSynchronize": [c_int, c_void_p],
    "cudaEventElapsedTime": [c_int, POINTER(c_float), c_void_p, c_void_p],
    "cudaMalloc": [c_int, POINTER(c_void_p), c_size_t],
    "cudaMallocManaged": [c_int, POINTER(c_void_p), c_size_t, c_uint],
    "cudaFree": [c_int, c_void_p],
    "cudaHostAlloc": [c_int, POINTER(c_void_p), c_size_t, c_uint],
    "cudaFreeHost": [c_int, c_void_p],
    "cudaHostRegister": [c_int, c_void_p, c_size_t, c_uint],
    "cudaHostUnregister": [c_int, c_void_p],
    "cudaHostGetDevicePointer": [c_int, POINTER(c_void_p), c_void_p, c_uint],
    "cudaMemsetAsync": [c_int, c_void_p, c_int, c_size_t, c_void_p],
    "cudaMemcpyAsync": [c_int, c_void_p, c_void_p, c_size_t, c_int, c_void_p],
    "cudaMemcpyPeerAsync": [c_int, c_void_p, c_int, c_void_p, c_int, c_size_t, c_void_p],
    "cudaIpcGetMemHandle": [c_int, POINTER(cudaIpcMemHandle_st), c_void_p],
    "cudaIpcOpenMemHandle": [c_int, POINTER(c_void_p), cudaIpcMemHandle_st, c_uint],
    "cudaIpcCloseMemHandle": [c_int, c_void_p],
    "cudaMemPoolCreate": [c_int, POINTER(c_void_p), POINTER(cudaMemPoolProps)],
    "cudaMemPoolDestroy": [c_int, c_void_p],
    "cudaMemPoolTrimTo": [c_int, c_void_p, c_size_t],
    "cudaMemPoolGetAttribute": [c_int, c_void_p, c_int, c_void_p],
    "cudaMemPoolSetAttribute": [c_int, c_void_p, c_int, c_void_p],
    "cudaMallocFromPoolAsync": [c_int, POINTER(c_void_p), c_size_t, c_void_p, c_void_p],
    "cudaFreeAsync": [c_int, c_void_p, c_void_p],
}


class Functions:
    """The functions in `PROTOTYPES`, each looked up in a loaded library on first use."""

    def __init__(self, library: CDLL) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        function = CFUNCTYPE(*PROTOTYPES[name])((name, self._library))
        setattr(self, name, function)
        return function
