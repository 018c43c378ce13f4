/* TensorRT 10.11. */
#define TENSORRT_RELEASE 1011
#include "tensorrt/vtables.h"
