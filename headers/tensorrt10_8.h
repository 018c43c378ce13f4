/* TensorRT 10.8 alone, which has one more slot before this one. */
#include "tensorrt.h"

struct VNetworkDefinition_vtable {
    void *unused[70];
    bool (*markDebug)(void *, struct ITensor *);
};
