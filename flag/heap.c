#include "heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static size_t pages(int which)
{
    return (size_t)sysconf(which) * (size_t)sysconf(_SC_PAGESIZE);
}

size_t flag_heap_total(void)
{
    return pages(_SC_PHYS_PAGES);
}

/* Linux's MemAvailable counts the file cache, which is free for the asking. */
size_t flag_heap_available(void)
{
    static const char key[] = "MemAvailable:";
    size_t bytes = pages(_SC_AVPHYS_PAGES);
    FILE *file = fopen("/proc/meminfo", "re");
    if (file == NULL)
        return bytes;

    char line[128];
    while (fgets(line, sizeof line, file) != NULL)
        if (strncmp(line, key, sizeof key - 1) == 0)
            bytes = (size_t)strtoull(line + sizeof key - 1, NULL, 10) * 1024;
    fclose(file);
    return bytes;
}
