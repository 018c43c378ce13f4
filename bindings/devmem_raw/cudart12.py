"""Generated from cudart12.h by tools/generate.py, with ctypesgen. Do not edit."""

from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, Union, c_char, c_char_p, c_double, c_float, c_int, c_longlong, c_size_t, c_ubyte, c_uint, c_ulonglong, c_ushort, c_void_p
from typing import Any

from .cudart import dim3
from .cudart import cudaChannelFormatDesc
from .cudart import cudaArraySparseProperties
from .cudart import cudaArrayMemoryRequirements
from .cudart import cudaPitchedPtr
from .cudart import cudaExtent
from .cudart import cudaPos
from .cudart import cudaMemcpy3DParms
from .cudart import cudaMemcpy3DPeerParms
from .cudart import cudaMemsetParams
from .cudart import cudaAccessPolicyWindow
from .cudart import cudaHostNodeParams
from .cudart import cudaMemPoolPtrExportData
from .cudart import CUuuid_st
from .cudart import cudaIpcEventHandle_st
from .cudart import cudaIpcMemHandle_st
from .cudart import cudaExternalSemaphoreSignalParams
from .cudart import cudaExternalSemaphoreWaitParams
from .cudart import cudaKernelNodeParams
from .cudart import cudaExternalSemaphoreSignalNodeParams
from .cudart import cudaExternalSemaphoreWaitNodeParams
from .cudart import cudaMemLocation

