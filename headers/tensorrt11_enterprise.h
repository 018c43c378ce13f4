/* Another name for tensorrt11.h. */
#define TENSORRT_RELEASE 1100
#include "tensorrt/vtables.h"
