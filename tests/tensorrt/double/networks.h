/* The networks that the double can build and run, and its plans. */
#pragma once
#include "object.h"

struct Port {
    const char *name;
    bool is_input;
    DataType type;
    Dims64 shape;
    bool is_shape;
    TensorFormat format;
    const char *alias;
};

enum Kind { CHAIN, PAIR, FILL, NONZERO, MEASURE, VECTORIZED, CACHE, KINDS };

struct Network {
    const char *name;
    std::vector<Port> ports;
    std::vector<const char *> layers; /* each by its output */
};

static const DataType FLOAT = DataType_kFLOAT, INT64 = DataType_kINT64;
static const Dims64 ONE = {1, {1}}, ROWS = {2, {-1, 4}};

/* The first four are in models.py. The rest have what a GPU's builder cannot be asked for. */
static const Network NETWORKS[KINDS] = {
    {"network_chain",
     {{"tensor_0", true, FLOAT, ONE}, {"tensor_4", false, FLOAT, ONE}},
     {"tensor_1", "tensor_2", "tensor_3", "tensor_4"}},
    {"network_pair",
     {{"a", true, FLOAT, ROWS},
      {"b", true, FLOAT, ROWS},
      {"total", false, FLOAT, ROWS},
      {"whole", false, DataType_kINT32, ROWS}},
     {"total", "whole"}},
    {"network_fill",
     {{"x", true, FLOAT, ONE}, {"length", true, INT64, ONE, true}, {"y", false, FLOAT, {1, {-1}}}},
     {"y"}},
    {"network_nonzero",
     {{"x", true, FLOAT, {1, {4}}}, {"indices", false, INT64, {2, {1, -1}}}},
     {"indices"}},
    {"network_measure",
     {{"x", true, FLOAT, {1, {4}}}, {"length", false, INT64, ONE, true}},
     {"length"}},
    {"network_vectorized",
     {{"x", true, FLOAT, ONE, false, TensorFormat(5)}, {"y", false, FLOAT, ONE}},
     {"y"}},
    {"network_cache",
     {{"past", true, FLOAT, ONE}, {"present", false, FLOAT, ONE, false, {}, "past"}},
     {"present"}},
};

enum { MOST = 4 };

/* The smallest, best and largest of each input. Those of a shape input are its values. */
struct Profile {
    Dims64 bounds[MOST][3];
};

struct Plan {
    char magic[8] = "double";
    Kind kind;
    int profile_count;
    Profile profiles[MOST];
    bool is_debug[MOST], debugs_unfused, is_detailed;
    char settings[128];

    const Network &network() const { return NETWORKS[kind]; }

    int port(const string &name) const {
        for (size_t i = 0; i < network().ports.size(); i++)
            if (network().ports[i].name == name) return i;
        return double_fault(("no tensor is named " + name).c_str()), 0;
    }
    int layer(const string &name) const {
        for (size_t i = 0; i < network().layers.size(); i++)
            if (network().layers[i] == name) return i;
        return -1;
    }
};

struct IHostMemory : Object {
    Plan plan;

    IHostMemory(const Plan &plan) : Object(table_of<IHostMemory>, nullptr), plan(plan) {}
    ~IHostMemory() { memset((void *)&plan, 0, sizeof plan); }
    void *data() { return &plan; }
    size_t size() { return sizeof plan; }
    DataType type() { return DataType_kINT8; }
};

static size_t bytes_of(const Dims64 &shape, DataType type) {
    size_t size = type == INT64 ? 8 : 4;
    for (int i = 0; i < shape.nbDims; i++) size *= shape.d[i];
    return size;
}

#define KERNEL(name, To, statement)                                                                \
    static void name(void *target, const void *source, size_t size) {                              \
        auto to = (To *)target;                                                                    \
        auto from = (const float *)source;                                                         \
        for (size_t i = 0; i < size / sizeof(To); i++) statement;                                  \
    }
KERNEL(assign, float, to[i] = from[i])
KERNEL(add, float, to[i] += from[i])
KERNEL(add_one, float, to[i] = from[i] + 1)
KERNEL(broadcast, float, to[i] = from[0])
KERNEL(to_int, int32_t, to[i] = from[i])
