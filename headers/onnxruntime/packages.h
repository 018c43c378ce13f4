/* The table that reads model packages: from GetModelPackageApi. */

#if ORT_API_VERSION >= 31
struct OrtModelPackageApi {
    OrtStatus *(*CreateModelPackageOptionsFromSessionOptions)(const OrtEnv *,
        const OrtSessionOptions *, OrtModelPackageOptions **);
    void (*ReleaseModelPackageOptions)(OrtModelPackageOptions *);
    OrtStatus *(*CreateModelPackageContext)(const char *root_path, OrtModelPackageContext **);
    void (*ReleaseModelPackageContext)(OrtModelPackageContext *);
    OrtStatus *(*ModelPackage_GetSchemaVersion)(const OrtModelPackageContext *, int64_t *);
    OrtStatus *(*ModelPackage_GetComponentCount)(const OrtModelPackageContext *, size_t *);
    OrtStatus *(*ModelPackage_GetComponentNames)(const OrtModelPackageContext *,
        const char *const **names, size_t *count);
    OrtStatus *(*ModelPackage_GetVariantCount)(const OrtModelPackageContext *,
        const char *component, size_t *);
    OrtStatus *(*ModelPackage_GetVariantNames)(const OrtModelPackageContext *,
        const char *component, const char *const **names, size_t *count);
    OrtStatus *(*ModelPackage_GetVariantEpName)(const OrtModelPackageContext *,
        const char *component, const char *variant, const char **ep_name);
    OrtStatus *(*ModelPackage_ResolveStringRef)(const OrtModelPackageContext *,
        const char *base_dir, const char *reference, int must_exist, const char **resolved);
    OrtStatus *(*SelectComponent)(const OrtModelPackageContext *, const char *component,
        const OrtModelPackageOptions *, OrtModelPackageComponentContext **);
    void (*ReleaseModelPackageComponentContext)(OrtModelPackageComponentContext *);
    OrtStatus *(*ModelPackageComponent_GetSelectedVariantName)(
        const OrtModelPackageComponentContext *, const char **name);
    OrtStatus *(*ModelPackageComponent_GetSelectedVariantFolderPath)(
        const OrtModelPackageComponentContext *, const char **folder_path);
    OrtStatus *(*CreateSession)(const OrtEnv *, OrtModelPackageComponentContext *,
        const OrtSessionOptions *, OrtSession **);
};
#endif
