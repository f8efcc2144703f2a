#include "update.h"

#include "common/finite.h"
#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "ops/members.h"
#include "work.h"

/* A member that fails takes a copy of its factors, and block rotations and moving rows take more.
   The tables of plane rotations count as copies of X. */
flag_chunk flag_first_update_chunk(flag_call *call, const flag_update *u)
{
    enum { COPIES_OF_FACTORS = 3, COPIES_OF_X = 12 };
    const FLAG_Dim r = FLAG_Obj_length(u->R), n = FLAG_Obj_width(u->R), m = FLAG_Obj_width(u->Qt);
    const FLAG_Dim rank = flag_min(u->k, flag_max(r, n));
    const bool is_lean = u->is_cholesky && flag_ok(call) && flag_prefers_givens(call, n, u->k, 0);
    return flag_first_chunk(call, m > n ? u->Qt : u->R,
                            (is_lean ? 1 : COPIES_OF_FACTORS) * r * (m + n) +
                                COPIES_OF_X * (flag_max(m, n) + u->k) * rank);
}

/* The members with such an X go along with the others, and then get their factors back. */
static void step_around_bad_members(flag_call *call, const flag_update *u, flag_update_step *step)
{
    FLAG_Obj is_finite = flag_member_workspace(call, FLAG_INT, 1, 1);
    int32_t *labels = flag_host_array(call, call->members, sizeof *labels);
    flag_guard_sizes(call, FLAG_FINITE_SIZES, u->X, is_finite);
    flag_get_labels(call, is_finite, labels);
    flag_sub_batch bad;
    if (flag_sub_batch_open(call, labels, false, &bad)) {
        const FLAG_Obj Qt = flag_gather(&bad, u->Qt), R = flag_gather(&bad, u->R);
        if (flag_catch_up(call))
            step(call, u);
        flag_scatter(&bad, Qt, u->Qt, REGION_ALL);
        flag_scatter(&bad, R, u->R, u->is_cholesky ? REGION_UPPER : REGION_ALL);
        flag_sub_batch_close(&bad);
    } else if (flag_ok(call)) {
        step(call, u);
    }
    flag_heap_release(labels);
    flag_workspace_free(&is_finite);
}

/* For an X that all members share. */
static void refuse_all(flag_call *call, FLAG_Obj R)
{
    flag_failures failures = {.call = call};
    for (FLAG_Dim k = 0; k < call->members; k++)
        flag_fail_member(&failures, k, FLAG_ERROR_SINGULAR, 0);
    flag_report_failures(&failures, R, "X holds a NaN or an infinity");
}

void flag_run_update(flag_call *call, flag_update u, flag_update_step *step)
{
    if (!flag_ok(call))
        return;
    flag_clear_failures(call, u.R);
    flag_check_solution(call, u.R, u.X);
    const bool waits = !FLAG_Get_async() && FLAG_Obj_min_dim(u.X) > 0;
    const bool has_bad_members = waits && !flag_catch_up(call) && FLAG_Obj_is_batch(u.R) &&
                                 flag_take_back(call, FLAG_ERROR_SINGULAR);
    if (has_bad_members && !flag_is_batch(flag_resolve(call, "X", u.X)))
        refuse_all(call, u.R);

    for (flag_chunk c = flag_first_update_chunk(call, &u); flag_has_chunk(&c);
         flag_next_chunk(&c)) {
        flag_update part = u;
        part.Qt = flag_chunk_of(&c, u.Qt);
        part.R = flag_chunk_of(&c, u.R);
        part.X = flag_chunk_of(&c, u.X);
        if (has_bad_members)
            step_around_bad_members(&c.call, &part, step);
        else
            step(&c.call, &part);
    }

    /* Any NaN or infinity that the factors held is still in them. */
    if (has_bad_members && flag_ok(call)) {
        flag_clear_failures(call, u.R);
        flag_check_solution(call, u.R, u.X);
    }
    flag_check_elements(call, u.R, REGION_UPPER);
    flag_check_solution(call, u.R, u.Qt);
}
