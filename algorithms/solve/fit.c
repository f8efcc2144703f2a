/* QR for all members of a chunk. A square one gets the warning by its rcond, which least squares
   does not give for a batch. But a rank that is full at a wider tolerance shows that it is large.
 */
#include <math.h>

#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "qr/tolerance.h"
#include "square.h"
#include "together.h"

/* Gives the ranks, which are 0 for members that fail. */
static FLAG_Dim *fit(flag_call *call, const flag_request *r, FLAG_Obj Y, double tolerance)
{
    FLAG_Dim *ranks = flag_host_array(call, call->members, sizeof *ranks);
    if (flag_ok(call))
        call->error = FLAG_Batch_lstsq(r->A, r->B, Y, tolerance, ranks, NULL);
    if (flag_take_back(call, FLAG_ERROR_ARGUMENT) || flag_take_back(call, FLAG_ERROR_SINGULAR))
        flag_clear_failures(call, r->A);
    return ranks;
}

static bool all_equal(const flag_call *call, const FLAG_Dim *ranks, FLAG_Dim rank)
{
    for (FLAG_Dim k = 0; k < call->members && flag_ok(call); k++)
        if (ranks[k] != rank)
            return false;
    return true;
}

static flag_outcome outcome_for(flag_view a, FLAG_Dim rank)
{
    flag_outcome outcome = {.found = flag_no_findings()};
    outcome.found.method = FLAG_METHOD_QR;
    outcome.found.rank = (double)rank;
    if (rank < flag_min(a.m, a.n)) {
        outcome.found.rcond = 0.0;
        outcome.code = a.m == a.n ? FLAG_WARNING_ILL_CONDITIONED : FLAG_SUCCESS;
    }
    return outcome;
}

uint8_t *flag_fit_together(flag_chunk *chunk, const flag_request *request, flag_outcomes *all)
{
    flag_call *call = &chunk->call;
    const flag_view a = flag_resolve(call, "A", request->A);
    const double usual = flag_tolerance(call, FLAG_RANK_TOLERANCE, a);
    const double wider = usual + 2.0 * (double)a.n * flag_least_rcond(request->A);
    FLAG_Obj Y = flag_member_workspace(call, call->type, a.n, FLAG_Obj_width(request->B));
    FLAG_Dim *sure = fit(call, request, Y, a.m == a.n ? wider : usual);
    FLAG_Dim *ranks =
        a.m != a.n || all_equal(call, sure, a.n) ? sure : fit(call, request, Y, usual);

    uint8_t *ways = flag_host_array(call, call->members, sizeof *ways);
    int32_t *is_left_out = flag_host_array(call, call->members, sizeof *is_left_out);
    for (FLAG_Dim k = 0; k < call->members && flag_ok(call); k++) {
        is_left_out[k] = ranks[k] == 0 || (ranks[k] == a.n && sure[k] < a.n);
        ways[k] = is_left_out[k] ? WAY_ALONE : WAY_NONE;
        if (!is_left_out[k] && (ranks[k] < flag_min(a.m, a.n) || flag_wants_reports(all))) {
            const flag_outcome outcome = outcome_for(a, ranks[k]);
            flag_note_outcome(all, chunk, k, &outcome);
        }
    }
    flag_copy_unless(call, is_left_out, Y, request->X);
    flag_heap_release(is_left_out);
    if (ranks != sure)
        flag_heap_release(ranks);
    flag_heap_release(sure);
    flag_workspace_free(&Y);
    return ways;
}
