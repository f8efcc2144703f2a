#include "qr_rank.h"

#include "core/context.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

bool flag_pivots_together(const flag_call *call, FLAG_Dim m, FLAG_Dim n)
{
    const flag_device *device = &call->context->device;
    flag_op op = {.kind = OP_QR_RANK, .c = flag_dense(NULL, call->type, m, n)};
    op.c.count = call->members;
    op.c.ms = flag_max(m * n, 1);
    return device->backend->fuses_pivoting(device, &op);
}

flag_ranked flag_qr_to_rank(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj tolerance,
                            FLAG_Obj negligible)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    flag_ranked found = {.storage = flag_member_workspace(call, FLAG_INT, k + 1, 1)};
    if (!flag_ok(call))
        return found;
    FLAG_Part_2x1(found.storage, &found.p, &found.rank, k, FLAG_TOP);
    if (k == 0)
        FLAG_Set(FLAG_ZERO, found.rank);
    flag_submit(call, (flag_op){.kind = OP_QR_RANK,
                                .alpha = flag_real_coefficient(call, "tolerance", tolerance),
                                .beta = flag_real_coefficient(call, "workspace", negligible),
                                .a = flag_resolve(call, "t", t),
                                .b = flag_resolve(call, "workspace", found.storage),
                                .c = flag_resolve(call, "A", A)});
    return found;
}