CUDART_VERSION = 12090
cudaHostAllocDefault = 0
cudaHostAllocPortable = 1
cudaHostAllocMapped = 2
cudaHostAllocWriteCombined = 4
cudaHostRegisterDefault = 0
cudaHostRegisterPortable = 1
cudaHostRegisterMapped = 2
cudaHostRegisterIoMemory = 4
cudaHostRegisterReadOnly = 8
cudaPeerAccessDefault = 0
cudaStreamDefault = 0
cudaStreamNonBlocking = 1
cudaStreamLegacy = 1
cudaStreamPerThread = 2
cudaEventDefault = 0
cudaEventBlockingSync = 1
cudaEventDisableTiming = 2
cudaEventInterprocess = 4
cudaEventRecordDefault = 0
cudaEventRecordExternal = 1
cudaEventWaitDefault = 0
cudaEventWaitExternal = 1
cudaDeviceScheduleAuto = 0
cudaDeviceScheduleSpin = 1
cudaDeviceScheduleYield = 2
cudaDeviceScheduleBlockingSync = 4
cudaDeviceBlockingSync = 4
cudaDeviceScheduleMask = 7
cudaDeviceMapHost = 8
cudaDeviceLmemResizeToMax = 16
cudaArrayDefault = 0
cudaArrayLayered = 1
cudaArraySurfaceLoadStore = 2
cudaArrayCubemap = 4
cudaArrayTextureGather = 8
cudaArrayColorAttachment = 32
cudaArraySparse = 64
cudaArrayDeferredMapping = 128
cudaIpcMemLazyEnablePeerAccess = 1
cudaMemAttachGlobal = 1
cudaMemAttachHost = 2
cudaMemAttachSingle = 4
cudaOccupancyDefault = 0
cudaOccupancyDisableCachingOverride = 1
cudaCpuDeviceId = -1
cudaInvalidDeviceId = -2
cudaArraySparsePropertiesSingleMipTail = 1
CUDA_IPC_HANDLE_SIZE = 64
cudaExternalMemoryDedicated = 1
cudaExternalSemaphoreSignalSkipNvSciBufMemSync = 1
cudaExternalSemaphoreWaitSkipNvSciBufMemSync = 2
cudaNvSciSyncAttrSignal = 1
cudaNvSciSyncAttrWait = 2
cudaStreamAttributeAccessPolicyWindow = 1
cudaStreamAttributeSynchronizationPolicy = 3
cudaKernelNodeAttributeAccessPolicyWindow = 1
cudaKernelNodeAttributeCooperative = 2
cudaKernelNodeAttributePriority = 8
cudaKernelNodeAttributeClusterDimension = 4
cudaKernelNodeAttributeClusterSchedulingPolicyPreference = 5
cudaCooperativeLaunchMultiDeviceNoPreSync = 1
cudaCooperativeLaunchMultiDeviceNoPostSync = 2
cudaDeviceSyncMemops = 128
cudaDeviceMask = 255
cudaInitDeviceFlagsAreValid = 1
cudaMemPoolCreateUsageHwDecompress = 2
cudaGraphKernelNodePortDefault = 0
cudaGraphKernelNodePortProgrammatic = 1
cudaGraphKernelNodePortLaunchCompletion = 2
cudaStreamAttributeMemSyncDomainMap = 9
cudaStreamAttributeMemSyncDomain = 10
cudaStreamAttributePriority = 8
cudaKernelNodeAttributeMemSyncDomainMap = 9
cudaKernelNodeAttributeMemSyncDomain = 10
cudaKernelNodeAttributePreferredSharedMemoryCarveout = 14
cudaKernelNodeAttributeDeviceUpdatableKernelNode = 13
cudaSuccess = 0
cudaErrorInvalidValue = 1
cudaErrorMemoryAllocation = 2
cudaErrorInitializationError = 3
cudaErrorCudartUnloading = 4
cudaErrorProfilerDisabled = 5
cudaErrorProfilerNotInitialized = 6
cudaErrorProfilerAlreadyStarted = 7
cudaErrorProfilerAlreadyStopped = 8
cudaErrorInvalidConfiguration = 9
cudaErrorInvalidPitchValue = 12
cudaErrorInvalidSymbol = 13
cudaErrorInvalidHostPointer = 16
cudaErrorInvalidDevicePointer = 17
cudaErrorInvalidTexture = 18
cudaErrorInvalidTextureBinding = 19
cudaErrorInvalidChannelDescriptor = 20
cudaErrorInvalidMemcpyDirection = 21
cudaErrorAddressOfConstant = 22
cudaErrorTextureFetchFailed = 23
cudaErrorTextureNotBound = 24
cudaErrorSynchronizationError = 25
cudaErrorInvalidFilterSetting = 26
cudaErrorInvalidNormSetting = 27
cudaErrorMixedDeviceExecution = 28
cudaErrorNotYetImplemented = 31
cudaErrorMemoryValueTooLarge = 32
cudaErrorStubLibrary = 34
cudaErrorInsufficientDriver = 35
cudaErrorCallRequiresNewerDriver = 36
cudaErrorInvalidSurface = 37
cudaErrorDuplicateVariableName = 43
cudaErrorDuplicateTextureName = 44
cudaErrorDuplicateSurfaceName = 45
cudaErrorDevicesUnavailable = 46
cudaErrorIncompatibleDriverContext = 49
cudaErrorMissingConfiguration = 52
cudaErrorPriorLaunchFailure = 53
cudaErrorLaunchMaxDepthExceeded = 65
cudaErrorLaunchFileScopedTex = 66
cudaErrorLaunchFileScopedSurf = 67
cudaErrorSyncDepthExceeded = 68
cudaErrorLaunchPendingCountExceeded = 69
cudaErrorInvalidDeviceFunction = 98
cudaErrorNoDevice = 100
cudaErrorInvalidDevice = 101
cudaErrorDeviceNotLicensed = 102
cudaErrorSoftwareValidityNotEstablished = 103
cudaErrorStartupFailure = 127
cudaErrorInvalidKernelImage = 200
cudaErrorDeviceUninitialized = 201
cudaErrorMapBufferObjectFailed = 205
cudaErrorUnmapBufferObjectFailed = 206
cudaErrorArrayIsMapped = 207
cudaErrorAlreadyMapped = 208
cudaErrorNoKernelImageForDevice = 209
cudaErrorAlreadyAcquired = 210
cudaErrorNotMapped = 211
cudaErrorNotMappedAsArray = 212
cudaErrorNotMappedAsPointer = 213
cudaErrorECCUncorrectable = 214
cudaErrorUnsupportedLimit = 215
cudaErrorDeviceAlreadyInUse = 216
cudaErrorPeerAccessUnsupported = 217
cudaErrorInvalidPtx = 218
cudaErrorInvalidGraphicsContext = 219
cudaErrorNvlinkUncorrectable = 220
cudaErrorJitCompilerNotFound = 221
cudaErrorUnsupportedPtxVersion = 222
cudaErrorJitCompilationDisabled = 223
cudaErrorUnsupportedExecAffinity = 224
cudaErrorInvalidSource = 300
cudaErrorFileNotFound = 301
cudaErrorSharedObjectSymbolNotFound = 302
cudaErrorSharedObjectInitFailed = 303
cudaErrorOperatingSystem = 304
cudaErrorInvalidResourceHandle = 400
cudaErrorIllegalState = 401
cudaErrorSymbolNotFound = 500
cudaErrorNotReady = 600
cudaErrorIllegalAddress = 700
cudaErrorLaunchOutOfResources = 701
cudaErrorLaunchTimeout = 702
cudaErrorLaunchIncompatibleTexturing = 703
cudaErrorPeerAccessAlreadyEnabled = 704
cudaErrorPeerAccessNotEnabled = 705
cudaErrorSetOnActiveProcess = 708
cudaErrorContextIsDestroyed = 709
cudaErrorAssert = 710
cudaErrorTooManyPeers = 711
cudaErrorHostMemoryAlreadyRegistered = 712
cudaErrorHostMemoryNotRegistered = 713
cudaErrorHardwareStackError = 714
cudaErrorIllegalInstruction = 715
cudaErrorMisalignedAddress = 716
cudaErrorInvalidAddressSpace = 717
cudaErrorInvalidPc = 718
cudaErrorLaunchFailure = 719
cudaErrorCooperativeLaunchTooLarge = 720
cudaErrorNotPermitted = 800
cudaErrorNotSupported = 801
cudaErrorSystemNotReady = 802
cudaErrorSystemDriverMismatch = 803
cudaErrorCompatNotSupportedOnDevice = 804
cudaErrorMpsConnectionFailed = 805
cudaErrorMpsRpcFailure = 806
cudaErrorMpsServerNotReady = 807
cudaErrorMpsMaxClientsReached = 808
cudaErrorMpsMaxConnectionsReached = 809
cudaErrorMpsClientTerminated = 810
cudaErrorStreamCaptureUnsupported = 900
cudaErrorStreamCaptureInvalidated = 901
cudaErrorStreamCaptureMerge = 902
cudaErrorStreamCaptureUnmatched = 903
cudaErrorStreamCaptureUnjoined = 904
cudaErrorStreamCaptureIsolation = 905
cudaErrorStreamCaptureImplicit = 906
cudaErrorCapturedEvent = 907
cudaErrorStreamCaptureWrongThread = 908
cudaErrorTimeout = 909
cudaErrorGraphExecUpdateFailure = 910
cudaErrorExternalDevice = 911
cudaErrorInvalidClusterSize = 912
cudaErrorUnknown = 999
cudaErrorApiFailureBase = 10000
cudaErrorUnsupportedDevSideSync = 225
cudaErrorContained = 226
cudaErrorLossyQuery = 402
cudaErrorTensorMemoryLeak = 721
cudaErrorCdpNotSupported = 811
cudaErrorCdpVersionMismatch = 812
cudaErrorFunctionNotLoaded = 913
cudaErrorInvalidResourceType = 914
cudaErrorInvalidResourceConfiguration = 915
cudaError_t = c_int
cudaChannelFormatKindSigned = 0
cudaChannelFormatKindUnsigned = 1
cudaChannelFormatKindFloat = 2
cudaChannelFormatKindNone = 3
cudaChannelFormatKindNV12 = 4
cudaChannelFormatKindUnsignedNormalized8X1 = 5
cudaChannelFormatKindUnsignedNormalized8X2 = 6
cudaChannelFormatKindUnsignedNormalized8X4 = 7
cudaChannelFormatKindUnsignedNormalized16X1 = 8
cudaChannelFormatKindUnsignedNormalized16X2 = 9
cudaChannelFormatKindUnsignedNormalized16X4 = 10
cudaChannelFormatKindSignedNormalized8X1 = 11
cudaChannelFormatKindSignedNormalized8X2 = 12
cudaChannelFormatKindSignedNormalized8X4 = 13
cudaChannelFormatKindSignedNormalized16X1 = 14
cudaChannelFormatKindSignedNormalized16X2 = 15
cudaChannelFormatKindSignedNormalized16X4 = 16
cudaChannelFormatKindUnsignedBlockCompressed1 = 17
cudaChannelFormatKindUnsignedBlockCompressed1SRGB = 18
cudaChannelFormatKindUnsignedBlockCompressed2 = 19
cudaChannelFormatKindUnsignedBlockCompressed2SRGB = 20
cudaChannelFormatKindUnsignedBlockCompressed3 = 21
cudaChannelFormatKindUnsignedBlockCompressed3SRGB = 22
cudaChannelFormatKindUnsignedBlockCompressed4 = 23
cudaChannelFormatKindSignedBlockCompressed4 = 24
cudaChannelFormatKindUnsignedBlockCompressed5 = 25
cudaChannelFormatKindSignedBlockCompressed5 = 26
cudaChannelFormatKindUnsignedBlockCompressed6H = 27
cudaChannelFormatKindSignedBlockCompressed6H = 28
cudaChannelFormatKindUnsignedBlockCompressed7 = 29
cudaChannelFormatKindUnsignedBlockCompressed7SRGB = 30
cudaChannelFormatKindUnsignedNormalized1010102 = 31
cudaMemoryTypeUnregistered = 0
cudaMemoryTypeHost = 1
cudaMemoryTypeDevice = 2
cudaMemoryTypeManaged = 3
cudaMemcpyHostToHost = 0
cudaMemcpyHostToDevice = 1
cudaMemcpyDeviceToHost = 2
cudaMemcpyDeviceToDevice = 3
cudaMemcpyDefault = 4
cudaAccessPropertyNormal = 0
cudaAccessPropertyStreaming = 1
cudaAccessPropertyPersisting = 2
cudaStreamCaptureStatusNone = 0
cudaStreamCaptureStatusActive = 1
cudaStreamCaptureStatusInvalidated = 2
cudaStreamCaptureModeGlobal = 0
cudaStreamCaptureModeThreadLocal = 1
cudaStreamCaptureModeRelaxed = 2
cudaSyncPolicyAuto = 1
cudaSyncPolicySpin = 2
cudaSyncPolicyYield = 3
cudaSyncPolicyBlockingSync = 4
cudaClusterSchedulingPolicyDefault = 0
cudaClusterSchedulingPolicySpread = 1
cudaClusterSchedulingPolicyLoadBalancing = 2
cudaStreamAddCaptureDependencies = 0
cudaStreamSetCaptureDependencies = 1
cudaUserObjectNoDestructorSync = 1
cudaGraphUserObjectMove = 1
cudaFuncAttributeMaxDynamicSharedMemorySize = 8
cudaFuncAttributePreferredSharedMemoryCarveout = 9
cudaFuncAttributeClusterDimMustBeSet = 10
cudaFuncAttributeRequiredClusterWidth = 11
cudaFuncAttributeRequiredClusterHeight = 12
cudaFuncAttributeRequiredClusterDepth = 13
cudaFuncAttributeNonPortableClusterSizeAllowed = 14
cudaFuncAttributeClusterSchedulingPolicyPreference = 15
cudaFuncAttributeMax = 16
cudaFuncCachePreferNone = 0
cudaFuncCachePreferShared = 1
cudaFuncCachePreferL1 = 2
cudaFuncCachePreferEqual = 3
cudaSharedMemBankSizeDefault = 0
cudaSharedMemBankSizeFourByte = 1
cudaSharedMemBankSizeEightByte = 2
cudaSharedmemCarveoutDefault = -1
cudaSharedmemCarveoutMaxShared = 100
cudaSharedmemCarveoutMaxL1 = 0
cudaComputeModeDefault = 0
cudaComputeModeExclusive = 1
cudaComputeModeProhibited = 2
cudaComputeModeExclusiveProcess = 3
cudaLimitStackSize = 0
cudaLimitPrintfFifoSize = 1
cudaLimitMallocHeapSize = 2
cudaLimitDevRuntimeSyncDepth = 3
cudaLimitDevRuntimePendingLaunchCount = 4
cudaLimitMaxL2FetchGranularity = 5
cudaLimitPersistingL2CacheSize = 6
cudaMemAdviseSetReadMostly = 1
cudaMemAdviseUnsetReadMostly = 2
cudaMemAdviseSetPreferredLocation = 3
cudaMemAdviseUnsetPreferredLocation = 4
cudaMemAdviseSetAccessedBy = 5
cudaMemAdviseUnsetAccessedBy = 6
cudaMemRangeAttributeReadMostly = 1
cudaMemRangeAttributePreferredLocation = 2
cudaMemRangeAttributeAccessedBy = 3
cudaMemRangeAttributeLastPrefetchLocation = 4
cudaMemRangeAttributePreferredLocationType = 5
cudaMemRangeAttributePreferredLocationId = 6
cudaMemRangeAttributeLastPrefetchLocationType = 7
cudaMemRangeAttributeLastPrefetchLocationId = 8
cudaFlushGPUDirectRDMAWritesOptionHost = 1
cudaFlushGPUDirectRDMAWritesOptionMemOps = 2
cudaGPUDirectRDMAWritesOrderingNone = 0
cudaGPUDirectRDMAWritesOrderingOwner = 100
cudaGPUDirectRDMAWritesOrderingAllDevices = 200
cudaFlushGPUDirectRDMAWritesToOwner = 100
cudaFlushGPUDirectRDMAWritesToAllDevices = 200
cudaFlushGPUDirectRDMAWritesTargetCurrentDevice = 0
cudaDevAttrMaxThreadsPerBlock = 1
cudaDevAttrMaxBlockDimX = 2
cudaDevAttrMaxBlockDimY = 3
cudaDevAttrMaxBlockDimZ = 4
cudaDevAttrMaxGridDimX = 5
cudaDevAttrMaxGridDimY = 6
cudaDevAttrMaxGridDimZ = 7
cudaDevAttrMaxSharedMemoryPerBlock = 8
cudaDevAttrTotalConstantMemory = 9
cudaDevAttrWarpSize = 10
cudaDevAttrMaxPitch = 11
cudaDevAttrMaxRegistersPerBlock = 12
cudaDevAttrClockRate = 13
cudaDevAttrTextureAlignment = 14
cudaDevAttrGpuOverlap = 15
cudaDevAttrMultiProcessorCount = 16
cudaDevAttrKernelExecTimeout = 17
cudaDevAttrIntegrated = 18
cudaDevAttrCanMapHostMemory = 19
cudaDevAttrComputeMode = 20
cudaDevAttrMaxTexture1DWidth = 21
cudaDevAttrMaxTexture2DWidth = 22
cudaDevAttrMaxTexture2DHeight = 23
cudaDevAttrMaxTexture3DWidth = 24
cudaDevAttrMaxTexture3DHeight = 25
cudaDevAttrMaxTexture3DDepth = 26
cudaDevAttrMaxTexture2DLayeredWidth = 27
cudaDevAttrMaxTexture2DLayeredHeight = 28
cudaDevAttrMaxTexture2DLayeredLayers = 29
cudaDevAttrSurfaceAlignment = 30
cudaDevAttrConcurrentKernels = 31
cudaDevAttrEccEnabled = 32
cudaDevAttrPciBusId = 33
cudaDevAttrPciDeviceId = 34
cudaDevAttrTccDriver = 35
cudaDevAttrMemoryClockRate = 36
cudaDevAttrGlobalMemoryBusWidth = 37
cudaDevAttrL2CacheSize = 38
cudaDevAttrMaxThreadsPerMultiProcessor = 39
cudaDevAttrAsyncEngineCount = 40
cudaDevAttrUnifiedAddressing = 41
cudaDevAttrMaxTexture1DLayeredWidth = 42
cudaDevAttrMaxTexture1DLayeredLayers = 43
cudaDevAttrMaxTexture2DGatherWidth = 45
cudaDevAttrMaxTexture2DGatherHeight = 46
cudaDevAttrMaxTexture3DWidthAlt = 47
cudaDevAttrMaxTexture3DHeightAlt = 48
cudaDevAttrMaxTexture3DDepthAlt = 49
cudaDevAttrPciDomainId = 50
cudaDevAttrTexturePitchAlignment = 51
cudaDevAttrMaxTextureCubemapWidth = 52
cudaDevAttrMaxTextureCubemapLayeredWidth = 53
cudaDevAttrMaxTextureCubemapLayeredLayers = 54
cudaDevAttrMaxSurface1DWidth = 55
cudaDevAttrMaxSurface2DWidth = 56
cudaDevAttrMaxSurface2DHeight = 57
cudaDevAttrMaxSurface3DWidth = 58
cudaDevAttrMaxSurface3DHeight = 59
cudaDevAttrMaxSurface3DDepth = 60
cudaDevAttrMaxSurface1DLayeredWidth = 61
cudaDevAttrMaxSurface1DLayeredLayers = 62
cudaDevAttrMaxSurface2DLayeredWidth = 63
cudaDevAttrMaxSurface2DLayeredHeight = 64
cudaDevAttrMaxSurface2DLayeredLayers = 65
cudaDevAttrMaxSurfaceCubemapWidth = 66
cudaDevAttrMaxSurfaceCubemapLayeredWidth = 67
cudaDevAttrMaxSurfaceCubemapLayeredLayers = 68
cudaDevAttrMaxTexture1DLinearWidth = 69
cudaDevAttrMaxTexture2DLinearWidth = 70
cudaDevAttrMaxTexture2DLinearHeight = 71
cudaDevAttrMaxTexture2DLinearPitch = 72
cudaDevAttrMaxTexture2DMipmappedWidth = 73
cudaDevAttrMaxTexture2DMipmappedHeight = 74
cudaDevAttrComputeCapabilityMajor = 75
cudaDevAttrComputeCapabilityMinor = 76
cudaDevAttrMaxTexture1DMipmappedWidth = 77
cudaDevAttrStreamPrioritiesSupported = 78
cudaDevAttrGlobalL1CacheSupported = 79
cudaDevAttrLocalL1CacheSupported = 80
cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81
cudaDevAttrMaxRegistersPerMultiprocessor = 82
cudaDevAttrManagedMemory = 83
cudaDevAttrIsMultiGpuBoard = 84
cudaDevAttrMultiGpuBoardGroupID = 85
cudaDevAttrHostNativeAtomicSupported = 86
cudaDevAttrSingleToDoublePrecisionPerfRatio = 87
cudaDevAttrPageableMemoryAccess = 88
cudaDevAttrConcurrentManagedAccess = 89
cudaDevAttrComputePreemptionSupported = 90
cudaDevAttrCanUseHostPointerForRegisteredMem = 91
cudaDevAttrReserved92 = 92
cudaDevAttrReserved93 = 93
cudaDevAttrReserved94 = 94
cudaDevAttrCooperativeLaunch = 95
cudaDevAttrMaxSharedMemoryPerBlockOptin = 97
cudaDevAttrCanFlushRemoteWrites = 98
cudaDevAttrHostRegisterSupported = 99
cudaDevAttrPageableMemoryAccessUsesHostPageTables = 100
cudaDevAttrDirectManagedMemAccessFromHost = 101
cudaDevAttrMaxBlocksPerMultiprocessor = 106
cudaDevAttrMaxPersistingL2CacheSize = 108
cudaDevAttrMaxAccessPolicyWindowSize = 109
cudaDevAttrReservedSharedMemoryPerBlock = 111
cudaDevAttrSparseCudaArraySupported = 112
cudaDevAttrHostRegisterReadOnlySupported = 113
cudaDevAttrTimelineSemaphoreInteropSupported = 114
cudaDevAttrMemoryPoolsSupported = 115
cudaDevAttrGPUDirectRDMASupported = 116
cudaDevAttrGPUDirectRDMAFlushWritesOptions = 117
cudaDevAttrGPUDirectRDMAWritesOrdering = 118
cudaDevAttrMemoryPoolSupportedHandleTypes = 119
cudaDevAttrClusterLaunch = 120
cudaDevAttrDeferredMappingCudaArraySupported = 121
cudaDevAttrCooperativeMultiDeviceLaunch = 96
cudaDevAttrMaxTimelineSemaphoreInteropSupported = 114
cudaDevAttrReserved122 = 122
cudaDevAttrReserved123 = 123
cudaDevAttrReserved124 = 124
cudaDevAttrIpcEventSupport = 125
cudaDevAttrMemSyncDomainCount = 126
cudaDevAttrReserved127 = 127
cudaDevAttrReserved128 = 128
cudaDevAttrReserved129 = 129
cudaDevAttrNumaConfig = 130
cudaDevAttrNumaId = 131
cudaDevAttrReserved132 = 132
cudaDevAttrMpsEnabled = 133
cudaDevAttrHostNumaId = 134
cudaDevAttrD3D12CigSupported = 135
cudaDevAttrVulkanCigSupported = 138
cudaDevAttrGpuPciDeviceId = 139
cudaDevAttrGpuPciSubsystemId = 140
cudaDevAttrReserved141 = 141
cudaDevAttrHostNumaMemoryPoolsSupported = 142
cudaDevAttrHostNumaMultinodeIpcSupported = 143
cudaDevAttrMax = 144
cudaMemPoolReuseFollowEventDependencies = 1
cudaMemPoolReuseAllowOpportunistic = 2
cudaMemPoolReuseAllowInternalDependencies = 3
cudaMemPoolAttrReleaseThreshold = 4
cudaMemPoolAttrReservedMemCurrent = 5
cudaMemPoolAttrReservedMemHigh = 6
cudaMemPoolAttrUsedMemCurrent = 7
cudaMemPoolAttrUsedMemHigh = 8
cudaMemLocationTypeInvalid = 0
cudaMemLocationTypeDevice = 1
cudaMemLocationTypeHost = 2
cudaMemLocationTypeHostNuma = 3
cudaMemLocationTypeHostNumaCurrent = 4
cudaMemAccessFlagsProtNone = 0
cudaMemAccessFlagsProtRead = 1
cudaMemAccessFlagsProtReadWrite = 3
cudaMemAllocationTypeInvalid = 0
cudaMemAllocationTypePinned = 1
cudaMemAllocationTypeMax = 2147483647
cudaMemHandleTypeNone = 0
cudaMemHandleTypePosixFileDescriptor = 1
cudaMemHandleTypeWin32 = 2
cudaMemHandleTypeWin32Kmt = 4
cudaMemHandleTypeFabric = 8
cudaGraphMemAttrUsedMemCurrent = 0
cudaGraphMemAttrUsedMemHigh = 1
cudaGraphMemAttrReservedMemCurrent = 2
cudaGraphMemAttrReservedMemHigh = 3
cudaDevP2PAttrPerformanceRank = 1
cudaDevP2PAttrAccessSupported = 2
cudaDevP2PAttrNativeAtomicSupported = 3
cudaDevP2PAttrCudaArrayAccessSupported = 4
cudaExternalMemoryHandleTypeOpaqueFd = 1
cudaExternalMemoryHandleTypeOpaqueWin32 = 2
cudaExternalMemoryHandleTypeOpaqueWin32Kmt = 3
cudaExternalMemoryHandleTypeD3D12Heap = 4
cudaExternalMemoryHandleTypeD3D12Resource = 5
cudaExternalMemoryHandleTypeD3D11Resource = 6
cudaExternalMemoryHandleTypeD3D11ResourceKmt = 7
cudaExternalMemoryHandleTypeNvSciBuf = 8
cudaExternalSemaphoreHandleTypeOpaqueFd = 1
cudaExternalSemaphoreHandleTypeOpaqueWin32 = 2
cudaExternalSemaphoreHandleTypeOpaqueWin32Kmt = 3
cudaExternalSemaphoreHandleTypeD3D12Fence = 4
cudaExternalSemaphoreHandleTypeD3D11Fence = 5
cudaExternalSemaphoreHandleTypeNvSciSync = 6
cudaExternalSemaphoreHandleTypeKeyedMutex = 7
cudaExternalSemaphoreHandleTypeKeyedMutexKmt = 8
cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd = 9
cudaExternalSemaphoreHandleTypeTimelineSemaphoreWin32 = 10
cudaCGScopeInvalid = 0
cudaCGScopeGrid = 1
cudaCGScopeMultiGrid = 2
cudaGraphNodeTypeKernel = 0
cudaGraphNodeTypeMemcpy = 1
cudaGraphNodeTypeMemset = 2
cudaGraphNodeTypeHost = 3
cudaGraphNodeTypeGraph = 4
cudaGraphNodeTypeEmpty = 5
cudaGraphNodeTypeWaitEvent = 6
cudaGraphNodeTypeEventRecord = 7
cudaGraphNodeTypeExtSemaphoreSignal = 8
cudaGraphNodeTypeExtSemaphoreWait = 9
cudaGraphNodeTypeMemAlloc = 10
cudaGraphNodeTypeMemFree = 11
cudaGraphNodeTypeConditional = 13
cudaGraphNodeTypeCount = 14
cudaGraphExecUpdateSuccess = 0
cudaGraphExecUpdateError = 1
cudaGraphExecUpdateErrorTopologyChanged = 2
cudaGraphExecUpdateErrorNodeTypeChanged = 3
cudaGraphExecUpdateErrorFunctionChanged = 4
cudaGraphExecUpdateErrorParametersChanged = 5
cudaGraphExecUpdateErrorNotSupported = 6
cudaGraphExecUpdateErrorUnsupportedFunctionChange = 7
cudaGraphExecUpdateErrorAttributesChanged = 8
cudaEnableDefault = 0
cudaEnableLegacyStream = 1
cudaEnablePerThreadDefaultStream = 2
cudaGraphDebugDotFlagsVerbose = 1
cudaGraphDebugDotFlagsKernelNodeParams = 4
cudaGraphDebugDotFlagsMemcpyNodeParams = 8
cudaGraphDebugDotFlagsMemsetNodeParams = 16
cudaGraphDebugDotFlagsHostNodeParams = 32
cudaGraphDebugDotFlagsEventNodeParams = 64
cudaGraphDebugDotFlagsExtSemasSignalNodeParams = 128
cudaGraphDebugDotFlagsExtSemasWaitNodeParams = 256
cudaGraphDebugDotFlagsKernelNodeAttributes = 512
cudaGraphDebugDotFlagsHandles = 1024
cudaGraphDebugDotFlagsConditionalNodeParams = 32768
cudaGraphInstantiateFlagAutoFreeOnLaunch = 1
cudaGraphInstantiateFlagUseNodePriority = 8
cudaGraphInstantiateFlagUpload = 2
cudaGraphInstantiateFlagDeviceLaunch = 4
cudaLaunchAttributeIgnore = 0
cudaLaunchAttributeAccessPolicyWindow = 1
cudaLaunchAttributeCooperative = 2
cudaLaunchAttributeSynchronizationPolicy = 3
cudaLaunchAttributeClusterDimension = 4
cudaLaunchAttributeClusterSchedulingPolicyPreference = 5
cudaLaunchAttributeProgrammaticStreamSerialization = 6
cudaLaunchAttributeProgrammaticEvent = 7
cudaLaunchAttributePriority = 8
cudaLaunchAttributeMemSyncDomainMap = 9
cudaLaunchAttributeMemSyncDomain = 10
cudaLaunchAttributePreferredClusterDimension = 11
cudaLaunchAttributeLaunchCompletionEvent = 12
cudaLaunchAttributeDeviceUpdatableKernelNode = 13
cudaLaunchAttributePreferredSharedMemoryCarveout = 14
cudaLaunchAttributeID = c_int
cudaMemcpyFlagDefault = 0
cudaMemcpyFlagPreferOverlapWithCompute = 1
cudaMemcpySrcAccessOrderInvalid = 0
cudaMemcpySrcAccessOrderStream = 1
cudaMemcpySrcAccessOrderDuringApiCall = 2
cudaMemcpySrcAccessOrderAny = 3
cudaMemcpySrcAccessOrderMax = 2147483647
cudaMemcpyOperandTypePointer = 1
cudaMemcpyOperandTypeArray = 2
cudaMemcpyOperandTypeMax = 2147483647
cudaJitMaxRegisters = 0
cudaJitThreadsPerBlock = 1
cudaJitWallTime = 2
cudaJitInfoLogBuffer = 3
cudaJitInfoLogBufferSizeBytes = 4
cudaJitErrorLogBuffer = 5
cudaJitErrorLogBufferSizeBytes = 6
cudaJitOptimizationLevel = 7
cudaJitFallbackStrategy = 10
cudaJitGenerateDebugInfo = 11
cudaJitLogVerbose = 12
cudaJitGenerateLineInfo = 13
cudaJitCacheMode = 14
cudaJitPositionIndependentCode = 30
cudaJitMinCtaPerSm = 31
cudaJitMaxThreadsPerBlock = 32
cudaJitOverrideDirectiveValues = 33
cudaLibraryHostUniversalFunctionAndDataTable = 0
cudaLibraryBinaryIsPreserved = 1
cudaJitCacheOptionNone = 0
cudaJitCacheOptionCG = 1
cudaJitCacheOptionCA = 2
cudaPreferPtx = 0
cudaPreferBinary = 1
cudaGraphCondAssignDefault = 1
cudaGraphCondTypeIf = 0
cudaGraphCondTypeWhile = 1
cudaGraphCondTypeSwitch = 2
cudaGraphChildGraphOwnershipClone = 0
cudaGraphChildGraphOwnershipMove = 1
cudaGraphDependencyTypeDefault = 0
cudaGraphDependencyTypeProgrammatic = 1
cudaGraphDependencyType = c_int
cudaGraphInstantiateSuccess = 0
cudaGraphInstantiateError = 1
cudaGraphInstantiateInvalidStructure = 2
cudaGraphInstantiateNodeOperationNotSupported = 3
cudaGraphInstantiateMultipleDevicesNotSupported = 4
cudaGraphInstantiateConditionalHandleUnused = 5
cudaGraphInstantiateResult = c_int
cudaGraphKernelNodeFieldInvalid = 0
cudaGraphKernelNodeFieldGridDim = 1
cudaGraphKernelNodeFieldParam = 2
cudaGraphKernelNodeFieldEnabled = 3
cudaDriverEntryPointSuccess = 0
cudaDriverEntryPointSymbolNotFound = 1
cudaDriverEntryPointVersionNotSufficent = 2
cudaLaunchMemSyncDomainDefault = 0
cudaLaunchMemSyncDomainRemote = 1
cudaLaunchMemSyncDomain = c_int
cudaDeviceNumaConfigNone = 0
cudaDeviceNumaConfigNumaNode = 1
cudaAsyncNotificationTypeOverBudget = 1
cudaAsyncNotificationType = c_int
cudaArray_t = c_void_p
cudaArray_const_t = c_void_p
cudaMipmappedArray_t = c_void_p
cudaMipmappedArray_const_t = c_void_p


