#include "finite.h"

#include <flag/binding.h>

#include "core/operand.h"
#include "object/band.h"
#include "object/batch.h"
#include "ops/leaf.h"
#include "schedule/submit.h"

/* A member of the factors F that has failed before has been reported, and keeps that status. But a
   status in their result X is that of an earlier result. */
static void check(flag_call *call, flag_op op, FLAG_Obj F, FLAG_Obj X)
{
    op.kind = OP_CHECK;
    op.quiet = flag_failures_of(F) != NULL;
    op.failures = flag_failures_of(flag_keeper(F, X));
    flag_submit(call, op);
    flag_expect_failure(call);
}

void flag_check_elements(flag_call *call, FLAG_Obj A, flag_region region)
{
    check(call, (flag_op){.c = flag_resolve(call, "A", A), .region = region, .finite = true}, A, A);
}

FLAG_Error FLAG_Check_finite(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_check_view(&call, flag_matrix(&call, "A", A), A, A);
    return call.error;
}

void flag_check_nonzero(flag_call *call, flag_view column, FLAG_Obj F)
{
    check(call, (flag_op){.c = column}, F, F);
}

/* A division by an infinite pivot leaves no trace in the solution. */
void flag_check_divisors(flag_call *call, flag_view column, FLAG_Obj F)
{
    flag_check_nonzero(call, column, F);
    flag_check_view(call, column, F, F);
}

void flag_check_factor(flag_call *call, FLAG_Obj F)
{
    flag_check_divisors(call, flag_diagonal(flag_band_matrix(call, "A", F).whole), F);
}

void flag_check_view(flag_call *call, flag_view v, FLAG_Obj F, FLAG_Obj X)
{
    check(call, (flag_op){.c = v, .finite = true}, F, X);
}

FLAG_Obj flag_keeper(FLAG_Obj F, FLAG_Obj X)
{
    return flag_failures_of(F) != NULL ? F : X;
}

void flag_check_solution(flag_call *call, FLAG_Obj F, FLAG_Obj X)
{
    flag_check_view(call, flag_resolve(call, "X", X), F, X);
}
