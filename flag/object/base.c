/* The pool of object bases: the one piece of state that threads share. */
#include <pthread.h>

#include "core/heap.h"
#include "handle.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static flag_base *spares;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child must not inherit the lock from a thread that it does not have. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

flag_base *flag_base_take(void)
{
    take_lock();
    flag_base *base = spares;
    if (base != NULL)
        spares = base->next_spare;
    drop_lock();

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
    take_lock();
    base->next_spare = spares;
    spares = base;
    drop_lock();
}
