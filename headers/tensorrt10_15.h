/* TensorRT from 10.15 on. */
#define TENSORRT_RELEASE 1015
#include "tensorrt/vtables.h"
