/* The tables that build and compile models: from GetModelEditorApi and GetCompileApi. */

struct OrtModelEditorApi {
#if ORT_API_VERSION >= 22
    OrtStatus *(*CreateTensorTypeInfo)(const OrtTensorTypeAndShapeInfo *, OrtTypeInfo **);
    OrtStatus *(*CreateSparseTensorTypeInfo)(const OrtTensorTypeAndShapeInfo *, OrtTypeInfo **);
    OrtStatus *(*CreateMapTypeInfo)(ONNXTensorElementDataType, const OrtTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*CreateSequenceTypeInfo)(const OrtTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*CreateOptionalTypeInfo)(const OrtTypeInfo *, OrtTypeInfo **);
    OrtStatus *(*CreateValueInfo)(const char *name, const OrtTypeInfo *, OrtValueInfo **);
    OrtStatus *(*CreateNode)(const char *operator_name, const char *domain_name,
        const char *node_name, const char *const *input_names, size_t input_names_len,
        const char *const *output_names, size_t output_names_len, OrtOpAttr **, size_t attribs_len,
        OrtNode **);
    OrtStatus *(*CreateGraph)(OrtGraph **);
    OrtStatus *(*SetGraphInputs)(OrtGraph *, OrtValueInfo **, size_t inputs_len);
    OrtStatus *(*SetGraphOutputs)(OrtGraph *, OrtValueInfo **, size_t outputs_len);
    OrtStatus *(*AddInitializerToGraph)(OrtGraph *, const char *name, OrtValue *,
        _Bool data_is_external);
    OrtStatus *(*AddNodeToGraph)(OrtGraph *, OrtNode *);
    OrtStatus *(*CreateModel)(const char *const *domain_names, const int *opset_versions,
        size_t opset_entries_len, OrtModel **);
    OrtStatus *(*AddGraphToModel)(OrtModel *, OrtGraph *);
    OrtStatus *(*CreateSessionFromModel)(const OrtEnv *, const OrtModel *,
        const OrtSessionOptions *, OrtSession **);
    OrtStatus *(*CreateModelEditorSession)(const OrtEnv *, const char *model_path,
        const OrtSessionOptions *, OrtSession **);
    OrtStatus *(*CreateModelEditorSessionFromArray)(const OrtEnv *, const void *model_data,
        size_t model_data_length, const OrtSessionOptions *, OrtSession **);
    OrtStatus *(*SessionGetOpsetForDomain)(const OrtSession *, const char *domain, int *opset);
    OrtStatus *(*ApplyModelToModelEditorSession)(OrtSession *, OrtModel *);
    OrtStatus *(*FinalizeModelEditorSession)(OrtSession *, const OrtSessionOptions *,
        OrtPrepackedWeightsContainer *);
#endif
};

struct OrtCompileApi {
#if ORT_API_VERSION >= 22
    void (*ReleaseModelCompilationOptions)(OrtModelCompilationOptions *);
    OrtStatus *(*CreateModelCompilationOptionsFromSessionOptions)(const OrtEnv *,
        const OrtSessionOptions *, OrtModelCompilationOptions **);
    OrtStatus *(*ModelCompilationOptions_SetInputModelPath)(OrtModelCompilationOptions *,
        const char *input_model_path);
    OrtStatus *(*ModelCompilationOptions_SetInputModelFromBuffer)(OrtModelCompilationOptions *,
        const void *input_model_data, size_t input_model_data_size);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelPath)(OrtModelCompilationOptions *,
        const char *output_model_path);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelExternalInitializersFile)(
        OrtModelCompilationOptions *, const char *external_initializers_file_path,
            size_t external_initializers_size_threshold);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelBuffer)(OrtModelCompilationOptions *,
        OrtAllocator *, void **output_model_buffer_ptr, size_t *output_model_buffer_size_ptr);
    OrtStatus *(*ModelCompilationOptions_SetEpContextEmbedMode)(OrtModelCompilationOptions *,
        _Bool embed_ep_context_in_model);
    OrtStatus *(*CompileModel)(const OrtEnv *, const OrtModelCompilationOptions *);
#endif
#if ORT_API_VERSION >= 23
    OrtStatus *(*ModelCompilationOptions_SetFlags)(OrtModelCompilationOptions *, uint32_t flags);
    OrtStatus *(*ModelCompilationOptions_SetEpContextBinaryInformation)(
        OrtModelCompilationOptions *, const char *output_directory, const char *model_name);
    OrtStatus *(*ModelCompilationOptions_SetGraphOptimizationLevel)(OrtModelCompilationOptions *,
        GraphOptimizationLevel);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelWriteFunc)(OrtModelCompilationOptions *,
        OrtWriteBufferFunc, void *state);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelGetInitializerLocationFunc)(
        OrtModelCompilationOptions *, OrtGetInitializerLocationFunc, void *state);
#endif
#if ORT_API_VERSION >= 25
    OrtStatus *(*ModelCompilationOptions_SetInputModel)(OrtModelCompilationOptions *,
        const OrtModel *);
#endif
#if ORT_API_VERSION >= 29
    OrtStatus *(*ModelCompilationOptions_SetWeightlessEnabled)(OrtModelCompilationOptions *,
        _Bool use_weightless);
#endif
#if ORT_API_VERSION >= 31
    OrtStatus *(*ModelCompilationOptions_SetEpContextDataWriteFunc)(OrtModelCompilationOptions *,
        OrtWriteNamedBufferFunc, void *state);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelExternalInitializersBuffer)(
        OrtModelCompilationOptions *, const char *file_name, size_t size_threshold, OrtAllocator *,
        void **buffer, size_t *buffer_size);
    OrtStatus *(*ModelCompilationOptions_SetOutputModelExternalInitializersAlignment)(
        OrtModelCompilationOptions *, size_t alignment, size_t minimum_size);
#endif
};
