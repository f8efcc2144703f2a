#include "finite.h"

#include "band.h"
#include "batch.h"
#include "leaf.h"
#include "submit.h"

static void check(flag_call *call, flag_view v, flag_region region, FLAG_Obj keeper)
{
    flag_submit(call, (flag_op){.kind = OP_CHECK,
                                .c = v,
                                .region = region,
                                .finite = true,
                                .failures = flag_failures_of(keeper)});
    flag_expect_failure(call);
}

void flag_check_elements(flag_call *call, FLAG_Obj A, flag_region region)
{
    check(call, flag_resolve(call, "A", A), region, A);
}

/* A division by an infinite pivot leaves no trace in the solution. */
void flag_check_factor(flag_call *call, FLAG_Obj F)
{
    if (flag_ok(call))
        call->error = FLAG_Check_pivots(flag_in_its_own_right(F));
    check(call, flag_diagonal(flag_band_matrix(call, "A", F).whole), REGION_ALL, F);
}

void flag_check_solution(flag_call *call, FLAG_Obj F, FLAG_Obj X)
{
    check(call, flag_resolve(call, "X", X), REGION_ALL, FLAG_Obj_is_batch(F) ? F : X);
}
