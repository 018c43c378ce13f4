/* The tables of TensorRT that differ between releases, in the notation of tensorrt.h.
 *
 * A numbered header includes this after it defines TENSORRT_RELEASE, as 100 * major + minor.
 * TensorRT-RTX's defines TENSORRT_RTX likewise, and gives the TensorRT that it is closest to.
 * BY_FAMILY picks a number of unused slots: for TensorRT 10, for 11, or for TensorRT-RTX.
 */
#include "../tensorrt.h"

#undef BY_FAMILY
#if defined(TENSORRT_RTX)
#define BY_FAMILY(ten, eleven, rtx) rtx
#elif TENSORRT_RELEASE >= 1100
#define BY_FAMILY(ten, eleven, rtx) eleven
#else
#define BY_FAMILY(ten, eleven, rtx) ten
#endif

#if TENSORRT_RELEASE < 1100
enum BuilderFlag { BuilderFlag_kFP16 = 0 };
enum NetworkDefinitionCreationFlag { NetworkDefinitionCreationFlag_kSTRONGLY_TYPED = 1 };
#else
/* Later releases of TensorRT 10 have these too. */
#define DataType_kFP4 10
#define DataType_kE8M0 11
#endif
#ifdef TENSORRT_RTX
enum ComputeCapability { ComputeCapability_kCURRENT = 1, ComputeCapability_kSM86 = 86 };
#endif

struct VRuntime_vtable {
    void *unused[3];
    struct ICudaEngine *(*deserializeCudaEngine)(void *, const void *plan, size_t size);
    void *unused2[BY_FAMILY(17, 16, 16)];
    void (*setEngineHostCodeAllowed)(void *, bool);
    bool (*getEngineHostCodeAllowed)(void *);
};

/* Where a release has a method both with and without V2, devmem calls the V2. */
struct VCudaEngine_vtable {
    void *unused[3];
    int32_t (*getNbLayers)(void *);
    struct IHostMemory *(*serialize)(void *);
    struct IExecutionContext *(*createExecutionContext)(void *,
                                                        enum ExecutionContextAllocationStrategy);
    void *unused2[BY_FAMILY(3, 1, 1)];
    const char *(*getName)(void *);
    int32_t (*getNbOptimizationProfiles)(void *);
#if TENSORRT_RELEASE < 1100
    const int32_t *(*getProfileTensorValues)(void *, const char *name, int32_t profile,
                                             enum OptProfileSelector);
#endif
    void *unused3[BY_FAMILY(6, 5, 5)];
    struct IEngineInspector *(*createEngineInspector)(void *);
    struct Dims64 (*getTensorShape)(void *, const char *name);
    enum DataType (*getTensorDataType)(void *, const char *name);
    enum TensorLocation (*getTensorLocation)(void *, const char *name);
    bool (*isShapeInferenceIO)(void *, const char *name);
    enum TensorIOMode (*getTensorIOMode)(void *, const char *name);
    void *unused4[5];
    struct Dims64 (*getProfileShape)(void *, const char *name, int32_t profile,
                                     enum OptProfileSelector);
    int32_t (*getNbIOTensors)(void *);
    const char *(*getIOTensorName)(void *, int32_t index);
    void *unused5[4];
    enum TensorFormat (*getTensorFormatV2)(void *, const char *name, int32_t profile);
    void *unused6[BY_FAMILY(10, 6, 6)];
    bool (*isDebugTensor)(void *, const char *name);
#if TENSORRT_RELEASE >= 1011
    void *unused7[6];
    const int64_t *(*getProfileTensorValuesV2)(void *, const char *name, int32_t profile,
                                               enum OptProfileSelector);
#endif
#if TENSORRT_RELEASE >= 1015
    void *unused8[3];
    const char *(*getAliasedInputTensor)(void *, const char *name);
#endif
};

struct VExecutionContext_vtable {
    void *unused[BY_FAMILY(17, 16, 16)];
    bool (*setOptimizationProfileAsync)(void *, int32_t profile, struct CUstream_st *);
    void *unused2[3];
    bool (*setInputShape)(void *, const char *name, const struct Dims64 *);
    struct Dims64 (*getTensorShape)(void *, const char *name);
    void *unused3;
    bool (*setTensorAddress)(void *, const char *name, void *address);
    void *unused4[3];
    int32_t (*inferShapes)(void *, int32_t count, const char **unspecified);
    void *unused4b[3];
    bool (*setOutputAllocator)(void *, const char *name, struct IOutputAllocator *);
    void *unused5;
    int64_t (*getMaxOutputSize)(void *, const char *name);
    void *unused6[2];
    bool (*enqueueV3)(void *, struct CUstream_st *);
    void *unused7[5];
    bool (*setDebugListener)(void *, struct IDebugListener *);
    void *unused8;
    bool (*setTensorDebugState)(void *, const char *name, bool);
    bool (*getDebugState)(void *, const char *name);
    bool (*setAllTensorsDebugState)(void *, bool);
#if TENSORRT_RELEASE >= 1012
    void *unused9[3];
    bool (*setUnfusedTensorsDebugState)(void *, bool);
    bool (*getUnfusedTensorsDebugState)(void *);
#endif
};

