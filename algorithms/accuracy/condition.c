/* Condition estimates. Hager's method climbs to a local maximum of |inv(M) x| over |x| = 1 in the
   1-norm. Higham's additions limit its steps, and try one more vector that catches most of the
   matrices on which the climb ends early. */
#include <math.h>

#include "common/norm.h"
#include "common/readback.h"
#include "core/constant.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "factor/system.h"
#include "object/workspace.h"
#include "schedule/move.h"

enum { MOST_CLIMBS = 4 };

typedef struct triangle {
    FLAG_Uplo uplo;
    FLAG_Trans trans;
    FLAG_Diag diag;
} triangle;

/* M, as a product of triangles of A, from the left. */
typedef struct product {
    FLAG_Obj A;
    int count;
    triangle factors[2];
} product;

/* M, by what the estimate needs of it. */
typedef struct inverse {
    /* x := inv(M) x, or inv(M^H) x */
    void (*apply)(flag_call *call, const void *M, bool adjoint, FLAG_Obj x);
    const void *M;
    flag_band factors;  /* all that `apply` reads */
    flag_view diagonal; /* of M's order */
    bool has_pivots;    /* on that diagonal */
} inverse;

typedef struct estimator {
    flag_call *call;
    inverse of;
    FLAG_Obj resident; /* x, for the solves */
    flag_view x;       /* in host memory */
    double norm;       /* of M */
    double scale;      /* of each right-hand side */
    bool overflowed;
} estimator;

/* ---- Vectors in host memory ---- */

static double magnitude(flag_view x, FLAG_Dim i)
{
    const double complex element = flag_load(x, i, 0);
    return cimag(element) == 0.0 ? fabs(creal(element)) : cabs(element);
}

static double norm1(flag_view x)
{
    double sum = 0.0;
    for (FLAG_Dim i = 0; i < x.m; i++)
        sum += magnitude(x, i);
    return sum;
}

static FLAG_Dim place_of_largest(flag_view x)
{
    FLAG_Dim place = 0;
    for (FLAG_Dim i = 1; i < x.m; i++)
        if (magnitude(x, i) > magnitude(x, place))
            place = i;
    return place;
}

static bool are_regular_pivots(flag_view x)
{
    for (FLAG_Dim i = 0; i < x.m; i++)
        if (magnitude(x, i) == 0.0 || !isfinite(magnitude(x, i)))
            return false;
    return true;
}

/* ---- The estimator ---- */

/* Right-hand sides of the size sqrt(norm) keep themselves, the solutions and the terms between far
   from both ends of the range, however M is scaled. */
static void set(const estimator *e, FLAG_Dim i, double complex value)
{
    flag_store(e->x, i, 0, e->scale * value);
}

/* x := inv(M) x or inv(M^H) x. Returns |M| times the factor by which the norm of x has grown, which
   is in range even if that factor is not. */
static double solve(estimator *e, bool adjoint)
{
    const double before = norm1(e->x);
    const flag_view resident = flag_resolve(e->call, "workspace", e->resident);
    flag_move(e->call, UPLOAD, e->x, resident);
    e->of.apply(e->call, e->of.M, adjoint, e->resident);
    flag_move(e->call, DOWNLOAD, e->x, resident);
    const double after = norm1(e->x);
    e->overflowed = e->overflowed || !isfinite(after);
    return after * (e->norm / before);
}

static double climb(estimator *e)
{
    const flag_view x = e->x;
    for (FLAG_Dim i = 0; i < x.m; i++)
        set(e, i, 1.0);
    double best = solve(e, false);

    for (FLAG_Dim step = 0, column = 0; step < MOST_CLIMBS && !e->overflowed; step++) {
        /* The gradient points to the most promising column of the inverse. */
        for (FLAG_Dim i = 0; i < x.m; i++)
            set(e, i, magnitude(x, i) > 0.0 ? flag_load(x, i, 0) / magnitude(x, i) : 1.0);
        solve(e, true);
        const FLAG_Dim next = place_of_largest(x);
        if (step > 0 && magnitude(x, next) == magnitude(x, column))
            break;

        column = next;
        for (FLAG_Dim i = 0; i < x.m; i++)
            set(e, i, i == column ? 1.0 : 0.0);
        const double found = solve(e, false);
        if (found <= best)
            break;
        best = found;
    }
    return best;
}

/* Signs that alternate, on magnitudes that rise from 1 to 2. */
static double try_alternating(estimator *e)
{
    const double slope = 1.0 / (double)flag_max(e->x.m - 1, 1);
    for (FLAG_Dim i = 0; i < e->x.m; i++)
        set(e, i, (i % 2 == 0 ? 1.0 : -1.0) * (1.0 + slope * (double)i));
    return solve(e, false);
}

/* As flag_system_rcond. A NaN or an infinity in the factors looks like an overflow, so only then
   are they searched for one. */
static double estimate(flag_call *call, inverse of, double norm)
{
    if (of.diagonal.m == 0)
        return 1.0;
    estimator e = {.call = call, .of = of, .norm = norm, .scale = sqrt(norm)};
    e.resident = flag_workspace(call, call->type, of.diagonal.m, 1);
    e.x = flag_read_back(call, of.diagonal);

    double rcond = 0.0;
    if (e.x.m > 0 && norm > 0.0 && isfinite(norm) && (!of.has_pivots || are_regular_pivots(e.x))) {
        const double climbed = climb(&e);
        const double condition = fmax(climbed, try_alternating(&e));
        rcond = e.overflowed ? 0.0 : fmin(1.0, 1.0 / condition);
    }
    flag_heap_release(e.x.data);
    flag_workspace_free(&e.resident);
    if (rcond == 0.0 && !(isfinite(norm) && isfinite(flag_largest_in_band(call, of.factors))))
        return NAN;
    return rcond;
}

