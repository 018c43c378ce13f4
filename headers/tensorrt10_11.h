/* What TensorRT 10.11 added. devmem prefers these to the methods that have no V2. */
#include "tensorrt.h"

struct VCudaEngine_vtable {
    void *unused[54];
    const int64_t *(*getProfileTensorValuesV2)(void *, const char *name, int32_t profile,
                                               enum OptProfileSelector);
};

struct VOptimizationProfile_vtable {
    void *unused[10];
    bool (*setShapeValuesV2)(void *, const char *name, enum OptProfileSelector, const int64_t *,
                             int32_t count);
};
