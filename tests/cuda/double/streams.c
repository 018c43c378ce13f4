/* Streams that do nothing until they are waited for, and events. */
#include "double.h"
#include <stdlib.h>

enum { ALIVE = 0x57ea11fe, DEAD };

typedef struct {
    int state, device;
    bool timing;
    Capture *capture; /* the one that it was last recorded in, even if that has ended */
    Point point;
    double milliseconds;
} Event;

static Stream *busy_streams, *legacy[DEVICES];
static __thread Stream *per_thread[DEVICES];

static Stream *new_stream(bool blocking) {
    Stream *stream = calloc(1, sizeof *stream);
    *stream = (Stream){.state = ALIVE, .device = current_device, .blocking = blocking};
    return stream;
}

Stream *stream_at(cudaStream_t handle, const char *call) {
    if (!handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread) {
        bool is_legacy = handle != cudaStreamPerThread;
        Stream **slot = (is_legacy ? legacy : per_thread) + current_device;
        if (!*slot) *slot = new_stream(false), (*slot)->legacy = is_legacy;
        return *slot;
    }
    Stream *stream = (Stream *)handle;
    return stream->state == ALIVE ? stream : (fault("%s on a dead stream", call), NULL);
}

Stream *find_stream(cudaStream_t handle, const char *call) {
    Stream *stream = stream_at(handle, call);
    Capture *implied = stream && stream->legacy ? capture_on_device(stream->device, true) : NULL;
    if (implied) return break_capture(implied, cudaErrorStreamCaptureImplicit, call), NULL;
    return stream && is_current(stream->device, call) ? stream : NULL;
}

static Event *find_event(cudaEvent_t handle, const char *call) {
    Event *event = (Event *)handle;
    return event && event->state == ALIVE ? event : (fault("%s on a dead event", call), NULL);
}

static Point end_of(Stream *stream) { return (Point){stream, stream->queued}; }

void append(Stream *stream, Work work) {
    if (stream->queued == stream->room)
        stream->work = realloc(stream->work, (stream->room = 2 * stream->room + 8) * sizeof work);
    stream->work[stream->queued++] = work;
}

void enqueue(Stream *stream, Work work) {
    if (stream->capture) return add_to_graph(stream->capture, work);
    for (Stream *other = busy_streams; other; other = other->next_busy)
        if (other->device == stream->device &&
            ((stream->legacy && other->blocking) || (stream->blocking && other->legacy)))
            append(stream, (Work){WAIT, .point = end_of(other)});
    append(stream, work);
    if (!stream->busy) {
        stream->busy = true;
        stream->next_busy = busy_streams;
        busy_streams = stream;
    }
}

static bool is_reached(Point point) { return !point.stream || point.stream->done >= point.position; }

static cudaError_t run_to(Point point) {
    while (!is_reached(point)) {
        Work work = point.stream->work[point.stream->done++];
        if (work.kind == WAIT) run_to(work.point);
        else perform(&work);
    }
    return cudaSuccess;
}

cudaError_t run_stream(Stream *stream) { return run_to(end_of(stream)); }

bool is_queued_on(const Block *block) {
    for (Stream *stream = busy_streams; stream; stream = stream->next_busy)
        for (size_t i = stream->done; i < stream->queued; i++)
            if (stream->work[i].to_block == block || stream->work[i].from_block == block)
                return true;
    return false;
}

bool is_any_work_queued(void) {
    for (Stream *stream = busy_streams; stream; stream = stream->next_busy)
        for (size_t i = stream->done; i < stream->queued; i++)
            if (stream->work[i].kind != WAIT) return true;
    return false;
}

/* Newest stream first, which is the order most likely to expose a missing wait. */
cudaError_t run_device(int device) {
    for (Stream **link = &busy_streams; *link;) {
        Stream *stream = *link;
        if (stream->device == device) {
            run_stream(stream);
            stream->busy = false;
            *link = stream->next_busy;
        } else {
            link = &stream->next_busy;
        }
    }
    return cudaSuccess;
}

/* No mode excuses asking about work that is being captured, or waiting for it. */
static cudaError_t check_observable(Capture *capture, const char *call) {
    return capture ? break_capture(capture, cudaErrorStreamCaptureUnsupported, call)
                   : check_unsafe(call);
}