/* ---- The two kinds of M ---- */

static void solve_with_triangles(flag_call *call, const void *triangles, bool adjoint, FLAG_Obj x)
{
    const product *M = triangles;
    for (int k = 0; k < M->count && flag_ok(call); k++) {
        const triangle T = M->factors[adjoint ? M->count - 1 - k : k];
        call->error =
            FLAG_Trsv(T.uplo, adjoint ? flag_adjoint_of(T.trans) : T.trans, T.diag, M->A, x);
    }
}

/* The `uplo` half of a square band. */
static flag_band half_of(flag_band a, FLAG_Uplo uplo, FLAG_Diag diag)
{
    const flag_band l =
        flag_band_op_of(uplo == FLAG_LOWER_TRIANGULAR ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE, a);
    const FLAG_Dim skipped = diag == FLAG_UNIT_DIAG && l.whole.m > 0;
    return (flag_band){.whole = flag_block(l.whole, skipped, 0, l.whole.m - skipped, l.whole.n),
                       .kl = l.kl - skipped};
}

static inverse of_product(flag_call *call, const product *M)
{
    const triangle first = M->factors[0], last = M->factors[M->count - 1];
    const flag_band a = flag_band_matrix(call, "A", M->A);
    return (inverse){.apply = solve_with_triangles,
                     .M = M,
                     .factors = first.uplo == last.uplo ? half_of(a, first.uplo, first.diag) : a,
                     .diagonal = flag_diagonal(a.whole),
                     .has_pivots = M->count > 1 || first.diag == FLAG_NONUNIT_DIAG};
}

static void solve_system(flag_call *call, const void *M, bool adjoint, FLAG_Obj x)
{
    flag_system_solve(call, M, adjoint, x, x);
}

static inverse of_system(flag_call *call, const flag_system *M)
{
    const bool has_factors = M->means != BY_PARTITIONS;
    flag_band f = flag_band_matrix(call, "A", has_factors ? M->F : M->A);
    if (M->means == BY_CHOL || M->means == BY_BAND_CHOL)
        f = half_of(f, M->uplo, FLAG_NONUNIT_DIAG);
    else if (M->means == BY_BAND_LU)
        f.ku = flag_min(f.kl + f.ku, f.above);
    return (inverse){solve_system, M, f, flag_diagonal(f.whole), has_factors};
}

void flag_system_rcond(flag_call *call, const flag_system *M, double norm, double *rcond)
{
    const double result = estimate(call, of_system(call, M), norm);
    if (flag_catch_up(call))
        *rcond = result;
}

/* ---- The calls ---- */

static void estimate_or_fail(flag_call *call, inverse of, FLAG_Obj A, double norm, double *rcond)
{
    const double result = estimate(call, of, norm);
    if (!flag_catch_up(call))
        return;
    *rcond = result;
    if (!(result > 0.0) && of.has_pivots)
        FLAG_Check_pivots(flag_reset_origin(A));
    if (flag_catch_up(call) && isnan(result))
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "A or its norm is not finite");
}

static void estimate_from_factors(flag_call *call, inverse of, FLAG_Obj A, FLAG_Obj norm,
                                  double *rcond)
{
    if (!flag_check_pointer(call, "rcond", rcond))
        return;
    flag_real_coefficient(call, "norm", norm);
    const double value = flag_read_real(call, norm);
    if (value < 0.0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "norm is %g, but cannot be negative", value);
    else
        estimate_or_fail(call, of, A, value, rcond);
}

/* Exchanging rows or columns changes neither norm, so the pivots play no part. */
FLAG_Error FLAG_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const triangle L = {FLAG_LOWER_TRIANGULAR, trans, FLAG_UNIT_DIAG};
    const triangle U = {FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG};
    const product M = flag_transposes(trans) ? (product){A, 2, {U, L}} : (product){A, 2, {L, U}};
    flag_check_square(&call, flag_matrix(&call, "A", A));
    estimate_from_factors(&call, of_product(&call, &M), A, norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const bool lower = flag_triangle(&call, uplo) == REGION_LOWER;
    const triangle T = {uplo, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG};
    const triangle TH = {uplo, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG};
    const product M = lower ? (product){A, 2, {T, TH}} : (product){A, 2, {TH, T}};
    flag_check_square(&call, flag_matrix(&call, "A", A));
    estimate_from_factors(&call, of_product(&call, &M), A, norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Triangular_rcond(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A,
                                 double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_triangle(&call, uplo);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    FLAG_CHECK_CONSTANT(&call, diag, FLAG_NONUNIT_DIAG, FLAG_UNIT_DIAG);
    flag_check_square(&call, flag_matrix(&call, "A", A));
    if (flag_check_pointer(&call, "rcond", rcond)) {
        const product M = {A, 1, {{uplo, trans, diag}}};
        const double norm = flag_triangular_norm(&call, uplo, trans, diag, A);
        estimate_or_fail(&call, of_product(&call, &M), A, norm, rcond);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj norm,
                              double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_band_matrix(&call, "A", A);
    flag_check_square(&call, a.whole);
    flag_check_fill(&call, a);
    flag_pivots_of(&call, p, a.whole);
    const flag_system M = {.means = BY_BAND_LU, .trans = trans, .F = A, .p = p};
    estimate_from_factors(&call, of_system(&call, &M), A, norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_triangle(&call, uplo);
    flag_check_square(&call, flag_band_matrix(&call, "A", A).whole);
    const flag_system M = {.means = BY_BAND_CHOL, .uplo = uplo, .F = A};
    estimate_from_factors(&call, of_system(&call, &M), A, norm, rcond);
    return flag_scope_close(&scope);
}
