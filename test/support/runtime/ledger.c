#include "ledger.h"

#include "core/context.h"
#include "support/harness.h"

static const flag_backend *real;
static ledger account;
static long doomed, outstanding;

bool ledger_refuses(void)
{
    return account.requests++ == doomed;
}

static void *allocate(flag_device *device, flag_memory memory, size_t bytes)
{
    if (ledger_refuses())
        return NULL;
    outstanding += memory == MEMORY_SCRATCH;
    account.total_bytes += bytes;
    if (bytes > account.largest_bytes)
        account.largest_bytes = bytes;
    return real->allocate(device, memory, bytes);
}

static void release(flag_device *device, flag_memory memory, void *data)
{
    outstanding -= memory == MEMORY_SCRATCH;
    real->release(device, memory, data);
}

/* A critical lane would keep the backend that it was opened with. */
void ledger_open(long refused)
{
    static flag_backend bookkeeper;
    assert_success(FLAG_Set_lookahead(false));
    flag_device *device = &FLAG_Get_context()->device;
    real = device->backend;
    bookkeeper = *real;
    bookkeeper.allocate = allocate;
    bookkeeper.release = release;
    device->backend = &bookkeeper;
    account = (ledger){0};
    doomed = refused;
    outstanding = 0;
}

ledger ledger_close(void)
{
    FLAG_Get_context()->device.backend = real;
    assert_that(outstanding == 0);
    return account;
}
