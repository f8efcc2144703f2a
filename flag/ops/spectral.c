#include "spectral.h"

#include "core/context.h"
#include "core/operand.h"

bool flag_fuses_spectral(const flag_call *call, const flag_op *op)
{
    const flag_device *device = &call->context->device;
    return device->backend->fuses_spectral != NULL && device->backend->fuses_spectral(device, op);
}

static flag_view real_diagonal(flag_call *call, const char *name, FLAG_Obj object, FLAG_Dim length)
{
    const FLAG_Datatype type = flag_type_real(call->type);
    flag_view v = flag_object(call, name, object);
    if (flag_ok(call) && v.type != type)
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must be %s, but is %s", name,
                       flag_type_name(type), flag_type_name(v.type));
    if (v.n != 1)
        v = flag_transposed(v);
    flag_check_shapes(call, v.m * v.n == length && (v.n == 1 || length == 0),
                      "d and e must be vectors as long as the first two diagonals of A");
    flag_check_members(call, v);
    return v;
}

flag_diagonals flag_real_diagonals(flag_call *call, FLAG_Obj d, FLAG_Obj e, FLAG_Dim n)
{
    flag_diagonals both = {.d = real_diagonal(call, "d", d, n)};
    both.e = real_diagonal(call, "e", e, flag_max(n - 1, 0));
    flag_check_apart(call, "d", both.d, "e", both.e);
    return both;
}
