/* A provider plugin for an imaginary NPU, whose memory is really the host's.
 *
 * It takes each Neg node, and compiles it to an EPContext node. Its result is multiplied by the
 * dynamic option "scale", so that a test can tell it from the CPU's. That scale is also its
 * compiled data, which goes to the options' write function and comes from their read function. */
#include <stdlib.h>
#include <string.h>

#include "onnxruntime_structs.h"

#define NAME "TestExecutionProvider"
#define VENDOR 0xBEEF
#define VERSION 24
#define TRY(call) do { OrtStatus *status = (call); if (status) return status; } while (0)

static const OrtApi *api;
static const OrtEpApi *ep_api;
static int has_callbacks;
static OrtMemoryInfo *memory;
int live_streams, found_output;

typedef struct {
    OrtEp base;
    OrtNodeComputeInfo compute;
    float scale;
    int saves_context, captures, has_run;
    OrtEpContextConfig *config;
} Provider;

/* Memory and streams */

static void *allocate(OrtAllocator *self, size_t size) { return malloc(size); }
static void deallocate(OrtAllocator *self, void *block) { free(block); }
static const OrtMemoryInfo *info(const OrtAllocator *self) { return memory; }
static OrtAllocator allocator = {VERSION, allocate, deallocate, info, allocate};

static OrtStatus *create_allocator(OrtEpFactory *self, const OrtMemoryInfo *wanted,
                                   const OrtKeyValuePairs *options, OrtAllocator **result) {
    *result = &allocator;
    return NULL;
}
static void release_allocator(OrtEpFactory *self, OrtAllocator *it) {}

static void release_transfer(OrtDataTransferImpl *self) {}
static _Bool can_copy(const OrtDataTransferImpl *self, const OrtMemoryDevice *from,
                      const OrtMemoryDevice *to) {
    return ep_api->MemoryDevice_GetVendorId(from) == VENDOR
        || ep_api->MemoryDevice_GetVendorId(to) == VENDOR;
}
static OrtStatus *copy(OrtDataTransferImpl *self, const OrtValue **from, OrtValue **to,
                       OrtSyncStream **streams, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const void *source;
        void *target;
        size_t size;
        TRY(api->GetTensorData(from[i], &source));
        TRY(api->GetTensorMutableData(to[i], &target));
        TRY(api->GetTensorSizeInBytes(from[i], &size));
        memcpy(target, source, size);
    }
    return NULL;
}
static OrtDataTransferImpl transfer = {VERSION, release_transfer, can_copy, copy};

static OrtStatus *create_transfer(OrtEpFactory *self, OrtDataTransferImpl **result) {
    *result = &transfer;
    return NULL;
}

static OrtStatus *succeed() { return NULL; }
static OrtStatus *create_notification(OrtSyncStreamImpl *self, OrtSyncNotificationImpl **result) {
    *result = malloc(sizeof **result);
    **result = (OrtSyncNotificationImpl){VERSION, (void *)free, (void *)succeed, (void *)succeed,
                                         (void *)succeed};
    return NULL;
}
static void release_stream(OrtSyncStreamImpl *self) { live_streams--, free(self); }
static void *stream_handle(OrtSyncStreamImpl *self) { return &live_streams; }
static _Bool is_stream_aware(const OrtEpFactory *self) { return 1; }
static OrtStatus *create_stream(OrtEpFactory *self, const OrtMemoryDevice *device,
                                const OrtKeyValuePairs *options, OrtSyncStreamImpl **result) {
    *result = malloc(sizeof **result);
    **result = (OrtSyncStreamImpl){VERSION, release_stream, stream_handle, create_notification,
                                   (void *)succeed, (void *)succeed};
    live_streams++;
    return NULL;
}

/* Compiling and running */

static OrtStatus *create_state(OrtNodeComputeInfo *self, OrtNodeComputeContext *context,
                               void **state) {
    *state = (char *)self - offsetof(Provider, compute);
    return NULL;
}
static void release_state(OrtNodeComputeInfo *self, void *state) {}

