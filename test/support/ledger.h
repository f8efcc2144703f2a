/* Keeps account of the current context's scratch memory, and can refuse one request for it. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include <stddef.h>

enum { NO_REFUSAL = -1 };

typedef struct ledger {
    long requests;
    size_t largest_bytes;
} ledger;

/* `refused` is the number of the request that fails, from 0. Look-ahead is off from here on. */
void ledger_open(long refused);

/* Fails the case unless all that was taken has been released. */
ledger ledger_close(void);

#endif
