/* What is particular to CUDA runtime 11.8. */
#include "cudart.h"

struct cudaDeviceProp { char name[256]; unsigned long long unused[59]; };
struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *, int device);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *, const void *);
