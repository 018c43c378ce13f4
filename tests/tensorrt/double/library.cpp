/* Lays the methods out as the release's tables have them, and exports the C functions. */
#include <cstdio>
#include <dlfcn.h>
#include <type_traits>
#include <utility>

#include "builder.h"
#include "engine.h"

template <int slot> static long undeclared() {
    return double_fault(("a call of undeclared slot " + std::to_string(slot)).c_str()), 0;
}

template <int... slots> static void clear(Table &table, std::integer_sequence<int, slots...>) {
    ((table.slots[slots] = (void *)undeclared<slots>), ...);
}

template <class Class> static void place(size_t offset, void *thunk) {
    Table &table = table_of<Class>;
    if (!table.slots[0]) clear(table, std::make_integer_sequence<int, SLOTS>());
    table.slots[offset / sizeof thunk] = thunk;
}

/* A function's type with `int` for each enum, since each layout has enums of its own. */
template <class Type> using Plain = std::conditional_t<std::is_enum_v<Type>, int, Type>;
template <class Result, class... Arguments>
auto plain(Result (*)(Arguments...)) -> Result (*)(Plain<Arguments>...);

#define SLOT(method)                                                                               \
    if constexpr (requires(Vtable it) { it.method; }) {                                            \
        using Ours = Thunk<&Class::method>;                                                        \
        using Declared = decltype(plain(Vtable().method));                                         \
        static_assert(std::is_same_v<Declared, decltype(plain(Ours::call))>);                      \
        static char name[80];                                                                      \
        Ours::name = strcat(strcpy(name, kind), "::" #method);                                     \
        place<Class>(offsetof(Vtable, method), (void *)Ours::call);                                \
    }
#define METHODS(Name, slots)                                                                       \
    template <class Vtable> static void lay_##Name() {                                             \
        using Class = I##Name;                                                                     \
        const char *kind = #Name;                                                                  \
        slots                                                                                      \
    }

METHODS(HostMemory, SLOT(data) SLOT(size) SLOT(type))
METHODS(EngineInspector, SLOT(getLayerInformation) SLOT(getEngineInformation))
METHODS(Layer, SLOT(getNbOutputs) SLOT(getOutput))
METHODS(ParserError, SLOT(desc) SLOT(nodeName) SLOT(nodeOperator))
METHODS(Parser, SLOT(parse) SLOT(getNbErrors) SLOT(getError) SLOT(destroy))
METHODS(Tensor, SLOT(getName) SLOT(getDimensions) SLOT(isShapeTensor))
METHODS(OptimizationProfile, SLOT(setDimensions) SLOT(setShapeValues) SLOT(setShapeValuesV2))
METHODS(Runtime,
        SLOT(deserializeCudaEngine) SLOT(setEngineHostCodeAllowed) SLOT(getEngineHostCodeAllowed))
METHODS(NetworkDefinition, SLOT(getNbLayers) SLOT(getLayer) SLOT(getNbInputs) SLOT(getInput)
        SLOT(markDebug) SLOT(markUnfusedTensorsAsDebugTensors))
METHODS(Builder, SLOT(createBuilderConfig) SLOT(createNetworkV2) SLOT(createOptimizationProfile)
        SLOT(buildSerializedNetwork))
METHODS(BuilderConfig, SLOT(setFlag) SLOT(addOptimizationProfile) SLOT(setProfilingVerbosity)
        SLOT(setMemoryPoolLimit) SLOT(setBuilderOptimizationLevel) SLOT(setNbComputeCapabilities)
        SLOT(setComputeCapability))
METHODS(CudaEngine, SLOT(getNbLayers) SLOT(serialize) SLOT(createExecutionContext) SLOT(getName)
        SLOT(getNbOptimizationProfiles) SLOT(getProfileTensorValues) SLOT(createEngineInspector)
        SLOT(getTensorShape) SLOT(getTensorDataType) SLOT(getTensorLocation)
        SLOT(isShapeInferenceIO) SLOT(getTensorIOMode) SLOT(getProfileShape) SLOT(getNbIOTensors)
        SLOT(getIOTensorName) SLOT(getTensorFormatV2) SLOT(isDebugTensor)
        SLOT(getProfileTensorValuesV2) SLOT(getAliasedInputTensor))
