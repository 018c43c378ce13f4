/* ONNX Runtime's C API. A release only appends to a table, so an older library has a prefix of it.
 * Paths are `const char *` here. On Windows the library takes wide strings in their place.
 * The structs that a caller fills in or implements are in onnxruntime_structs.h. */
#include <stddef.h>
#include <stdint.h>

#ifndef ORT_API_VERSION
#define ORT_API_VERSION 31
#endif

#include "onnxruntime/basics.h"

#include "onnxruntime/api.h"
#include "onnxruntime/compile.h"
#include "onnxruntime/packages.h"
#include "onnxruntime/plugins.h"

/* The maker has separate headers for these, which some of its packages leave out. */
#ifndef WITHOUT_PROVIDERS
#include "onnxruntime/providers.h"
#endif
#ifndef WITHOUT_TRAINING
#include "onnxruntime/training.h"
#endif

struct OrtApiBase {
    const OrtApi *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
};

const OrtApiBase *OrtGetApiBase(void);

OrtStatus *OrtSessionOptionsAppendExecutionProvider_CUDA(OrtSessionOptions *, int device_id);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_ROCM(OrtSessionOptions *, int device_id);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_MIGraphX(OrtSessionOptions *, int device_id);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_Dnnl(OrtSessionOptions *, int use_arena);
OrtStatus *OrtSessionOptionsAppendExecutionProvider_Tensorrt(OrtSessionOptions *, int device_id);
