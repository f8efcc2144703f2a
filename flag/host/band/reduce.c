/* OP_NORM1 and OP_MAX_ABS of a band, as LAPACK's langb: the largest of the same norm of each
   column's part. */
#include <math.h>

#include "backend/band_shape.h"
#include "core/element.h"
#include "host/host.h"

FLAG_Error flag_host_band_reduce(flag_device *device, const flag_op *op)
{
    if (op->kind != OP_NORM1 && op->kind != OP_MAX_ABS) {
        device->fault = "the operation has no banded form";
        return FLAG_ERROR_BACKEND;
    }
    double largest = 0.0, norm = 0.0;
    flag_op column = {.kind = op->kind, .c = flag_dense(&norm, FLAG_DOUBLE, 1, 1)};
    for (FLAG_Dim j = 0; j < op->a.n && !isnan(largest); j++) {
        column.a = flag_part_of_column(op->a, flag_band_span(op->a.m, op->kl, op->ku, j), j);
        flag_host_reduce(device, &column);
        if (!(norm <= largest))
            largest = norm;
    }
    flag_store(op->c, 0, 0, largest);
    return FLAG_SUCCESS;
}
