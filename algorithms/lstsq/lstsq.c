/* Least squares. Most matrices have full rank beyond doubt, and cost one QR or LQ and a test of its
   triangle. For the others the work goes on with column pivoting, on a scaled copy. */
#include "lstsq.h"

#include <math.h>

#include "common/choice.h"
#include "common/columns.h"
#include "common/finite.h"
#include "common/readback.h"
#include "core/operand.h"
#include "core/settings.h"
#include "least_norm.h"
#include "object/workspace.h"
#include "qr/rank.h"
#include "qr/tall.h"
#include "reduce.h"
#include "rescale.h"
#include "together.h"

/* For the error of flag_least_singular_value, and for norms that are only near 1. */
static const double MARGIN = 8.0;

typedef struct problem {
    flag_call *call;
    FLAG_Obj A, B;
    FLAG_Obj X; /* workspace, apart from B */
    FLAG_Dim m, n, count;
    double tolerance;
    bool is_rescaled;
    FLAG_Dim rank;
    double *rcond;

    /* The results of flag_reduced_system, while they are at hand */
    FLAG_Obj W;
    bool is_reduced, is_rough;

    /* The triangle of A diag(d), if the first attempt has left one that the careful way can use. */
    FLAG_Obj R, d;
    bool has_triangle;
} problem;

static FLAG_Obj workspace(const problem *s, FLAG_Dim m, FLAG_Dim n)
{
    return flag_workspace(s->call, s->call->type, m, n);
}

/* Any other matrix is pivoted as it is, which takes one copy. */
static bool is_tall(const problem *s)
{
    return s->m > 2 * s->n;
}

/* For two more of the triangle, in the memory of the device. A tall matrix has had none. */
static bool has_room_for_copies(const problem *s)
{
    enum { SHARE = 8 };
    return is_tall(s) ||
           s->m * s->n * flag_type_size(s->call->type) <= flag_advise(s->call).batch_bytes / SHARE;
}

static bool are_alike(flag_extremes norms)
{
    return norms.most <= FLAG_ALIKE * norms.least;
}

static void note_full_rank(problem *s, FLAG_Obj R)
{
    s->rank = flag_min(s->m, s->n);
    if (s->rcond != NULL)
        FLAG_Triangular_rcond(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, R,
                              s->rcond);
}

/* X := diag(d) P^T inv(R) C, where p may be NULL. */
static void substitute(const problem *s, FLAG_Obj R, FLAG_Obj C, const FLAG_Obj *p, FLAG_Obj d)
{
    FLAG_Copy(C, s->X);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              s->X);
    if (p != NULL)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, *p, s->X);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, d, s->X);
}

static double usual_tolerance(const problem *s)
{
    return flag_tolerance(s->call, FLAG_RANK_TOLERANCE, flag_resolve(s->call, "A", s->A));
}

/* ---- Full rank beyond doubt. Each way returns whether it has solved the problem. ---- */

static double doubt(const problem *s)
{
    return MARGIN * s->tolerance + flag_noise(s->call->type, flag_max(s->m, s->n));
}

/* The norms of the columns are only within sqrt(2) of 1. Pivoting would see through the noise of a
   tall matrix alone. */
static bool is_beyond_doubt(const problem *s, FLAG_Obj R)
{
    return flag_is_stronger(s->call, R, sqrt(2.0) * s->tolerance,
                            s->m > s->n ? flag_noise(s->call->type, s->m) : 0.0);
}

static void drop_reduced(problem *s)
{
    flag_workspace_free(&s->W);
    s->is_reduced = false;
}

static void drop_triangle(problem *s)
{
    flag_workspace_free(&s->d);
    flag_workspace_free(&s->R);
    s->has_triangle = false;
}

/* By the step of batches, for A and B or their reduced form. It leaves no triangle for rcond. */
static bool solve_in_one_step(problem *s, FLAG_Obj A, FLAG_Obj B, double tolerance)
{
    const flag_fits fits = {s->call, A, B, s->X, .tolerance = tolerance};
    if (s->rcond != NULL || !flag_ok(s->call) || !flag_fits_in_one_step(&fits, s->X))
        return false;
    if (!flag_catch_up(s->call)) {
        flag_take_back(s->call, FLAG_ERROR_SINGULAR);
        return false;
    }
    s->rank = s->n;
    return true;
}

static void reduce(problem *s)
{
    s->is_rough = false;
    s->W = flag_reduced_system(s->call, (flag_transformed){.A = s->A}, s->B,
                               is_tall(s) ? &s->is_rough : NULL);
    s->is_reduced = flag_ok(s->call);
}

