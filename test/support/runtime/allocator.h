/* Counts the library's requests for host and device memory, and makes one fail. The linker puts it
   between the library and its allocators, in the programs that rules.mk names. */
#ifndef TEST_ALLOCATOR_H
#define TEST_ALLOCATOR_H

#include <stddef.h>

enum { NO_REQUEST = -1 };

typedef struct allocator_state {
    long doomed; /* the number of the request that fails */
    long requested;
    long outstanding;
    size_t largest; /* of the requests, in bytes */
} allocator_state;

extern allocator_state allocator;

#endif
