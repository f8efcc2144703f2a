/* Least squares for a batch. Each way of together.h takes the members that those before it have
   left, as a batch of their own. The way for one matrix takes the last few one at a time. */
#include "batch_lstsq.h"

#include <math.h>

#include "common/chunk.h"
#include "common/finite.h"
#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "lstsq.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "ops/members.h"
#include "ops/qr_rank.h"
#include "qr/tolerance.h"
#include "together.h"

/* A member of more elements fills a device by itself, and needs no copy if it is tall. */
enum { LARGEST_MEMBER = 1 << 20 };

enum { ATTEMPTS = 4 };

/* Sets the outcomes in host memory. */
static void take_way(flag_way *way, flag_fits s, int32_t *outcomes)
{
    s.outcome = flag_member_workspace(s.call, FLAG_INT, 1, 1);
    if (flag_ok(s.call))
        way(&s);
    flag_get_labels(s.call, s.outcome, outcomes);
    flag_workspace_free(&s.outcome);
}

/* The same for the members with the outcome `wanted` alone. */
static void take_way_for(int32_t wanted, flag_way *way, flag_fits s, int32_t *outcomes)
{
    flag_sub_batch some;
    if (!flag_sub_batch_open(s.call, outcomes, wanted, &some))
        return;
    flag_fits part = s;
    part.call = &some.call;
    part.A = flag_gather(&some, s.A);
    part.B = flag_gather(&some, s.B);
    part.X = flag_gather(&some, s.X);
    int32_t *found = flag_host_array(part.call, part.call->members, sizeof *found);
    take_way(way, part, found);
    flag_scatter(&some, part.X, s.X, REGION_ALL);
    for (FLAG_Dim k = 0, place = 0; k < s.call->members && flag_ok(part.call); k++)
        if (outcomes[k] == wanted)
            outcomes[k] = found[place++];
    flag_heap_release(found);
    flag_sub_batch_close(&some);
}

static void solve_with_pivoting(flag_fits s, int32_t *outcomes)
{
    take_way_for(IN_DOUBT, flag_screen_fits, s, outcomes);
    take_way_for(HAS_FULL_ROWS, flag_fit_full_rows, s, outcomes);
    take_way_for(HAS_SHORT_ROWS, flag_fit_short_rows, s, outcomes);
    for (s.attempt = 0; s.attempt < ATTEMPTS; s.attempt++)
        take_way_for(IN_DOUBT, flag_fit_any_rank, s, outcomes);
}

static flag_fits chunk_of(flag_chunk *c, flag_fits s)
{
    s.call = &c->call;
    s.A = flag_chunk_of(c, s.A);
    s.B = flag_chunk_of(c, s.B);
    s.X = flag_chunk_of(c, s.X);
    return s;
}

/* The counts of elements are those of a member's workspace. */
static void solve_together(flag_fits s, bool has_tried, int32_t *outcomes)
{
    const FLAG_Dim m = FLAG_Obj_length(s.A), n = FLAG_Obj_width(s.A), k = flag_min(m, n);
    const FLAG_Dim sides = flag_max(m, n) * (FLAG_Obj_width(s.B) + 1);
    for (flag_chunk c = flag_first_chunk(s.call, s.A, has_tried ? 2 : m * n + k * k + 2 * sides);
         flag_has_chunk(&c); flag_next_chunk(&c))
        take_way(has_tried ? flag_judge_fits : flag_fit_full_rank, chunk_of(&c, s),
                 outcomes + c.first);
    for (flag_chunk c =
             flag_first_chunk(s.call, s.A, (m > n ? 3 * m : 2 * m) * n + 2 * k * n + 6 * sides);
         flag_has_chunk(&c); flag_next_chunk(&c))
        if (flag_pivots_together(&c.call, k, n))
            solve_with_pivoting(chunk_of(&c, s), outcomes + c.first);
}

static void measure_residuals(flag_fits s, const FLAG_Obj *residuals)
{
    for (flag_chunk c = flag_first_chunk(s.call, s.A, FLAG_Obj_length(s.B) * FLAG_Obj_width(s.B));
         residuals != NULL && flag_has_chunk(&c); flag_next_chunk(&c)) {
        const flag_fits part = chunk_of(&c, s);
        flag_measure_residuals(part.call, part.A, part.B, part.X, flag_chunk_of(&c, *residuals));
    }
}

