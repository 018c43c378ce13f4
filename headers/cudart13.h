/* What is particular to CUDA runtime 13. */
#include "cudart.h"

struct cudaDeviceProp { char name[256]; unsigned long long unused[94]; };
struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    long unused[8];
};

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *, int device);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *, const void *);
cudaError_t cudaStreamGetDevice(cudaStream_t, int *);
