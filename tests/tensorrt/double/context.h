/* Execution. As in TensorRT, nothing checks the size of what is bound. */
#pragma once
#include "networks.h"

/* Some memory on the device that was current at first, whose free checks how it was used. */
struct OnDevice : Object {
    int device = current_device();
    char *memory;

    OnDevice(Table &table, Object *parent) : Object(table, parent) {
        cudaMalloc((void **)&memory, 1024);
    }
    ~OnDevice() { cudaFree(memory); }
    void expect_current() {
        if (current_device() != device) double_fault("TensorRT was called on the wrong device");
    }
};

struct IExecutionContext : OnDevice {
    const Plan &plan;
    const std::vector<Port> &ports = plan.network().ports;
    int profile = 0;
    Dims64 shapes[MOST];
    void *addresses[MOST] = {};
    IOutputAllocator *allocator = nullptr;
    IDebugListener *listener = nullptr;
    bool debugs[MOST] = {}, debugs_unfused = false;
    std::atomic<bool> is_enqueueing = false;

    IExecutionContext(Object *engine, const Plan &plan)
        : OnDevice(table_of<IExecutionContext>, engine), plan(plan) {
        forget_shapes();
    }
    void forget_shapes() {
        for (size_t i = 0; i < ports.size(); i++) shapes[i] = ports[i].shape;
    }
    int port(const char *name) {
        if (is_enqueueing) double_fault("a context was used during its enqueueV3");
        return plan.port(name);
    }
    bool fits(int index, const Dims64 &numbers) {
        auto &bounds = plan.profiles[profile].bounds[index];
        for (int i = 0; i < numbers.nbDims; i++)
            if (numbers.d[i] < bounds[0].d[i] || numbers.d[i] > bounds[2].d[i])
                return refuse(string(ports[index].name) + " is outside its profile");
        return true;
    }

    bool setOptimizationProfileAsync(int32_t index, cudaStream_t stream) {
        expect_current();
        cudaMemsetAsync(memory, 0, 4, stream);
        return profile = index, forget_shapes(), true;
    }
    bool setInputShape(const char *name, const Dims64 *shape) {
        expect_current();
        return fits(port(name), *shape) && (shapes[port(name)] = *shape, true);
    }
    Dims64 shape_of(int index) {
        if (ports[index].is_input) return shapes[index];
        if (plan.kind == PAIR && shapes[0].d[0] != shapes[1].d[0])
            return refuse("a and b must have equal dimensions", 7), Dims64{-1};
        if (plan.kind == PAIR) return shapes[0];
        if (plan.kind != FILL || !addresses[1]) return shapes[index];
        Dims64 length = {1, {*(int64_t *)addresses[1]}};
        return fits(1, length) ? length : Dims64{-1};
    }
    Dims64 getTensorShape(const char *name) { return expect_current(), shape_of(port(name)); }
    int64_t getMaxOutputSize(const char *name) {
        expect_current();
        return plan.kind == NONZERO ? 32 : bytes_of(shape_of(port(name)), ports[port(name)].type);
    }
    bool setTensorAddress(const char *name, void *address) {
        if ((size_t)address % 256) double_fault("a tensor is not aligned to 256 bytes");
        if (address && addresses[port(name)] && !ports[port(name)].is_shape)
            double_fault("a tensor was bound again without being unbound, which a DLA needs");
        return addresses[port(name)] = address, true;
    }
    int32_t inferShapes(int32_t, const char **) {
        expect_current();
        if (plan.kind == MEASURE) *(int64_t *)addresses[1] = 4;
        return 0;
    }
    bool setOutputAllocator(const char *, IOutputAllocator *given) {
        return given->expect("IOutputAllocator"), allocator = given;
    }

    bool setDebugListener(IDebugListener *given) {
        if (is_enqueueing) double_fault("a context was used during its enqueueV3");
        return given->expect("IDebugListener"), listener = given;
    }
    bool setTensorDebugState(const char *name, bool flag) {
        expect_current();
        int layer = plan.layer(name);
        return layer >= 0 && plan.is_debug[layer] ? debugs[layer] = flag, true : refuse("unmarked");
    }
    bool getDebugState(const char *name) { return debugs[plan.layer(name)]; }
    bool setAllTensorsDebugState(bool flag) {
        for (int i = 0; i < MOST; i++) debugs[i] = flag && plan.is_debug[i];
        return true;
    }
    bool setUnfusedTensorsDebugState(bool flag) { return debugs_unfused = flag, true; }
    bool getUnfusedTensorsDebugState() { return debugs_unfused; }