static FLAG_Obj reduced_columns(const problem *s, FLAG_Dim j, FLAG_Dim count)
{
    return FLAG_Obj_view(s->W, 0, j, s->n, count);
}

/* A narrow triangle is factored again sooner than tested. The step also watches the range. */
static bool solve_narrow(problem *s)
{
    enum { MOST_COLUMNS = 32 };
    if (!flag_ok(s->call) || s->n == 0 || s->n > flag_min(s->m, MOST_COLUMNS))
        return false;
    reduce(s);
    return s->is_reduced && !s->is_rough &&
           solve_in_one_step(s, reduced_columns(s, 0, s->n), reduced_columns(s, s->n, s->count),
                             s->tolerance + flag_noise(s->call->type, s->m));
}

static bool solve_reduced(problem *s)
{
    const FLAG_Obj R = reduced_columns(s, 0, s->n);
    const bool is_safe =
        flag_equilibrate(s->call, R, s->d).least > flag_least_safe_norm(s->call->type);
    if (is_safe && !s->is_rough && is_beyond_doubt(s, R)) {
        note_full_rank(s, R);
        substitute(s, R, reduced_columns(s, s->n, s->count), NULL, s->d);
        return true;
    }
    s->has_triangle = is_safe && is_tall(s);
    if (s->has_triangle) {
        s->R = workspace(s, s->n, s->n);
        FLAG_Copy(R, s->R);
    }
    return false;
}

static bool solve_by_qr(problem *s)
{
    s->d = workspace(s, s->n, 1);
    if (flag_ok(s->call) && !s->is_reduced)
        reduce(s);
    const bool is_sure = flag_ok(s->call) && solve_reduced(s);
    drop_reduced(s);
    if (!s->has_triangle)
        drop_triangle(s);
    return is_sure;
}

/* On scaled rows. If the scales of the columns make L ill conditioned, it loses digits that the
   careful way keeps. */
static bool solve_by_lq(problem *s)
{
    FLAG_Obj WT = workspace(s, s->n, s->m), C = workspace(s, s->m, s->count);
    FLAG_Obj t = workspace(s, s->m, 1);
    const FLAG_Obj W = FLAG_Obj_transposed(WT), LT = FLAG_Obj_view(WT, 0, 0, s->m, s->m);
    FLAG_Copy(s->A, W);
    FLAG_Copy(s->B, C);
    flag_equilibrate_rows(s->call, W, C);
    const double needed =
        are_alike(flag_extreme_norms(s->call, W)) ? doubt(s) : fmax(doubt(s), 1.0 / FLAG_ALIKE);
    const bool is_sure =
        flag_lq_for_lstsq(W, t) == FLAG_SUCCESS && flag_least_singular_value(s->call, LT) > needed;
    if (is_sure) {
        note_full_rank(s, LT);
        flag_solve_by_lq(W, t, C, s->X);
    }
    flag_workspace_free(&t);
    flag_workspace_free(&C);
    flag_workspace_free(&WT);
    return is_sure;
}

/* ---- The careful way ---- */

/* T y = C, with x = diag(d) y. T has n rows if A is tall, and p has room for n pivots. */
typedef struct scaled {
    FLAG_Obj T, C, d, p;
} scaled;

static void find_scales(const problem *s, FLAG_Obj W, FLAG_Obj d)
{
    if (isnan(flag_find_equilibration(s->call, W, d).most))
        flag_refuse_nonfinite(s->call);
}

/* The rounding errors of a long sum can hide a dependence. So a first factor serves only to
   subtract the other columns from each doubtful one, which takes short sums:

       A diag(d) P^T = V U,  where U = [R11 R12; 0 I].

   The errors in the factor S of V are small beside what is left of those columns, and T = S U.
   Gives the order of R11. */
static FLAG_Dim reduce_twice(problem *s, const scaled *y)
{
    flag_call *call = s->call;
    const FLAG_Dim n = s->n;
    if (!s->has_triangle)
        s->R = workspace(s, n, n);
    const FLAG_Obj U = s->R;
    const FLAG_Obj no_B = FLAG_Obj_view(s->B, 0, 0, s->m, 0);
    const FLAG_Obj no_C = FLAG_Obj_view(y->C, 0, 0, n, 0);
    if (s->has_triangle) {
        FLAG_Copy(s->d, y->d);
    } else {
        find_scales(s, s->A, y->d);
        if (flag_ok(call))
            flag_reduce_system(call, (flag_transformed){s->A, .d = &y->d}, no_B, U, no_C);
    }
    const FLAG_Dim r = flag_reveal_rank(call, U, no_C, y->p, doubt(s));
    if (flag_ok(call)) {
        FLAG_Set_to_identity(FLAG_Obj_view(U, r, r, n - r, n - r));
        flag_reduce_system(call, (flag_transformed){s->A, &y->d, &y->p, &U}, s->B, y->T, y->C);
        FLAG_Trmm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  U, y->T);
    }
    drop_triangle(s);
    return r;
}