static cudaError_t status_of(Point point) {
    return is_reached(point) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaDeviceSynchronize(void)
    CALL_REGARDLESS(check_observable(capture_on_device(current_device, false), __func__)
                        ?: run_device(current_device))

/* Evaluates `body` with a live `event`. */
#define WITH_EVENT(body)                                                                           \
    ({                                                                                             \
        Event *event = find_event(event_handle, __func__);                                         \
        event ? (body) : cudaErrorInvalidResourceHandle;                                           \
    })

static cudaError_t create_stream(cudaStream_t *handle, unsigned flags) {
    live_objects++;
    *handle = (cudaStream_t)new_stream(!(flags & cudaStreamNonBlocking));
    return cudaSuccess;
}
static cudaError_t destroy(int *state) { return *state = DEAD, live_objects--, cudaSuccess; }

static cudaError_t wait_for_event(Stream *stream, Event *event) {
    Capture *capture = stream->capture ?: event->capture;
    if (stream->capture != event->capture) /* one that would draw a stream into a capture too */
        return break_capture(capture, cudaErrorStreamCaptureIsolation, "a wait across its edge");
    return enqueue(stream, (Work){WAIT, .point = event->point}), cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
    CALL(create_stream(handle, flags))
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
    CALL(create_stream(handle, flags))
cudaError_t cudaStreamDestroy(cudaStream_t handle)
    CALL_REGARDLESS(WITH_STREAM(destroy(&stream->state)))
cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
    CALL(WITH_STREAM(SET(flags, (Stream *)handle == stream && !stream->blocking)))
cudaError_t cudaStreamQuery(cudaStream_t handle)
    CALL(WITH_STREAM(check_observable(stream->capture, __func__) ?: status_of(end_of(stream))))
cudaError_t cudaStreamSynchronize(cudaStream_t handle)
    CALL_REGARDLESS(WITH_STREAM(check_observable(stream->capture, __func__) ?: run_stream(stream)))
cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags)
    CALL(WITH_STREAM(WITH_EVENT(wait_for_event(stream, event))))
cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data)
    CALL(WITH_STREAM((enqueue(stream, (Work){HOST, .to = data, .function = function}), 0)))
#if CUDART_VERSION >= 12080
static cudaError_t get_device(Stream *stream, int *device) {
    if (driver_version < 12080) return cudaErrorCallRequiresNewerDriver;
    return stream->capture ? check_observable(stream->capture, "cudaStreamGetDevice")
                           : SET(device, stream->device);
}
cudaError_t cudaStreamGetDevice(cudaStream_t handle, int *device)
    CALL(get_device((Stream *)handle, device))
#endif

static cudaError_t create_event(cudaEvent_t *handle, unsigned flags) {
    Event *event = calloc(1, sizeof *event);
    *event = (Event){ALIVE, current_device, .timing = !(flags & cudaEventDisableTiming)};
    live_objects++;
    *handle = (cudaEvent_t)event;
    return cudaSuccess;
}

static cudaError_t record(Event *event, Stream *stream) {
    static double clock;
    if (event->device != stream->device) return fault("an event recorded on another device");
    enqueue(stream, (Work){WAIT}); /* so that even on an idle stream it is not reached at once */
    event->point = end_of(stream);
    event->capture = stream->capture;
    event->milliseconds = clock += 0.25;
    return cudaSuccess;
}

static cudaError_t check_event(Event *event, const char *call) {
    is_current(event->device, call);
    return event->capture ? break_capture(event->capture, cudaErrorCapturedEvent, call)
                          : check_unsafe(call);
}

static cudaError_t elapsed(float *milliseconds, Event *first, Event *last) {
    if (!first || !last || !first->timing || !last->timing) return cudaErrorInvalidResourceHandle;
    if (!is_reached(first->point) || !is_reached(last->point)) return cudaErrorNotReady;
    *milliseconds = last->milliseconds - first->milliseconds;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags)
    CALL(create_event(handle, flags))
cudaError_t cudaEventDestroy(cudaEvent_t event_handle)
    CALL_REGARDLESS(WITH_EVENT((is_current(event->device, __func__), destroy(&event->state))))
cudaError_t cudaEventRecord(cudaEvent_t event_handle, cudaStream_t handle)
    CALL(WITH_STREAM(WITH_EVENT(record(event, stream))))
cudaError_t cudaEventQuery(cudaEvent_t event_handle)
    CALL(WITH_EVENT(check_event(event, __func__) ?: status_of(event->point)))
cudaError_t cudaEventSynchronize(cudaEvent_t event_handle)
    CALL_REGARDLESS(WITH_EVENT(check_event(event, __func__) ?: run_to(event->point)))
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t first, cudaEvent_t last)
    CALL((is_current(((Event *)first)->device, __func__),
          elapsed(milliseconds, find_event(first, __func__), find_event(last, __func__))))