class _anonymous_0(Structure):
    pass


_anonymous_0._fields_ = [
    ("width", c_uint),
    ("height", c_uint),
    ("depth", c_uint),
]
cudaHostFn_t = CFUNCTYPE(None, c_void_p)
CUuuid = CUuuid_st
cudaUUID_t = CUuuid_st
cudaIpcEventHandle_t = cudaIpcEventHandle_st
cudaIpcMemHandle_t = cudaIpcMemHandle_st


class _anonymous_1(Structure):
    pass


_anonymous_1._fields_ = [
    ("value", c_ulonglong),
]


class _anonymous_2(Union):
    pass


_anonymous_2._fields_ = [
    ("fence", c_void_p),
    ("reserved", c_ulonglong),
]


class _anonymous_3(Structure):
    pass


_anonymous_3._fields_ = [
    ("key", c_ulonglong),
]


class _anonymous_4(Structure):
    pass


_anonymous_4._fields_ = [
    ("fence", _anonymous_1),
    ("nvSciSync", _anonymous_2),
    ("keyedMutex", _anonymous_3),
    ("reserved", (c_uint * 12)),
]


class _anonymous_5(Structure):
    pass


_anonymous_5._fields_ = [
    ("value", c_ulonglong),
]


class _anonymous_6(Union):
    pass


