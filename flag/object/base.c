/* The pool of object bases: the one piece of state that threads share. */
#include <pthread.h>

#include "core/heap.h"
#include "handle.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static flag_base *spares;
static flag_base live = {.next = &live, .previous = &live}; /* the head of a ring */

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

flag_base *flag_base_take(const FLAG_Context *context)
{
    take_lock();
    flag_base *base = spares;
    if (base != NULL)
        spares = base->next;
    drop_lock();

    if (base == NULL) {
        base = flag_heap_allocate(sizeof *base);
        if (base == NULL)
            return NULL;
        atomic_init(&base->serial, 1);
    }
    take_lock();
    base->context = context;
    base->sparse = NULL;
    base->next = live.next;
    base->previous = &live;
    live.next->previous = base;
    live.next = base;
    drop_lock();
    return base;
}

void flag_base_retire(flag_base *base)
{
    base->serial++;
    take_lock();
    base->previous->next = base->next;
    base->next->previous = base->previous;
    base->next = spares;
    spares = base;
    drop_lock();
}

void flag_base_hide(flag_base *base)
{
    take_lock();
    base->context = NULL;
    drop_lock();
}

FLAG_Dim FLAG_Obj_live_count(FLAG_Dim *m, FLAG_Dim *n)
{
    const FLAG_Context *context = FLAG_Get_context();
    FLAG_Dim count = 0;
    take_lock();
    for (const flag_base *base = live.next; context != NULL && base != &live; base = base->next) {
        if (base->context != context || count++ > 0)
            continue;
        if (m != NULL)
            *m = base->whole.m;
        if (n != NULL)
            *n = base->whole.n;
    }
    drop_lock();
    return count;
}
