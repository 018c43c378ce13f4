"""Generated from onnxruntime_structs.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CFUNCTYPE, POINTER, Structure, Union, c_bool, c_char, c_char_p, c_int, c_int32, c_int64, c_size_t, c_ubyte, c_uint32, c_uint64, c_void_p

from .onnxruntime import OrtApi
from .onnxruntime import OrtCompileApi
from .onnxruntime import OrtEpApi
from .onnxruntime import OrtInteropApi
from .onnxruntime import OrtModelEditorApi
from .onnxruntime import OrtModelPackageApi
from .onnxruntime import OrtTrainingApi

class OrtAllocator(Structure):
    pass


class OrtCUDAProviderOptions(Structure):
    pass


class OrtCustomHandleType(Structure):
    pass


class OrtCustomOp(Structure):
    pass


class OrtDataTransferImpl(Structure):
    pass


class OrtEnvCreationOptions(Structure):
    pass


class OrtEp(Structure):
    pass


class OrtEpFactory(Structure):
    pass


class OrtEpProfilerImpl(Structure):
    pass


class OrtExternalMemoryDescriptor(Structure):
    pass


class OrtExternalMemoryHandle(Structure):
    pass


class OrtExternalResourceImporterImpl(Structure):
    pass


class OrtExternalSemaphoreDescriptor(Structure):
    pass


class OrtExternalSemaphoreHandle(Structure):
    pass


class OrtExternalTensorDescriptor(Structure):
    pass


class OrtGraphicsInteropConfig(Structure):
    pass


class OrtKernelImpl(Structure):
    pass


class OrtLoopKernelHelper(Structure):
    pass


class OrtMIGraphXProviderOptions(Structure):
    pass


class OrtNodeComputeInfo(Structure):
    pass


class OrtNodeFusionOptions(Structure):
    pass


class OrtOpenVINOProviderOptions(Structure):
    pass


class OrtROCMProviderOptions(Structure):
    pass


class OrtResourceCount(Structure):
    pass


class OrtScanKernelHelper(Structure):
    pass


class OrtSyncNotificationImpl(Structure):
    pass


class OrtSyncStreamImpl(Structure):
    pass


class OrtTensorRTProviderOptions(Structure):
    pass


class OrtThreadPoolCallbacksConfig(Structure):
    pass


class OrtDmlDeviceOptions(Structure):
    pass


OrtAllocator._fields_ = [
    ("version", c_uint32),
    ("Alloc", CFUNCTYPE(c_void_p, POINTER(OrtAllocator), c_size_t)),
    ("Free", CFUNCTYPE(None, POINTER(OrtAllocator), c_void_p)),
    ("Info", CFUNCTYPE(c_void_p, POINTER(OrtAllocator))),
    ("Reserve", CFUNCTYPE(c_void_p, POINTER(OrtAllocator), c_size_t)),
    ("GetStats", CFUNCTYPE(c_void_p, POINTER(OrtAllocator), POINTER(c_void_p))),
    ("AllocOnStream", CFUNCTYPE(c_void_p, POINTER(OrtAllocator), c_size_t, c_void_p)),
    ("Shrink", CFUNCTYPE(c_void_p, POINTER(OrtAllocator))),
]
OrtCUDAProviderOptions._fields_ = [
    ("device_id", c_int),
    ("cudnn_conv_algo_search", c_int),
    ("gpu_mem_limit", c_size_t),
    ("arena_extend_strategy", c_int),
    ("do_copy_in_default_stream", c_int),
    ("has_user_compute_stream", c_int),
    ("user_compute_stream", c_void_p),
    ("default_memory_arena_cfg", c_void_p),
    ("tunable_op_enable", c_int),
    ("tunable_op_tuning_enable", c_int),
    ("tunable_op_max_tuning_duration_ms", c_int),
]
OrtROCMProviderOptions._fields_ = [
    ("device_id", c_int),
    ("miopen_conv_exhaustive_search", c_int),
    ("gpu_mem_limit", c_size_t),
    ("arena_extend_strategy", c_int),
    ("do_copy_in_default_stream", c_int),
    ("has_user_compute_stream", c_int),
    ("user_compute_stream", c_void_p),
    ("default_memory_arena_cfg", c_void_p),
    ("enable_hip_graph", c_int),
    ("tunable_op_enable", c_int),
    ("tunable_op_tuning_enable", c_int),
    ("tunable_op_max_tuning_duration_ms", c_int),
]
OrtTensorRTProviderOptions._fields_ = [
    ("device_id", c_int),
    ("has_user_compute_stream", c_int),
    ("user_compute_stream", c_void_p),
    ("trt_max_partition_iterations", c_int),
    ("trt_min_subgraph_size", c_int),
    ("trt_max_workspace_size", c_size_t),
    ("trt_fp16_enable", c_int),
    ("trt_int8_enable", c_int),
    ("trt_int8_calibration_table_name", c_char_p),
    ("trt_int8_use_native_calibration_table", c_int),
    ("trt_dla_enable", c_int),
    ("trt_dla_core", c_int),
    ("trt_dump_subgraphs", c_int),
    ("trt_engine_cache_enable", c_int),
    ("trt_engine_cache_path", c_char_p),
    ("trt_engine_decryption_enable", c_int),
    ("trt_engine_decryption_lib_path", c_char_p),
    ("trt_force_sequential_engine_build", c_int),
]
OrtMIGraphXProviderOptions._fields_ = [
    ("device_id", c_int),
    ("migraphx_fp16_enable", c_int),
    ("migraphx_fp8_enable", c_int),
    ("migraphx_int8_enable", c_int),
    ("migraphx_use_native_calibration_table", c_int),
    ("migraphx_int8_calibration_table_name", c_char_p),
    ("migraphx_save_compiled_model", c_int),
    ("migraphx_save_model_path", c_char_p),
    ("migraphx_load_compiled_model", c_int),
    ("migraphx_load_model_path", c_char_p),
    ("migraphx_exhaustive_tune", c_bool),
    ("migraphx_mem_limit", c_size_t),
    ("migraphx_arena_extend_strategy", c_int),
]
OrtOpenVINOProviderOptions._fields_ = [
    ("device_type", c_char_p),
    ("enable_npu_fast_compile", c_ubyte),
    ("device_id", c_char_p),
    ("num_of_threads", c_size_t),
    ("cache_dir", c_char_p),
    ("context", c_void_p),
    ("enable_opencl_throttling", c_ubyte),
    ("enable_dynamic_shapes", c_ubyte),
]
OrtCustomHandleType._fields_ = [
    ("__place_holder", c_char),
]
OrtExternalMemoryDescriptor._fields_ = [
    ("version", c_uint32),
    ("handle_type", c_int),
    ("native_handle", c_void_p),
    ("size_bytes", c_size_t),
    ("offset_bytes", c_size_t),
]
OrtExternalSemaphoreDescriptor._fields_ = [
    ("version", c_uint32),
    ("type", c_int),
    ("native_handle", c_void_p),
]
OrtExternalTensorDescriptor._fields_ = [
    ("version", c_uint32),
    ("element_type", c_int),
    ("shape", POINTER(c_int64)),
    ("rank", c_size_t),
    ("offset_bytes", c_size_t),
]
OrtEnvCreationOptions._fields_ = [
    ("version", c_uint32),
    ("logging_severity_level", c_int32),
    ("log_id", c_char_p),
    ("custom_logging_function", CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_char_p, c_char_p, c_char_p)),
    ("custom_logging_param", c_void_p),
    ("threading_options", c_void_p),
    ("config_entries", c_void_p),
]
OrtCustomOp._fields_ = [
    ("version", c_uint32),
    ("CreateKernel", CFUNCTYPE(c_void_p, POINTER(OrtCustomOp), POINTER(OrtApi), c_void_p)),
    ("GetName", CFUNCTYPE(c_char_p, POINTER(OrtCustomOp))),
    ("GetExecutionProviderType", CFUNCTYPE(c_char_p, POINTER(OrtCustomOp))),
    ("GetInputType", CFUNCTYPE(c_int, POINTER(OrtCustomOp), c_size_t)),
    ("GetInputTypeCount", CFUNCTYPE(c_size_t, POINTER(OrtCustomOp))),
    ("GetOutputType", CFUNCTYPE(c_int, POINTER(OrtCustomOp), c_size_t)),
    ("GetOutputTypeCount", CFUNCTYPE(c_size_t, POINTER(OrtCustomOp))),
    ("KernelCompute", CFUNCTYPE(None, c_void_p, c_void_p)),
    ("KernelDestroy", CFUNCTYPE(None, c_void_p)),
    ("GetInputCharacteristic", CFUNCTYPE(c_int, POINTER(OrtCustomOp), c_size_t)),
    ("GetOutputCharacteristic", CFUNCTYPE(c_int, POINTER(OrtCustomOp), c_size_t)),
    ("GetInputMemoryType", CFUNCTYPE(c_int, POINTER(OrtCustomOp), c_size_t)),
    ("GetVariadicInputMinArity", CFUNCTYPE(c_int, POINTER(OrtCustomOp))),
    ("GetVariadicInputHomogeneity", CFUNCTYPE(c_int, POINTER(OrtCustomOp))),
    ("GetVariadicOutputMinArity", CFUNCTYPE(c_int, POINTER(OrtCustomOp))),
    ("GetVariadicOutputHomogeneity", CFUNCTYPE(c_int, POINTER(OrtCustomOp))),
    ("CreateKernelV2", CFUNCTYPE(c_void_p, POINTER(OrtCustomOp), POINTER(OrtApi), c_void_p, POINTER(c_void_p))),
    ("KernelComputeV2", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
    ("InferOutputShapeFn", CFUNCTYPE(c_void_p, POINTER(OrtCustomOp), c_void_p)),
    ("GetStartVersion", CFUNCTYPE(c_int, POINTER(OrtCustomOp))),
    ("GetEndVersion", CFUNCTYPE(c_int, POINTER(OrtCustomOp))),
    ("GetMayInplace", CFUNCTYPE(c_size_t, POINTER(POINTER(c_int)), POINTER(POINTER(c_int)))),
    ("ReleaseMayInplace", CFUNCTYPE(None, POINTER(c_int), POINTER(c_int))),
    ("GetAliasMap", CFUNCTYPE(c_size_t, POINTER(POINTER(c_int)), POINTER(POINTER(c_int)))),
    ("ReleaseAliasMap", CFUNCTYPE(None, POINTER(c_int), POINTER(c_int))),
]
OrtThreadPoolCallbacksConfig._fields_ = [
    ("version", c_uint32),
    ("on_enqueue", CFUNCTYPE(c_void_p, c_void_p)),
    ("on_start_work", CFUNCTYPE(None, c_void_p, c_void_p)),
    ("on_stop_work", CFUNCTYPE(None, c_void_p, c_void_p)),
    ("on_abandon", CFUNCTYPE(None, c_void_p, c_void_p)),
    ("user_context", c_void_p),
]
OrtGraphicsInteropConfig._fields_ = [
    ("version", c_uint32),
    ("graphics_api", c_int),
    ("command_queue", c_void_p),
    ("additional_options", c_void_p),
]
Gpu = 1
OrtDmlDeviceFilter = c_int
Default = 0
HighPerformance = 1
MinimumPower = 2
OrtDmlPerformancePreference = c_int
OrtDmlDeviceOptions._fields_ = [
    ("Preference", c_int),
    ("Filter", c_int),
]
OrtExternalMemoryHandle._fields_ = [
    ("version", c_uint32),
    ("ep_device", c_void_p),
    ("descriptor", OrtExternalMemoryDescriptor),
    ("Release", CFUNCTYPE(None, POINTER(OrtExternalMemoryHandle))),
]
OrtExternalSemaphoreHandle._fields_ = [
    ("version", c_uint32),
    ("ep_device", c_void_p),
    ("descriptor", OrtExternalSemaphoreDescriptor),
    ("Release", CFUNCTYPE(None, POINTER(OrtExternalSemaphoreHandle))),
]
OrtDataTransferImpl._fields_ = [
    ("ort_version_supported", c_uint32),
    ("Release", CFUNCTYPE(None, POINTER(OrtDataTransferImpl))),
    ("CanCopy", CFUNCTYPE(c_bool, POINTER(OrtDataTransferImpl), c_void_p, c_void_p)),
    ("CopyTensors", CFUNCTYPE(c_void_p, POINTER(OrtDataTransferImpl), POINTER(c_void_p), POINTER(c_void_p), POINTER(c_void_p), c_size_t)),
]
OrtSyncNotificationImpl._fields_ = [
    ("ort_version_supported", c_uint32),
    ("Release", CFUNCTYPE(None, POINTER(OrtSyncNotificationImpl))),
    ("Activate", CFUNCTYPE(c_void_p, POINTER(OrtSyncNotificationImpl))),
    ("WaitOnDevice", CFUNCTYPE(c_void_p, POINTER(OrtSyncNotificationImpl), c_void_p)),
    ("WaitOnHost", CFUNCTYPE(c_void_p, POINTER(OrtSyncNotificationImpl))),
]
OrtSyncStreamImpl._fields_ = [
    ("ort_version_supported", c_uint32),
    ("Release", CFUNCTYPE(None, POINTER(OrtSyncStreamImpl))),
    ("GetHandle", CFUNCTYPE(c_void_p, POINTER(OrtSyncStreamImpl))),
    ("CreateNotification", CFUNCTYPE(c_void_p, POINTER(OrtSyncStreamImpl), POINTER(POINTER(OrtSyncNotificationImpl)))),
    ("Flush", CFUNCTYPE(c_void_p, POINTER(OrtSyncStreamImpl))),
    ("OnSessionRunEnd", CFUNCTYPE(c_void_p, POINTER(OrtSyncStreamImpl))),
]
OrtExternalResourceImporterImpl._fields_ = [
    ("ort_version_supported", c_uint32),
    ("CanImportMemory", CFUNCTYPE(c_bool, POINTER(OrtExternalResourceImporterImpl), c_int)),
    ("ImportMemory", CFUNCTYPE(c_void_p, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalMemoryDescriptor), POINTER(POINTER(OrtExternalMemoryHandle)))),
    ("ReleaseMemory", CFUNCTYPE(None, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalMemoryHandle))),
    ("CreateTensorFromMemory", CFUNCTYPE(c_void_p, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalMemoryHandle), POINTER(OrtExternalTensorDescriptor), POINTER(c_void_p))),
    ("CanImportSemaphore", CFUNCTYPE(c_bool, POINTER(OrtExternalResourceImporterImpl), c_int)),
    ("ImportSemaphore", CFUNCTYPE(c_void_p, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalSemaphoreDescriptor), POINTER(POINTER(OrtExternalSemaphoreHandle)))),
    ("ReleaseSemaphore", CFUNCTYPE(None, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalSemaphoreHandle))),
    ("WaitSemaphore", CFUNCTYPE(c_void_p, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalSemaphoreHandle), c_void_p, c_uint64)),
    ("SignalSemaphore", CFUNCTYPE(c_void_p, POINTER(OrtExternalResourceImporterImpl), POINTER(OrtExternalSemaphoreHandle), c_void_p, c_uint64)),
    ("Release", CFUNCTYPE(None, POINTER(OrtExternalResourceImporterImpl))),
]
OrtNodeFusionOptions._fields_ = [
    ("ort_version_supported", c_uint32),
    ("drop_constant_initializers", c_bool),
]
OrtNodeComputeInfo._fields_ = [
    ("ort_version_supported", c_uint32),
    ("CreateState", CFUNCTYPE(c_void_p, POINTER(OrtNodeComputeInfo), c_void_p, POINTER(c_void_p))),
    ("Compute", CFUNCTYPE(c_void_p, POINTER(OrtNodeComputeInfo), c_void_p, c_void_p)),
    ("ReleaseState", CFUNCTYPE(None, POINTER(OrtNodeComputeInfo), c_void_p)),
]
OrtKernelImpl._fields_ = [
    ("ort_version_supported", c_uint32),
    ("flags", c_uint32),
    ("Compute", CFUNCTYPE(c_void_p, POINTER(OrtKernelImpl), c_void_p)),
    ("Release", CFUNCTYPE(None, POINTER(OrtKernelImpl))),
    ("PrePackWeight", CFUNCTYPE(c_void_p, POINTER(OrtKernelImpl), c_void_p, c_int, POINTER(OrtAllocator), c_void_p, POINTER(c_bool))),
    ("SetSharedPrePackedWeight", CFUNCTYPE(c_void_p, POINTER(OrtKernelImpl), POINTER(c_void_p), POINTER(c_size_t), c_size_t, c_int)),
]
OrtLoopKernelHelper._fields_ = [
    ("ort_version_supported", c_uint32),
    ("Release", CFUNCTYPE(None, POINTER(OrtLoopKernelHelper))),
    ("ConcatOutput", CFUNCTYPE(c_void_p, POINTER(OrtLoopKernelHelper), c_void_p, POINTER(c_void_p), c_size_t, c_void_p, c_size_t)),
]
OrtScanKernelHelper._fields_ = [
    ("ort_version_supported", c_uint32),
    ("Release", CFUNCTYPE(None, POINTER(OrtScanKernelHelper))),
    ("Transpose", CFUNCTYPE(c_void_p, POINTER(OrtScanKernelHelper), POINTER(c_size_t), c_size_t, c_void_p, c_void_p, c_void_p)),
]
OrtEp._fields_ = [
    ("ort_version_supported", c_uint32),
    ("GetName", CFUNCTYPE(c_char_p, POINTER(OrtEp))),
    ("GetCapability", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_void_p, c_void_p)),
    ("Compile", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_void_p), POINTER(c_void_p), c_size_t, POINTER(POINTER(OrtNodeComputeInfo)), POINTER(c_void_p))),
    ("ReleaseNodeComputeInfos", CFUNCTYPE(None, POINTER(OrtEp), POINTER(POINTER(OrtNodeComputeInfo)), c_size_t)),
    ("GetPreferredDataLayout", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_int))),
    ("ShouldConvertDataLayoutForOp", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_char_p, c_char_p, c_int, POINTER(c_int))),
    ("SetDynamicOptions", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_char_p), POINTER(c_char_p), c_size_t)),
    ("OnRunStart", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_void_p)),
    ("OnRunEnd", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_void_p, c_bool)),
    ("CreateAllocator", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_void_p, POINTER(POINTER(OrtAllocator)))),
    ("CreateSyncStreamForDevice", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_void_p, POINTER(POINTER(OrtSyncStreamImpl)))),
    ("GetCompiledModelCompatibilityInfo", CFUNCTYPE(c_char_p, POINTER(OrtEp), c_void_p)),
    ("GetKernelRegistry", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_void_p))),
    ("IsConcurrentRunSupported", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_bool))),
    ("Sync", CFUNCTYPE(c_void_p, POINTER(OrtEp))),
    ("CreateProfiler", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(POINTER(OrtEpProfilerImpl)))),
    ("IsGraphCaptureEnabled", CFUNCTYPE(c_bool, POINTER(OrtEp))),
    ("IsGraphCaptured", CFUNCTYPE(c_bool, POINTER(OrtEp), c_int)),
    ("ReplayGraph", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_int)),
    ("GetGraphCaptureNodeAssignmentPolicy", CFUNCTYPE(c_int, POINTER(OrtEp))),
    ("GetAvailableResource", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(OrtResourceCount))),
    ("OnSessionInitializationEnd", CFUNCTYPE(c_void_p, POINTER(OrtEp))),
    ("GetDefaultMemoryDevice", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_void_p))),
    ("ReleaseCapturedGraph", CFUNCTYPE(c_void_p, POINTER(OrtEp), c_int)),
    ("GetWeightlessSupport", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_int))),
    ("GetEpContextDataCallbackSupport", CFUNCTYPE(c_void_p, POINTER(OrtEp), POINTER(c_uint32))),
]
OrtEpFactory._fields_ = [
    ("ort_version_supported", c_uint32),
    ("GetName", CFUNCTYPE(c_char_p, POINTER(OrtEpFactory))),
    ("GetVendor", CFUNCTYPE(c_char_p, POINTER(OrtEpFactory))),
    ("GetSupportedDevices", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), POINTER(c_void_p), c_size_t, POINTER(c_void_p), c_size_t, POINTER(c_size_t))),
    ("CreateEp", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), POINTER(c_void_p), POINTER(c_void_p), c_size_t, c_void_p, c_void_p, POINTER(POINTER(OrtEp)))),
    ("ReleaseEp", CFUNCTYPE(None, POINTER(OrtEpFactory), POINTER(OrtEp))),
    ("GetVendorId", CFUNCTYPE(c_uint32, POINTER(OrtEpFactory))),
    ("GetVersion", CFUNCTYPE(c_char_p, POINTER(OrtEpFactory))),
    ("ValidateCompiledModelCompatibilityInfo", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), POINTER(c_void_p), c_size_t, c_char_p, POINTER(c_int))),
    ("CreateAllocator", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p, c_void_p, POINTER(POINTER(OrtAllocator)))),
    ("ReleaseAllocator", CFUNCTYPE(None, POINTER(OrtEpFactory), POINTER(OrtAllocator))),
    ("CreateDataTransfer", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), POINTER(POINTER(OrtDataTransferImpl)))),
    ("IsStreamAware", CFUNCTYPE(c_bool, POINTER(OrtEpFactory))),
    ("CreateSyncStreamForDevice", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p, c_void_p, POINTER(POINTER(OrtSyncStreamImpl)))),
    ("GetHardwareDeviceIncompatibilityDetails", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p, c_void_p)),
    ("CreateExternalResourceImporterForDevice", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p, POINTER(POINTER(OrtExternalResourceImporterImpl)))),
    ("GetNumCustomOpDomains", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), POINTER(c_size_t))),
    ("GetCustomOpDomains", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), POINTER(c_void_p), c_size_t)),
    ("InitGraphicsInterop", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p, POINTER(OrtGraphicsInteropConfig))),
    ("DeinitGraphicsInterop", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p)),
    ("SelectBestModelCandidate", CFUNCTYPE(c_void_p, POINTER(OrtEpFactory), c_void_p, POINTER(c_void_p), c_size_t, c_void_p, POINTER(c_size_t))),
]
OrtEpProfilerImpl._fields_ = [
    ("ort_version_supported", c_uint32),
    ("Release", CFUNCTYPE(None, POINTER(OrtEpProfilerImpl))),
    ("StartProfiling", CFUNCTYPE(c_void_p, POINTER(OrtEpProfilerImpl), c_int64)),
    ("StartEvent", CFUNCTYPE(c_void_p, POINTER(OrtEpProfilerImpl), c_uint64)),
    ("StopEvent", CFUNCTYPE(c_void_p, POINTER(OrtEpProfilerImpl), c_uint64, c_void_p)),
    ("EndProfiling", CFUNCTYPE(c_void_p, POINTER(OrtEpProfilerImpl), c_void_p)),
]


class _anonymous_0(Union):
    pass


_anonymous_0._fields_ = [
    ("total_bytes", c_uint64),
    ("reserved_words", (c_uint64 * 6)),
]
OrtResourceCount._fields_ = [
    ("kind", c_uint32),
    ("reserved", c_uint32),
    ("value", _anonymous_0),
]
