/* CUDA runtime 13.5. An earlier minor release lacks some of its functions. */
#define CUDART_VERSION 13050
#include "cudart.h"