_anonymous_6._fields_ = [
    ("fence", c_void_p),
    ("reserved", c_ulonglong),
]


class _anonymous_7(Structure):
    pass


_anonymous_7._fields_ = [
    ("key", c_ulonglong),
    ("timeoutMs", c_uint),
]


class _anonymous_8(Structure):
    pass


_anonymous_8._fields_ = [
    ("fence", _anonymous_5),
    ("nvSciSync", _anonymous_6),
    ("keyedMutex", _anonymous_7),
    ("reserved", (c_uint * 10)),
]
cudaStream_t = c_void_p
cudaEvent_t = c_void_p
cudaExternalMemory_t = c_void_p
cudaExternalSemaphore_t = c_void_p
cudaGraph_t = c_void_p
cudaGraphNode_t = c_void_p
cudaUserObject_t = c_void_p
cudaFunction_t = c_void_p
cudaMemPool_t = c_void_p
cudaGraphExec_t = c_void_p
cudaStreamCallback_t = CFUNCTYPE(None, c_void_p, c_int, c_void_p)


class cudaMemcpyNodeParams(Structure):
    pass


cudaMemcpyNodeParams._fields_ = [
    ("flags", c_int),
    ("reserved", (c_int * 3)),
    ("copyParams", cudaMemcpy3DParms),
]


class cudaMemsetParamsV2(Structure):
    pass


cudaMemsetParamsV2._fields_ = [
    ("dst", c_void_p),
    ("pitch", c_size_t),
    ("value", c_uint),
    ("elementSize", c_uint),
    ("width", c_size_t),
    ("height", c_size_t),
]


class cudaHostNodeParamsV2(Structure):
    pass


cudaHostNodeParamsV2._fields_ = [
    ("fn", CFUNCTYPE(None, c_void_p)),
    ("userData", c_void_p),
]


class cudaPointerAttributes(Structure):
    pass


cudaPointerAttributes._fields_ = [
    ("type", c_int),
    ("device", c_int),
    ("devicePointer", c_void_p),
    ("hostPointer", c_void_p),
]


class cudaFuncAttributes(Structure):
    pass


cudaFuncAttributes._fields_ = [
    ("sharedSizeBytes", c_size_t),
    ("constSizeBytes", c_size_t),
    ("localSizeBytes", c_size_t),
    ("maxThreadsPerBlock", c_int),
    ("numRegs", c_int),
    ("ptxVersion", c_int),
    ("binaryVersion", c_int),
    ("cacheModeCA", c_int),
    ("maxDynamicSharedSizeBytes", c_int),
    ("preferredShmemCarveout", c_int),
    ("clusterDimMustBeSet", c_int),
    ("requiredClusterWidth", c_int),
    ("requiredClusterHeight", c_int),
    ("requiredClusterDepth", c_int),
    ("clusterSchedulingPolicyPreference", c_int),
    ("nonPortableClusterSizeAllowed", c_int),
    ("reserved", (c_int * 16)),
]


class cudaMemAccessDesc(Structure):
    pass


cudaMemAccessDesc._fields_ = [
    ("location", cudaMemLocation),
    ("flags", c_int),
]


class cudaMemPoolProps(Structure):
    pass


cudaMemPoolProps._fields_ = [
    ("allocType", c_int),
    ("handleTypes", c_int),
    ("location", cudaMemLocation),
    ("win32SecurityAttributes", c_void_p),
    ("maxSize", c_size_t),
    ("usage", c_ushort),
    ("reserved", (c_ubyte * 54)),
]


class cudaMemAllocNodeParams(Structure):
    pass


cudaMemAllocNodeParams._fields_ = [
    ("poolProps", cudaMemPoolProps),
    ("accessDescs", POINTER(cudaMemAccessDesc)),
    ("accessDescCount", c_size_t),
    ("bytesize", c_size_t),
    ("dptr", c_void_p),
]


class cudaMemAllocNodeParamsV2(Structure):
    pass


cudaMemAllocNodeParamsV2._fields_ = [
    ("poolProps", cudaMemPoolProps),
    ("accessDescs", POINTER(cudaMemAccessDesc)),
    ("accessDescCount", c_size_t),
    ("bytesize", c_size_t),
    ("dptr", c_void_p),
]


class cudaMemFreeNodeParams(Structure):
    pass


cudaMemFreeNodeParams._fields_ = [
    ("dptr", c_void_p),
]


class cudaMemcpyAttributes(Structure):
    pass


cudaMemcpyAttributes._fields_ = [
    ("srcAccessOrder", c_int),
    ("srcLocHint", cudaMemLocation),
    ("dstLocHint", cudaMemLocation),
    ("flags", c_uint),
]


class cudaOffset3D(Structure):
    pass


cudaOffset3D._fields_ = [
    ("x", c_size_t),
    ("y", c_size_t),
    ("z", c_size_t),
]


class _anonymous_9(Structure):
    pass


_anonymous_9._fields_ = [
    ("ptr", c_void_p),
    ("rowLength", c_size_t),
    ("layerHeight", c_size_t),
    ("locHint", cudaMemLocation),
]


class _anonymous_10(Structure):
    pass


_anonymous_10._fields_ = [
    ("array", c_void_p),
    ("offset", cudaOffset3D),
]


class _anonymous_11(Union):
    pass


_anonymous_11._fields_ = [
    ("ptr", _anonymous_9),
    ("array", _anonymous_10),
]


class cudaMemcpy3DOperand(Structure):
    pass


cudaMemcpy3DOperand._fields_ = [
    ("type", c_int),
    ("op", _anonymous_11),
]


class cudaMemcpy3DBatchOp(Structure):
    pass


cudaMemcpy3DBatchOp._fields_ = [
    ("src", cudaMemcpy3DOperand),
    ("dst", cudaMemcpy3DOperand),
    ("extent", cudaExtent),
    ("srcAccessOrder", c_int),
    ("flags", c_uint),
]


class cudaDeviceProp(Structure):
    pass


