/* A strict stand-in for TensorRT, for tests on machines with no GPU. It runs on the double of
 * libcudart, and reports misuse as that one's faults:
 *
 *   - a call through a slot that headers/ does not declare, or on a destroyed object;
 *   - destroying an object before its children, or a context with work still queued;
 *   - a call with the wrong device current, or two at once on one context;
 *   - reading a debug tensor after its callback.
 *
 * It plays the release that its folder is named for, such as 10.3. Its vtables are laid out from
 * headers/, so it cannot prove them: test_witness.py has NVIDIA's bindings do that.
 */
#pragma once
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime_api.h>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

extern "C" {
#include "tensorrt.h"
}

/* targets.py writes this. It includes each numbered header in a namespace of its name, and defines
 * EACH_RELEASE(X) as X(major, minor, namespace) for each release that devmem takes. */
#include "tensorrt_layouts.h"

using std::string;
using Kernel = void(void *to, const void *from, size_t size);

extern "C" {
void double_fault(const char *);
void double_count_objects(int change);
cudaError_t double_launch(Kernel *, void *to, size_t, const void *from, size_t, cudaStream_t);
}

static int release_major, release_minor;

/* The caller's interfaces are C++ classes here, so that it is the compiler that calls them. */

struct Versioned {
    virtual APILanguage getAPILanguage() const = 0;
    virtual InterfaceInfo getInterfaceInfo() const = 0;
    virtual ~Versioned() = default;

    void expect(const string &kind) const {
        InterfaceInfo info = getInterfaceInfo();
        if (info.kind != kind || info.major != 1 || info.minor != 0 || getAPILanguage() > 1)
            double_fault(("this is no " + kind).c_str());
    }
};
struct Logger10 {
    virtual void log(Severity, const char *) = 0;
};
struct Logger11 : Versioned {
    virtual void log(Severity, const char *) = 0;
};
struct IDebugListener : Versioned {
    virtual bool process(const void *, TensorLocation, DataType, const Dims64 &, const char *,
                         cudaStream_t) = 0;
};
struct IOutputAllocator : Versioned {};
struct EnterpriseAllocator : IOutputAllocator {
    virtual void *reallocateSync(const char *, void *, uint64_t, uint64_t) = 0;
    virtual void *reallocate(const char *, void *, uint64_t, uint64_t, cudaStream_t) = 0;
    virtual void notify(const char *, const Dims64 &) = 0;
};
struct RtxAllocator : IOutputAllocator {
    virtual void *reallocate(const char *, void *, uint64_t, uint64_t, cudaStream_t) = 0;
    virtual void notify(const char *, const Dims64 &) = 0;
};

/* As in TensorRT, the first logger is the one that stays. */
static void *logger;

static void say(Severity severity, const string &text) {
    if (release_major == 10) static_cast<Logger10 *>(logger)->log(severity, text.c_str());
    else static_cast<Logger11 *>(logger)->log(severity, text.c_str());
}

static bool refuse(const string &text, int code = ErrorCode_kINVALID_ARGUMENT) {
    say(Severity_kERROR, "Error Code " + std::to_string(code) + ": " + text);
    return false;
}

static std::mutex books;
static string trace, troubled_method, trouble;

/* Notes a call, and says whether it may go ahead. */
static bool begin(const string &method) {
    string how;
    {
        std::lock_guard guard(books);
        if (trace.size() < 1 << 20) trace += method + "\n";
        if (method.ends_with("::" + troubled_method)) how = trouble, troubled_method = "";
    }
    if (how == "interrupt") raise(SIGINT);
    if (how == "signal") raise(SIGUSR1), say(Severity_kINFO, "signalled");
    if (how == "thread") std::thread(say, Severity_kWARNING, "from a worker").join();
    if (how == "complain" || how == "interrupt") refuse("a complaint", 7);
    if (how == "exhaust") return refuse("OutOfMemory (Requested size was 1 bytes.)", 2);
    return how == "fail" ? refuse("a failure", 7) : how != "fail silently";
}

enum { SLOTS = 160 };

struct Table {
    ptrdiff_t offset_to_top;
    const std::type_info *type = &typeid(Table);
    void *slots[SLOTS];
};
template <class Class> static Table table_of;

struct Object;
struct Inner {
    void **slots;
    Object *owner;
};

/* Laid out as TensorRT's public classes are. Its memory is never reused. */
struct Object {
    Inner *impl = &inner;
    Inner inner;
    Object *parent;
    std::atomic<int> children = 0;
    volatile bool alive = true;

    Object(Table &table, Object *parent) : inner{table.slots, this}, parent(parent) {
        if (parent) parent->children++;
        double_count_objects(1);
    }
    virtual ~Object() {
        if (children) double_fault("an object was destroyed before its children");
        if (parent) parent->children--;
        alive = false;
        double_count_objects(-1);
    }
    static void *operator new(size_t size) { return malloc(size); }
    static void operator delete(void *) {}
};

template <auto method> struct Thunk;
template <class Class, class Result, class... Arguments, Result (Class::*method)(Arguments...)>
struct Thunk<method> {
    static inline const char *name;

    static Result call(void *inner, Arguments... arguments) {
        Class *self = static_cast<Class *>(static_cast<Inner *>(inner)->owner);
        if (!self->alive) return double_fault("a call on a destroyed object"), Result();
        return begin(name) ? (self->*method)(arguments...) : Result();
    }
};

static int current_device() {
    int device;
    return cudaGetDevice(&device), device;
}
