/* TensorRT from 10.12 on. */
#define TENSORRT_RELEASE 1012
#include "tensorrt/vtables.h"
