/* What TensorRT 11 and TensorRT-RTX share. */
#include "tensorrt.h"

/* Later releases of TensorRT 10 have these too. */
#define DataType_kFP4 10
#define DataType_kE8M0 11

struct VRuntime_vtable {
    void *unused[3];
    struct ICudaEngine *(*deserializeCudaEngine)(void *, const void *plan, size_t size);
    void *unused2[16];
    void (*setEngineHostCodeAllowed)(void *, bool);
    bool (*getEngineHostCodeAllowed)(void *);
};

struct VCudaEngine_vtable {
    void *unused[3];
    int32_t (*getNbLayers)(void *);
    struct IHostMemory *(*serialize)(void *);
    struct IExecutionContext *(*createExecutionContext)(void *,
                                                        enum ExecutionContextAllocationStrategy);
    void *unused2;
    const char *(*getName)(void *);
    int32_t (*getNbOptimizationProfiles)(void *);
    void *unused3[5];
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
    void *unused6[6];
    bool (*isDebugTensor)(void *, const char *name);
    void *unused7[6];
    const int64_t *(*getProfileTensorValuesV2)(void *, const char *name, int32_t profile,
                                               enum OptProfileSelector);
    void *unused8[3];
    const char *(*getAliasedInputTensor)(void *, const char *name);
};

struct VExecutionContext_vtable {
    void *unused[16];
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
    void *unused9[3];
    bool (*setUnfusedTensorsDebugState)(void *, bool);
    bool (*getUnfusedTensorsDebugState)(void *);
};

struct VBuilder_vtable {
    void *unused[5];
    struct IBuilderConfig *(*createBuilderConfig)(void *);
    struct INetworkDefinition *(*createNetworkV2)(void *, uint32_t flags);
    struct IOptimizationProfile *(*createOptimizationProfile)(void *);
    void *unused2[3];
    struct IHostMemory *(*buildSerializedNetwork)(void *, struct INetworkDefinition *,
                                                  struct IBuilderConfig *);
};

struct VBuilderConfig_vtable {
    void *unused[23];
    int32_t (*addOptimizationProfile)(void *, const struct IOptimizationProfile *);
    void *unused2;
    void (*setProfilingVerbosity)(void *, enum ProfilingVerbosity);
    void *unused3[6];
    void (*setMemoryPoolLimit)(void *, enum MemoryPoolType, size_t);
    void *unused4[3];
    void (*setBuilderOptimizationLevel)(void *, int32_t level);
};

struct VOptimizationProfile_vtable {
    void *unused[2];
    bool (*setDimensions)(void *, const char *name, enum OptProfileSelector, const struct Dims64 *);
    void *unused2[5];
    bool (*setShapeValuesV2)(void *, const char *name, enum OptProfileSelector, const int64_t *,
                             int32_t count);
};

struct IParser_vtable {
    bool (*parse)(void *, const void *model, size_t size, const char *path);
    void *unused[2];
    int (*getNbErrors)(void *);
    const struct IParserError *(*getError)(void *, int index);
    void *unused2[2];
    void (*destroy)(void *);
};

struct ILogger_vtable {
    enum APILanguage (*getAPILanguage)(void *);
    struct InterfaceInfo (*getInterfaceInfo)(void *);
    void (*destruct)(void *);
    void (*destroy)(void *);
    void (*log)(void *, enum Severity, const char *message);
};
