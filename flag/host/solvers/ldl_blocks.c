/* The steps with the D of an LDL' factorization, a column at a time. */
#include "ldl_blocks.h"

#include "backend/accuracy/blocks.h"
#include "one_thread.h"

FLAG_Error flag_host_ldl_blocks(flag_device *device, const flag_op *op)
{
    (void)device;
    for (FLAG_Dim j = 0; j < op->c.n; j++)
        flag_blocks_take(op, 0, j);
    return FLAG_SUCCESS;
}
