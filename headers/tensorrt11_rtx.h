/* TensorRT-RTX 1.5 and 1.6, where they differ from TensorRT 11. */
#include "tensorrt.h"

enum ComputeCapability { ComputeCapability_kCURRENT = 1, ComputeCapability_kSM86 = 86 };

struct VBuilderConfig_vtable {
    void *unused[55];
    bool (*setNbComputeCapabilities)(void *, int32_t count);
    void *unused2;
    bool (*setComputeCapability)(void *, enum ComputeCapability, int32_t index);
};

struct VNetworkDefinition_vtable {
    void *unused[12];
    int32_t (*getNbLayers)(void *);
    struct ILayer *(*getLayer)(void *, int32_t index);
    int32_t (*getNbInputs)(void *);
    struct ITensor *(*getInput)(void *, int32_t index);
    void *unused2[48];
    bool (*markDebug)(void *, struct ITensor *);
    void *unused3[9];
    bool (*markUnfusedTensorsAsDebugTensors)(void *);
};

struct VTensor_vtable {
    void *unused[3];
    const char *(*getName)(void *);
    void *unused2;
    struct Dims64 (*getDimensions)(void *);
    void *unused3[5];
    bool (*isShapeTensor)(void *);
};

struct IOutputAllocator_vtable {
    enum APILanguage (*getAPILanguage)(void *);
    struct InterfaceInfo (*getInterfaceInfo)(void *);
    void (*destruct)(void *);
    void (*destroy)(void *);
    void *(*reallocateOutputAsync)(void *, const char *name, void *current, uint64_t size,
                                   uint64_t alignment, struct CUstream_st *);
    void (*notifyShape)(void *, const char *name, const struct Dims64 *);
};
