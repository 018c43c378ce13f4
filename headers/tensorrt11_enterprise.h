/* TensorRT 11, where it differs from TensorRT-RTX. */
#include "tensorrt.h"

struct VNetworkDefinition_vtable {
    void *unused[12];
    int32_t (*getNbLayers)(void *);
    struct ILayer *(*getLayer)(void *, int32_t index);
    int32_t (*getNbInputs)(void *);
    struct ITensor *(*getInput)(void *, int32_t index);
    void *unused2[50];
    bool (*markDebug)(void *, struct ITensor *);
    void *unused3[9];
    bool (*markUnfusedTensorsAsDebugTensors)(void *);
};

struct VTensor_vtable {
    void *unused[3];
    const char *(*getName)(void *);
    void *unused2;
    struct Dims64 (*getDimensions)(void *);
    void *unused3[9];
    bool (*isShapeTensor)(void *);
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
