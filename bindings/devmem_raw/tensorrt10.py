"""Generated from tensorrt10.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p

from .tensorrt import Dims64
from .tensorrt import InterfaceInfo

TENSORRT_RELEASE = 1000
BuilderFlag_kFP16 = 0
NetworkDefinitionCreationFlag_kSTRONGLY_TYPED = 1


class VRuntime_vtable(Structure):
    pass


VRuntime_vtable._fields_ = [
    ("unused", (c_void_p * 3)),
    ("deserializeCudaEngine", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t)),
    ("unused2", (c_void_p * 17)),
    ("setEngineHostCodeAllowed", CFUNCTYPE(None, c_void_p, c_bool)),
    ("getEngineHostCodeAllowed", CFUNCTYPE(c_bool, c_void_p)),
]


class VCudaEngine_vtable(Structure):
    pass


VCudaEngine_vtable._fields_ = [
    ("unused", (c_void_p * 3)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("serialize", CFUNCTYPE(c_void_p, c_void_p)),
    ("createExecutionContext", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("unused2", (c_void_p * 3)),
    ("getName", CFUNCTYPE(c_char_p, c_void_p)),
    ("getNbOptimizationProfiles", CFUNCTYPE(c_int32, c_void_p)),
    ("getProfileTensorValues", CFUNCTYPE(POINTER(c_int32), c_void_p, c_char_p, c_int32, c_int)),
    ("unused3", (c_void_p * 6)),
    ("createEngineInspector", CFUNCTYPE(c_void_p, c_void_p)),
    ("getTensorShape", CFUNCTYPE(Dims64, c_void_p, c_char_p)),
    ("getTensorDataType", CFUNCTYPE(c_int, c_void_p, c_char_p)),
    ("getTensorLocation", CFUNCTYPE(c_int, c_void_p, c_char_p)),
    ("isShapeInferenceIO", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
    ("getTensorIOMode", CFUNCTYPE(c_int, c_void_p, c_char_p)),
    ("unused4", (c_void_p * 5)),
    ("getProfileShape", CFUNCTYPE(Dims64, c_void_p, c_char_p, c_int32, c_int)),
    ("getNbIOTensors", CFUNCTYPE(c_int32, c_void_p)),
    ("getIOTensorName", CFUNCTYPE(c_char_p, c_void_p, c_int32)),
    ("unused5", (c_void_p * 4)),
    ("getTensorFormatV2", CFUNCTYPE(c_int, c_void_p, c_char_p, c_int32)),
    ("unused6", (c_void_p * 10)),
    ("isDebugTensor", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
]


class VExecutionContext_vtable(Structure):
    pass


VExecutionContext_vtable._fields_ = [
    ("unused", (c_void_p * 17)),
    ("setOptimizationProfileAsync", CFUNCTYPE(c_bool, c_void_p, c_int32, c_void_p)),
    ("unused2", (c_void_p * 3)),
    ("setInputShape", CFUNCTYPE(c_bool, c_void_p, c_char_p, POINTER(Dims64))),
    ("getTensorShape", CFUNCTYPE(Dims64, c_void_p, c_char_p)),
    ("unused3", c_void_p),
    ("setTensorAddress", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p)),
    ("unused4", (c_void_p * 3)),
    ("inferShapes", CFUNCTYPE(c_int32, c_void_p, c_int32, POINTER(c_char_p))),
    ("unused4b", (c_void_p * 3)),
    ("setOutputAllocator", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p)),
    ("unused5", c_void_p),
    ("getMaxOutputSize", CFUNCTYPE(c_int64, c_void_p, c_char_p)),
    ("unused6", (c_void_p * 2)),
    ("enqueueV3", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused7", (c_void_p * 5)),
    ("setDebugListener", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
    ("unused8", c_void_p),
    ("setTensorDebugState", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_bool)),
    ("getDebugState", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
    ("setAllTensorsDebugState", CFUNCTYPE(c_bool, c_void_p, c_bool)),
]


class VBuilder_vtable(Structure):
    pass


VBuilder_vtable._fields_ = [
    ("unused", (c_void_p * 7)),
    ("createBuilderConfig", CFUNCTYPE(c_void_p, c_void_p)),
    ("createNetworkV2", CFUNCTYPE(c_void_p, c_void_p, c_uint32)),
    ("createOptimizationProfile", CFUNCTYPE(c_void_p, c_void_p)),
    ("unused2", (c_void_p * 4)),
    ("buildSerializedNetwork", CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_void_p)),
]


class VBuilderConfig_vtable(Structure):
    pass


VBuilderConfig_vtable._fields_ = [
    ("unused", (c_void_p * 11)),
    ("setFlag", CFUNCTYPE(None, c_void_p, c_int)),
    ("unused2", (c_void_p * 13)),
    ("addOptimizationProfile", CFUNCTYPE(c_int32, c_void_p, c_void_p)),
    ("unused3", c_void_p),
    ("setProfilingVerbosity", CFUNCTYPE(None, c_void_p, c_int)),
    ("unused4", (c_void_p * 15)),
    ("setMemoryPoolLimit", CFUNCTYPE(None, c_void_p, c_int, c_size_t)),
    ("unused5", (c_void_p * 3)),
    ("setBuilderOptimizationLevel", CFUNCTYPE(None, c_void_p, c_int32)),
]


class VOptimizationProfile_vtable(Structure):
    pass


VOptimizationProfile_vtable._fields_ = [
    ("unused", (c_void_p * 2)),
    ("setDimensions", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_int, POINTER(Dims64))),
    ("unused2", c_void_p),
    ("setShapeValues", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_int, POINTER(c_int32), c_int32)),
]


class VNetworkDefinition_vtable(Structure):
    pass


VNetworkDefinition_vtable._fields_ = [
    ("unused", (c_void_p * 12)),
    ("getNbLayers", CFUNCTYPE(c_int32, c_void_p)),
    ("getLayer", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("getNbInputs", CFUNCTYPE(c_int32, c_void_p)),
    ("getInput", CFUNCTYPE(c_void_p, c_void_p, c_int32)),
    ("unused2", (c_void_p * 53)),
    ("markDebug", CFUNCTYPE(c_bool, c_void_p, c_void_p)),
]


class VTensor_vtable(Structure):
    pass


VTensor_vtable._fields_ = [
    ("unused", (c_void_p * 3)),
    ("getName", CFUNCTYPE(c_char_p, c_void_p)),
    ("unused2", c_void_p),
    ("getDimensions", CFUNCTYPE(Dims64, c_void_p)),
    ("unused3", (c_void_p * 15)),
    ("isShapeTensor", CFUNCTYPE(c_bool, c_void_p)),
]


class IParser_vtable(Structure):
    pass


IParser_vtable._fields_ = [
    ("parse", CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, c_char_p)),
    ("unused", (c_void_p * 4)),
    ("getNbErrors", CFUNCTYPE(c_int, c_void_p)),
    ("getError", CFUNCTYPE(c_void_p, c_void_p, c_int)),
    ("unused2", (c_void_p * 2)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
]


class ILogger_vtable(Structure):
    pass


ILogger_vtable._fields_ = [
    ("log", CFUNCTYPE(None, c_void_p, c_int, c_char_p)),
    ("destruct", CFUNCTYPE(None, c_void_p)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
]


class IOutputAllocator_vtable(Structure):
    pass


IOutputAllocator_vtable._fields_ = [
    ("getAPILanguage", CFUNCTYPE(c_int, c_void_p)),
    ("getInterfaceInfo", CFUNCTYPE(InterfaceInfo, c_void_p)),
    ("destruct", CFUNCTYPE(None, c_void_p)),
    ("destroy", CFUNCTYPE(None, c_void_p)),
    ("reallocateOutput", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_uint64, c_uint64)),
    ("reallocateOutputAsync", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p, c_uint64, c_uint64, c_void_p)),
    ("notifyShape", CFUNCTYPE(None, c_void_p, c_char_p, POINTER(Dims64))),
]
