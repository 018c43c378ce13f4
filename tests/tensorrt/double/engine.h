/* The runtime, the engine and its inspector. */
#pragma once
#include "context.h"

struct IEngineInspector : Object {
    const Plan &plan;
    string answer;

    IEngineInspector(Object *engine, const Plan &plan)
        : Object(table_of<IEngineInspector>, engine), plan(plan) {}
    string describe(int layer, LayerInformationFormat format) {
        string name = plan.network().layers.at(layer);
        if (format == LayerInformationFormat_kONELINE) return name + "\n";
        return plan.is_detailed ? "{\"Name\": \"" + name + "\"}" : "\"" + name + "\"";
    }
    const char *getLayerInformation(int32_t layer, LayerInformationFormat format) {
        return (answer = describe(layer, format)).c_str();
    }
    const char *getEngineInformation(LayerInformationFormat format) {
        bool is_json = format == LayerInformationFormat_kJSON;
        answer = "";
        for (size_t i = 0; i < plan.network().layers.size(); i++)
            answer += (i && is_json ? ", " : "") + describe(i, format);
        if (is_json)
            answer = "{\"Layers\": [" + answer + "], \"Settings\": \"" + plan.settings + "\"}";
        return answer.c_str();
    }
};

struct ICudaEngine : OnDevice {
    Plan plan;
    int32_t narrow[3];

    ICudaEngine(Object *runtime, const Plan &plan)
        : OnDevice(table_of<ICudaEngine>, runtime), plan(plan) {}
    const Port &port(const char *name) { return plan.network().ports[plan.port(name)]; }
    Dims64 &bound(const char *name, int32_t profile, OptProfileSelector selector) {
        if (profile < 0 || profile >= plan.profile_count) double_fault("no such profile");
        return plan.profiles[profile].bounds[plan.port(name)][selector];
    }

    int32_t getNbLayers() { return plan.network().layers.size(); }
    IHostMemory *serialize() { return expect_current(), new IHostMemory(plan); }
    IExecutionContext *createExecutionContext(ExecutionContextAllocationStrategy strategy) {
        if (strategy) double_fault("only a context that has its own memory is modelled");
        return expect_current(), new IExecutionContext(this, plan);
    }
    IEngineInspector *createEngineInspector() { return new IEngineInspector(this, plan); }
    const char *getName() { return plan.network().name; }
    int32_t getNbOptimizationProfiles() { return plan.profile_count; }
    int32_t getNbIOTensors() { return plan.network().ports.size(); }
    const char *getIOTensorName(int32_t index) { return plan.network().ports.at(index).name; }
    Dims64 getTensorShape(const char *name) { return port(name).shape; }
    DataType getTensorDataType(const char *name) { return port(name).type; }
    TensorLocation getTensorLocation(const char *name) {
        return TensorLocation(port(name).is_shape);
    }
    bool isShapeInferenceIO(const char *name) { return port(name).is_shape; }
    TensorIOMode getTensorIOMode(const char *name) {
        return port(name).is_input ? TensorIOMode_kINPUT : TensorIOMode_kOUTPUT;
    }
    TensorFormat getTensorFormatV2(const char *name, int32_t) { return port(name).format; }
    const char *getAliasedInputTensor(const char *name) { return port(name).alias; }
    bool isDebugTensor(const char *name) {
        return plan.layer(name) >= 0 && plan.is_debug[plan.layer(name)];
    }
    Dims64 getProfileShape(const char *name, int32_t profile, OptProfileSelector selector) {
        return port(name).is_shape ? port(name).shape : bound(name, profile, selector);
    }
    const int32_t *getProfileTensorValues(const char *name, int32_t profile,
                                          OptProfileSelector selector) {
        return &(narrow[selector] = bound(name, profile, selector).d[0]);
    }
    const int64_t *getProfileTensorValuesV2(const char *name, int32_t profile,
                                            OptProfileSelector selector) {
        return bound(name, profile, selector).d;
    }
};

struct IRuntime : Object {
    bool allows_host_code = false;

    IRuntime() : Object(table_of<IRuntime>, nullptr) {}
    ~IRuntime() { say(Severity_kVERBOSE, "destroying a runtime"); }
    void setEngineHostCodeAllowed(bool allowed) { allows_host_code = allowed; }
    bool getEngineHostCodeAllowed() { return allows_host_code; }
    ICudaEngine *deserializeCudaEngine(const void *bytes, size_t size) {
        Plan plan;
        if (size < sizeof plan.magic || memcmp(bytes, plan.magic, sizeof plan.magic))
            return refuse("header.magicTag is wrong", 1), nullptr;
        if (size != sizeof plan) return refuse("plan.header.size is wrong", 1), nullptr;
        memcpy(&plan, bytes, size);
        say(Severity_kINFO, "loaded an engine");
        return new ICudaEngine(this, plan);
    }
};