    bool enqueueV3(cudaStream_t stream) {
        expect_current();
        if (stream <= cudaStreamLegacy) say(Severity_kWARNING, "the default stream is slow");
        if (is_enqueueing.exchange(true)) double_fault("two calls of enqueueV3 overlap");
        say(Severity_kVERBOSE, "enqueueing");
        bool worked = is_ready() && !cudaMemsetAsync(memory, 0, 4, stream) && run(stream);
        return is_enqueueing = false, worked;
    }
    bool is_ready() {
        for (size_t i = 0; i < ports.size(); i++) {
            bool is_discovered = plan.kind == NONZERO && i == 1;
            if (is_discovered ? !allocator : !addresses[i]) return refuse("no address");
            if (Dims64 it = shape_of(i); it.nbDims < 0 || it.d[0] < 0) return refuse("no shape");
        }
        return true;
    }
    bool run(cudaStream_t stream) {
        void **at = addresses;
        size_t size = bytes_of(shape_of(ports.size() - 1), FLOAT);
        auto launch = [&](Kernel *kernel, void *to, void *from, size_t from_size) {
            return !size || !double_launch(kernel, to, size, from, from_size, stream);
        };
        switch (plan.kind) {
        case CHAIN:
            for (int i = 0; i < 4; i++) {
                void *to = i == 3 ? at[1] : memory + 4 * i + 4, *from = i ? memory + 4 * i : at[0];
                if (!launch(add_one, to, from, 4) || !show(i, to, ONE, stream)) return false;
            }
            return true;
        case PAIR:
            return launch(assign, at[2], at[0], size) && launch(add, at[2], at[1], size) &&
                   show(0, at[2], shapes[0], stream) && launch(to_int, at[3], at[2], size);
        case FILL: return launch(broadcast, at[2], at[0], 4);
        case NONZERO:
            if (release_major == 1) return find<RtxAllocator>(stream);
            return find<EnterpriseAllocator>(stream);
        case MEASURE:
            return !listener || !debugs[0] ||
                   listener->process(at[1], TensorLocation_kHOST, INT64, ONE, "length", stream);
        case CACHE:
            if (at[0] != at[1]) double_fault("an output is not the input that it updates");
            return launch(add_one, at[1], at[0], 4);
        default: return double_fault("a tensor's format was ignored"), false;
        }
    }

    template <class Allocator> bool find(cudaStream_t stream) {
        float x[4];
        int64_t indices[4], count = 0;
        cudaMemcpyAsync(x, addresses[0], sizeof x, cudaMemcpyDefault, stream);
        cudaStreamSynchronize(stream);
        for (int i = 0; i < 4; i++)
            if (x[i]) indices[count++] = i;
        auto given = static_cast<Allocator *>(allocator);
        void *to = given->reallocate("indices", addresses[1], 8 * count ?: 1, 256, stream);
        if (!to) return refuse("the allocator gave no memory", 7);
        given->notify("indices", {2, {1, count}});
        if (!count) return true;
        cudaMemcpyAsync(memory, indices, 8 * count, cudaMemcpyDefault, stream);
        cudaStreamSynchronize(stream);
        return !cudaMemcpyAsync(to, memory, 8 * count, cudaMemcpyDefault, stream);
    }

    /* The listener's tensor is not computed until the stream gets there, and is freed at once. */
    bool show(int layer, void *tensor, const Dims64 &shape, cudaStream_t stream) {
        bool is_unfused = debugs_unfused && plan.debugs_unfused && !plan.is_debug[layer];
        if (!listener || !(debugs[layer] || is_unfused)) return true;
        size_t size = bytes_of(shape, FLOAT);
        void *copy = nullptr;
        cudaEvent_t copied;
        if (size) cudaMalloc(&copy, size), double_launch(assign, copy, size, tensor, size, stream);
        cudaEventCreateWithFlags(&copied, cudaEventDisableTiming);
        cudaEventRecord(copied, stream);
        const char *name = plan.network().layers[layer];
        bool worked = listener->process(copy, TensorLocation_kDEVICE, FLOAT, shape, name, stream);
        cudaEventSynchronize(copied);
        cudaEventDestroy(copied);
        if (size) cudaFree(copy);
        return worked;
    }
};
