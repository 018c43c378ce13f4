/* TensorRT 10.0 and later. */
#include "tensorrt.h"

enum BuilderFlag { BuilderFlag_kFP16 = 0 };
enum NetworkDefinitionCreationFlag { NetworkDefinitionCreationFlag_kSTRONGLY_TYPED = 1 };

struct VRuntime_vtable {
    void *unused[3];
    struct ICudaEngine *(*deserializeCudaEngine)(void *, const void *plan, size_t size);
    void *unused2[17];
    void (*setEngineHostCodeAllowed)(void *, bool);
    bool (*getEngineHostCodeAllowed)(void *);
};

struct VCudaEngine_vtable {
    void *unused[3];
    int32_t (*getNbLayers)(void *);
    struct IHostMemory *(*serialize)(void *);
    struct IExecutionContext *(*createExecutionContext)(void *,
                                                        enum ExecutionContextAllocationStrategy);
    void *unused2[3];
    const char *(*getName)(void *);
    int32_t (*getNbOptimizationProfiles)(void *);
    const int32_t *(*getProfileTensorValues)(void *, const char *name, int32_t profile,
                                             enum OptProfileSelector);
    void *unused3[6];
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
    void *unused6[10];
    bool (*isDebugTensor)(void *, const char *name);
};

struct VExecutionContext_vtable {
    void *unused[17];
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
};

struct VBuilder_vtable {
    void *unused[7];
    struct IBuilderConfig *(*createBuilderConfig)(void *);
    struct INetworkDefinition *(*createNetworkV2)(void *, uint32_t flags);
    struct IOptimizationProfile *(*createOptimizationProfile)(void *);
    void *unused2[4];
    struct IHostMemory *(*buildSerializedNetwork)(void *, struct INetworkDefinition *,
                                                  struct IBuilderConfig *);
};

struct VBuilderConfig_vtable {
    void *unused[11];
    void (*setFlag)(void *, enum BuilderFlag);
    void *unused2[13];
    int32_t (*addOptimizationProfile)(void *, const struct IOptimizationProfile *);
    void *unused3;
    void (*setProfilingVerbosity)(void *, enum ProfilingVerbosity);
    void *unused4[15];
    void (*setMemoryPoolLimit)(void *, enum MemoryPoolType, size_t);
    void *unused5[3];
    void (*setBuilderOptimizationLevel)(void *, int32_t level);
};

struct VOptimizationProfile_vtable {
    void *unused[2];
    bool (*setDimensions)(void *, const char *name, enum OptProfileSelector, const struct Dims64 *);
    void *unused2;
    bool (*setShapeValues)(void *, const char *name, enum OptProfileSelector, const int32_t *,
                           int32_t count);
};

struct VNetworkDefinition_vtable {
    void *unused[12];
    int32_t (*getNbLayers)(void *);
    struct ILayer *(*getLayer)(void *, int32_t index);
    int32_t (*getNbInputs)(void *);
    struct ITensor *(*getInput)(void *, int32_t index);
    void *unused2[53];
    bool (*markDebug)(void *, struct ITensor *);
};

struct VTensor_vtable {
    void *unused[3];
    const char *(*getName)(void *);
    void *unused2;
    struct Dims64 (*getDimensions)(void *);
    void *unused3[15];
    bool (*isShapeTensor)(void *);
};

struct IParser_vtable {
    bool (*parse)(void *, const void *model, size_t size, const char *path);
    void *unused[4];
    int (*getNbErrors)(void *);
    const struct IParserError *(*getError)(void *, int index);
    void *unused2[2];
    void (*destroy)(void *);
};

struct ILogger_vtable {
    void (*log)(void *, enum Severity, const char *message);
    void (*destruct)(void *);
    void (*destroy)(void *);
};

struct IOutputAllocator_vtable {
    enum APILanguage (*getAPILanguage)(void *);
    struct InterfaceInfo (*getInterfaceInfo)(void *);
    void (*destruct)(void *);
    void (*destroy)(void *);
    void *(*reallocateOutput)(void *, const char *name, void *current, uint64_t size,
                              uint64_t alignment);
    void *(*reallocateOutputAsync)(void *, const char *name, void *current, uint64_t size,
                                   uint64_t alignment, struct CUstream_st *);
    void (*notifyShape)(void *, const char *name, const struct Dims64 *);
};
