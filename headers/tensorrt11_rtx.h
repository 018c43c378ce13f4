/* TensorRT-RTX from 1.5 on. */
#define TENSORRT_RELEASE 1100
#define TENSORRT_RTX 105
#include "tensorrt/vtables.h"
