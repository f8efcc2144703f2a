#include "members.h"

#include <string.h>

#include "attempt.h"
#include "common/finite.h"
#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "core/settings.h"
#include "low_precision.h"
#include "object/batch.h"
#include "square.h"
#include "together.h"

/* Smaller members are quicker together in double precision than one after the other in single. */
enum { LEAST_MIXED_ORDER = 1024 };

/* A few long bands are quicker one after the other, by the partitioned solver. */
enum { ROWS_PER_LONE_BAND = 4096 };

/* Only a failure that is not the member's own fails the call. */
static void solve_alone(flag_chunk *chunk, const flag_request *r, flag_outcomes *all, FLAG_Dim k)
{
    FLAG_Report report;
    const FLAG_Error code = r->alone(r->method, r->refinement, flag_member_of(r->A, k),
                                     flag_member_of(r->B, k), flag_member_of(r->X, k), &report);
    flag_outcome outcome = {code, FLAG_Status_index(), .found = flag_report_findings(&report)};
    if (code != FLAG_SUCCESS && code != FLAG_ERROR_ARGUMENT &&
        code < FLAG_ERROR_NOT_POSITIVE_DEFINITE) {
        chunk->call.error = code;
        return;
    }
    if (code != FLAG_SUCCESS && outcome.column == 0)
        outcome.cause = flag_status_cause();
    flag_note_outcome(all, chunk, k, &outcome);
    FLAG_Status_clear();
}

/* NULL if the members go one by one. */
static flag_joint_solver *joint_solver(const flag_call *call, const flag_request *r)
{
    const FLAG_Dim n = FLAG_Obj_length(r->A);
    const bool is_band = FLAG_Obj_is_band(r->A);
    if (flag_asks_for_qr(r->method, r->A))
        return is_band ? NULL : flag_fit_together;
    if (is_band ? n / ROWS_PER_LONE_BAND >= call->members
                : r->is_mixed && n >= LEAST_MIXED_ORDER &&
                      flag_low_precision_pays(call, n, FLAG_Obj_width(r->B)))
        return NULL;
    return flag_solve_together;
}

static void solve_chunk(flag_chunk *chunk, flag_request r, flag_outcomes *all)
{
    r.A = flag_chunk_of(chunk, r.A);
    r.B = flag_chunk_of(chunk, r.B);
    r.X = flag_chunk_of(chunk, r.X);
    flag_joint_solver *together = joint_solver(&chunk->call, &r);
    uint8_t *ways = together != NULL ? together(chunk, &r, all) : NULL;
    for (FLAG_Dim k = 0; k < chunk->call.members && (ways != NULL || together == NULL); k++)
        if ((together == NULL || ways[k] == WAY_ALONE) && flag_catch_up(&chunk->call))
            solve_alone(chunk, &r, all, k);
    flag_heap_release(ways);
    flag_keep_outcomes(all, chunk);
}

void flag_solve_members(flag_call *call, flag_request request, FLAG_Report *each,
                        FLAG_Report *worst)
{
    const flag_view b = flag_resolve(call, "B", request.B), x = flag_resolve(call, "X", request.X);
    flag_check_members(call, x);
    if (!flag_is_same(b, x))
        flag_check_apart(call, "X", x, "B", b);
    flag_report_fill(worst, flag_no_findings());
    if (!flag_ok(call))
        return;

    flag_outcomes all = {.keeper = flag_keeper(request.A, request.X), .each = each, .worst = worst};
    flag_clear_failures(call, all.keeper);
    for (flag_chunk c = flag_first_chunk(call, request.A, flag_attempt_elements(call, &request));
         flag_has_chunk(&c); flag_next_chunk(&c))
        solve_chunk(&c, request, &all);
    flag_repeat_only_failure(call->name, request.A, request.X);
    if (flag_catch_up(call))
        call->error = flag_keep(&all.gravest);
}
