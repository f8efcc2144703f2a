#include "constant.h"

#include "context.h"
#include "schedule/recorder.h"

bool flag_check_constant(flag_call *call, const char *name, int value, int first, int last,
                         const char *choices)
{
    if (value < first || value > last)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "%s is %d, not one of %s", name, value, choices);
    const bool is_option = value >= FLAG_BACKEND_AUTO; /* no argument of a call on objects */
    if (!is_option && flag_call_traces(call))
        flag_trace_constant(call->context, name, value);
    return flag_ok(call);
}

flag_view flag_apply_trans(flag_call *call, const char *name, FLAG_Trans trans, flag_view v)
{
    flag_check_constant(call, name, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE,
                        "FLAG_NO_TRANSPOSE .. FLAG_CONJ_NO_TRANSPOSE");
    return flag_op_of(trans, v);
}

flag_view flag_apply_conj(flag_call *call, const char *name, FLAG_Conj conj, flag_view v)
{
    flag_check_constant(call, name, conj, FLAG_NO_CONJUGATE, FLAG_CONJUGATE,
                        "FLAG_NO_CONJUGATE .. FLAG_CONJUGATE");
    return flag_conj_if(conj == FLAG_CONJUGATE, v);
}

flag_scalar flag_conj_scalar(flag_call *call, FLAG_Conj conj, flag_scalar s)
{
    s.stored = FLAG_APPLY_CONJ(call, conj, s.stored);
    s.im = conj == FLAG_CONJUGATE ? -s.im : s.im;
    return s;
}

flag_region flag_triangle(flag_call *call, FLAG_Uplo uplo)
{
    FLAG_CHECK_CONSTANT(call, uplo, FLAG_LOWER_TRIANGULAR, FLAG_UPPER_TRIANGULAR);
    return uplo == FLAG_UPPER_TRIANGULAR ? REGION_UPPER : REGION_LOWER;
}

bool flag_is_right(flag_call *call, FLAG_Side side)
{
    FLAG_CHECK_CONSTANT(call, side, FLAG_LEFT, FLAG_RIGHT);
    return side == FLAG_RIGHT;
}
