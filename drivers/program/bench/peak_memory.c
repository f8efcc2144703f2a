#include "peak_memory.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* To map memory and to give it back takes far longer. */
static const struct timespec between_looks = {.tv_nsec = 50000};

static void look(MemoryWatch *watch)
{
    size_t bytes = 0;
    if (FLAG_Get_memory(&bytes, NULL) == FLAG_SUCCESS && bytes < watch->least_free)
        watch->least_free = bytes;
}

static void *keep_looking(void *opaque)
{
    MemoryWatch *watch = opaque;
    FLAG_Set_context(watch->context);
    while (!watch->ends) {
        look(watch);
        nanosleep(&between_looks, NULL);
    }
    look(watch);
    return NULL;
}

void peak_memory_start(MemoryWatch *watch)
{
    *watch = (MemoryWatch){.context = uses_gpu() ? FLAG_Get_context() : NULL};
    if (!watch->context)
        return;
    require(FLAG_Sync());
    require(FLAG_Get_memory(&watch->free_before, NULL));
    watch->least_free = watch->free_before;
    FLAG_Set_context(NULL);
    const int error = pthread_create(&watch->thread, NULL, keep_looking, watch);
    if (error)
        refuse("cannot start a thread to watch the memory: %s", strerror(error));
}

double peak_memory_stop(MemoryWatch *watch)
{
    if (!watch->context)
        return NAN;
    watch->ends = true;
    pthread_join(watch->thread, NULL);
    return (double)(watch->free_before - watch->least_free);
}
