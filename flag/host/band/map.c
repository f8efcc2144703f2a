/* Element-wise operations on a band: each column's part is a dense operand. */
#include "backend/band_shape.h"
#include "core/element.h"
#include "core/random.h"
#include "host/host.h"

static void randomize(const flag_op *op, flag_span rows, FLAG_Dim j)
{
    for (FLAG_Dim i = rows.first; i < rows.end; i++)
        flag_store(op->c, i, j,
                   flag_complex(flag_random_part(op->seed, op->a, i, j, 0),
                                flag_random_part(op->seed, op->a, i, j, 1)));
}

FLAG_Error flag_host_band_map(flag_device *device, const flag_op *op)
{
    if (!flag_band_maps(op->kind)) {
        device->fault = "the operation has no banded form";
        return FLAG_ERROR_BACKEND;
    }
    const FLAG_Dim on = flag_region_holds(op->region, 0, 0);
    const FLAG_Dim kl = flag_region_holds(op->region, 1, 0) ? op->kl : on - 1;
    const FLAG_Dim ku = flag_region_holds(op->region, 0, 1) ? op->ku : on - 1;
    flag_op column = *op;
    column.region = REGION_ALL;
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const flag_span rows = flag_band_span(op->c.m, kl, ku, j);
        if (op->kind == OP_RANDOM) {
            randomize(op, rows, j);
        } else {
            column.c = flag_part_of_column(op->c, rows, j);
            if (op->a.data != NULL)
                column.a = flag_part_of_column(op->a, rows, j);
            flag_host_map(device, &column);
        }
    }
    return FLAG_SUCCESS;
}
