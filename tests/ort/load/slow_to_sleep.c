/* Preloaded, this makes each thread but the first hold its lock for 100 ms as it goes to sleep.
 * That stretches a moment of the library's thread pool which otherwise lasts nanoseconds. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock) {
    int (*real)(pthread_cond_t *, pthread_mutex_t *) = dlsym(RTLD_NEXT, "pthread_cond_wait");
    for (double end = now() + 0.1; gettid() != getpid() && now() < end;) {}
    return real(condition, lock);
}
