/* A strict stand-in for libcudart, for tests on machines with no GPU.
 *
 * It is compiled against NVIDIA's own headers, so it checks devmem's ABI independently. Wherever
 * CUDA's documentation leaves room, it does what is worst for a careless caller:
 *
 *   - the host faults on device addresses, and on any block once it is freed;
 *   - queued work does nothing until something waits for it, and then no more than it must;
 *   - nothing synchronises implicitly, not even cudaFree;
 *   - a call must be made with the right device current.
 *
 * Misuse is logged as a fault. Nothing is ever reused, so a dead handle stays recognisable.
 */
#pragma once
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

enum { DEVICES = 2, CAPACITY = 1 << 30 };

typedef enum { DEVICE, MANAGED, PINNED, REGISTERED, IMPORTED } Kind;
typedef struct Stream Stream;

typedef struct Block {
    struct Block *next;
    char *address, *bytes; /* these differ for device memory */
    size_t size;
    Kind kind;
    int device;
    bool unborn, freeing, dead;
    struct Pool *pool;
    int file; /* behind `bytes`, once another process may have them. An importer locks it. */
} Block;

typedef struct {
    Stream *stream;
    size_t position;
} Point;

typedef struct {
    enum { COPY, FILL, KERNEL, WAIT, BIRTH, DEATH } kind;
    Block *to_block, *from_block; /* NULL for pageable memory */
    char *to;
    const char *from;
    size_t size;
    int value;
    Point point;
    void (*kernel)(void *to, const void *from, size_t size);
} Work;

extern __thread int current_device;
extern int live_objects;

cudaError_t enter(void);
cudaError_t leave(cudaError_t);
cudaError_t fault(const char *format, ...);
bool is_current(int device, const char *call);
bool breaks_capture(const char *call);

Stream *find_stream(cudaStream_t, const char *call);
void enqueue(Stream *, Work);
bool is_queued_on(const Block *);
void perform(const Work *);

/* Each entry point runs under one lock, and can be made to fail before it does anything. */
#define CALL(body)                                                                                 \
    {                                                                                              \
        cudaError_t injected = enter();                                                            \
        return leave(injected ? injected : (body));                                                \
    }
/* A wait or a release still happens, as when CUDA reports an error from earlier work. */
#define CALL_REGARDLESS(body)                                                                      \
    {                                                                                              \
        cudaError_t injected = enter(), status = (body);                                           \
        return leave(injected ? injected : status);                                                \
    }