/* Gives the outcome. Only a failure that is not the member's own fails the call. */
static int32_t solve_alone(const flag_fits *s, const FLAG_Obj *residuals, FLAG_Dim k)
{
    const FLAG_Obj norms = residuals != NULL ? flag_member_of(*residuals, k) : (FLAG_Obj){{0}};
    flag_call alone = flag_call_alone(s->call);
    const FLAG_Dim rank = flag_least_squares(&alone, flag_member_of(s->A, k),
                                             flag_member_of(s->B, k), flag_member_of(s->X, k),
                                             s->tolerance, residuals != NULL ? &norms : NULL, NULL);
    s->call->error = alone.error;
    if (flag_take_back(s->call, FLAG_ERROR_ARGUMENT))
        return NOT_FINITE;
    return flag_take_back(s->call, FLAG_ERROR_SINGULAR) ? OVERFLOWS : (int32_t)rank;
}

/* Those members of A := NaN. */
static void spoil(flag_call *call, const int32_t *outcomes, int32_t failure, FLAG_Obj A)
{
    for (flag_chunk c = flag_first_chunk(call, A, FLAG_Obj_length(A) * FLAG_Obj_width(A));
         flag_has_chunk(&c); flag_next_chunk(&c)) {
        flag_sub_batch failed;
        if (flag_sub_batch_open(&c.call, outcomes + c.first, failure, &failed)) {
            const FLAG_Obj part = flag_gather(&failed, flag_chunk_of(&c, A));
            FLAG_Set(FLAG_Scalar(NAN), part);
            flag_scatter(&failed, part, flag_chunk_of(&c, A), REGION_ALL);
            flag_sub_batch_close(&failed);
        }
    }
}

/* `has_tried` says that X holds the result of flag_fits_in_one_step. */
static void solve_each(flag_fits s, bool has_tried, FLAG_Obj keeper, flag_ranks ranks,
                       const FLAG_Obj *residuals)
{
    flag_call *call = s.call;
    int32_t *outcomes = flag_host_array(call, call->members, sizeof *outcomes);
    const bool is_large = FLAG_Obj_length(s.A) * FLAG_Obj_width(s.A) > LARGEST_MEMBER;
    if (flag_ok(call) && !is_large) {
        solve_together(s, has_tried, outcomes);
        measure_residuals(s, residuals);
    }

    flag_failures failures = {.call = call};
    for (FLAG_Dim k = 0; k < call->members && flag_ok(call); k++) {
        if (is_large || (outcomes[k] < 0 && outcomes[k] != NOT_FINITE))
            outcomes[k] = solve_alone(&s, residuals, k);
        if (outcomes[k] < 0)
            flag_fail_member(&failures, k,
                             outcomes[k] == OVERFLOWS ? FLAG_ERROR_SINGULAR : FLAG_ERROR_ARGUMENT,
                             0);
        flag_note_rank(ranks, k, flag_max(outcomes[k], 0));
    }
    for (int32_t failure = NOT_FINITE; failure >= OVERFLOWS && failures.of != NULL; failure--) {
        spoil(call, outcomes, failure, s.X);
        if (residuals != NULL)
            spoil(call, outcomes, failure, *residuals);
    }
    flag_heap_release(outcomes);
    flag_report_failures(&failures, keeper,
                         "A or B holds a NaN or an infinity, or the result overflows");
}

void flag_batch_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                              flag_ranks ranks, const FLAG_Obj *residuals)
{
    const flag_view a = flag_resolve(call, "A", A), b = flag_resolve(call, "B", B);
    const flag_fits s = {call, A, B, X, .tolerance = flag_tolerance(call, tolerance, a)};
    const FLAG_Obj keeper = flag_keeper(A, X);
    if (!flag_check_apart(call, "X", flag_resolve(call, "X", X), "B", b))
        return;
    flag_start_ranks(ranks, a);
    if (!flag_fits_in_one_step(&s, keeper)) {
        flag_clear_failures(call, keeper);
        solve_each(s, false, keeper, ranks, residuals);
    } else if (flag_catch_up(call)) {
        measure_residuals(s, residuals);
        for (FLAG_Dim k = 0; k < call->members && ranks.each != NULL; k++)
            ranks.each[k] = a.n;
    } else if (flag_take_back(call, FLAG_ERROR_SINGULAR)) {
        solve_each(s, true, keeper, ranks, residuals);
    }
    flag_repeat_only_failure(call->name, A, X);
}
