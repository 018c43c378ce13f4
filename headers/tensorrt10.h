/* TensorRT from 10.0 on. */
#define TENSORRT_RELEASE 1000
#include "tensorrt/vtables.h"
