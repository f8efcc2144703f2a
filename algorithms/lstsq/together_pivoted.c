/* The members of a batch are solved with pivoting, each at its own rank. The rows of a trapezoid
   beyond the member's rank become zeros. They stay in place, and the identity stands in for them
   wherever a triangle is inverted. */
#include <math.h>

#include "common/slice.h"
#include "core/operand.h"
#include "demands.h"
#include "least_norm.h"
#include "ops/column_norms.h"
#include "ops/qr_rank.h"
#include "qr/tolerance.h"
#include "qr/weakness.h"
#include "schedule/submit.h"

/* Each attempt raises the least pivot by this factor, for triangles that are weaker than it. */
static const double STRICTER = 2.0;

/* From the factors of T P^T = Q R: T := R, and C := Q^H C, both with zeros beyond the rank. */
static void cut_at_rank(const flag_fits *s, FLAG_Obj T, FLAG_Obj t, FLAG_Obj C, FLAG_Obj rank)
{
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, T, t, C);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, T);
    flag_pad(s->call, rank, 0.0, T);
    flag_pad(s->call, rank, 0.0, C);
}

static flag_ranked make_trapezoid(const flag_fits *s, FLAG_Obj T, FLAG_Obj C, double tolerance)
{
    FLAG_Obj t = matrices(s, FLAG_Obj_min_dim(T), 1);
    const flag_ranked found = flag_qr_to_rank(s->call, T, t, FLAG_Scalar(tolerance), FLAG_ZERO);
    cut_at_rank(s, T, t, C, found.rank);
    flag_workspace_free(&t);
    return found;
}

/* ---- Tall members ---- */

/* W = Q R, which spoils W, and C := Q^H C. */
static void reduce(const flag_fits *s, FLAG_Obj W, FLAG_Obj C, FLAG_Obj R)
{
    FLAG_Obj t = matrices(s, FLAG_Obj_width(W), 1);
    FLAG_QR(W, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, W, t, C);
    FLAG_Copy(flag_rows_at(W, 0, FLAG_Obj_width(W)), R);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
    flag_workspace_free(&t);
}

/* As in lstsq.c, for sums so long that their errors could hide a dependence: W P^T = V U, and T is
   the factor of V, times U P. `size` := the norm of V, which a weak U makes large. */
static void reduce_twice(const flag_fits *s, FLAG_Obj W, FLAG_Obj C, FLAG_Obj T, FLAG_Obj size)
{
    const double doubt = s->tolerance + flag_noise(s->call->type, FLAG_Obj_length(W));
    const FLAG_Obj none = flag_first_columns(C, 0);
    FLAG_Obj F = copies(s, W), U = matrices(s, FLAG_Obj_width(W), FLAG_Obj_width(W));
    reduce(s, F, none, U);
    flag_workspace_free(&F);
    flag_ranked found = make_trapezoid(s, U, flag_rows_at(none, 0, FLAG_Obj_length(U)), doubt);
    flag_pad(s->call, found.rank, 1.0, U);

    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, found.p, W);
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, U,
              W);
    reduce(s, W, C, T);
    FLAG_Norm_frob(T, size);
    FLAG_Trmm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, U,
              T);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, found.p, T);
    flag_workspace_free(&found.storage);
    flag_workspace_free(&U);
}

/* ---- The rank ---- */

/* T P x = C, with min(m, n) rows. */
typedef struct trapezoid {
    FLAG_Obj T, C;
    FLAG_Obj growth; /* about 1 over the least singular value of T with its columns scaled */
    FLAG_Obj Y;      /* whose first rows are C */
    flag_ranked found;
} trapezoid;

static void find_growth(const flag_fits *s, const trapezoid *y)
{
    const FLAG_Dim k = FLAG_Obj_length(y->T);
    FLAG_Obj R = copies(s, flag_first_columns(y->T, k)), x = matrices(s, k, 1);
    flag_pad(s->call, y->found.rank, 1.0, R);
    flag_iterate_inverse(s->call, R, x, y->growth);
    flag_workspace_free(&x);
    flag_workspace_free(&R);
}

