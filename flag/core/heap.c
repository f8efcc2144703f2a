#include "heap.h"

#include <stdlib.h>

#include "quota.h"

enum { CACHE_LINE = 64 };

/* For less, reading the limits would take longer than filling the memory. */
enum { LEAST_CHECKED_BYTES = 8 << 20 };

void *flag_heap_allocate(size_t bytes)
{
    void *memory = NULL;
    return posix_memalign(&memory, CACHE_LINE, bytes > 0 ? bytes : 1) == 0 ? memory : NULL;
}

void flag_heap_release(void *memory)
{
    free(memory);
}

static flag_quota limits(void)
{
    return flag_quota_least(flag_ulimit_quota(), flag_cgroup_quota("/proc/self"));
}

size_t flag_heap_total(void)
{
    return flag_quota_least(flag_machine_quota(), limits()).total;
}

size_t flag_heap_available(void)
{
    return flag_quota_least(flag_machine_quota(), limits()).available;
}

bool flag_heap_can_hold(size_t bytes)
{
    return bytes < LEAST_CHECKED_BYTES ||
           (bytes <= flag_machine_quota().total && bytes <= limits().available);
}
