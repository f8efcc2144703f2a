/* The pool of object bases: the one piece of state that threads share. */
#include <pthread.h>

#include "handle.h"
#include "heap.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static flag_base *spares;

flag_base *flag_base_take(void)
{
    pthread_mutex_lock(&lock);
    flag_base *base = spares;
    if (base != NULL)
        spares = base->next_spare;
    pthread_mutex_unlock(&lock);

    if (base == NULL) {
        base = flag_heap_allocate(sizeof *base);
        if (base != NULL)
            atomic_init(&base->serial, 1);
    }
    return base;
}

void flag_base_retire(flag_base *base)
{
    base->serial++;
    pthread_mutex_lock(&lock);
    base->next_spare = spares;
    spares = base;
    pthread_mutex_unlock(&lock);
}
