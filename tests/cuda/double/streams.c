/* Streams that do nothing until they are waited for, and events. */
#include "double.h"
#include <stdlib.h>

enum { ALIVE = 0x57ea11fe, DEAD };

struct Stream {
    int state, device;
    Stream *next_busy;
    bool busy;
    Work *work;
    size_t queued, done, room;
};

typedef struct {
    int state, device;
    bool timing;
    Point point;
    double milliseconds;
} Event;

static Stream *busy_streams, *legacy[DEVICES];
static __thread Stream *per_thread[DEVICES];

static Stream *new_stream(void) {
    Stream *stream = calloc(1, sizeof *stream);
    *stream = (Stream){.state = ALIVE, .device = current_device};
    return stream;
}

Stream *find_stream(cudaStream_t handle, const char *call) {
    if (!handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread) {
        Stream **slot = (handle == cudaStreamPerThread ? per_thread : legacy) + current_device;
        return *slot ? *slot : (*slot = new_stream());
    }
    Stream *stream = (Stream *)handle;
    if (stream->state != ALIVE) return fault("%s on a dead stream", call), NULL;
    return is_current(stream->device, call) ? stream : NULL;
}

static Event *find_event(cudaEvent_t handle, const char *call) {
    Event *event = (Event *)handle;
    return event && event->state == ALIVE ? event : (fault("%s on a dead event", call), NULL);
}

void enqueue(Stream *stream, Work work) {
    if (stream->queued == stream->room)
        stream->work = realloc(stream->work, (stream->room = 2 * stream->room + 8) * sizeof work);
    stream->work[stream->queued++] = work;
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

static Point end_of(Stream *stream) { return (Point){stream, stream->queued}; }

bool is_queued_on(const Block *block) {
    for (Stream *stream = busy_streams; stream; stream = stream->next_busy)
        for (size_t i = stream->done; i < stream->queued; i++)
            if (stream->work[i].to_block == block || stream->work[i].from_block == block)
                return true;
    return false;
}

/* Newest stream first, which is the order most likely to expose a missing wait. */
static cudaError_t run_device(void) {
    for (Stream **link = &busy_streams; *link;) {
        Stream *stream = *link;
        if (stream->device == current_device) {
            run_to(end_of(stream));
            stream->busy = false;
            *link = stream->next_busy;
        } else {
            link = &stream->next_busy;
        }
    }
    return cudaSuccess;
}
cudaError_t cudaDeviceSynchronize(void) CALL_REGARDLESS(run_device())

/* These evaluate `body` with a live `stream` or `event`. */
#define WITH_STREAM(body)                                                                          \
    ({                                                                                             \
        Stream *stream = find_stream(handle, __func__);                                            \
        stream ? (body) : cudaErrorInvalidResourceHandle;                                          \
    })
#define WITH_EVENT(body)                                                                           \
    ({                                                                                             \
        Event *event = find_event(event_handle, __func__);                                         \
        event ? (body) : cudaErrorInvalidResourceHandle;                                           \
    })

static cudaError_t create_stream(cudaStream_t *handle, unsigned flags) {
    if (flags != cudaStreamNonBlocking) return fault("only non-blocking streams are modelled");
    live_objects++;
    *handle = (cudaStream_t)new_stream();
    return cudaSuccess;
}
static cudaError_t destroy(int *state) { return *state = DEAD, live_objects--, cudaSuccess; }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
    CALL(create_stream(handle, flags))
cudaError_t cudaStreamDestroy(cudaStream_t handle)
    CALL_REGARDLESS(WITH_STREAM(destroy(&stream->state)))
cudaError_t cudaStreamQuery(cudaStream_t handle)
    CALL(WITH_STREAM(is_reached(end_of(stream)) ? cudaSuccess : cudaErrorNotReady))
cudaError_t cudaStreamSynchronize(cudaStream_t handle)
    CALL_REGARDLESS(WITH_STREAM((breaks_capture(__func__), run_to(end_of(stream)))))
cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags)
    CALL(WITH_STREAM(WITH_EVENT((enqueue(stream, (Work){WAIT, .point = event->point}), 0))))
#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t handle, int *device)
    CALL((*device = ((Stream *)handle)->device, cudaSuccess))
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
    event->milliseconds = clock += 0.25;
    return cudaSuccess;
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
    CALL(WITH_EVENT((is_current(event->device, __func__), breaks_capture(__func__),
                     is_reached(event->point) ? cudaSuccess : cudaErrorNotReady)))
cudaError_t cudaEventSynchronize(cudaEvent_t event_handle)
    CALL_REGARDLESS(WITH_EVENT((is_current(event->device, __func__), run_to(event->point))))
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t first, cudaEvent_t last)
    CALL((is_current(((Event *)first)->device, __func__),
          elapsed(milliseconds, find_event(first, __func__), find_event(last, __func__))))