struct VBuilder_vtable {
    void *unused[BY_FAMILY(7, 5, 5)];
    struct IBuilderConfig *(*createBuilderConfig)(void *);
    struct INetworkDefinition *(*createNetworkV2)(void *, uint32_t flags);
    struct IOptimizationProfile *(*createOptimizationProfile)(void *);
    void *unused2[BY_FAMILY(4, 3, 3)];
    struct IHostMemory *(*buildSerializedNetwork)(void *, struct INetworkDefinition *,
                                                  struct IBuilderConfig *);
};

struct VBuilderConfig_vtable {
    void *unused[BY_FAMILY(11, 23, 23)];
#if TENSORRT_RELEASE < 1100
    void (*setFlag)(void *, enum BuilderFlag);
    void *unused2[13];
#endif
    int32_t (*addOptimizationProfile)(void *, const struct IOptimizationProfile *);
    void *unused3;
    void (*setProfilingVerbosity)(void *, enum ProfilingVerbosity);
    void *unused4[BY_FAMILY(15, 6, 6)];
    void (*setMemoryPoolLimit)(void *, enum MemoryPoolType, size_t);
    void *unused5[3];
    void (*setBuilderOptimizationLevel)(void *, int32_t level);
#ifdef TENSORRT_RTX
    void *unused6[18];
    bool (*setNbComputeCapabilities)(void *, int32_t count);
    void *unused7;
    bool (*setComputeCapability)(void *, enum ComputeCapability, int32_t index);
#endif
};

struct VOptimizationProfile_vtable {
    void *unused[2];
    bool (*setDimensions)(void *, const char *name, enum OptProfileSelector, const struct Dims64 *);
#if TENSORRT_RELEASE < 1100
    void *unused2;
    bool (*setShapeValues)(void *, const char *name, enum OptProfileSelector, const int32_t *,
                           int32_t count);
#endif
#if TENSORRT_RELEASE >= 1011
    void *unused3[5];
    bool (*setShapeValuesV2)(void *, const char *name, enum OptProfileSelector, const int64_t *,
                             int32_t count);
#endif
};

struct VNetworkDefinition_vtable {
    void *unused[12];
    int32_t (*getNbLayers)(void *);
    struct ILayer *(*getLayer)(void *, int32_t index);
    int32_t (*getNbInputs)(void *);
    struct ITensor *(*getInput)(void *, int32_t index);
    void *unused2[BY_FAMILY(53, 50, 48)];
#if TENSORRT_RELEASE == 1008
    void *unused3;
#endif
    bool (*markDebug)(void *, struct ITensor *);
#if TENSORRT_RELEASE >= 1012
    void *unused4[9];
    bool (*markUnfusedTensorsAsDebugTensors)(void *);
#endif
};

struct VTensor_vtable {
    void *unused[3];
    const char *(*getName)(void *);
    void *unused2;
    struct Dims64 (*getDimensions)(void *);
    void *unused3[BY_FAMILY(15, 9, 5)];
    bool (*isShapeTensor)(void *);
};

struct IParser_vtable {
    bool (*parse)(void *, const void *model, size_t size, const char *path);
    void *unused[BY_FAMILY(4, 2, 2)];
    int (*getNbErrors)(void *);
    const struct IParserError *(*getError)(void *, int index);
    void *unused2[2];
    void (*destroy)(void *);
};

struct ILogger_vtable {
#if TENSORRT_RELEASE >= 1100
    VERSIONED_INTERFACE
#endif
    void (*log)(void *, enum Severity, const char *message);
#if TENSORRT_RELEASE < 1100
    DESTRUCTOR
#endif
};

struct IOutputAllocator_vtable {
    VERSIONED_INTERFACE
#ifndef TENSORRT_RTX
    void *(*reallocateOutput)(void *, const char *name, void *current, uint64_t size,
                              uint64_t alignment);
#endif
    void *(*reallocateOutputAsync)(void *, const char *name, void *current, uint64_t size,
                                   uint64_t alignment, struct CUstream_st *);
    void (*notifyShape)(void *, const char *name, const struct Dims64 *);
};
