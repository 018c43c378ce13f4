/* What TensorRT 10.15 added. */
#include "tensorrt.h"

struct VCudaEngine_vtable {
    void *unused[58];
    const char *(*getAliasedInputTensor)(void *, const char *name);
};
