#include "readback.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/heap.h"
#include "core/operand.h"
#include "schedule/move.h"

bool flag_catch_up(flag_call *call)
{
    if (flag_ok(call))
        call->error = FLAG_Sync();
    return flag_ok(call);
}

bool flag_take_back(flag_call *call, FLAG_Error code)
{
    if (call->error != code)
        return false;
    FLAG_Status_clear(); /* that of this scope alone */
    call->error = FLAG_SUCCESS;
    return true;
}

flag_view flag_fetch(flag_call *call, flag_view v)
{
    flag_view host = flag_packed(NULL, v);
    if (flag_ok(call) && !flag_is_empty(v)) {
        host.data = flag_heap_allocate(flag_dense_bytes(host));
        if (host.data == NULL)
            flag_call_fail(call, FLAG_ERROR_MEMORY, "no %zu bytes of host memory for a vector",
                           flag_dense_bytes(host));
        flag_move(call, DOWNLOAD, host, v);
    }
    return host;
}

flag_view flag_read_back(flag_call *call, flag_view v)
{
    const flag_view host = flag_fetch(call, v);
    if (flag_catch_up(call))
        return host;
    flag_heap_release(host.data);
    return flag_dense(NULL, v.type, 0, 0);
}

double flag_read_real(flag_call *call, FLAG_Obj alpha)
{
    double value = NAN;
    if (flag_ok(call))
        call->error = FLAG_Obj_get_scalar(alpha, &value, NULL);
    return flag_catch_up(call) ? value : NAN;
}

void *flag_host_array(flag_call *call, FLAG_Dim count, size_t size)
{
    size_t bytes = 0;
    void *memory = NULL;
    if (flag_ok(call) && !__builtin_mul_overflow(flag_max(count, 1), size, &bytes))
        memory = flag_heap_allocate(bytes);
    if (memory != NULL)
        return memset(memory, 0, bytes);
    flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for %" PRId64 " elements of %zu bytes",
                   count, size);
    return NULL;
}

static void move(flag_call *call, flag_direction direction, void *values, FLAG_Obj A)
{
    const flag_view a = flag_resolve(call, "workspace", A);
    flag_move(call, direction, flag_dense(values, FLAG_DOUBLE, a.m, a.n), a);
}

void flag_put_doubles(flag_call *call, const double *values, FLAG_Obj A)
{
    move(call, UPLOAD, (void *)values, A);
}

void flag_get_doubles(flag_call *call, FLAG_Obj A, double *values)
{
    move(call, DOWNLOAD, values, A);
}
