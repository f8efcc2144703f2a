/* The most device memory that a piece of work takes at a time. A thread watches the free memory, so
   all counts, whoever asks for it: FLAG, its pool, cuBLAS, or the driver for the code of kernels.
 */
#ifndef DRIVERS_BENCH_PEAK_MEMORY_H
#define DRIVERS_BENCH_PEAK_MEMORY_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/program.h"

typedef struct MemoryWatch {
    FLAG_Context *context;
    pthread_t thread;
    atomic_bool ends;
    size_t free_before, least_free;
} MemoryWatch;

/* The watch borrows the current context, so the work must run in another. */
void peak_memory_start(MemoryWatch *watch);

/* Returns the bytes, or NaN on the host. */
double peak_memory_stop(MemoryWatch *watch);

#endif
