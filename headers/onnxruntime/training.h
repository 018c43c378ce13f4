/* The table from GetTrainingApi, which is null unless the library was built for training. */

typedef struct OrtCheckpointState OrtCheckpointState;
typedef struct OrtTrainingSession OrtTrainingSession;

typedef enum { OrtIntProperty = 0, OrtFloatProperty = 1, OrtStringProperty = 2 } OrtPropertyType;

struct OrtTrainingApi {
    OrtStatus *(*LoadCheckpoint)(const char *checkpoint_path, OrtCheckpointState **);
    OrtStatus *(*SaveCheckpoint)(OrtCheckpointState *, const char *checkpoint_path,
        _Bool include_optimizer_state);
    OrtStatus *(*CreateTrainingSession)(const OrtEnv *, const OrtSessionOptions *,
        OrtCheckpointState *, const char *train_model_path, const char *eval_model_path,
        const char *optimizer_model_path, OrtTrainingSession **);
    OrtStatus *(*CreateTrainingSessionFromBuffer)(const OrtEnv *, const OrtSessionOptions *,
        OrtCheckpointState *, const void *train_model_data, size_t train_data_length,
        const void *eval_model_data, size_t eval_data_length, const void *optim_model_data,
        size_t optim_data_length, OrtTrainingSession **);
    OrtStatus *(*TrainingSessionGetTrainingModelOutputCount)(const OrtTrainingSession *, size_t *);
    OrtStatus *(*TrainingSessionGetEvalModelOutputCount)(const OrtTrainingSession *, size_t *);
    OrtStatus *(*TrainingSessionGetTrainingModelOutputName)(const OrtTrainingSession *,
        size_t index, OrtAllocator *, char **output);
    OrtStatus *(*TrainingSessionGetEvalModelOutputName)(const OrtTrainingSession *, size_t index,
        OrtAllocator *, char **output);
    OrtStatus *(*LazyResetGrad)(OrtTrainingSession *);
    OrtStatus *(*TrainStep)(OrtTrainingSession *, const OrtRunOptions *, size_t inputs_len,
        const OrtValue *const *, size_t outputs_len, OrtValue **);
    OrtStatus *(*EvalStep)(const OrtTrainingSession *, const OrtRunOptions *, size_t inputs_len,
        const OrtValue *const *, size_t outputs_len, OrtValue **);
    OrtStatus *(*SetLearningRate)(OrtTrainingSession *, float learning_rate);
    OrtStatus *(*GetLearningRate)(OrtTrainingSession *, float *learning_rate);
    OrtStatus *(*OptimizerStep)(OrtTrainingSession *, const OrtRunOptions *);
    OrtStatus *(*RegisterLinearLRScheduler)(OrtTrainingSession *, int64_t warmup_step_count,
        int64_t total_step_count, float initial_lr);
    OrtStatus *(*SchedulerStep)(OrtTrainingSession *);
    OrtStatus *(*GetParametersSize)(OrtTrainingSession *, size_t *, _Bool trainable_only);
    OrtStatus *(*CopyParametersToBuffer)(OrtTrainingSession *, OrtValue *, _Bool trainable_only);
    OrtStatus *(*CopyBufferToParameters)(OrtTrainingSession *, OrtValue *, _Bool trainable_only);
    void (*ReleaseTrainingSession)(OrtTrainingSession *);
    void (*ReleaseCheckpointState)(OrtCheckpointState *);
    OrtStatus *(*ExportModelForInferencing)(OrtTrainingSession *, const char *inference_model_path,
        size_t graph_outputs_len, const char *const *graph_output_names);
    OrtStatus *(*SetSeed)(int64_t seed);
    OrtStatus *(*TrainingSessionGetTrainingModelInputCount)(const OrtTrainingSession *, size_t *);
    OrtStatus *(*TrainingSessionGetEvalModelInputCount)(const OrtTrainingSession *, size_t *);
    OrtStatus *(*TrainingSessionGetTrainingModelInputName)(const OrtTrainingSession *, size_t index,
        OrtAllocator *, char **output);
    OrtStatus *(*TrainingSessionGetEvalModelInputName)(const OrtTrainingSession *, size_t index,
        OrtAllocator *, char **output);
    OrtStatus *(*AddProperty)(OrtCheckpointState *, const char *property_name, OrtPropertyType,
        void *property_value);
    OrtStatus *(*GetProperty)(const OrtCheckpointState *, const char *property_name, OrtAllocator *,
        OrtPropertyType *, void **property_value);
    OrtStatus *(*LoadCheckpointFromBuffer)(const void *checkpoint_buffer, size_t num_bytes,
        OrtCheckpointState **);
    OrtStatus *(*GetParameterTypeAndShape)(const OrtCheckpointState *, const char *parameter_name,
        OrtTensorTypeAndShapeInfo **);
    OrtStatus *(*UpdateParameter)(OrtCheckpointState *, const char *parameter_name, OrtValue *);
    OrtStatus *(*GetParameter)(const OrtCheckpointState *, const char *parameter_name,
        OrtAllocator *, OrtValue **);
};
