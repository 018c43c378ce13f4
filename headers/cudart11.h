/* CUDA runtime 11.8. */
#define CUDART_VERSION 11080
#include "cudart.h"
