/* TensorRT 10.8 alone. */
#define TENSORRT_RELEASE 1008
#include "tensorrt/vtables.h"
