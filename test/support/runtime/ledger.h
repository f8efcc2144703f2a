/* Keeps account of the current context's requests for memory, and can refuse one. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include <flag.h>

struct flag_device;
struct flag_op;

enum { NO_REFUSAL = -1 };

typedef struct ledger {
    long requests;
    size_t largest_bytes, total_bytes;
    size_t peak_bytes; /* of scratch memory at one time */
} ledger;

/* `refused` is the number of the request that fails, from 0. Look-ahead is off from here on. */
void ledger_open(long refused);

/* The same, with another LU in the backend's table. That may call the true one. */
void ledger_open_with_lu(long refused,
                         FLAG_Error (*lu)(struct flag_device *, const struct flag_op *));
FLAG_Error ledger_true_lu(struct flag_device *device, const struct flag_op *op);

/* Counts a request that the allocator does not see, and returns whether it is to fail. */
bool ledger_refuses(void);

/* Fails the case unless all scratch memory that was taken has been released. */
ledger ledger_close(void);

#endif
