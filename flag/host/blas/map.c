/* Element-wise operations, dense or banded. Arithmetic is in double precision, and rounded once. */
#include <math.h>
#include <string.h>

#include "backend/band_shape.h"
#include "core/element.h"
#include "core/random.h"
#include "host/host.h"

static double complex updated(const flag_op *op, double complex alpha, FLAG_Dim i, FLAG_Dim j)
{
    if (op->kind == OP_FILL)
        return alpha;
    if (op->kind == OP_UNIT_LOWER)
        return i > j ? flag_load(op->a, i, j) : (double)(i == j);
    if (op->kind == OP_RANDOM) {
        const flag_view shape = op->banded ? op->a : op->c;
        return flag_complex(flag_random_part(op->seed, shape, i, j, 0),
                            flag_random_part(op->seed, shape, i, j, 1));
    }

    const double complex c = flag_load(op->c, i, j);
    switch (op->kind) {
    case OP_AXPY:
        return alpha == 0.0 ? c : c + flag_times(alpha, flag_load(op->a, i, j));
    case OP_SCALE:
        return alpha == 0.0 ? 0.0 : flag_times(alpha, c);
    case OP_PRODUCT:
        return flag_times(flag_load(op->a, i, op->a.n == 1 ? 0 : j), c);
    case OP_QUOTIENT:
        return flag_quotient(c, flag_load(op->a, i, op->a.n == 1 ? 0 : j));
    case OP_SIGN_ROWS:
        return flag_times(copysign(1.0, creal(flag_load(op->a, i, 0))) * alpha, c);
    case OP_COUNT:
        return fmax(INT32_MIN, fmin(INT32_MAX, creal(c + alpha * (double)(i + 1))));
    case OP_DIVIDE:
        if (op->pivoting && alpha == 0.0)
            return c;
        return flag_quotient(c, alpha);
    case OP_SHIFT:
        return c + alpha;
    case OP_REAL_PART:
        return creal(c);
    case OP_RECIPROCAL:
        return 1.0 / creal(c);
    default:
        return flag_load(op->a, i, j);
    }
}

/* Rows `first` to `last` - 1 of column j. Copies move bytes, and so keep every NaN as it is. */
static void map_column(const flag_op *op, double complex alpha, FLAG_Dim first, FLAG_Dim last,
                       FLAG_Dim j)
{
    const size_t size = (size_t)flag_type_size(op->c.type);
    const bool copies = op->kind == OP_COPY && !op->a.conj;
    if (copies && op->a.rs == 1 && op->c.rs == 1) {
        memmove(flag_address(op->c, first, j), flag_address(op->a, first, j),
                size * (size_t)(last - first));
        return;
    }
    const bool clears = (op->kind == OP_FILL && !signbit(creal(alpha)) && !signbit(cimag(alpha))) ||
                        op->kind == OP_SCALE;
    if (clears && alpha == 0.0 && op->c.rs == 1) {
        memset(flag_address(op->c, first, j), 0, size * (size_t)(last - first));
        return;
    }
    for (FLAG_Dim i = first; i < last; i++) {
        if (copies) {
            memmove(flag_address(op->c, i, j), flag_address(op->a, i, j), size);
        } else if (op->kind == OP_SWAP) {
            flag_exchange(flag_address(op->c, i, j), flag_address(op->a, i, j), op->c.type);
        } else {
            flag_store(op->c, i, j, updated(op, alpha, i, j));
        }
    }
}

FLAG_Error flag_host_map(flag_device *device, const flag_op *op)
{
    (void)device;
    if (flag_host_skips(op))
        return FLAG_SUCCESS;
    const double complex alpha = flag_scalar_value(op->alpha);
    const flag_widths widths = flag_mapped_widths(op);
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const flag_span rows = flag_band_span(op->c.m, widths.kl, widths.ku, j);
        if (rows.first < rows.end)
            map_column(op, alpha, rows.first, rows.end, j);
    }
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_convert(flag_device *device, const flag_op *op)
{
    (void)device;
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const double right = flag_weight(op->b, j, 1);
        for (FLAG_Dim i = 0; i < op->c.m; i++)
            if (flag_region_holds(op->region, i, j))
                flag_store(op->c, i, j, flag_weight(op->b, i, 0) * flag_load(op->a, i, j) * right);
    }
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_sqrt(flag_device *device, const flag_op *op)
{
    const double pivot = creal(flag_load(op->c, 0, 0));
    if (pivot > 0.0)
        flag_store(op->c, 0, 0, sqrt(pivot));
    else
        flag_host_record(device, FLAG_ERROR_NOT_POSITIVE_DEFINITE, op->first_column + 1);
    return FLAG_SUCCESS;
}
