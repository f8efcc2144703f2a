/* Between a batch and the matrix that has its members on top of each other. */
#include "core/operand.h"
#include "schedule/submit.h"

/* Takes the blocks of rows of A as members like those of B. */
static FLAG_Error copy(const char *name, FLAG_Obj A, FLAG_Obj B, bool into_batch)
{
    flag_call call = flag_call_begin(name);
    const flag_view a = flag_array(&call, "A", A);
    call.takes_batches = true;
    const flag_view b = flag_array(&call, "B", B);
    if (!FLAG_Obj_is_batch(B))
        flag_call_fail(&call, FLAG_ERROR_OBJECT, "B must be a batch");
    flag_check_shapes(&call, a.m == b.count * b.m && a.n == b.n,
                      "A must have the columns of B, and the rows of all its members");
    flag_check_apart(&call, "B", b, "A", a);
    if (!flag_ok(&call) || flag_is_empty(a))
        return call.error;

    flag_view blocks = flag_block(a, 0, 0, b.m, b.n);
    blocks.count = b.count;
    blocks.ms = b.m * a.rs;
    return flag_submit(
        &call,
        (flag_op){.kind = OP_COPY, .a = into_batch ? blocks : b, .c = into_batch ? b : blocks});
}

FLAG_Error FLAG_Batch_unstack(FLAG_Obj A, FLAG_Obj B)
{
    return copy(__func__, A, B, true);
}

FLAG_Error FLAG_Batch_stack(FLAG_Obj B, FLAG_Obj A)
{
    return copy(__func__, A, B, false);
}