static OrtStatus *compute(OrtNodeComputeInfo *self, void *state, OrtKernelContext *context) {
    const OrtValue *input;
    OrtValue *output = NULL;
    const float *x;
    float *y;
    size_t size;
    if (!((Provider *)state)->scale) return api->CreateStatus(ORT_EP_FAIL, "a scale of 0");
    TRY(api->KernelContext_GetInput(context, 0, &input));
    TRY(api->GetTensorSizeInBytes(input, &size));
    int64_t length = size / sizeof *x;
    if (has_callbacks) TRY(api->KernelContext_GetPreallocatedOutput(context, 0, &output));
    found_output = output != NULL;
    if (!output) TRY(api->KernelContext_GetOutput(context, 0, &length, 1, &output));
    TRY(api->GetTensorData(input, (const void **)&x));
    TRY(api->GetTensorMutableData(output, (void **)&y));
    for (int64_t i = 0; i < length; i++) y[i] = -x[i] * ((Provider *)state)->scale;
    ((Provider *)state)->has_run = 1;
    return NULL;
}

static OrtStatus *claim_nodes(OrtEp *self, const OrtGraph *graph, OrtEpGraphSupportInfo *support) {
    size_t count;
    TRY(api->Graph_GetNumNodes(graph, &count));
    const OrtNode *nodes[count + 1];
    TRY(api->Graph_GetNodes(graph, nodes, count));
    for (size_t i = 0; i < count; i++) {
        const char *type;
        TRY(api->Node_GetOperatorType(nodes[i], &type));
        if (!strcmp(type, "Neg") || !strcmp(type, "EPContext"))
            TRY(ep_api->EpGraphSupportInfo_AddNodesToFuse(support, &nodes[i], 1, NULL));
    }
    return NULL;
}

static OrtStatus *make_context_node(const OrtNode *fused, OrtNode **result) {
    const OrtValueInfo *x, *y;
    const char *name, *input, *output;
    OrtOpAttr *source;
    TRY(api->Node_GetName(fused, &name));
    TRY(api->Node_GetInputs(fused, &x, 1));
    TRY(api->Node_GetOutputs(fused, &y, 1));
    TRY(api->GetValueInfoName(x, &input));
    TRY(api->GetValueInfoName(y, &output));
    TRY(api->CreateOpAttr("source", NAME, strlen(NAME), ORT_OP_ATTR_STRING, &source));
    return api->GetModelEditorApi()->CreateNode("EPContext", "com.microsoft", name, &input, 1,
                                                &output, 1, &source, 1, result);
}

static OrtStatus *read_scale(Provider *it, OrtAllocator *from) {
    OrtReadNamedBufferFunc read = NULL;
    void *state, *data;
    size_t size;
    if (it->config) TRY(ep_api->EpContextConfigGetEpContextDataReadFunc(it->config, &read, &state));
    if (!read) return NULL;
    if (!from) TRY(api->GetAllocatorWithDefaultOptions(&from));
    TRY(read(state, "scale.bin", from, &data, &size));
    if (size == sizeof it->scale) memcpy(&it->scale, data, size);
    if (data) from->Free(from, data);
    return NULL;
}

static OrtStatus *write_scale(Provider *it) {
    OrtWriteNamedBufferFunc write = NULL;
    void *state;
    if (it->config)
        TRY(ep_api->EpContextConfigGetEpContextDataWriteFunc(it->config, &write, &state));
    return write ? write(state, "scale.bin", &it->scale, sizeof it->scale) : NULL;
}

static OrtStatus *callback_support(const OrtEp *self, uint32_t *flags) {
    *flags = OrtEpContextDataCallbackSupportFlags_READ | OrtEpContextDataCallbackSupportFlags_WRITE;
    return NULL;
}

static OrtStatus *compile(OrtEp *self, const OrtGraph **graphs, const OrtNode **fused, size_t count,
                          OrtNodeComputeInfo **computes, OrtNode **contexts) {
    TRY(read_scale((Provider *)self, NULL));
    TRY(write_scale((Provider *)self));
    for (size_t i = 0; i < count; i++) {
        computes[i] = &((Provider *)self)->compute;
        if (((Provider *)self)->saves_context) TRY(make_context_node(fused[i], &contexts[i]));
    }
    return NULL;
}
static void release_computes(OrtEp *self, OrtNodeComputeInfo **computes, size_t count) {}

static OrtStatus *set_options(OrtEp *self, const char *const *keys, const char *const *values,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(keys[i], "scale")) ((Provider *)self)->scale = atof(values[i]);
        if (!strcmp(keys[i], "read"))
            TRY(read_scale((Provider *)self, strcmp(values[i], "device") ? NULL : &allocator));
    }
    return NULL;
}