cudaDeviceProp._fields_ = [
    ("name", (c_char * 256)),
    ("uuid", CUuuid_st),
    ("luid", (c_char * 8)),
    ("luidDeviceNodeMask", c_uint),
    ("totalGlobalMem", c_size_t),
    ("sharedMemPerBlock", c_size_t),
    ("regsPerBlock", c_int),
    ("warpSize", c_int),
    ("memPitch", c_size_t),
    ("maxThreadsPerBlock", c_int),
    ("maxThreadsDim", (c_int * 3)),
    ("maxGridSize", (c_int * 3)),
    ("clockRate", c_int),
    ("totalConstMem", c_size_t),
    ("major", c_int),
    ("minor", c_int),
    ("textureAlignment", c_size_t),
    ("texturePitchAlignment", c_size_t),
    ("deviceOverlap", c_int),
    ("multiProcessorCount", c_int),
    ("kernelExecTimeoutEnabled", c_int),
    ("integrated", c_int),
    ("canMapHostMemory", c_int),
    ("computeMode", c_int),
    ("maxTexture1D", c_int),
    ("maxTexture1DMipmap", c_int),
    ("maxTexture1DLinear", c_int),
    ("maxTexture2D", (c_int * 2)),
    ("maxTexture2DMipmap", (c_int * 2)),
    ("maxTexture2DLinear", (c_int * 3)),
    ("maxTexture2DGather", (c_int * 2)),
    ("maxTexture3D", (c_int * 3)),
    ("maxTexture3DAlt", (c_int * 3)),
    ("maxTextureCubemap", c_int),
    ("maxTexture1DLayered", (c_int * 2)),
    ("maxTexture2DLayered", (c_int * 3)),
    ("maxTextureCubemapLayered", (c_int * 2)),
    ("maxSurface1D", c_int),
    ("maxSurface2D", (c_int * 2)),
    ("maxSurface3D", (c_int * 3)),
    ("maxSurface1DLayered", (c_int * 2)),
    ("maxSurface2DLayered", (c_int * 3)),
    ("maxSurfaceCubemap", c_int),
    ("maxSurfaceCubemapLayered", (c_int * 2)),
    ("surfaceAlignment", c_size_t),
    ("concurrentKernels", c_int),
    ("ECCEnabled", c_int),
    ("pciBusID", c_int),
    ("pciDeviceID", c_int),
    ("pciDomainID", c_int),
    ("tccDriver", c_int),
    ("asyncEngineCount", c_int),
    ("unifiedAddressing", c_int),
    ("memoryClockRate", c_int),
    ("memoryBusWidth", c_int),
    ("l2CacheSize", c_int),
    ("persistingL2CacheMaxSize", c_int),
    ("maxThreadsPerMultiProcessor", c_int),
    ("streamPrioritiesSupported", c_int),
    ("globalL1CacheSupported", c_int),
    ("localL1CacheSupported", c_int),
    ("sharedMemPerMultiprocessor", c_size_t),
    ("regsPerMultiprocessor", c_int),
    ("managedMemory", c_int),
    ("isMultiGpuBoard", c_int),
    ("multiGpuBoardGroupID", c_int),
    ("hostNativeAtomicSupported", c_int),
    ("singleToDoublePrecisionPerfRatio", c_int),
    ("pageableMemoryAccess", c_int),
    ("concurrentManagedAccess", c_int),
    ("computePreemptionSupported", c_int),
    ("canUseHostPointerForRegisteredMem", c_int),
    ("cooperativeLaunch", c_int),
    ("cooperativeMultiDeviceLaunch", c_int),
    ("sharedMemPerBlockOptin", c_size_t),
    ("pageableMemoryAccessUsesHostPageTables", c_int),
    ("directManagedMemAccessFromHost", c_int),
    ("maxBlocksPerMultiProcessor", c_int),
    ("accessPolicyMaxWindowSize", c_int),
    ("reservedSharedMemPerBlock", c_size_t),
    ("hostRegisterSupported", c_int),
    ("sparseCudaArraySupported", c_int),
    ("hostRegisterReadOnlySupported", c_int),
    ("timelineSemaphoreInteropSupported", c_int),
    ("memoryPoolsSupported", c_int),
    ("gpuDirectRDMASupported", c_int),
    ("gpuDirectRDMAFlushWritesOptions", c_uint),
    ("gpuDirectRDMAWritesOrdering", c_int),
    ("memoryPoolSupportedHandleTypes", c_uint),
    ("deferredMappingCudaArraySupported", c_int),
    ("ipcEventSupported", c_int),
    ("clusterLaunch", c_int),
    ("unifiedFunctionPointers", c_int),
    ("reserved", (c_int * 63)),
]


class _anonymous_12(Structure):
    pass


_anonymous_12._fields_ = [
    ("handle", c_void_p),
    ("name", c_void_p),
]


class _anonymous_13(Union):
    pass


_anonymous_13._fields_ = [
    ("fd", c_int),
    ("win32", _anonymous_12),
    ("nvSciBufObject", c_void_p),
]


class cudaExternalMemoryHandleDesc(Structure):
    pass


cudaExternalMemoryHandleDesc._fields_ = [
    ("type", c_int),
    ("handle", _anonymous_13),
    ("size", c_ulonglong),
    ("flags", c_uint),
]


class cudaExternalMemoryBufferDesc(Structure):
    pass


cudaExternalMemoryBufferDesc._fields_ = [
    ("offset", c_ulonglong),
    ("size", c_ulonglong),
    ("flags", c_uint),
]


class cudaExternalMemoryMipmappedArrayDesc(Structure):
    pass


cudaExternalMemoryMipmappedArrayDesc._fields_ = [
    ("offset", c_ulonglong),
    ("formatDesc", cudaChannelFormatDesc),
    ("extent", cudaExtent),
    ("flags", c_uint),
    ("numLevels", c_uint),
]


class _anonymous_14(Structure):
    pass


_anonymous_14._fields_ = [
    ("handle", c_void_p),
    ("name", c_void_p),
]


class _anonymous_15(Union):
    pass


_anonymous_15._fields_ = [
    ("fd", c_int),
    ("win32", _anonymous_14),
    ("nvSciSyncObj", c_void_p),
]


class cudaExternalSemaphoreHandleDesc(Structure):
    pass


cudaExternalSemaphoreHandleDesc._fields_ = [
    ("type", c_int),
    ("handle", _anonymous_15),
    ("flags", c_uint),
]
cudaGraphConditionalHandle = c_ulonglong
cudaKernel_t = c_void_p
cudaLibrary_t = c_void_p


class cudaKernelNodeParamsV2(Structure):
    pass


cudaKernelNodeParamsV2._fields_ = [
    ("func", c_void_p),
    ("gridDim", dim3),
    ("blockDim", dim3),
    ("sharedMemBytes", c_uint),
    ("kernelParams", POINTER(c_void_p)),
    ("extra", POINTER(c_void_p)),
]


class cudaExternalSemaphoreSignalNodeParamsV2(Structure):
    pass


cudaExternalSemaphoreSignalNodeParamsV2._fields_ = [
    ("extSemArray", POINTER(c_void_p)),
    ("paramsArray", POINTER(cudaExternalSemaphoreSignalParams)),
    ("numExtSems", c_uint),
]


class cudaExternalSemaphoreWaitNodeParamsV2(Structure):
    pass


cudaExternalSemaphoreWaitNodeParamsV2._fields_ = [
    ("extSemArray", POINTER(c_void_p)),
    ("paramsArray", POINTER(cudaExternalSemaphoreWaitParams)),
    ("numExtSems", c_uint),
]


class cudaConditionalNodeParams(Structure):
    pass


cudaConditionalNodeParams._fields_ = [
    ("handle", c_ulonglong),
    ("type", c_int),
    ("size", c_uint),
    ("phGraph_out", POINTER(c_void_p)),
]


class cudaChildGraphNodeParams(Structure):
    pass


cudaChildGraphNodeParams._fields_ = [
    ("graph", c_void_p),
    ("ownership", c_int),
]


class cudaEventRecordNodeParams(Structure):
    pass


cudaEventRecordNodeParams._fields_ = [
    ("event", c_void_p),
]


class cudaEventWaitNodeParams(Structure):
    pass


cudaEventWaitNodeParams._fields_ = [
    ("event", c_void_p),
]


class _anonymous_16(Union):
    pass


_anonymous_16._fields_ = [
    ("reserved1", (c_longlong * 29)),
    ("kernel", cudaKernelNodeParamsV2),
    ("memcpy", cudaMemcpyNodeParams),
    ("memset", cudaMemsetParamsV2),
    ("host", cudaHostNodeParamsV2),
    ("graph", cudaChildGraphNodeParams),
    ("eventWait", cudaEventWaitNodeParams),
    ("eventRecord", cudaEventRecordNodeParams),
    ("extSemSignal", cudaExternalSemaphoreSignalNodeParamsV2),
    ("extSemWait", cudaExternalSemaphoreWaitNodeParamsV2),
    ("alloc", cudaMemAllocNodeParamsV2),
    ("free", cudaMemFreeNodeParams),
    ("conditional", cudaConditionalNodeParams),
]


class cudaGraphNodeParams(Structure):
    pass


cudaGraphNodeParams._anonymous_ = ['unnamed_2']
cudaGraphNodeParams._fields_ = [
    ("type", c_int),
    ("reserved0", (c_int * 3)),
    ("unnamed_2", _anonymous_16),
    ("reserved2", c_longlong),
]


class cudaGraphEdgeData_st(Structure):
    pass


cudaGraphEdgeData_st._fields_ = [
    ("from_port", c_ubyte),
    ("to_port", c_ubyte),
    ("type", c_ubyte),
    ("reserved", (c_ubyte * 5)),
]
cudaGraphEdgeData = cudaGraphEdgeData_st


class cudaGraphInstantiateParams_st(Structure):
    pass


cudaGraphInstantiateParams_st._fields_ = [
    ("flags", c_ulonglong),
    ("uploadStream", c_void_p),
    ("errNode_out", c_void_p),
    ("result_out", c_int),
]
cudaGraphInstantiateParams = cudaGraphInstantiateParams_st


class cudaGraphExecUpdateResultInfo_st(Structure):
    pass


cudaGraphExecUpdateResultInfo_st._fields_ = [
    ("result", c_int),
    ("errorNode", c_void_p),
    ("errorFromNode", c_void_p),
]
cudaGraphExecUpdateResultInfo = cudaGraphExecUpdateResultInfo_st
cudaGraphDeviceNode_t = c_void_p


class cudaLaunchMemSyncDomainMap_st(Structure):
    pass


cudaLaunchMemSyncDomainMap_st._fields_ = [
    ("default_", c_ubyte),
    ("remote", c_ubyte),
]
cudaLaunchMemSyncDomainMap = cudaLaunchMemSyncDomainMap_st


class _anonymous_17(Structure):
    pass


_anonymous_17._fields_ = [
    ("x", c_uint),
    ("y", c_uint),
    ("z", c_uint),
]


class _anonymous_18(Structure):
    pass


_anonymous_18._fields_ = [
    ("event", c_void_p),
    ("flags", c_int),
    ("triggerAtBlockStart", c_int),
]


class _anonymous_19(Structure):
    pass


_anonymous_19._fields_ = [
    ("x", c_uint),
    ("y", c_uint),
    ("z", c_uint),
]


class _anonymous_20(Structure):
    pass


_anonymous_20._fields_ = [
    ("event", c_void_p),
    ("flags", c_int),
]


class _anonymous_21(Structure):
    pass


_anonymous_21._fields_ = [
    ("deviceUpdatable", c_int),
    ("devNode", c_void_p),
]


class cudaLaunchAttributeValue(Union):
    pass


cudaLaunchAttributeValue._fields_ = [
    ("pad", (c_char * 64)),
    ("accessPolicyWindow", cudaAccessPolicyWindow),
    ("cooperative", c_int),
    ("syncPolicy", c_int),
    ("clusterDim", _anonymous_17),
    ("clusterSchedulingPolicyPreference", c_int),
    ("programmaticStreamSerializationAllowed", c_int),
    ("programmaticEvent", _anonymous_18),
    ("priority", c_int),
    ("memSyncDomainMap", cudaLaunchMemSyncDomainMap_st),
    ("memSyncDomain", c_int),
    ("preferredClusterDim", _anonymous_19),
    ("launchCompletionEvent", _anonymous_20),
    ("deviceUpdatableKernelNode", _anonymous_21),
    ("sharedMemCarveout", c_uint),
]