/* Gives the system without what is negligible, and its rank as the outcome. */
static trapezoid reveal_rank(const flag_fits *s, bool scales_rows)
{
    const FLAG_Dim m = FLAG_Obj_length(s->A), n = FLAG_Obj_width(s->A), k = flag_min(m, n);
    trapezoid y = {.T = copies(s, s->A), .Y = copies(s, s->B), .growth = real_columns(s, 1)};
    FLAG_Obj d = real_columns(s, n);
    const bool is_long = m > n && flag_noise(s->call->type, m) > s->tolerance;
    y.C = flag_rows_at(y.Y, 0, k);
    if (scales_rows)
        flag_normalize_rows(s, y.T, y.Y);
    flag_normalize_columns(s->call, y.T, d);
    if (m > n) {
        FLAG_Obj tall = y.T;
        y.T = matrices(s, n, n);
        if (is_long)
            reduce_twice(s, tall, y.Y, y.T, y.growth);
        else
            reduce(s, tall, y.Y, y.T);
        flag_workspace_free(&tall);
    }

    y.found = make_trapezoid(s, y.T, y.C, s->tolerance * pow(STRICTER, s->attempt));
    FLAG_Copy(y.found.rank, s->outcome);
    if (is_long)
        flag_demand(s, at_most(2.0 * sqrt((double)n)), y.growth, IN_DOUBT);
    find_growth(s, &y);

    /* The least norm is that of x, so the scaling has to go. */
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, y.found.p, d);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, d, y.T);
    flag_workspace_free(&d);
    return y;
}

/* Column pivoting may accept a triangle that is singular although no pivot is small. */
static void demand_strength(const flag_fits *s, const trapezoid *y)
{
    const flag_sizes allowed = {DBL_MIN, at_most(1.0 / s->tolerance).most, .or_zero = false};
    flag_demand(s, allowed, y->growth, IN_DOUBT);
}

static void close_trapezoid(trapezoid *y)
{
    flag_workspace_free(&y->found.storage);
    flag_workspace_free(&y->growth);
    flag_workspace_free(&y->Y);
    flag_workspace_free(&y->T);
}

/* ---- The least norm ---- */

static double accuracy_of(const flag_fits *s)
{
    return fmax(s->tolerance, flag_usual_tolerance(s)) * pow(FLAG_RETRY, s->attempt);
}

/* One attempt of flag_solve_graded, in which what is negligible stays well below the least singular
   value. Like columns keep their order: with a tolerance of 1 they take no step. */
static flag_ranked make_staircase(const flag_fits *s, const trapezoid *y, FLAG_Obj S, FLAG_Obj C)
{
    FLAG_Obj negligible = real_columns(s, 1), tolerance = real_columns(s, 1);
    FLAG_Obj t = matrices(s, FLAG_Obj_length(S), 1);
    FLAG_Set(FLAG_Scalar(1.0 / accuracy_of(s)), negligible);
    FLAG_Axpy(FLAG_Scalar(FLAG_RETRY), y->growth, negligible);
    flag_submit_update(s->call, OP_RECIPROCAL, flag_value(0.0),
                       flag_resolve(s->call, "workspace", negligible), REGION_ALL);
    FLAG_Set(FLAG_MINUS_ONE, tolerance);
    flag_clear_if_alike(s, S, tolerance);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, tolerance);

    const flag_ranked found = flag_qr_to_rank(s->call, S, t, tolerance, negligible);
    flag_copy_members_unless(s->call, found.rank, y->found.rank, found.rank);
    cut_at_rank(s, S, t, C, found.rank);
    flag_workspace_free(&t);
    flag_workspace_free(&tolerance);
    flag_workspace_free(&negligible);
    return found;
}

/* Gives a real column for flag_workspace_free: by how much each solution misses, beside what the
   growth explains. */
static FLAG_Obj solve_trapezoid(const flag_fits *s, const trapezoid *y)
{
    FLAG_Obj S = copies(s, y->T), C = copies(s, y->C);
    flag_ranked found = make_staircase(s, y, S, C);
    if (flag_ok(s->call))
        flag_solve_staircases(s->call, S, found.rank, C, s->X);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, found.p, s->X);
    flag_workspace_free(&found.storage);
    flag_workspace_free(&C);
    flag_workspace_free(&S);

    const FLAG_Obj misses = flag_relative_misses(s, y->T, y->C, y->C);
    FLAG_Inv_scal(y->growth, misses);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, y->found.p, s->X);
    return misses;
}

/* It frees the misses. */
static void demand_solution(const flag_fits *s, FLAG_Obj misses, int otherwise)
{
    flag_demand(s, at_most(FLAG_RETRY * accuracy_of(s)), misses, otherwise);
    flag_demand_safe_columns(s, s->X, otherwise);
    flag_workspace_free(&misses);
}

