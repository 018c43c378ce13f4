/* CUDA runtime 12.9. An earlier minor release lacks some of its functions. */
#define CUDART_VERSION 12090
#include "cudart.h"
