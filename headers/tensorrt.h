/* What all the supported releases of TensorRT share.
 *
 * Its API is C++, so `Class_vtable` lists a class's virtual methods, by the Itanium C++ ABI.
 * The first parameter of a slot is `this`, and a reference is a pointer. A virtual destructor has
 * two slots, `destruct` and `destroy`, of which the second also frees. An `unused` array covers
 * slots that devmem does not call. `Enum_kNAME` is `Enum::kNAME`.
 *
 * The tables that differ between releases are in tensorrt/vtables.h. Each numbered header picks one
 * layout of them, and devmem/tensorrt/_abi/releases.py says which releases have it.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum DataType {
    DataType_kFLOAT = 0,
    DataType_kHALF = 1,
    DataType_kINT8 = 2,
    DataType_kINT32 = 3,
    DataType_kBOOL = 4,
    DataType_kUINT8 = 5,
    DataType_kFP8 = 6,
    DataType_kBF16 = 7,
    DataType_kINT64 = 8,
    DataType_kINT4 = 9
};
enum Severity {
    Severity_kINTERNAL_ERROR = 0,
    Severity_kERROR = 1,
    Severity_kWARNING = 2,
    Severity_kINFO = 3,
    Severity_kVERBOSE = 4
};
enum ErrorCode {
    ErrorCode_kUNSPECIFIED_ERROR = 1,
    ErrorCode_kINVALID_ARGUMENT = 3,
    ErrorCode_kFAILED_ALLOCATION = 5,
    ErrorCode_kINVALID_STATE = 9,
    ErrorCode_kUNSUPPORTED_STATE = 10
};
enum TensorIOMode { TensorIOMode_kINPUT = 1, TensorIOMode_kOUTPUT = 2 };
enum TensorLocation { TensorLocation_kDEVICE = 0, TensorLocation_kHOST = 1 };
enum TensorFormat { TensorFormat_kLINEAR = 0 };
enum OptProfileSelector {
    OptProfileSelector_kMIN = 0,
    OptProfileSelector_kOPT = 1,
    OptProfileSelector_kMAX = 2
};
enum LayerInformationFormat {
    LayerInformationFormat_kONELINE = 0,
    LayerInformationFormat_kJSON = 1
};
enum ExecutionContextAllocationStrategy { ExecutionContextAllocationStrategy_kSTATIC = 0 };
enum ProfilingVerbosity { ProfilingVerbosity_kDETAILED = 2 };
enum MemoryPoolType { MemoryPoolType_kWORKSPACE = 0 };
enum APILanguage { APILanguage_kCPP = 0 };

struct Dims64 { int32_t nbDims; int64_t d[8]; };
struct InterfaceInfo { const char *kind; int32_t major, minor; };

struct CUstream_st;
struct IBuilderConfig;
struct ICudaEngine;
struct IDebugListener;
struct IEngineInspector;
struct IExecutionContext;
struct IHostMemory;
struct ILayer;
struct INetworkDefinition;
struct IOptimizationProfile;
struct IOutputAllocator;
struct IParserError;
struct ITensor;

int32_t getInferLibVersion(void);
int32_t getInferLibMajorVersion(void);
int32_t getInferLibMinorVersion(void);
int32_t getInferLibPatchVersion(void);
int32_t getInferLibBuildVersion(void);
void *createInferRuntime_INTERNAL(void *logger, int32_t version);
void *createInferBuilder_INTERNAL(void *logger, int32_t version);

/* These are in the libraries of the ONNX parser and of the standard plugins. */
int getNvOnnxParserVersion(void);
void *createNvOnnxParser_INTERNAL(void *network, void *logger, int version);
bool initLibNvInferPlugins(void *logger, const char *name_space);

#define DESTRUCTOR                                                                                 \
    void (*destruct)(void *);                                                                      \
    void (*destroy)(void *);

#define VERSIONED_INTERFACE                                                                        \
    enum APILanguage (*getAPILanguage)(void *);                                                    \
    struct InterfaceInfo (*getInterfaceInfo)(void *);                                              \
    DESTRUCTOR

/* A public class, such as IRuntime, has this vtable. The word after its vtable pointer points to
 * the object that does its work, whose class has a V for the I. */
struct INoCopy_vtable {
    DESTRUCTOR
};

struct VHostMemory_vtable {
    void *unused[2];
    void *(*data)(void *);
    size_t (*size)(void *);
    enum DataType (*type)(void *);
};

struct VEngineInspector_vtable {
    void *unused[5];
    const char *(*getLayerInformation)(void *, int32_t layer, enum LayerInformationFormat);
    const char *(*getEngineInformation)(void *, enum LayerInformationFormat);
};

struct VLayer_vtable {
    void *unused[7];
    int32_t (*getNbOutputs)(void *);
    struct ITensor *(*getOutput)(void *, int32_t index);
};

struct IParserError_vtable {
    void *unused;
    const char *(*desc)(void *);
    void *unused2[4];
    const char *(*nodeName)(void *);
    const char *(*nodeOperator)(void *);
};

/* devmem implements this one, so it is complete. So are ILogger and IOutputAllocator. */
struct IDebugListener_vtable {
    VERSIONED_INTERFACE
    bool (*processDebugTensor)(void *, const void *address, enum TensorLocation, enum DataType,
                               const struct Dims64 *, const char *name, struct CUstream_st *);
};
