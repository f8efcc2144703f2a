/* Host memory. The library allocates through these two alone, so a test can make each one fail. */
#ifndef FLAG_HEAP_H
#define FLAG_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Uninitialised memory aligned to a cache line, or NULL. */
void *flag_heap_allocate(size_t bytes);
void flag_heap_release(void *memory);

/* Bytes of physical memory within the limits of ulimit and cgroups: in all, and to be had now. */
size_t flag_heap_total(void);
size_t flag_heap_available(void);

/* Whether so many more bytes could be filled. The system may promise more than it has, and end the
   process when the pages are touched. */
bool flag_heap_can_hold(size_t bytes);

#endif