static void scale_copies(const problem *s, const scaled *y, bool scales_rows)
{
    FLAG_Copy(s->A, y->T);
    FLAG_Copy(s->B, y->C);
    if (scales_rows)
        flag_equilibrate_rows(s->call, y->T, y->C);
    find_scales(s, y->T, y->d);
    if (flag_ok(s->call))
        FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, y->d, y->T);
}

/* The least norm is that of x, so the scaling has to go. Like columns keep their order. */
static void solve_trapezoid(const problem *s, const scaled *y)
{
    flag_call *call = s->call;
    const FLAG_Obj T = FLAG_Obj_view(y->T, 0, 0, s->rank, s->n);
    const FLAG_Obj C = FLAG_Obj_view(y->C, 0, 0, s->rank, s->count);
    if (are_alike(flag_extreme_norms(call, FLAG_Obj_transposed(y->d)))) {
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, y->p, y->d);
        FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, y->d, T);
        flag_solve_trapezoid(call, T, C, s->X);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, y->p, s->X);
        return;
    }
    const double least = flag_least_singular_value(call, FLAG_Obj_view(T, 0, 0, s->rank, s->rank));
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, y->p, T);
    FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, y->d, T);
    flag_solve_graded(call, T, C, s->X, fmax(s->tolerance, usual_tolerance(s)), least,
                      has_room_for_copies(s));
}

static void solve_with_care(problem *s, bool scales_rows)
{
    const FLAG_Dim k = flag_min(s->m, s->n), rows = is_tall(s) ? s->n : s->m;
    scaled y = {.T = workspace(s, rows, s->n), .C = workspace(s, rows, s->count)};
    y.d = workspace(s, s->n, 1);
    y.p = flag_workspace(s->call, FLAG_INT, s->n, 1);
    if (is_tall(s)) {
        const FLAG_Dim settled = reduce_twice(s, &y);
        s->rank = flag_reveal_rank_from(s->call, y.T, y.C, y.p, settled, s->tolerance);
    } else {
        scale_copies(s, &y, scales_rows);
        s->rank = flag_reveal_rank(s->call, y.T, y.C, y.p, s->tolerance);
    }
    if (flag_ok(s->call)) {
        const FLAG_Obj R = FLAG_Obj_view(y.T, 0, 0, k, k);
        if (s->rank == k)
            note_full_rank(s, R);
        if (s->rank == s->n)
            substitute(s, R, FLAG_Obj_view(y.C, 0, 0, k, s->count), &y.p, y.d);
        else if (s->rank > 0)
            solve_trapezoid(s, &y);
        else
            FLAG_Set(FLAG_ZERO, s->X);
    }
    flag_workspace_free(&y.p);
    flag_workspace_free(&y.d);
    flag_workspace_free(&y.C);
    flag_workspace_free(&y.T);
}

/* ---- Full row rank. Scaling the rows then changes no solution, and keeps the long ones from
   swamping the short. With a residual it would weight the equations. ---- */

static double rounding(const problem *s)
{
    return usual_tolerance(s) + flag_noise(s->call->type, s->n);
}

/* Whether X solves a system whose columns are each within rounding of A's. */
static bool suits_columns(const problem *s)
{
    FLAG_Obj shares = workspace(s, s->n, s->count);
    FLAG_Copy(s->X, shares);
    flag_weigh_by_columns(s->call, s->A, shares);
    const bool misses = flag_misses(s->call, s->A, s->B, s->X, rounding(s), shares);
    flag_workspace_free(&shares);
    return !misses;
}

/* The same for rows. */
static bool suits_rows(const problem *s)
{
    FLAG_Obj W = workspace(s, s->m, s->n), C = workspace(s, s->m, s->count);
    FLAG_Copy(s->A, W);
    FLAG_Copy(s->B, C);
    flag_equilibrate_rows(s->call, W, C);
    const bool misses = flag_misses(s->call, W, C, s->X, rounding(s), s->X);
    flag_workspace_free(&C);
    flag_workspace_free(&W);
    return !misses;
}

