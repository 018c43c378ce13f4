/* What TensorRT 10.12 added. */
#include "tensorrt.h"

struct VExecutionContext_vtable {
    void *unused[51];
    bool (*setUnfusedTensorsDebugState)(void *, bool);
    bool (*getUnfusedTensorsDebugState)(void *);
};

struct VNetworkDefinition_vtable {
    void *unused[79];
    bool (*markUnfusedTensorsAsDebugTensors)(void *);
};
