#include "scale.h"

#include "common/finite.h"
#include "common/readback.h"
#include "object/workspace.h"
#include "ops/conditional.h"
#include "ops/members.h"

/* Below this many elements, stopping a NaN early would cost more than it could save. */
enum { LEAST_WORTH_A_CHECK = 1 << 18 };

static flag_sizes moderate_sizes(FLAG_Datatype type)
{
    const double most = flag_type_real(type) == FLAG_FLOAT ? 0x1p12 : 0x1p60;
    return (flag_sizes){.least = 1.0 / most, .most = most, .or_zero = true};
}

static FLAG_Obj guard(flag_job *job, FLAG_Obj norm, flag_sizes sizes)
{
    const FLAG_Obj passed =
        flag_workspace_add(&job->work, flag_member_workspace(flag_call_of(job), FLAG_INT, 1, 1));
    flag_guard_sizes(flag_call_of(job), sizes, norm, passed);
    return passed;
}

static void update_unless(flag_call *call, FLAG_Obj label, flag_op_kind kind, flag_scalar alpha,
                          flag_band a)
{
    const flag_view skips = flag_resolve(call, "workspace", label);
    flag_submit_within(call, (flag_op){.kind = kind, .alpha = alpha, .b = skips, .c = a.whole}, a);
}

static flag_scalar stored(flag_call *call, FLAG_Obj alpha)
{
    return (flag_scalar){.stored = flag_resolve(call, "workspace", alpha)};
}

flag_scale flag_scale_into_range(flag_job *job, flag_band a)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Obj norm = flag_job_reals(job, 1, 1);
    if (flag_band_is_full(a))
        flag_submit_norm(call, OP_MAX_ABS, a.whole, norm);
    else
        flag_band_norm(call, OP_MAX_ABS, a, norm);
    const flag_scale scale = {norm, guard(job, norm, moderate_sizes(call->type))};
    update_unless(call, scale.is_moderate, OP_DIVIDE, stored(call, norm), a);

    if (!flag_is_batch(a.whole) && (double)a.whole.m * (double)a.whole.n < LEAST_WORTH_A_CHECK)
        return scale;
    if (flag_is_batch(a.whole) || FLAG_Get_async()) {
        update_unless(call, guard(job, norm, FLAG_FINITE_SIZES), OP_FILL, flag_value(0.0), a);
    } else {
        flag_check_elements(call, norm, REGION_ALL);
        flag_catch_up(call);
    }
    return scale;
}

/* No product with a norm that is not finite is finite. */
void flag_scale_back(flag_job *job, const flag_scale *scale, FLAG_Obj values)
{
    flag_call *call = flag_call_of(job);
    flag_submit_unless(call, scale->is_moderate,
                       (flag_op){.kind = OP_SCALE,
                                 .alpha = stored(call, scale->norm),
                                 .c = flag_resolve(call, "workspace", values)});
    flag_check_elements(call, values, REGION_ALL);
}

void flag_scale_solution(flag_job *job, const flag_scale *scale, FLAG_Obj X)
{
    flag_call *call = flag_call_of(job);
    update_unless(call, scale->is_moderate, OP_DIVIDE, stored(call, scale->norm),
                  flag_band_matrix(call, "workspace", X));
}
