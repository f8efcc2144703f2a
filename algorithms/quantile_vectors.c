/* The traffic of quantile regression between the CPU and the device. */
#include <string.h>

#include "heap.h"
#include "move.h"
#include "quantile.h"

void *flag_quantile_memory(flag_call *call, FLAG_Dim count, size_t size)
{
    size_t bytes = 0;
    void *memory = NULL;
    if (flag_ok(call) && !__builtin_mul_overflow(flag_max(count, 1), size, &bytes))
        memory = flag_heap_allocate(bytes);
    if (memory != NULL)
        return memset(memory, 0, bytes);
    flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for the vectors of the fit");
    return NULL;
}

static void move(flag_call *call, flag_direction direction, void *values, FLAG_Obj A)
{
    const flag_view a = flag_resolve(call, "workspace", A);
    flag_move(call, direction, flag_dense(values, FLAG_DOUBLE, a.m, a.n), a);
}

void flag_quantile_put(flag_call *call, const double *values, FLAG_Obj A)
{
    move(call, UPLOAD, (void *)values, A);
}

void flag_quantile_get(flag_call *call, FLAG_Obj A, double *values)
{
    move(call, DOWNLOAD, values, A);
}

void flag_quantile_expand(const flag_quantile *q, FLAG_Obj x, double *values)
{
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, q->Q, x, FLAG_ZERO, q->v);
    flag_quantile_get(q->call, q->v, values);
}

void flag_quantile_project(const flag_quantile *q, const double *values, FLAG_Obj x)
{
    flag_quantile_put(q->call, values, q->v);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, q->Q, q->v, FLAG_ZERO, x);
}

void flag_quantile_weigh(const flag_quantile *q, const double *weights)
{
    flag_quantile_put(q->call, weights, q->v);
    FLAG_Copy(q->Q, q->W);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, q->v, q->W);
}

void flag_quantile_residuals(const flag_quantile *q, double *r)
{
    flag_quantile_expand(q, q->coefficients, r);
    for (FLAG_Dim i = 0; i < q->m; i++)
        r[i] = q->y[i] - r[i];
}
