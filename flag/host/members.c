/* The operations for members that differ. */
#include "core/element.h"
#include "host.h"

static FLAG_Dim number_in(flag_view b)
{
    return *(const int32_t *)b.data;
}

FLAG_Error flag_host_pad(flag_device *device, const flag_op *op)
{
    (void)device;
    for (FLAG_Dim j = 0; j < op->c.n; j++)
        for (FLAG_Dim i = flag_max(number_in(op->b), 0); i < op->c.m; i++)
            flag_store(op->c, i, j, i == j ? op->alpha.re : 0.0);
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_pick(flag_device *device, const flag_op *op)
{
    if (number_in(op->b) < 0)
        return FLAG_SUCCESS;
    flag_view source = op->a;
    source.ms = op->block;
    return flag_host_map(device, &(flag_op){.kind = OP_COPY,
                                            .a = flag_member(source, number_in(op->b)),
                                            .c = op->c,
                                            .region = op->region});
}
