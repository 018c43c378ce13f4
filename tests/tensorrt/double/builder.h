/* The builder, and a parser that knows a model by the name of its graph. */
#pragma once
#include "networks.h"

/* For objects that belong to another, and go with it. */
struct Owner : Object {
    using Object::Object;
    std::vector<Object *> parts;

    template <class Part> Part *own(Part *part) { return parts.push_back(part), part; }
    ~Owner() {
        for (Object *part : parts) delete part;
    }
};

struct ITensor : Object {
    Port port;

    ITensor(Port port) : Object(table_of<ITensor>, nullptr), port(port) {}
    const char *getName() { return port.name; }
    Dims64 getDimensions() { return port.shape; }
    bool isShapeTensor() { return port.is_shape; }
};

struct ILayer : Object {
    ITensor output;

    ILayer(const char *name) : Object(table_of<ILayer>, nullptr), output({name}) {}
    int32_t getNbOutputs() { return 1; }
    ITensor *getOutput(int32_t) { return &output; }
};

struct INetworkDefinition : Owner {
    Plan plan{};
    uint32_t flags;
    Object *parser = nullptr;
    std::vector<ITensor *> inputs;
    std::vector<ILayer *> layers;

    INetworkDefinition(Object *builder, uint32_t flags)
        : Owner(table_of<INetworkDefinition>, builder), flags(flags) {}
    int32_t getNbLayers() { return layers.size(); }
    ILayer *getLayer(int32_t index) { return layers.at(index); }
    int32_t getNbInputs() { return inputs.size(); }
    ITensor *getInput(int32_t index) { return inputs.at(index); }
    bool markDebug(ITensor *tensor) {
        int layer = plan.layer(tensor->port.name);
        return layer >= 0 && (plan.is_debug[layer] = true);
    }
    bool markUnfusedTensorsAsDebugTensors() { return plan.debugs_unfused = true; }
};

struct IParserError : Object {
    IParserError() : Object(table_of<IParserError>, nullptr) {}
    const char *desc() { return "the double knows no such graph"; }
    const char *nodeName() { return "first"; }
    const char *nodeOperator() { return "Unknown"; }
};

/* A parser and its errors are called directly, so callers get their `inner`. */
struct IParser : Object {
    INetworkDefinition *network;
    IParserError error;
    bool has_failed = false;

    IParser(INetworkDefinition *network) : Object(table_of<IParser>, network), network(network) {}
    bool parse(const void *model, size_t size, const char *) {
        for (int kind = 0; kind < KINDS; kind++) {
            const Network &known = NETWORKS[kind];
            if (!memmem(model, size, known.name, strlen(known.name))) continue;
            network->plan.kind = Kind(kind);
            network->parser = this;
            for (const Port &port : known.ports)
                if (port.is_input) network->inputs.push_back(network->own(new ITensor(port)));
            for (auto name : known.layers)
                network->layers.push_back(network->own(new ILayer(name)));
            return true;
        }
        return !(has_failed = true);
    }
    int getNbErrors() { return has_failed; }
    const IParserError *getError(int) { return (const IParserError *)&error.inner; }
    void destroy() { delete this; }
};

struct IOptimizationProfile : Object {
    struct Bound {
        string name;
        OptProfileSelector selector;
        Dims64 numbers;
    };
    std::vector<Bound> bounds;

    IOptimizationProfile() : Object(table_of<IOptimizationProfile>, nullptr) {}
    bool setDimensions(const char *name, OptProfileSelector selector, const Dims64 *shape) {
        return bounds.push_back({name, selector, *shape}), true;
    }
    bool setShapeValues(const char *name, OptProfileSelector selector, const int32_t *values,
                        int32_t count) {
        return bounds.push_back({name, selector, {count, {*values}}}), true;
    }
    bool setShapeValuesV2(const char *name, OptProfileSelector selector, const int64_t *values,
                          int32_t count) {
        return bounds.push_back({name, selector, {count, {*values}}}), true;
    }
};

struct IBuilderConfig : Object {
    std::vector<const IOptimizationProfile *> profiles;
    string settings;
    bool is_detailed = false;
    int targets = 0;

    IBuilderConfig(Object *builder) : Object(table_of<IBuilderConfig>, builder) {}
    void note(const string &key, size_t value) { settings += " " + key + std::to_string(value); }
    void setFlag(int flag) { note("flag=", flag); }
    int32_t addOptimizationProfile(const IOptimizationProfile *profile) {
        return profiles.push_back(profile), profiles.size() - 1;
    }
    void setProfilingVerbosity(ProfilingVerbosity level) { is_detailed = level == 2; }
    void setMemoryPoolLimit(MemoryPoolType pool, size_t size) {
        note(pool ? "other=" : "workspace=", size);
    }
    void setBuilderOptimizationLevel(int32_t level) { note("level=", level); }
    bool setNbComputeCapabilities(int32_t count) { return targets = count, true; }
    bool setComputeCapability(int target, int32_t index) {
        return index < targets && (note("sm=", target), true);
    }
};

struct IBuilder : Owner {
    IBuilder() : Owner(table_of<IBuilder>, nullptr) {}
    IBuilderConfig *createBuilderConfig() { return new IBuilderConfig(this); }
    INetworkDefinition *createNetworkV2(uint32_t flags) {
        return new INetworkDefinition(this, flags);
    }
    IOptimizationProfile *createOptimizationProfile() { return own(new IOptimizationProfile); }

    IHostMemory *buildSerializedNetwork(INetworkDefinition *network, IBuilderConfig *config) {
        if (!network->parser || !network->parser->alive)
            return double_fault("a build without the parser, which owns the weights"), nullptr;
        Plan plan = network->plan;
        for (auto profile : config->profiles) {
            auto &bounds = plan.profiles[plan.profile_count++].bounds;
            for (auto &it : profile->bounds) bounds[plan.port(it.name)][it.selector] = it.numbers;
        }
        plan.profile_count = plan.profile_count ?: 1;
        plan.is_detailed = config->is_detailed;
        string settings = "network=" + std::to_string(network->flags) + config->settings;
        settings.copy(plan.settings, sizeof plan.settings - 1);
        return new IHostMemory(plan);
    }
};
