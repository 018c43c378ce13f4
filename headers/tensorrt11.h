/* TensorRT from 11.0 on. */
#define TENSORRT_RELEASE 1100
#include "tensorrt/vtables.h"
