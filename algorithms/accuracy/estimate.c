/* Hager's method climbs to a local maximum of |inv(M) x| over |x| = 1 in the 1-norm. Higham's
   additions limit its steps, and try one more vector that catches most of the matrices on which the
   climb ends early. The members of a batch share each solve, but each stops by itself. */
#include "estimate.h"

#include <math.h>

#include "common/chunk.h"
#include "common/readback.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/band.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "schedule/submit.h"
#include "step.h"

enum { MOST_CLIMBS = 4 };

/* Up to this order the whole inverse, from one solve, costs less than the climb. */
enum { LARGEST_INVERTED = 16 };

typedef struct estimator {
    flag_call *call;
    flag_system M;
    FLAG_Obj x;
    flag_accuracy_op op;
    bool waits;
} estimator;

/* The `uplo` half of a square band. */
static flag_band half_of(flag_band a, FLAG_Uplo uplo, FLAG_Diag diag)
{
    const flag_band l =
        flag_band_op_of(uplo == FLAG_LOWER_TRIANGULAR ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE, a);
    const FLAG_Dim skipped = diag == FLAG_UNIT_DIAG && l.whole.m > 0;
    return (flag_band){.whole = flag_block(l.whole, skipped, 0, l.whole.m - skipped, l.whole.n),
                       .kl = l.kl - skipped};
}

static FLAG_Obj factors_of(const flag_system *M)
{
    return M->means == BY_PARTITIONS ? M->A : M->F;
}

/* What a solve reads of them. */
static flag_band part_read(const flag_system *M, flag_band f)
{
    if (flag_is_halved(M) || M->means == BY_BAND_CHOL || M->means == BY_TRIANGLE)
        return half_of(f, M->uplo, M->diag);
    if (M->means == BY_BAND_LU)
        f.ku = flag_min(f.kl + f.ku, f.above);
    return f;
}

static bool signals(estimator *e, flag_accuracy_step step, bool waits)
{
    e->op.step = step;
    return flag_step_signals(e->call, e->op, waits);
}

static void solve(const estimator *e, bool adjoint)
{
    flag_system_solve(e->call, &e->M, adjoint, e->x, e->x);
}

static void climb(estimator *e)
{
    solve(e, false);
    for (int k = 0; signals(e, ESTIMATE_SIGNS, e->waits && k > 0) && k < MOST_CLIMBS; k++) {
        solve(e, true); /* the gradient points to the most promising column of the inverse */
        if (!signals(e, ESTIMATE_COLUMN, e->waits && k > 0))
            break;
        solve(e, false);
    }
    signals(e, ESTIMATE_ALTERNATE, false);
}

/* A NaN or an infinity in the factors looks like an overflow, so only then are they searched. */
static void search(estimator *e, flag_band f)
{
    FLAG_Obj largest = flag_member_workspace(e->call, flag_type_real(f.whole.type), 1, 1);
    flag_band_norm(e->call, OP_MAX_ABS, part_read(&e->M, f), largest);
    e->op.estimate.largest = flag_resolve(e->call, "workspace", largest);
    signals(e, ESTIMATE_DOUBT, false);
    if (flag_has_blocks(&e->M)) {
        flag_submit_norm(e->call, OP_MAX_ABS, e->op.estimate.pivots, largest);
        signals(e, ESTIMATE_DOUBT, false);
    }
    flag_workspace_free(&largest);
}

static void estimate(estimator *e, FLAG_Dim sides, FLAG_Obj norm, FLAG_Obj rcond)
{
    flag_call *call = e->call;
    const flag_band f = flag_band_matrix(call, "A", factors_of(&e->M));
    FLAG_Obj climbs = flag_state_workspace(call, sizeof(flag_climb), 1);
    e->x = flag_member_workspace(call, call->type, f.whole.m, sides);

    flag_copies copies = {0};
    flag_estimate *s = &e->op.estimate;
    e->op.failures = flag_failures_of(factors_of(&e->M));
    s->x = flag_resolve(call, "workspace", e->x);
    s->climbs = flag_resolve(call, "workspace", climbs).data;
    s->norm = flag_real_coefficient(call, "norm", norm);
    s->norm.stored = flag_reach_input(call, &copies, s->norm.stored);
    s->rcond = flag_reach_result(call, &copies, flag_resolve(call, "rcond", rcond));
    flag_divisors pivots = {.column = {.data = NULL}};
    if (flag_has_pivots(&e->M))
        pivots = flag_divisors_open(call, &e->M);
    s->pivots = flag_reach_input(call, &copies, pivots.column);

    const bool climbs_up = sides < f.whole.m;
    if (signals(e, ESTIMATE_BEGIN, e->waits && (climbs_up || !flag_has_pivots(&e->M)))) {
        if (climbs_up)
            climb(e);
        solve(e, false);
    }
    if (signals(e, ESTIMATE_END, e->waits))
        search(e, f);
    flag_copies_end(call, &copies);
    flag_divisors_close(&pivots);
    flag_workspace_free(&e->x);
    flag_workspace_free(&climbs);
}

void flag_estimate_rcond(flag_call *call, const flag_system *M, FLAG_Obj norm, FLAG_Obj rcond,
                         bool waits)
{
    enum { STATE = sizeof(flag_climb) / sizeof(float) + 1 };
    if (!flag_ok(call))
        return;
    const FLAG_Dim n = FLAG_Obj_length(factors_of(M)), sides = n <= LARGEST_INVERTED ? n : 1;
    if (n == 0) {
        call->error = FLAG_Set(FLAG_ONE, rcond);
        return;
    }
    for (flag_chunk c =
             flag_first_chunk(call, factors_of(M), n * (sides + flag_has_blocks(M)) + STATE);
         flag_has_chunk(&c); flag_next_chunk(&c)) {
        estimator e = {.call = &c.call,
                       .M = flag_system_in(&c, M),
                       .op = {.estimate = {.climbs = NULL}},
                       .waits = waits};
        estimate(&e, sides, flag_chunk_of(&c, norm), flag_chunk_of(&c, rcond));
    }
}

void flag_system_rcond(flag_call *call, const flag_system *M, double norm, double *rcond)
{
    FLAG_Obj result = flag_workspace(call, FLAG_DOUBLE, 1, 1);
    flag_estimate_rcond(call, M, FLAG_Scalar(norm), result, true);
    const double value = flag_read_real(call, result);
    flag_workspace_free(&result);
    if (flag_ok(call))
        *rcond = value;
}

/* On a GPU, a solve up to that order takes about as long with any number of columns. */
double flag_quick_inverse_norm(flag_call *call, const flag_system *M, flag_op_kind norm)
{
    enum { MOST_ORDER = 1024 };
    if (!flag_ok(call) || flag_advise(call).panel_rows == 0 || flag_advise(call).has_slow_double ||
        FLAG_Obj_length(M->F) > MOST_ORDER)
        return NAN;
    FLAG_Obj X = flag_workspace(call, call->type, FLAG_Obj_length(M->F), FLAG_Obj_width(M->F));
    FLAG_Obj result = flag_workspace(call, flag_type_real(call->type), 1, 1);
    if (flag_ok(call))
        call->error = FLAG_Set_to_identity(X);
    flag_system_solve(call, M, false, X, X);
    flag_submit_norm(call, norm, flag_resolve(call, "workspace", X), result);
    const double value = flag_read_real(call, result);
    flag_workspace_free(&result);
    flag_workspace_free(&X);
    return value;
}