/* ---- The ways ---- */

void flag_fit_any_rank(const flag_fits *s)
{
    trapezoid y = reveal_rank(s, false);
    demand_solution(s, solve_trapezoid(s, &y), IN_DOUBT);
    demand_strength(s, &y);
    close_trapezoid(&y);
}

void flag_fit_full_rows(const flag_fits *s)
{
    trapezoid y = reveal_rank(s, true);
    const FLAG_Obj misses = solve_trapezoid(s, &y);
    flag_demand_fit_by_columns(s, HAS_SHORT_ROWS);
    demand_solution(s, misses, NEEDS_CARE);
    demand_strength(s, &y);
    close_trapezoid(&y);
}

/* X gives way to the solution from unscaled rows, if that has rank m and suits each row. */
void flag_fit_short_rows(const flag_fits *s)
{
    const FLAG_Dim m = FLAG_Obj_length(s->A);
    flag_fits plain = *s;
    plain.X = copies(s, s->X);
    plain.outcome = flag_member_workspace(s->call, FLAG_INT, 1, 1);
    trapezoid y = reveal_rank(&plain, false);
    demand_strength(&plain, &y);

    flag_fits judged = plain;
    judged.outcome = s->outcome;
    FLAG_Set(FLAG_Scalar((double)m), s->outcome);
    demand_solution(&judged, solve_trapezoid(&plain, &y), NEEDS_CARE);
    close_trapezoid(&y);

    FLAG_Obj W = copies(s, s->A), C = copies(s, s->B);
    flag_normalize_rows(s, W, C);
    FLAG_Obj misses = flag_relative_misses(&plain, W, C, plain.X);
    flag_demand(&plain, at_most(flag_rounding_of_rows(s)), misses, IN_DOUBT);
    flag_submit_update(s->call, OP_SHIFT, flag_value((double)-m),
                       flag_resolve(s->call, "workspace", plain.outcome), REGION_ALL);
    flag_copy_members_unless(s->call, plain.outcome, plain.X, s->X);
    flag_workspace_free(&misses);
    flag_workspace_free(&C);
    flag_workspace_free(&W);
    flag_workspace_free(&plain.outcome);
    flag_workspace_free(&plain.X);
}

/* The outcome := HAS_FULL_ROWS or IN_DOUBT. Like rows are not worth scaling, so they are cleared,
   and take no step. */
static void find_full_rows(const flag_fits *s)
{
    FLAG_Obj W = copies(s, s->A), t = matrices(s, FLAG_Obj_length(s->A), 1);
    FLAG_Obj d = real_columns(s, FLAG_Obj_width(s->A)), is_graded = real_columns(s, 1);
    FLAG_Set(FLAG_ONE, is_graded);
    flag_clear_if_alike(s, FLAG_Obj_transposed(W), is_graded);
    FLAG_Scal(is_graded, W);
    flag_normalize_rows(s, W, flag_first_columns(t, 0));
    flag_normalize_columns(s->call, W, d);
    flag_ranked found = flag_qr_to_rank(s->call, W, t, FLAG_Scalar(s->tolerance), FLAG_ZERO);
    flag_pad(s->call, found.rank, 0.0, W);
    FLAG_Set(FLAG_Scalar(HAS_FULL_ROWS), s->outcome);
    flag_demand(s, (flag_sizes){DBL_TRUE_MIN, DBL_MAX, .or_zero = false}, FLAG_Obj_diagonal(W, 0),
                IN_DOUBT);
    flag_demand_safe_columns(s, FLAG_Obj_transposed(s->A), NEEDS_CARE);
    flag_workspace_free(&found.storage);
    flag_workspace_free(&is_graded);
    flag_workspace_free(&d);
    flag_workspace_free(&t);
    flag_workspace_free(&W);
}

void flag_screen_fits(const flag_fits *s)
{
    if (FLAG_Obj_length(s->A) <= FLAG_Obj_width(s->A))
        find_full_rows(s);
    else
        FLAG_Set(FLAG_Scalar(IN_DOUBT), s->outcome);
    flag_demand_safe_columns(s, s->A, NEEDS_CARE);
    flag_demand_safe_columns(s, s->B, NEEDS_CARE);
    flag_demand(s, FLAG_FINITE_SIZES, s->A, NOT_FINITE);
    flag_demand(s, FLAG_FINITE_SIZES, s->B, NOT_FINITE);
}