/* A row may be short because its columns are. With it scaled, their huge unknowns swamp the
   others. */
static void try_unscaled_rows(const problem *s)
{
    problem plain = *s;
    plain.X = workspace(s, s->n, s->count);
    plain.rcond = NULL;
    solve_with_care(&plain, false);
    if (plain.rank == s->m && suits_rows(&plain))
        FLAG_Copy(plain.X, s->X);
    flag_workspace_free(&plain.X);
}

/* Returns whether it has solved the problem. */
static bool solve_with_scaled_rows(problem *s)
{
    const flag_extremes rows = flag_extreme_norms(s->call, FLAG_Obj_transposed(s->A));
    if (!(rows.least > 0.0) ||
        (!s->is_rescaled && flag_rescaling_factor(s->call->type, rows) != 1.0))
        return false;
    if (!(s->m < s->n && solve_by_lq(s)) && !are_alike(rows))
        solve_with_care(s, true);
    if (s->rank == s->m && !are_alike(rows) && !suits_columns(s))
        try_unscaled_rows(s);
    return s->rank == s->m;
}

/* ---- The calls ---- */

/* Returns whether it has solved the problem. */
static bool solve_at_full_rank(problem *s)
{
    if (s->m == 0 || s->n == 0) {
        note_full_rank(s, FLAG_Obj_view(s->A, 0, 0, 0, 0));
        FLAG_Set(FLAG_ZERO, s->X);
        return true;
    }
    return (s->m >= s->n && solve_by_qr(s)) || (s->m <= s->n && solve_with_scaled_rows(s));
}

/* Measuring A takes a pass over it, so that waits until the first attempt has failed. */
static void solve(problem *s, flag_rescaled *r)
{
    if (flag_has_safe_right_side(r) && solve_at_full_rank(s))
        return;
    drop_reduced(s);
    s->is_rescaled = flag_rescale(s->call, r);
    if (s->is_rescaled)
        drop_triangle(s);
    s->A = r->A;
    s->B = r->B;
    if (flag_ok(s->call) && !(s->is_rescaled && solve_at_full_rank(s)) && flag_catch_up(s->call))
        solve_with_care(s, false);
    drop_triangle(s);
}

void flag_measure_residuals(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, FLAG_Obj norms)
{
    FLAG_Obj R = flag_member_workspace(call, call->type, FLAG_Obj_length(B), FLAG_Obj_width(B));
    FLAG_Copy(B, R);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, R);
    if (flag_catch_up(call) && FLAG_Obj_width(B) > 0)
        flag_column_norms(call, R, norms);
    flag_workspace_free(&R);
}

FLAG_Dim flag_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                            const FLAG_Obj *residuals, double *rcond)
{
    const flag_view a = flag_resolve(call, "A", A);
    double full_rcond = 0.0;
    problem s = {.call = call, .A = A, .B = B, .m = a.m, .n = a.n, .count = FLAG_Obj_width(B)};
    s.rcond = rcond != NULL ? &full_rcond : NULL;
    s.tolerance = flag_tolerance(call, tolerance, a);
    s.X = workspace(&s, s.n, s.count);
    const bool takes_loops = FLAG_Get_strategy() != FLAG_STRATEGY_DEVICE ||
                             flag_is_tuned_to_loop(call, TUNABLE_LSTSQ, A);
    const bool is_solved =
        flag_catch_up(call) &&
        ((!takes_loops && solve_in_one_step(&s, A, B, s.tolerance)) || solve_narrow(&s));
    flag_rescaled r = is_solved ? (flag_rescaled){.factor = 1.0} : flag_rescaled_open(call, A, B);
    if (flag_ok(call) && !is_solved)
        solve(&s, &r);
    drop_reduced(&s);
    if (residuals != NULL && flag_ok(call)) {
        flag_measure_residuals(call, s.A, s.B, s.X, *residuals);
        flag_restore_residuals(&r, *residuals);
    }
    if (flag_ok(call))
        flag_restore_solutions(&r, s.X);
    flag_rescaled_close(&r);
    if (!is_solved)
        flag_check_elements(call, s.X, REGION_ALL);
    if (residuals != NULL)
        flag_check_elements(call, *residuals, REGION_ALL);
    if (flag_catch_up(call))
        FLAG_Copy(s.X, X);
    if (flag_catch_up(call) && rcond != NULL)
        *rcond = s.rank == flag_min(s.m, s.n) ? full_rcond : 0.0;
    flag_workspace_free(&s.X);
    return s.rank;
}