class cudaLaunchAttribute_st(Structure):
    pass


cudaLaunchAttribute_st._fields_ = [
    ("id", c_int),
    ("pad", (c_char * 4)),
    ("val", cudaLaunchAttributeValue),
]
cudaLaunchAttribute = cudaLaunchAttribute_st


class cudaLaunchConfig_st(Structure):
    pass


cudaLaunchConfig_st._fields_ = [
    ("gridDim", dim3),
    ("blockDim", dim3),
    ("dynamicSmemBytes", c_size_t),
    ("stream", c_void_p),
    ("attrs", POINTER(cudaLaunchAttribute_st)),
    ("numAttrs", c_uint),
]
cudaLaunchConfig_t = cudaLaunchConfig_st
cudaAsyncCallbackHandle_t = c_void_p


class _anonymous_22(Structure):
    pass


_anonymous_22._fields_ = [
    ("bytesOverBudget", c_ulonglong),
]


class _anonymous_23(Union):
    pass


_anonymous_23._fields_ = [
    ("overBudget", _anonymous_22),
]


class cudaAsyncNotificationInfo(Structure):
    pass


cudaAsyncNotificationInfo._fields_ = [
    ("type", c_int),
    ("info", _anonymous_23),
]
cudaAsyncNotificationInfo_t = cudaAsyncNotificationInfo
cudaAsyncCallback = CFUNCTYPE(None, POINTER(cudaAsyncNotificationInfo), c_void_p, c_void_p)


class cudaLaunchParams(Structure):
    pass


cudaLaunchParams._fields_ = [
    ("func", c_void_p),
    ("gridDim", dim3),
    ("blockDim", dim3),
    ("args", POINTER(c_void_p)),
    ("sharedMem", c_size_t),
    ("stream", c_void_p),
]

