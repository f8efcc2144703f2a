/* Condition estimates. Hager's method climbs to a local maximum of |inv(M) x| over |x| = 1 in the
   1-norm. Higham's additions limit its steps, and try one more vector that catches most of the
   matrices on which the climb ends early. */
#include <math.h>

#include "element.h"
#include "heap.h"
#include "move.h"
#include "norm.h"
#include "readback.h"
#include "system.h"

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
    FLAG_Error (*apply)(const void *M, bool adjoint, FLAG_Obj x); /* inv(M) or inv(M^H), to x */
    const void *M;
    FLAG_Obj factors; /* of M's size, with the pivots on the diagonal if it `has_pivots` */
    bool has_pivots;
} inverse;

typedef struct estimator {
    flag_call *call;
    inverse of;
    FLAG_Obj resident; /* x, for the solves */
    flag_view x;       /* in host memory */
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

static void set(const estimator *e, FLAG_Dim i, double complex value)
{
    flag_store(e->x, i, 0, e->scale * value);
}

/* x := inv(M) x or inv(M^H) x. Returns the factor by which the norm of x has grown. */
static double solve(estimator *e, bool adjoint)
{
    const double before = norm1(e->x);
    const flag_view resident = flag_resolve(e->call, "workspace", e->resident);
    flag_move(e->call, UPLOAD, e->x, resident);
    if (flag_ok(e->call))
        e->call->error = e->of.apply(e->of.M, adjoint, e->resident);
    flag_move(e->call, DOWNLOAD, e->x, resident);
    const double after = norm1(e->x);
    e->overflowed = e->overflowed || !isfinite(after);
    return after / before;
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

/* Right-hand sides of the size sqrt(norm) keep themselves, the solutions and the terms between far
   from both ends of the range, however M is scaled. */
static void estimate(flag_call *call, inverse of, double norm, double *rcond)
{
    const flag_view pivots = flag_diagonal(flag_band_matrix(call, "A", of.factors).whole);
    estimator e = {.call = call, .of = of, .scale = sqrt(norm)};
    e.resident = flag_workspace(call, call->type, pivots.m, 1);
    e.x = flag_read_back(call, pivots);

    double result = pivots.m == 0 ? 1.0 : 0.0;
    if (e.x.m > 0 && norm > 0.0 && isfinite(norm) && (!of.has_pivots || are_regular_pivots(e.x))) {
        const double climbed = climb(&e);
        const double inverse_norm = fmax(climbed, try_alternating(&e));
        result = e.overflowed ? 0.0 : fmin(1.0, 1.0 / (norm * inverse_norm));
    }
    if (flag_catch_up(call))
        *rcond = result;
    flag_heap_release(e.x.data);
    flag_workspace_free(&e.resident);
}

/* ---- The two kinds of M ---- */

static FLAG_Error solve_with_triangles(const void *triangles, bool adjoint, FLAG_Obj x)
{
    const product *M = triangles;
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; k < M->count && error == FLAG_SUCCESS; k++) {
        const triangle T = M->factors[adjoint ? M->count - 1 - k : k];
        error = FLAG_Trsv(T.uplo, adjoint ? flag_adjoint_of(T.trans) : T.trans, T.diag, M->A, x);
    }
    return error;
}

static inverse of_product(const product *M)
{
    const bool unit = M->count == 1 && M->factors[0].diag == FLAG_UNIT_DIAG;
    return (inverse){solve_with_triangles, M, M->A, !unit};
}

static FLAG_Error solve_system(const void *M, bool adjoint, FLAG_Obj x)
{
    return flag_system_solve(M, adjoint, x, x);
}

static inverse of_system(const flag_system *M)
{
    const bool has_factors = M->means != BY_PARTS;
    return (inverse){solve_system, M, has_factors ? M->F : M->A, has_factors};
}

void flag_system_rcond(flag_call *call, const flag_system *M, double norm, double *rcond)
{
    estimate(call, of_system(M), norm, rcond);
}

/* ---- The calls ---- */

static void estimate_from_factors(flag_call *call, inverse of, FLAG_Obj norm, double *rcond)
{
    if (!flag_check_pointer(call, "rcond", rcond))
        return;
    flag_real_coefficient(call, "norm", norm);
    const double value = flag_read_real(call, norm);
    if (value < 0.0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "norm is %g, but cannot be negative", value);
    else
        estimate(call, of, value, rcond);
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
    estimate_from_factors(&call, of_product(&M), norm, rcond);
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
    estimate_from_factors(&call, of_product(&M), norm, rcond);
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
        estimate(&call, of_product(&M), flag_triangular_norm(&call, uplo, trans, diag, A), rcond);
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
    estimate_from_factors(&call, of_system(&M), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_triangle(&call, uplo);
    flag_check_square(&call, flag_band_matrix(&call, "A", A).whole);
    const flag_system M = {.means = BY_BAND_CHOL, .uplo = uplo, .F = A};
    estimate_from_factors(&call, of_system(&M), norm, rcond);
    return flag_scope_close(&scope);
}
