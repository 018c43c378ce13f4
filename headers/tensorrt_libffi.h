/* The part of libffi that makes a callback which returns a struct, as ctypes cannot. */
#include <stddef.h>

#define FFI_TYPE_STRUCT 13

struct _ffi_type {
    size_t size;
    unsigned short alignment, type;
    struct _ffi_type **elements;
};

/* A call description and a closure are opaque here, since their sizes vary by platform. */
int ffi_prep_cif(void *cif, int abi, unsigned count, struct _ffi_type *result,
                 struct _ffi_type **parameters);
void *ffi_closure_alloc(size_t size, void **code);
int ffi_prep_closure_loc(void *closure, void *cif,
                         void (*function)(void *cif, void *result, void **arguments, void *data),
                         void *data, void *code);