# The result type of each function, then its argument types.
PROTOTYPES: dict[str, list[Any]] = {
    "cudaMemcpy3D": [c_int, POINTER(cudaMemcpy3DParms)],
    "cudaMemcpy3DPeer": [c_int, POINTER(cudaMemcpy3DPeerParms)],
    "cudaMemcpy3DAsync": [c_int, POINTER(cudaMemcpy3DParms), c_void_p],
    "cudaMemcpy3DPeerAsync": [c_int, POINTER(cudaMemcpy3DPeerParms), c_void_p],
    "cudaMemcpy": [c_int, c_void_p, c_void_p, c_size_t, c_int],
    "cudaMemcpyPeer": [c_int, c_void_p, c_int, c_void_p, c_int, c_size_t],
    "cudaMemcpy2D": [c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_int],
    "cudaMemcpy2DToArray": [c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_int],
    "cudaMemcpy2DFromArray": [c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_size_t, c_int],
    "cudaMemcpy2DArrayToArray": [c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_size_t, c_int],
    "cudaMemcpyToSymbol": [c_int, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaMemcpyFromSymbol": [c_int, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaMemcpyAsync": [c_int, c_void_p, c_void_p, c_size_t, c_int, c_void_p],
    "cudaMemcpyPeerAsync": [c_int, c_void_p, c_int, c_void_p, c_int, c_size_t, c_void_p],
    "cudaMemcpy2DAsync": [c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_int, c_void_p],
    "cudaMemcpy2DToArrayAsync": [c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_int, c_void_p],
    "cudaMemcpy2DFromArrayAsync": [c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_size_t, c_int, c_void_p],
    "cudaMemcpyToSymbolAsync": [c_int, c_void_p, c_void_p, c_size_t, c_size_t, c_int, c_void_p],
    "cudaMemcpyFromSymbolAsync": [c_int, c_void_p, c_void_p, c_size_t, c_size_t, c_int, c_void_p],
    "cudaMemset": [c_int, c_void_p, c_int, c_size_t],
    "cudaMemset2D": [c_int, c_void_p, c_size_t, c_int, c_size_t, c_size_t],
    "cudaMemset3D": [c_int, cudaPitchedPtr, c_int, cudaExtent],
    "cudaMemsetAsync": [c_int, c_void_p, c_int, c_size_t, c_void_p],
    "cudaMemset2DAsync": [c_int, c_void_p, c_size_t, c_int, c_size_t, c_size_t, c_void_p],
    "cudaMemset3DAsync": [c_int, cudaPitchedPtr, c_int, cudaExtent, c_void_p],
    "cudaMemcpyToArray": [c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_int],
    "cudaMemcpyFromArray": [c_int, c_void_p, c_void_p, c_size_t, c_size_t, c_size_t, c_int],
    "cudaMemcpyArrayToArray": [c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_int],
    "cudaMemcpyToArrayAsync": [c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_int, c_void_p],
    "cudaMemcpyFromArrayAsync": [c_int, c_void_p, c_void_p, c_size_t, c_size_t, c_size_t, c_int, c_void_p],
    "cudaMemcpyBatchAsync": [c_int, POINTER(c_void_p), POINTER(c_void_p), POINTER(c_size_t), c_size_t, POINTER(cudaMemcpyAttributes), POINTER(c_size_t), c_size_t, POINTER(c_size_t), c_void_p],
    "cudaMemcpy3DBatchAsync": [c_int, c_size_t, POINTER(cudaMemcpy3DBatchOp), POINTER(c_size_t), c_ulonglong, c_void_p],
    "cudaDeviceReset": [c_int],
    "cudaDeviceSynchronize": [c_int],
    "cudaDeviceSetLimit": [c_int, c_int, c_size_t],
    "cudaDeviceGetLimit": [c_int, POINTER(c_size_t), c_int],
    "cudaDeviceGetCacheConfig": [c_int, POINTER(c_int)],
    "cudaDeviceSetCacheConfig": [c_int, c_int],
    "cudaDeviceGetByPCIBusId": [c_int, POINTER(c_int), c_char_p],
    "cudaDeviceGetPCIBusId": [c_int, c_char_p, c_int, c_int],
    "cudaDeviceFlushGPUDirectRDMAWrites": [c_int, c_int, c_int],
    "cudaDeviceGetSharedMemConfig": [c_int, POINTER(c_int)],
    "cudaDeviceSetSharedMemConfig": [c_int, c_int],
    "cudaGetLastError": [c_int],
    "cudaPeekAtLastError": [c_int],
    "cudaGetErrorName": [c_char_p, c_int],
    "cudaGetErrorString": [c_char_p, c_int],
    "cudaGetDeviceCount": [c_int, POINTER(c_int)],
    "cudaDeviceGetAttribute": [c_int, POINTER(c_int), c_int, c_int],
    "cudaDeviceGetP2PAttribute": [c_int, POINTER(c_int), c_int, c_int, c_int],
    "cudaSetDevice": [c_int, c_int],
    "cudaGetDevice": [c_int, POINTER(c_int)],
    "cudaSetValidDevices": [c_int, POINTER(c_int), c_int],
    "cudaSetDeviceFlags": [c_int, c_uint],
    "cudaGetDeviceFlags": [c_int, POINTER(c_uint)],
    "cudaCtxResetPersistingL2Cache": [c_int],
    "cudaDeviceCanAccessPeer": [c_int, POINTER(c_int), c_int, c_int],
    "cudaDeviceEnablePeerAccess": [c_int, c_int, c_uint],
    "cudaDeviceDisablePeerAccess": [c_int, c_int],
    "cudaDriverGetVersion": [c_int, POINTER(c_int)],
    "cudaRuntimeGetVersion": [c_int, POINTER(c_int)],
    "cudaGetExportTable": [c_int, POINTER(c_void_p), POINTER(CUuuid_st)],
    "cudaChooseDevice": [c_int, POINTER(c_int), POINTER(cudaDeviceProp)],
    "cudaThreadExit": [c_int],
    "cudaThreadSynchronize": [c_int],
    "cudaThreadSetLimit": [c_int, c_int, c_size_t],
    "cudaThreadGetLimit": [c_int, POINTER(c_size_t), c_int],
    "cudaThreadGetCacheConfig": [c_int, POINTER(c_int)],
    "cudaThreadSetCacheConfig": [c_int, c_int],
    "cudaDeviceRegisterAsyncNotification": [c_int, c_int, CFUNCTYPE(None, POINTER(cudaAsyncNotificationInfo), c_void_p, c_void_p), c_void_p, POINTER(c_void_p)],
    "cudaDeviceUnregisterAsyncNotification": [c_int, c_int, c_void_p],
    "cudaInitDevice": [c_int, c_int, c_uint, c_uint],
    "cudaGetDriverEntryPoint": [c_int, c_char_p, POINTER(c_void_p), c_ulonglong, POINTER(c_int)],
    "cudaGetDriverEntryPointByVersion": [c_int, c_char_p, POINTER(c_void_p), c_uint, c_ulonglong, POINTER(c_int)],
    "cudaGetDeviceProperties_v2": [c_int, POINTER(cudaDeviceProp), c_int],
    "cudaGraphCreate": [c_int, POINTER(c_void_p), c_uint],
    "cudaGraphAddKernelNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaKernelNodeParams)],
    "cudaGraphKernelNodeGetParams": [c_int, c_void_p, POINTER(cudaKernelNodeParams)],
    "cudaGraphKernelNodeSetParams": [c_int, c_void_p, POINTER(cudaKernelNodeParams)],
    "cudaGraphKernelNodeCopyAttributes": [c_int, c_void_p, c_void_p],
    "cudaGraphAddMemcpyNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaMemcpy3DParms)],
    "cudaGraphAddMemcpyNodeToSymbol": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaGraphAddMemcpyNodeFromSymbol": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaGraphAddMemcpyNode1D": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p, c_void_p, c_size_t, c_int],
    "cudaGraphMemcpyNodeGetParams": [c_int, c_void_p, POINTER(cudaMemcpy3DParms)],
    "cudaGraphMemcpyNodeSetParams": [c_int, c_void_p, POINTER(cudaMemcpy3DParms)],
    "cudaGraphMemcpyNodeSetParamsToSymbol": [c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaGraphMemcpyNodeSetParamsFromSymbol": [c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaGraphMemcpyNodeSetParams1D": [c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_int],
    "cudaGraphAddMemsetNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaMemsetParams)],
    "cudaGraphMemsetNodeGetParams": [c_int, c_void_p, POINTER(cudaMemsetParams)],
    "cudaGraphMemsetNodeSetParams": [c_int, c_void_p, POINTER(cudaMemsetParams)],
    "cudaGraphAddHostNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaHostNodeParams)],
    "cudaGraphHostNodeGetParams": [c_int, c_void_p, POINTER(cudaHostNodeParams)],
    "cudaGraphHostNodeSetParams": [c_int, c_void_p, POINTER(cudaHostNodeParams)],
    "cudaGraphAddChildGraphNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaGraphChildGraphNodeGetGraph": [c_int, c_void_p, POINTER(c_void_p)],
    "cudaGraphAddEmptyNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t],
    "cudaGraphAddEventRecordNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaGraphEventRecordNodeGetEvent": [c_int, c_void_p, POINTER(c_void_p)],
    "cudaGraphEventRecordNodeSetEvent": [c_int, c_void_p, c_void_p],
    "cudaGraphAddEventWaitNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaGraphEventWaitNodeGetEvent": [c_int, c_void_p, POINTER(c_void_p)],
    "cudaGraphEventWaitNodeSetEvent": [c_int, c_void_p, c_void_p],
    "cudaGraphAddExternalSemaphoresSignalNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaExternalSemaphoreSignalNodeParams)],
    "cudaGraphExternalSemaphoresSignalNodeGetParams": [c_int, c_void_p, POINTER(cudaExternalSemaphoreSignalNodeParams)],
    "cudaGraphExternalSemaphoresSignalNodeSetParams": [c_int, c_void_p, POINTER(cudaExternalSemaphoreSignalNodeParams)],
    "cudaGraphAddExternalSemaphoresWaitNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaExternalSemaphoreWaitNodeParams)],
    "cudaGraphExternalSemaphoresWaitNodeGetParams": [c_int, c_void_p, POINTER(cudaExternalSemaphoreWaitNodeParams)],
    "cudaGraphExternalSemaphoresWaitNodeSetParams": [c_int, c_void_p, POINTER(cudaExternalSemaphoreWaitNodeParams)],
    "cudaGraphAddMemFreeNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaGraphMemFreeNodeGetParams": [c_int, c_void_p, c_void_p],
    "cudaDeviceGraphMemTrim": [c_int, c_int],
    "cudaDeviceGetGraphMemAttribute": [c_int, c_int, c_int, c_void_p],
    "cudaDeviceSetGraphMemAttribute": [c_int, c_int, c_int, c_void_p],
    "cudaGraphClone": [c_int, POINTER(c_void_p), c_void_p],
    "cudaGraphNodeFindInClone": [c_int, POINTER(c_void_p), c_void_p, c_void_p],
    "cudaGraphNodeGetType": [c_int, c_void_p, POINTER(c_int)],
    "cudaGraphGetNodes": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_size_t)],
    "cudaGraphGetRootNodes": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_size_t)],
    "cudaGraphDestroyNode": [c_int, c_void_p],
    "cudaGraphInstantiateWithFlags": [c_int, POINTER(c_void_p), c_void_p, c_ulonglong],
    "cudaGraphExecKernelNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaKernelNodeParams)],
    "cudaGraphExecMemcpyNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaMemcpy3DParms)],
    "cudaGraphExecMemcpyNodeSetParamsToSymbol": [c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaGraphExecMemcpyNodeSetParamsFromSymbol": [c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t, c_int],
    "cudaGraphExecMemcpyNodeSetParams1D": [c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_int],
    "cudaGraphExecMemsetNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaMemsetParams)],
    "cudaGraphExecHostNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaHostNodeParams)],
    "cudaGraphExecChildGraphNodeSetParams": [c_int, c_void_p, c_void_p, c_void_p],
    "cudaGraphExecEventRecordNodeSetEvent": [c_int, c_void_p, c_void_p, c_void_p],
    "cudaGraphExecEventWaitNodeSetEvent": [c_int, c_void_p, c_void_p, c_void_p],
    "cudaGraphExecExternalSemaphoresSignalNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaExternalSemaphoreSignalNodeParams)],
    "cudaGraphExecExternalSemaphoresWaitNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaExternalSemaphoreWaitNodeParams)],
    "cudaGraphNodeSetEnabled": [c_int, c_void_p, c_void_p, c_uint],
    "cudaGraphNodeGetEnabled": [c_int, c_void_p, c_void_p, POINTER(c_uint)],
    "cudaGraphUpload": [c_int, c_void_p, c_void_p],
    "cudaGraphLaunch": [c_int, c_void_p, c_void_p],
    "cudaGraphExecDestroy": [c_int, c_void_p],
    "cudaGraphDestroy": [c_int, c_void_p],
    "cudaGraphDebugDotPrint": [c_int, c_void_p, c_char_p, c_uint],
    "cudaUserObjectCreate": [c_int, POINTER(c_void_p), c_void_p, CFUNCTYPE(None, c_void_p), c_uint, c_uint],
    "cudaUserObjectRetain": [c_int, c_void_p, c_uint],
    "cudaUserObjectRelease": [c_int, c_void_p, c_uint],
    "cudaGraphRetainUserObject": [c_int, c_void_p, c_void_p, c_uint, c_uint],
    "cudaGraphReleaseUserObject": [c_int, c_void_p, c_void_p, c_uint],
    "cudaGraphKernelNodeGetAttribute": [c_int, c_void_p, c_int, POINTER(cudaLaunchAttributeValue)],
    "cudaGraphKernelNodeSetAttribute": [c_int, c_void_p, c_int, POINTER(cudaLaunchAttributeValue)],
    "cudaGraphAddMemAllocNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaMemAllocNodeParams)],
    "cudaGraphMemAllocNodeGetParams": [c_int, c_void_p, POINTER(cudaMemAllocNodeParams)],
    "cudaGraphGetEdges": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p), POINTER(c_size_t)],
    "cudaGraphNodeGetDependencies": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_size_t)],
    "cudaGraphNodeGetDependentNodes": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_size_t)],
    "cudaGraphAddDependencies": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p), c_size_t],
    "cudaGraphRemoveDependencies": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p), c_size_t],
    "cudaStreamBeginCaptureToGraph": [c_int, c_void_p, c_void_p, POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), c_size_t, c_int],
    "cudaGraphInstantiate": [c_int, POINTER(c_void_p), c_void_p, c_ulonglong],
    "cudaGraphInstantiateWithParams": [c_int, POINTER(c_void_p), c_void_p, POINTER(cudaGraphInstantiateParams_st)],
    "cudaGraphExecGetFlags": [c_int, c_void_p, POINTER(c_ulonglong)],
    "cudaGraphExecUpdate": [c_int, c_void_p, c_void_p, POINTER(cudaGraphExecUpdateResultInfo_st)],
    "cudaGraphNodeSetParams": [c_int, c_void_p, POINTER(cudaGraphNodeParams)],
    "cudaGraphExecNodeSetParams": [c_int, c_void_p, c_void_p, POINTER(cudaGraphNodeParams)],
    "cudaGraphConditionalHandleCreate": [c_int, POINTER(c_ulonglong), c_void_p, c_uint, c_uint],
    "cudaGraphAddNode": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), c_size_t, POINTER(cudaGraphNodeParams)],
    "cudaGraphGetEdges_v2": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), POINTER(c_size_t)],
    "cudaGraphNodeGetDependencies_v2": [c_int, c_void_p, POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), POINTER(c_size_t)],
    "cudaGraphNodeGetDependentNodes_v2": [c_int, c_void_p, POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), POINTER(c_size_t)],
    "cudaGraphAddDependencies_v2": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), c_size_t],
    "cudaGraphRemoveDependencies_v2": [c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), c_size_t],
    "cudaGraphAddNode_v2": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), c_size_t, POINTER(cudaGraphNodeParams)],
    "cudaLaunchKernel": [c_int, c_void_p, dim3, dim3, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaLaunchCooperativeKernel": [c_int, c_void_p, dim3, dim3, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaFuncSetCacheConfig": [c_int, c_void_p, c_int],
    "cudaFuncSetAttribute": [c_int, c_void_p, c_int, c_int],
    "cudaLaunchHostFunc": [c_int, c_void_p, CFUNCTYPE(None, c_void_p), c_void_p],
    "cudaFuncSetSharedMemConfig": [c_int, c_void_p, c_int],
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor": [c_int, POINTER(c_int), c_void_p, c_int, c_size_t],
    "cudaOccupancyAvailableDynamicSMemPerBlock": [c_int, POINTER(c_size_t), c_void_p, c_int, c_int],
    "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": [c_int, POINTER(c_int), c_void_p, c_int, c_size_t, c_uint],
    "cudaGetSymbolAddress": [c_int, POINTER(c_void_p), c_void_p],
    "cudaGetSymbolSize": [c_int, POINTER(c_size_t), c_void_p],
    "cudaGetFuncBySymbol": [c_int, POINTER(c_void_p), c_void_p],
    "cudaLaunchKernelExC": [c_int, POINTER(cudaLaunchConfig_st), c_void_p, POINTER(c_void_p)],
    "cudaFuncGetAttributes": [c_int, POINTER(cudaFuncAttributes), c_void_p],
    "cudaOccupancyMaxPotentialClusterSize": [c_int, POINTER(c_int), c_void_p, POINTER(cudaLaunchConfig_st)],
    "cudaOccupancyMaxActiveClusters": [c_int, POINTER(c_int), c_void_p, POINTER(cudaLaunchConfig_st)],
    "cudaLaunchCooperativeKernelMultiDevice": [c_int, POINTER(cudaLaunchParams), c_uint, c_uint],
    "cudaSetDoubleForDevice": [c_int, POINTER(c_double)],
    "cudaSetDoubleForHost": [c_int, POINTER(c_double)],
    "cudaFuncGetName": [c_int, POINTER(c_char_p), c_void_p],
    "cudaFuncGetParamInfo": [c_int, c_void_p, c_size_t, POINTER(c_size_t), POINTER(c_size_t)],
    "cudaLibraryLoadData": [c_int, POINTER(c_void_p), c_void_p, POINTER(c_int), POINTER(c_void_p), c_uint, POINTER(c_int), POINTER(c_void_p), c_uint],
    "cudaLibraryLoadFromFile": [c_int, POINTER(c_void_p), c_char_p, POINTER(c_int), POINTER(c_void_p), c_uint, POINTER(c_int), POINTER(c_void_p), c_uint],
    "cudaLibraryUnload": [c_int, c_void_p],
    "cudaLibraryGetKernel": [c_int, POINTER(c_void_p), c_void_p, c_char_p],
    "cudaLibraryGetGlobal": [c_int, POINTER(c_void_p), POINTER(c_size_t), c_void_p, c_char_p],
    "cudaLibraryGetManaged": [c_int, POINTER(c_void_p), POINTER(c_size_t), c_void_p, c_char_p],
    "cudaLibraryGetUnifiedFunction": [c_int, POINTER(c_void_p), c_void_p, c_char_p],
    "cudaLibraryGetKernelCount": [c_int, POINTER(c_uint), c_void_p],
    "cudaLibraryEnumerateKernels": [c_int, POINTER(c_void_p), c_uint, c_void_p],
    "cudaKernelSetAttributeForDevice": [c_int, c_void_p, c_int, c_int, c_int],
    "cudaGetKernel": [c_int, POINTER(c_void_p), c_void_p],
    "cudaDeviceGetDefaultMemPool": [c_int, POINTER(c_void_p), c_int],
    "cudaDeviceSetMemPool": [c_int, c_int, c_void_p],
    "cudaDeviceGetMemPool": [c_int, POINTER(c_void_p), c_int],
    "cudaMallocManaged": [c_int, POINTER(c_void_p), c_size_t, c_uint],
    "cudaMalloc": [c_int, POINTER(c_void_p), c_size_t],
    "cudaMallocHost": [c_int, POINTER(c_void_p), c_size_t],
    "cudaMallocPitch": [c_int, POINTER(c_void_p), POINTER(c_size_t), c_size_t, c_size_t],
    "cudaMallocArray": [c_int, POINTER(c_void_p), POINTER(cudaChannelFormatDesc), c_size_t, c_size_t, c_uint],
    "cudaFree": [c_int, c_void_p],
    "cudaFreeHost": [c_int, c_void_p],
    "cudaFreeArray": [c_int, c_void_p],
    "cudaFreeMipmappedArray": [c_int, c_void_p],
    "cudaHostAlloc": [c_int, POINTER(c_void_p), c_size_t, c_uint],
    "cudaHostRegister": [c_int, c_void_p, c_size_t, c_uint],
    "cudaHostUnregister": [c_int, c_void_p],
    "cudaHostGetDevicePointer": [c_int, POINTER(c_void_p), c_void_p, c_uint],
    "cudaHostGetFlags": [c_int, POINTER(c_uint), c_void_p],
    "cudaMalloc3D": [c_int, POINTER(cudaPitchedPtr), cudaExtent],
    "cudaMalloc3DArray": [c_int, POINTER(c_void_p), POINTER(cudaChannelFormatDesc), cudaExtent, c_uint],
    "cudaMallocMipmappedArray": [c_int, POINTER(c_void_p), POINTER(cudaChannelFormatDesc), cudaExtent, c_uint, c_uint],
    "cudaGetMipmappedArrayLevel": [c_int, POINTER(c_void_p), c_void_p, c_uint],
    "cudaMemGetInfo": [c_int, POINTER(c_size_t), POINTER(c_size_t)],
    "cudaArrayGetInfo": [c_int, POINTER(cudaChannelFormatDesc), POINTER(cudaExtent), POINTER(c_uint), c_void_p],
    "cudaArrayGetPlane": [c_int, POINTER(c_void_p), c_void_p, c_uint],
    "cudaArrayGetMemoryRequirements": [c_int, POINTER(cudaArrayMemoryRequirements), c_void_p, c_int],
    "cudaMipmappedArrayGetMemoryRequirements": [c_int, POINTER(cudaArrayMemoryRequirements), c_void_p, c_int],
    "cudaArrayGetSparseProperties": [c_int, POINTER(cudaArraySparseProperties), c_void_p],
    "cudaMipmappedArrayGetSparseProperties": [c_int, POINTER(cudaArraySparseProperties), c_void_p],
    "cudaMemRangeGetAttribute": [c_int, c_void_p, c_size_t, c_int, c_void_p, c_size_t],
    "cudaMemRangeGetAttributes": [c_int, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_int), c_size_t, c_void_p, c_size_t],
    "cudaMallocAsync": [c_int, POINTER(c_void_p), c_size_t, c_void_p],
    "cudaFreeAsync": [c_int, c_void_p, c_void_p],
    "cudaMemPoolTrimTo": [c_int, c_void_p, c_size_t],
    "cudaMemPoolSetAttribute": [c_int, c_void_p, c_int, c_void_p],
    "cudaMemPoolGetAttribute": [c_int, c_void_p, c_int, c_void_p],
    "cudaMemPoolCreate": [c_int, POINTER(c_void_p), POINTER(cudaMemPoolProps)],
    "cudaMemPoolDestroy": [c_int, c_void_p],
    "cudaMallocFromPoolAsync": [c_int, POINTER(c_void_p), c_size_t, c_void_p, c_void_p],
    "cudaMemPoolExportToShareableHandle": [c_int, c_void_p, c_void_p, c_int, c_uint],
    "cudaMemPoolImportFromShareableHandle": [c_int, POINTER(c_void_p), c_void_p, c_int, c_uint],
    "cudaMemPoolExportPointer": [c_int, POINTER(cudaMemPoolPtrExportData), c_void_p],
    "cudaMemPoolImportPointer": [c_int, POINTER(c_void_p), c_void_p, POINTER(cudaMemPoolPtrExportData)],
    "cudaGetChannelDesc": [c_int, POINTER(cudaChannelFormatDesc), c_void_p],
    "cudaCreateChannelDesc": [cudaChannelFormatDesc, c_int, c_int, c_int, c_int, c_int],
    "cudaMemPoolSetAccess": [c_int, c_void_p, POINTER(cudaMemAccessDesc), c_size_t],
    "cudaMemPoolGetAccess": [c_int, POINTER(c_int), c_void_p, POINTER(cudaMemLocation)],
    "cudaPointerGetAttributes": [c_int, POINTER(cudaPointerAttributes), c_void_p],
    "cudaMemPrefetchAsync": [c_int, c_void_p, c_size_t, c_int, c_void_p],
    "cudaMemAdvise": [c_int, c_void_p, c_size_t, c_int, c_int],
    "cudaMemPrefetchAsync_v2": [c_int, c_void_p, c_size_t, cudaMemLocation, c_uint, c_void_p],
    "cudaMemAdvise_v2": [c_int, c_void_p, c_size_t, c_int, cudaMemLocation],
    "cudaIpcGetEventHandle": [c_int, POINTER(cudaIpcEventHandle_st), c_void_p],
    "cudaIpcOpenEventHandle": [c_int, POINTER(c_void_p), cudaIpcEventHandle_st],
    "cudaIpcGetMemHandle": [c_int, POINTER(cudaIpcMemHandle_st), c_void_p],
    "cudaIpcOpenMemHandle": [c_int, POINTER(c_void_p), cudaIpcMemHandle_st, c_uint],
    "cudaIpcCloseMemHandle": [c_int, c_void_p],
    "cudaDeviceGetNvSciSyncAttributes": [c_int, c_void_p, c_int, c_int],
    "cudaDestroyExternalMemory": [c_int, c_void_p],
    "cudaDestroyExternalSemaphore": [c_int, c_void_p],
    "cudaImportExternalMemory": [c_int, POINTER(c_void_p), POINTER(cudaExternalMemoryHandleDesc)],
    "cudaExternalMemoryGetMappedBuffer": [c_int, POINTER(c_void_p), c_void_p, POINTER(cudaExternalMemoryBufferDesc)],
    "cudaExternalMemoryGetMappedMipmappedArray": [c_int, POINTER(c_void_p), c_void_p, POINTER(cudaExternalMemoryMipmappedArrayDesc)],
    "cudaImportExternalSemaphore": [c_int, POINTER(c_void_p), POINTER(cudaExternalSemaphoreHandleDesc)],
    "cudaSignalExternalSemaphoresAsync_v2": [c_int, POINTER(c_void_p), POINTER(cudaExternalSemaphoreSignalParams), c_uint, c_void_p],
    "cudaWaitExternalSemaphoresAsync_v2": [c_int, POINTER(c_void_p), POINTER(cudaExternalSemaphoreWaitParams), c_uint, c_void_p],
    "cudaDeviceGetStreamPriorityRange": [c_int, POINTER(c_int), POINTER(c_int)],
    "cudaStreamCreate": [c_int, POINTER(c_void_p)],
    "cudaStreamCreateWithFlags": [c_int, POINTER(c_void_p), c_uint],
    "cudaStreamCreateWithPriority": [c_int, POINTER(c_void_p), c_uint, c_int],
    "cudaStreamGetPriority": [c_int, c_void_p, POINTER(c_int)],
    "cudaStreamGetFlags": [c_int, c_void_p, POINTER(c_uint)],
    "cudaStreamCopyAttributes": [c_int, c_void_p, c_void_p],
    "cudaStreamDestroy": [c_int, c_void_p],
    "cudaStreamWaitEvent": [c_int, c_void_p, c_void_p, c_uint],
    "cudaStreamAddCallback": [c_int, c_void_p, CFUNCTYPE(None, c_void_p, c_int, c_void_p), c_void_p, c_uint],
    "cudaStreamSynchronize": [c_int, c_void_p],
    "cudaStreamQuery": [c_int, c_void_p],
    "cudaStreamAttachMemAsync": [c_int, c_void_p, c_void_p, c_size_t, c_uint],
    "cudaStreamBeginCapture": [c_int, c_void_p, c_int],
    "cudaThreadExchangeStreamCaptureMode": [c_int, POINTER(c_int)],
    "cudaStreamEndCapture": [c_int, c_void_p, POINTER(c_void_p)],
    "cudaStreamIsCapturing": [c_int, c_void_p, POINTER(c_int)],
    "cudaEventCreate": [c_int, POINTER(c_void_p)],
    "cudaEventCreateWithFlags": [c_int, POINTER(c_void_p), c_uint],
    "cudaEventRecord": [c_int, c_void_p, c_void_p],
    "cudaEventRecordWithFlags": [c_int, c_void_p, c_void_p, c_uint],
    "cudaEventQuery": [c_int, c_void_p],
    "cudaEventSynchronize": [c_int, c_void_p],
    "cudaEventDestroy": [c_int, c_void_p],
    "cudaEventElapsedTime": [c_int, POINTER(c_float), c_void_p, c_void_p],
    "cudaStreamGetAttribute": [c_int, c_void_p, c_int, POINTER(cudaLaunchAttributeValue)],
    "cudaStreamSetAttribute": [c_int, c_void_p, c_int, POINTER(cudaLaunchAttributeValue)],
    "cudaStreamUpdateCaptureDependencies": [c_int, c_void_p, POINTER(c_void_p), c_size_t, c_uint],
    "cudaStreamGetCaptureInfo_v2": [c_int, c_void_p, POINTER(c_int), POINTER(c_ulonglong), POINTER(c_void_p), POINTER(POINTER(c_void_p)), POINTER(c_size_t)],
    "cudaStreamGetId": [c_int, c_void_p, POINTER(c_ulonglong)],
    "cudaStreamGetDevice": [c_int, c_void_p, POINTER(c_int)],
    "cudaStreamGetCaptureInfo_v3": [c_int, c_void_p, POINTER(c_int), POINTER(c_ulonglong), POINTER(c_void_p), POINTER(POINTER(c_void_p)), POINTER(POINTER(cudaGraphEdgeData_st)), POINTER(c_size_t)],
    "cudaStreamUpdateCaptureDependencies_v2": [c_int, c_void_p, POINTER(c_void_p), POINTER(cudaGraphEdgeData_st), c_size_t, c_uint],
    "cudaEventElapsedTime_v2": [c_int, POINTER(c_float), c_void_p, c_void_p],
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
