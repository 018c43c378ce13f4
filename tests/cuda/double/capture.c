/* Graph capture, which belongs to a stream, and the graphs that it makes. */
#include "double.h"
#include <pthread.h>
#include <stdlib.h>

struct Capture {
    Capture *next;
    Stream *origin;
    enum cudaStreamCaptureMode mode;
    pthread_t thread;
    bool broken;
    Stream graph; /* never run: it only holds the work */
};

static Capture *captures;
static __thread enum cudaStreamCaptureMode thread_mode;

void add_to_graph(Capture *capture, Work work) { append(&capture->graph, work); }

cudaError_t break_capture(Capture *capture, cudaError_t code, const char *call) {
    capture->broken = true;
    return fault("%s broke a graph capture", call), code;
}

/* For the calls that CUDA thinks unsafe, which relaxed mode excuses. */
cudaError_t check_unsafe(const char *call) {
    if (thread_mode == cudaStreamCaptureModeRelaxed || has_failed()) return cudaSuccess;
    for (Capture *it = captures; it; it = it->next) {
        bool is_own = pthread_equal(it->thread, pthread_self());
        if (is_own ? it->mode != cudaStreamCaptureModeRelaxed
                   : it->mode == cudaStreamCaptureModeGlobal && thread_mode == it->mode)
            return break_capture(it, cudaErrorStreamCaptureUnsupported, call);
    }
    return cudaSuccess;
}

Capture *capture_on_device(int device, bool only_blocking) {
    for (Capture *it = captures; it; it = it->next)
        if (it->origin->device == device && (it->origin->blocking || !only_blocking)) return it;
    return NULL;
}

static cudaError_t begin(Stream *stream, enum cudaStreamCaptureMode mode) {
    if (stream->legacy || stream->capture) return fault("a capture cannot begin on this stream");
    Capture *capture = malloc(sizeof *capture);
    *capture = (Capture){captures, stream, mode, pthread_self()};
    stream->capture = captures = capture;
    return cudaSuccess;
}

static cudaError_t end(Stream *stream, cudaGraph_t *graph) {
    Capture *capture = stream->capture, **link = &captures;
    if (!capture) return fault("the end of a capture that had not begun");
    while (*link != capture) link = &(*link)->next;
    *link = capture->next;
    stream->capture = NULL;
    *graph = capture->broken ? NULL : (cudaGraph_t)&capture->graph;
    return capture->broken ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

/* Asking breaks nothing, and works from any device. */
static cudaError_t get_status(cudaStream_t handle, enum cudaStreamCaptureStatus *status) {
    Stream *stream = stream_at(handle, "cudaStreamIsCapturing");
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (stream->legacy && capture_on_device(stream->device, true))
        return cudaErrorStreamCaptureImplicit;
    *status = !stream->capture          ? cudaStreamCaptureStatusNone
              : stream->capture->broken ? cudaStreamCaptureStatusInvalidated
                                        : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

static cudaError_t launch(const Stream *graph, Stream *stream) {
    for (size_t i = 0; i < graph->queued; i++) enqueue(stream, graph->work[i]);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
    CALL(WITH_STREAM(begin(stream, mode)))
cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph)
    CALL(WITH_STREAM(end(stream, graph)))
cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
    CALL(get_status(handle, status))
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *result, cudaGraph_t graph,
                                          unsigned long long flags)
    CALL(SET(result, (cudaGraphExec_t)graph))
#if CUDART_VERSION >= 12000
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *result, cudaGraph_t graph,
                                 unsigned long long flags)
    CALL(SET(result, (cudaGraphExec_t)graph))
#endif
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t handle)
    CALL(WITH_STREAM(launch((Stream *)graph, stream)))
cudaError_t cudaGraphDestroy(cudaGraph_t graph) CALL(cudaSuccess)
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) CALL(cudaSuccess)

static cudaError_t exchange(enum cudaStreamCaptureMode *mode) {
    enum cudaStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    return SET(mode, previous);
}
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
    CALL(exchange(mode))
enum cudaStreamCaptureMode double_take_capture_mode(void) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    exchange(&mode);
    return mode;
}
