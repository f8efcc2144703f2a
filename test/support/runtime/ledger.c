#include "ledger.h"

#include "core/context.h"
#include "support/harness.h"

static const flag_backend *real;
static ledger account;
static long doomed;

/* The scratch memory in use */
static struct {
    void *data;
    size_t bytes;
} held[1024];
static size_t outstanding, held_bytes;

bool ledger_refuses(void)
{
    return account.requests++ == doomed;
}

static flag_backend bookkeeper;

static void *allocate(flag_device *device, flag_memory memory, size_t bytes)
{
    if (ledger_refuses())
        return NULL;
    account.total_bytes += bytes;
    if (bytes > account.largest_bytes)
        account.largest_bytes = bytes;
    void *data = real->allocate(device, memory, bytes);
    if (memory == MEMORY_SCRATCH && data != NULL) {
        assert_that(outstanding < COUNT(held));
        held[outstanding].data = data;
        held[outstanding++].bytes = bytes;
        held_bytes += bytes;
        if (held_bytes > account.peak_bytes)
            account.peak_bytes = held_bytes;
    }
    return data;
}

static void release(flag_device *device, flag_memory memory, void *data)
{
    for (size_t k = 0; k < outstanding; k++) {
        if (held[k].data == data) {
            held_bytes -= held[k].bytes;
            held[k] = held[--outstanding];
        }
    }
    real->release(device, memory, data);
}

/* A critical lane would keep the backend that it was opened with. */
void ledger_open(long refused)
{
    assert_success(FLAG_Set_lookahead(false));
    flag_device *device = &FLAG_Get_context()->device;
    real = device->backend;
    bookkeeper = *real;
    bookkeeper.allocate = allocate;
    bookkeeper.release = release;
    device->backend = &bookkeeper;
    account = (ledger){0};
    doomed = refused;
    outstanding = held_bytes = 0;
}

void ledger_open_with_lu(long refused, flag_kernel *lu)
{
    ledger_open(refused);
    bookkeeper.dense.of[OP_LU] = lu;
}

FLAG_Error ledger_true_lu(flag_device *device, const flag_op *op)
{
    return real->dense.of[OP_LU](device, op);
}

ledger ledger_close(void)
{
    FLAG_Get_context()->device.backend = real;
    assert_that(outstanding == 0);
    return account;
}