/* A replay does nothing, so that a test can tell it from a run. */
static _Bool captures(const OrtEp *self) { return ((Provider *)self)->captures; }
static _Bool is_captured(const OrtEp *self, int graph) { return ((Provider *)self)->has_run; }
static OrtStatus *release_graph(OrtEp *self, int graph) {
    ((Provider *)self)->has_run = 0;
    return NULL;
}

static const char *name() { return NAME; }
static const char *compatibility_info(OrtEp *self, const OrtGraph *graph) { return "revision 1"; }

/* The factory */

static OrtStatus *create_provider(OrtEpFactory *self, const OrtHardwareDevice *const *devices,
                                  const OrtKeyValuePairs *const *metadata, size_t count,
                                  const OrtSessionOptions *options, const OrtLogger *logger,
                                  OrtEp **result) {
    Provider *it = malloc(sizeof *it);
    *it = (Provider){
        {.ort_version_supported = has_callbacks ? 31 : 27, .GetName = (void *)name,
         .GetCapability = claim_nodes, .GetEpContextDataCallbackSupport = callback_support,
         .Compile = compile, .ReleaseNodeComputeInfos = release_computes,
         .SetDynamicOptions = set_options, .GetCompiledModelCompatibilityInfo = compatibility_info,
         .IsGraphCaptureEnabled = captures, .IsGraphCaptured = is_captured,
         .ReplayGraph = (void *)succeed, .ReleaseCapturedGraph = release_graph},
        {VERSION, create_state, compute, release_state},
        10,
    };
    *result = &it->base;
    if (has_callbacks) TRY(ep_api->SessionOptionsGetEpContextConfig(options, &it->config));
    TRY(api->HasSessionConfigEntry(options, "test.enableGraphCapture", &it->captures));
    return api->HasSessionConfigEntry(options, "ep.context_enable", &it->saves_context);
}
static void release_provider(OrtEpFactory *self, OrtEp *it) {
    if (has_callbacks) ep_api->ReleaseEpContextConfig(((Provider *)it)->config);
    free(it);
}

static OrtStatus *offer_device(OrtEpFactory *self, const OrtHardwareDevice *const *hardware,
                               size_t count, OrtEpDevice **devices, size_t most, size_t *offered) {
    *offered = 1;
    TRY(ep_api->CreateEpDevice(self, hardware[0], NULL, NULL, devices));
    return ep_api->EpDevice_AddAllocatorInfo(devices[0], memory);
}

static OrtStatus *validate(OrtEpFactory *self, const OrtHardwareDevice *const *devices,
                           size_t count, const char *noted, OrtCompiledModelCompatibility *result) {
    *result = strcmp(noted, "revision 1") ? OrtCompiledModelCompatibility_EP_UNSUPPORTED
                                          : OrtCompiledModelCompatibility_EP_SUPPORTED_OPTIMAL;
    return NULL;
}

static OrtStatus *explain(OrtEpFactory *self, const OrtHardwareDevice *device,
                          OrtDeviceEpIncompatibilityDetails *details) {
    return ep_api->DeviceEpIncompatibilityDetails_SetDetails(details, 1, 7, "an old driver");
}

static uint32_t vendor_id(const OrtEpFactory *self) { return VENDOR; }
static const char *version(const OrtEpFactory *self) { return "1.0.0"; }

static OrtEpFactory factory = {
    VERSION, (void *)name, (void *)name, offer_device, create_provider, release_provider, vendor_id,
    version, validate, create_allocator, release_allocator, create_transfer, is_stream_aware,
    create_stream, explain,
};

OrtStatus *CreateEpFactories(const char *registered_as, const OrtApiBase *base,
                             const OrtLogger *logger, OrtEpFactory **factories, size_t most,
                             size_t *count) {
    api = base->GetApi(VERSION);
    ep_api = api->GetEpApi();
    has_callbacks = atoi(base->GetVersionString() + strlen("1.")) >= 31;
    factories[0] = &factory;
    *count = 1;
    return api->CreateMemoryInfo_V2("TestNpu", OrtMemoryInfoDeviceType_NPU, VENDOR, 0,
                                    OrtDeviceMemoryType_DEFAULT, 0, OrtDeviceAllocator, &memory);
}

OrtStatus *ReleaseEpFactory(OrtEpFactory *it) {
    api->ReleaseMemoryInfo(memory);
    return NULL;
}
