/* What is particular to CUDA runtime 12. */
#include "cudart.h"

struct cudaDeviceProp { char name[256]; unsigned long long unused[97]; };
struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

cudaError_t cudaGetDeviceProperties_v2(struct cudaDeviceProp *, int device);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *, const void *);
cudaError_t cudaStreamGetDevice(cudaStream_t, int *); /* from 12.8 */
