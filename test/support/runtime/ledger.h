/* Keeps account of the current context's requests for memory, and can refuse one. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include <stdbool.h>
#include <stddef.h>

enum { NO_REFUSAL = -1 };

typedef struct ledger {
    long requests;
    size_t largest_bytes, total_bytes;
    size_t peak_bytes; /* of scratch memory at one time */
} ledger;

/* `refused` is the number of the request that fails, from 0. Look-ahead is off from here on. */
void ledger_open(long refused);

/* Counts a request that the allocator does not see, and returns whether it is to fail. */
bool ledger_refuses(void);

/* Fails the case unless all scratch memory that was taken has been released. */
ledger ledger_close(void);

#endif
