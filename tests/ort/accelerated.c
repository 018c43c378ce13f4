/* The real library, at REAL_LIBRARY, as if it had been built with providers for other hardware.
 * Each way to add one prints what it was given, and adds nothing. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "onnxruntime.h"

#define SAY(...) (printf(__VA_ARGS__), fflush(stdout), (OrtStatus *)NULL)
#define P(name) #name "ExecutionProvider"

static const OrtApiBase *real;
static OrtApiBase base;
static OrtApi table;
static char *names[] = {P(ACL), P(ArmNN), P(CANN), P(CoreML), P(CUDA), P(Dnnl), P(Nnapi),
                        P(NvTensorRTRTX), P(Rknpu), P(ROCM), P(VSINPU), P(CPU)};

static OrtStatus *list(char ***result, int *count) {
    *result = names;
    *count = sizeof names / sizeof *names;
    return NULL;
}
static OrtStatus *ignore() { return NULL; }
static OrtStatus *create(void **result) { *result = names; return NULL; }
static OrtStatus *update(void *options, char **keys, char **values, size_t count) {
    for (size_t i = 0; i < count; i++) (void)SAY("%s=%s ", keys[i], values[i]);
    return NULL;
}
static OrtStatus *by_name(void *options, char *name, char **keys, char **values, size_t count) {
    return update(options, keys, values, count), SAY("named %s\n", name);
}

#define WITH_OBJECT(name) static OrtStatus *add_##name() { return SAY(#name "\n"); }
WITH_OBJECT(CANN) WITH_OBJECT(CUDA) WITH_OBJECT(Dnnl) WITH_OBJECT(ROCM)
#define REPLACE(name, suffix) \
    table.Create##name##ProviderOptions = (void *)create, \
    table.Update##name##ProviderOptions = (void *)update, \
    table.Release##name##ProviderOptions = (void *)ignore, \
    table.SessionOptionsAppendExecutionProvider_##name##suffix = (void *)add_##name

#define EXPORTED(name, ...) \
    OrtStatus *OrtSessionOptionsAppendExecutionProvider_##name(OrtSessionOptions *options, ##__VA_ARGS__)
EXPORTED(ACL, _Bool fast) { return SAY("ACL %d\n", fast); }
EXPORTED(ArmNN, int arena) { return SAY("ArmNN %d\n", arena); }
EXPORTED(CoreML, uint32_t flags) { return SAY("CoreML %u\n", flags); }
EXPORTED(Nnapi, uint32_t flags) { return SAY("Nnapi %u\n", flags); }
EXPORTED(Rknpu) { return SAY("Rknpu\n"); }
EXPORTED(VSINPU) { return SAY("VSINPU\n"); }

static const OrtApi *get_api(uint32_t version) {
    table = *real->GetApi(version);
    table.GetAvailableProviders = list;
    table.ReleaseAvailableProviders = (void *)ignore;
    table.SessionOptionsAppendExecutionProvider = (void *)by_name;
    REPLACE(CANN, ), REPLACE(CUDA, _V2), REPLACE(Dnnl, ), REPLACE(ROCM, );
    return &table;
}

const OrtApiBase *OrtGetApiBase(void) {
    const OrtApiBase *(*get)(void) = dlsym(dlopen(getenv("REAL_LIBRARY"), RTLD_NOW), "OrtGetApiBase");
    real = get();
    base = (OrtApiBase){get_api, real->GetVersionString};
    return &base;
}
