/* Requests */

TRITONSERVER_Error *TRITONBACKEND_RequestId(TRITONBACKEND_Request *, const char **);
TRITONSERVER_Error *TRITONBACKEND_RequestFlags(TRITONBACKEND_Request *, uint32_t *);
TRITONSERVER_Error *TRITONBACKEND_RequestCorrelationId(TRITONBACKEND_Request *, uint64_t *);
TRITONSERVER_Error *TRITONBACKEND_RequestCorrelationIdString(
    TRITONBACKEND_Request *, const char **);
TRITONSERVER_Error *TRITONBACKEND_RequestIsCancelled(TRITONBACKEND_Request *, _Bool *);
TRITONSERVER_Error *TRITONBACKEND_InferenceRequestTimeoutMicroseconds(
    TRITONBACKEND_Request *, uint64_t *);
TRITONSERVER_Error *TRITONBACKEND_RequestTrace(
    TRITONBACKEND_Request *, TRITONSERVER_InferenceTrace **);
TRITONSERVER_Error *TRITONBACKEND_RequestParameterCount(TRITONBACKEND_Request *, uint32_t *);
TRITONSERVER_Error *TRITONBACKEND_RequestParameter(
    TRITONBACKEND_Request *, uint32_t index, const char **name, TRITONSERVER_ParameterType *,
    const void **value);
TRITONSERVER_Error *TRITONBACKEND_RequestOutputCount(TRITONBACKEND_Request *, uint32_t *);
TRITONSERVER_Error *TRITONBACKEND_RequestOutputName(
    TRITONBACKEND_Request *, uint32_t index, const char **);
TRITONSERVER_Error *TRITONBACKEND_RequestOutputBufferProperties(
    TRITONBACKEND_Request *, const char *name, size_t *nbytes, TRITONSERVER_MemoryType *,
    int64_t *device);
TRITONSERVER_Error *TRITONBACKEND_RequestRelease(TRITONBACKEND_Request *, uint32_t flags);

/* Their inputs */

TRITONSERVER_Error *TRITONBACKEND_RequestInputCount(TRITONBACKEND_Request *, uint32_t *);
TRITONSERVER_Error *TRITONBACKEND_RequestInputName(
    TRITONBACKEND_Request *, uint32_t index, const char **);
TRITONSERVER_Error *TRITONBACKEND_RequestInput(
    TRITONBACKEND_Request *, const char *name, TRITONBACKEND_Input **);
TRITONSERVER_Error *TRITONBACKEND_RequestInputByIndex(
    TRITONBACKEND_Request *, uint32_t index, TRITONBACKEND_Input **);
TRITONSERVER_Error *TRITONBACKEND_InputProperties(
    TRITONBACKEND_Input *, const char **name, TRITONSERVER_DataType *, const int64_t **shape,
    uint32_t *rank, uint64_t *nbytes, uint32_t *parts);
TRITONSERVER_Error *TRITONBACKEND_InputPropertiesForHostPolicy(
    TRITONBACKEND_Input *, const char *policy, const char **name, TRITONSERVER_DataType *,
    const int64_t **shape, uint32_t *rank, uint64_t *nbytes, uint32_t *parts);
TRITONSERVER_Error *TRITONBACKEND_InputBuffer(
    TRITONBACKEND_Input *, uint32_t part, const void **, uint64_t *nbytes,
    TRITONSERVER_MemoryType *, int64_t *device);
TRITONSERVER_Error *TRITONBACKEND_InputBufferForHostPolicy(
    TRITONBACKEND_Input *, const char *policy, uint32_t part, const void **, uint64_t *nbytes,
    TRITONSERVER_MemoryType *, int64_t *device);
TRITONSERVER_Error *TRITONBACKEND_InputBufferAttributes(
    TRITONBACKEND_Input *, uint32_t part, const void **, TRITONSERVER_BufferAttributes **);

/* Responses */

TRITONSERVER_Error *TRITONBACKEND_ResponseNew(TRITONBACKEND_Response **, TRITONBACKEND_Request *);
TRITONSERVER_Error *TRITONBACKEND_ResponseDelete(TRITONBACKEND_Response *);
TRITONSERVER_Error *TRITONBACKEND_ResponseSend(
    TRITONBACKEND_Response *, uint32_t flags, TRITONSERVER_Error *);
TRITONSERVER_Error *TRITONBACKEND_ResponseSetBoolParameter(
    TRITONBACKEND_Response *, const char *name, _Bool);
TRITONSERVER_Error *TRITONBACKEND_ResponseSetIntParameter(
    TRITONBACKEND_Response *, const char *name, int64_t);
TRITONSERVER_Error *TRITONBACKEND_ResponseSetDoubleParameter(
    TRITONBACKEND_Response *, const char *name, double);
TRITONSERVER_Error *TRITONBACKEND_ResponseSetStringParameter(
    TRITONBACKEND_Response *, const char *name, const char *);

TRITONSERVER_Error *TRITONBACKEND_ResponseFactoryNew(
    TRITONBACKEND_ResponseFactory **, TRITONBACKEND_Request *);
TRITONSERVER_Error *TRITONBACKEND_ResponseFactoryDelete(TRITONBACKEND_ResponseFactory *);
TRITONSERVER_Error *TRITONBACKEND_ResponseFactoryIsCancelled(
    TRITONBACKEND_ResponseFactory *, _Bool *);
TRITONSERVER_Error *TRITONBACKEND_ResponseFactorySendFlags(
    TRITONBACKEND_ResponseFactory *, uint32_t flags);
TRITONSERVER_Error *TRITONBACKEND_ResponseNewFromFactory(
    TRITONBACKEND_Response **, TRITONBACKEND_ResponseFactory *);

/* Their outputs */

TRITONSERVER_Error *TRITONBACKEND_ResponseOutput(
    TRITONBACKEND_Response *, TRITONBACKEND_Output **, const char *name, TRITONSERVER_DataType,
    const int64_t *shape, uint32_t rank);
TRITONSERVER_Error *TRITONBACKEND_OutputBuffer(
    TRITONBACKEND_Output *, void **, uint64_t nbytes, TRITONSERVER_MemoryType *, int64_t *device);
TRITONSERVER_Error *TRITONBACKEND_OutputBufferAttributes(
    TRITONBACKEND_Output *, TRITONSERVER_BufferAttributes **);
TRITONSERVER_Error *TRITONBACKEND_InferenceResponseOutput(
    TRITONBACKEND_Response *, uint32_t index, const char **name, TRITONSERVER_DataType *,
    const int64_t **shape, uint64_t *rank);
TRITONSERVER_Error *TRITONBACKEND_InferenceResponseOutputByName(
    TRITONBACKEND_Response *, const char *name, TRITONSERVER_DataType *, const int64_t **shape,
    uint64_t *rank);

/* What Triton keeps between the requests of a sequence */

TRITONSERVER_Error *TRITONBACKEND_StateNew(
    TRITONBACKEND_State **, TRITONBACKEND_Request *, const char *name, TRITONSERVER_DataType,
    const int64_t *shape, uint32_t rank);
TRITONSERVER_Error *TRITONBACKEND_StateBuffer(
    TRITONBACKEND_State *, void **, uint64_t nbytes, TRITONSERVER_MemoryType *, int64_t *device);
TRITONSERVER_Error *TRITONBACKEND_StateBufferAttributes(
    TRITONBACKEND_State *, TRITONSERVER_BufferAttributes **);
TRITONSERVER_Error *TRITONBACKEND_StateUpdate(TRITONBACKEND_State *);