METHODS(ExecutionContext, SLOT(setOptimizationProfileAsync) SLOT(setInputShape) SLOT(getTensorShape)
        SLOT(setTensorAddress) SLOT(inferShapes) SLOT(setOutputAllocator) SLOT(getMaxOutputSize)
        SLOT(enqueueV3) SLOT(setDebugListener) SLOT(setTensorDebugState) SLOT(getDebugState)
        SLOT(setAllTensorsDebugState) SLOT(setUnfusedTensorsDebugState)
        SLOT(getUnfusedTensorsDebugState))

#define LAY(layout, Name) lay_##Name<layout::V##Name##_vtable>()
#define LAY_IF_PLAYED(major, minor, it)                                                            \
    if (release_major == major && release_minor == minor)                                          \
        LAY(it, Runtime), LAY(it, CudaEngine), LAY(it, ExecutionContext), LAY(it, Builder),        \
            LAY(it, BuilderConfig), LAY(it, OptimizationProfile), LAY(it, NetworkDefinition),      \
            LAY(it, Tensor), lay_Parser<it::IParser_vtable>();

static struct Library {
    Library() {
        Dl_info self;
        dladdr((void *)begin, &self);
        string path = self.dli_fname;
        path.resize(path.rfind('/'));
        sscanf(path.c_str() + path.rfind('/'), "/%d.%d", &release_major, &release_minor);

        LAY(, HostMemory), LAY(, EngineInspector), LAY(, Layer);
        lay_ParserError<IParserError_vtable>();
        EACH_RELEASE(LAY_IF_PLAYED)
        /* getEngine, which only NVIDIA's bindings call. */
        Object *(*engine_of)(Inner *) = [](Inner *context) { return context->owner->parent; };
        place<IExecutionContext>(7 * sizeof(void *), (void *)engine_of);
    }
    ~Library() {
        if (logger && troubled_method == "unload") say(Severity_kWARNING, "after Python has gone");
    }
} library;

template <class Class> static void *create(const char *name, void *given, int32_t version) {
    if (version / 100 != getInferLibVersion() / 100) double_fault("the wrong version was passed");
    logger = logger ?: given;
    if (release_major != 10) static_cast<Logger11 *>(given)->expect("ILogger");
    return begin(name) ? new Class : (void *)0x228; /* as the lean library does */
}

extern "C" {
int32_t getInferLibVersion() { return release_major * 10000 + release_minor * 100 + 1; }
int32_t getInferLibMajorVersion() { return release_major; }
int32_t getInferLibMinorVersion() { return release_minor; }
int32_t getInferLibPatchVersion() { return 1; }
int32_t getInferLibBuildVersion() { return 99; }
int getNvOnnxParserVersion() { return 100; }

void *createInferRuntime_INTERNAL(void *logger, int32_t version) {
    return create<IRuntime>("::createInferRuntime", logger, version);
}
void *createInferBuilder_INTERNAL(void *logger, int32_t version) {
    return create<IBuilder>("::createInferBuilder", logger, version);
}
void *createNvOnnxParser_INTERNAL(void *network, void *, int) {
    return &(new IParser((INetworkDefinition *)network))->inner;
}
bool initLibNvInferPlugins(void *given, const char *) {
    return logger = logger ?: given, begin("::initLibNvInferPlugins");
}

/* NVIDIA's bindings do not load without these. */
void *createInferRefitter_INTERNAL() { return nullptr; }
void *createNvOnnxParserRefitter_INTERNAL() { return nullptr; }
void *getBuilderPluginRegistry() { return nullptr; }
void *getPluginRegistry() { return nullptr; }

/* The next call of `method` goes wrong: see `begin`. */
void double_trouble(const char *method, const char *how) {
    troubled_method = method, trouble = how;
}

/* The methods called since this was, one a line. */
const char *double_take_trace() {
    static string taken;
    std::lock_guard guard(books);
    return (taken = std::exchange(trace, "")).c_str();
}
}
