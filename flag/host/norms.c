/* The norms of columns. */
#include "host.h"

FLAG_Error flag_host_norms(flag_device *device, const flag_op *op)
{
    for (FLAG_Dim j = 0; j < op->a.n; j++)
        flag_host_reduce(device, &(flag_op){.kind = OP_NORM_FROB,
                                            .a = flag_block(op->a, 0, j, op->a.m, 1),
                                            .c = flag_block(op->c, j, 0, 1, 1)});
    return FLAG_SUCCESS;
}
