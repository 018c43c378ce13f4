/* A custom-op library with one operator: test.Triple, y = 3 * x. */
#include <onnxruntime_c_api.h>

static const OrtApi *api;

static void *create(const OrtCustomOp *op, const OrtApi *given, const OrtKernelInfo *info) {
    return &api;
}
static void destroy(void *kernel) {}
static const char *name(const OrtCustomOp *op) { return "Triple"; }
static const char *provider(const OrtCustomOp *op) { return NULL; }
static size_t one(const OrtCustomOp *op) { return 1; }
static ONNXTensorElementDataType type(const OrtCustomOp *op, size_t index) {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
}

static void compute(void *kernel, OrtKernelContext *context) {
    const OrtValue *input;
    OrtValue *output;
    int64_t length = 1;
    float *x, *y;
    if (api->KernelContext_GetInput(context, 0, &input) ||
        api->KernelContext_GetOutput(context, 0, &length, 1, &output) ||
        api->GetTensorMutableData((OrtValue *)input, (void **)&x) ||
        api->GetTensorMutableData(output, (void **)&y))
        abort();
    *y = 3 * *x;
}

static OrtCustomOpInputOutputCharacteristic required(const OrtCustomOp *op, size_t index) {
    return INPUT_OUTPUT_REQUIRED;
}

/* An early version of the struct, which has few members to fill in. */
static const OrtCustomOp triple = {
    .version = 8, .CreateKernel = create, .KernelDestroy = destroy, .KernelCompute = compute,
    .GetName = name, .GetExecutionProviderType = provider, .GetInputTypeCount = one,
    .GetOutputTypeCount = one, .GetInputType = type, .GetOutputType = type,
    .GetInputCharacteristic = required, .GetOutputCharacteristic = required};

OrtStatus *RegisterCustomOps(OrtSessionOptions *options, const OrtApiBase *base) {
    OrtCustomOpDomain *domain;
    api = base->GetApi(8);
    OrtStatus *status = api->CreateCustomOpDomain("test", &domain);
    if (!status) status = api->CustomOpDomain_Add(domain, &triple);
    return status ? status : api->AddCustomOpDomain(options, domain);
}
