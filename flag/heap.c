#include "heap.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

void *flag_heap_allocate(size_t bytes)
{
    void *memory = NULL;
    return posix_memalign(&memory, CACHE_LINE, bytes > 0 ? bytes : 1) == 0 ? memory : NULL;
}

void flag_heap_release(void *memory)
{
    free(memory);
}
