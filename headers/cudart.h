/* The CUDA runtime, apart from graphics interop, textures and surfaces.
 * By itself this gives what is the same in 11.8, 12 and 13. Each of cudart11.h, cudart12.h and
 * cudart13.h gives the whole of one version. */
#include <stddef.h>
#include <stdint.h>

#define IN_CUDA(first, last) (first <= CUDART_VERSION / 1000 && CUDART_VERSION / 1000 <= last)

#include "cudart/errors.h"
#include "cudart/flags.h"
#include "cudart/enums.h"
#include "cudart/common_types.h"
#include "cudart/versioned_types.h"

#include "cudart/copies.h"
#include "cudart/devices.h"
#include "cudart/graphs.h"
#include "cudart/kernels.h"
#include "cudart/memory.h"
#include "cudart/sharing.h"
#include "cudart/streams.h"
