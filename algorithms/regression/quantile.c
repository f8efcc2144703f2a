/* Quantile regression. The fit depends on the span of X alone, so the methods get an orthonormal
   basis Q = X D P^T inv(R) of it, and never meet the scales or the dependences of the columns. */
#include "quantile.h"

#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/heap.h"
#include "core/operand.h"
#include "lstsq/reduce.h"
#include "object/workspace.h"
#include "qr/rank.h"
#include "schedule/hazard.h"
#include "selection.h"
#include "weighted_median.h"

/* The default takes the simplex method up to this width. Its steps grow with the columns, and
   hardly with the rows. */
enum { FEW_COLUMNS = 32 };

/* For the error of flag_least_singular_value. */
enum { MARGIN = 8 };

/* By how much of a typical element of y a subnormal coefficient may move the fit. */
static const double MOST_UNDERFLOW = 1e-8;

/* The first `rank` columns of Q, and that corner of R, count. */
typedef struct span {
    FLAG_Obj Q, R, pivots;
    FLAG_Dim rank;
    int *exponents;  /* of the diagonal of D */
    double *offsets; /* the multiples of the first scaled column that the others lack */
} span;

static FLAG_Obj corner_of(const span *s)
{
    return FLAG_Obj_view(s->R, 0, 0, s->rank, s->rank);
}

/* Q := X D. That takes two steps where a subnormal norm has no reciprocal. */
static void scale_columns(flag_call *call, FLAG_Obj X, const span *s)
{
    const FLAG_Dim n = FLAG_Obj_width(X);
    FLAG_Obj scales = flag_workspace(call, FLAG_DOUBLE, n, 2);
    double *const values = flag_host_array(call, n, 2 * sizeof *values);
    if (values != NULL) {
        FLAG_Copy(X, s->Q);
        FLAG_Set(FLAG_ONE, scales);
        const flag_extremes norms = flag_equilibrate(call, s->Q, flag_column_of(scales, 0));
        if (norms.least < DBL_MIN)
            flag_equilibrate(call, s->Q, flag_column_of(scales, 1));
        if (isnan(norms.most))
            flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                           "X holds a NaN or an infinity, or numbers whose norm overflows");
        flag_get_doubles(call, scales, values);
        for (FLAG_Dim j = 0; j < n && flag_ok(call); j++)
            s->exponents[j] = ilogb(values[j]) + ilogb(values[n + j]);
    }
    flag_heap_release(values);
    flag_workspace_free(&scales);
}

/* R := the triangular factor of Q. Returns whether its rank is full beyond doubt. */
static bool reduce(flag_call *call, const span *s, double tolerance)
{
    flag_reduce_system(call, (flag_transformed){.A = s->Q}, flag_first_columns(s->Q, 0), s->R,
                       flag_first_columns(s->R, 0));
    return flag_least_singular_value(call, s->R) > MARGIN * tolerance;
}

static void find_span(flag_call *call, FLAG_Obj X, span *s)
{
    const FLAG_Dim m = FLAG_Obj_length(X), n = FLAG_Obj_width(X);
    const double tolerance = DBL_EPSILON * (double)flag_max(USUAL_TOLERANCE, flag_max(m, n));
    FLAG_Set(FLAG_ZERO, s->pivots);
    scale_columns(call, X, s);
    if (!flag_ok(call) || m == 0 || n == 0)
        return;

    bool is_full = m >= n && reduce(call, s, tolerance);
    if (m < n) {
        FLAG_Copy(s->Q, s->R);
    } else if (!is_full && flag_has_offsets(call, X, s->R)) {
        flag_remove_offsets(call, s->Q, tolerance, s->exponents, s->offsets);
        is_full = reduce(call, s, tolerance);
    }
    s->rank = is_full
                  ? n
                  : flag_reveal_rank(call, s->R, flag_first_columns(s->R, 0), s->pivots, tolerance);
    if (!flag_catch_up(call))
        return;
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, s->pivots, s->Q);
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              corner_of(s), flag_first_columns(s->Q, s->rank));
}

/* Divides y by a power of two near the median magnitude of its elements other than 0, which no
   outlier can move. Gives that power. */
static double normalize(flag_call *call, double *y, FLAG_Dim m)
{
    flag_weighted *sizes = flag_host_array(call, m, sizeof *sizes);
    FLAG_Dim count = 0;
    for (FLAG_Dim i = 0; i < m && flag_ok(call); i++) {
        if (!isfinite(y[i]))
            flag_call_fail(call, FLAG_ERROR_ARGUMENT, "y holds a NaN or an infinity");
        if (y[i] != 0.0)
            sizes[count++] = (flag_weighted){fabs(y[i]), 1.0, i};
    }
    double unit = 1.0;
    if (flag_ok(call) && count > 0) {
        const FLAG_Dim middle = flag_weighted_median(sizes, count, 0.5 * (double)count);
        unit = ldexp(1.0, ilogb(sizes[middle].value));
        for (FLAG_Dim i = 0; i < m; i++) {
            y[i] /= unit;
            if (isinf(y[i]))
                flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE,
                               "the ratio of two elements of y overflows double precision");
        }
    }
    flag_heap_release(sizes);
    return unit;
}

static void run_method(flag_quantile *q, FLAG_Quantile_method method)
{
    const bool is_simplex = method == FLAG_QUANTILE_SIMPLEX;
    q->W = flag_workspace(q->call, FLAG_DOUBLE, q->m, q->p);
    flag_quantile_project(q, q->y, q->coefficients);
    const bool is_optimal =
        flag_catch_up(q->call) && (is_simplex ? flag_quantile_simplex : flag_quantile_interior)(q);
    if (flag_catch_up(q->call) && !is_optimal)
        flag_call_fail(q->call, FLAG_ERROR_NO_CONVERGENCE,
                       "rounding or overflow kept the %s method from the optimum",
                       is_simplex ? "simplex" : "interior");
    flag_workspace_free(&q->W);
}

/* b := unit D b, with the offsets. As all are powers of two, only the ends of the range can spoil
 * it. */
static void restore_units(flag_call *call, const span *s, double unit, FLAG_Obj b)
{
    const FLAG_Dim n = FLAG_Obj_length(b);
    double *const values = flag_host_array(call, n, sizeof *values);
    if (values == NULL)
        return;
    flag_get_doubles(call, b, values);
    for (FLAG_Dim j = 1; j < n; j++)
        values[0] -= s->offsets[j] * values[j];
    for (FLAG_Dim j = 0; j < n && flag_ok(call); j++) {
        const int exponent = ilogb(unit) + s->exponents[j];
        const double scaled = values[j];
        values[j] = ldexp(scaled, exponent);
        if (!(fabs(ldexp(values[j], -exponent) - scaled) <= MOST_UNDERFLOW))
            flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE, "a coefficient %s double precision",
                           isfinite(values[j]) ? "underflows" : "overflows");
    }
    flag_put_doubles(call, values, b);
    flag_heap_release(values);
}

/* Overwrites r. */
static double objective_of(const flag_quantile *q, FLAG_Obj X, FLAG_Obj y, FLAG_Obj beta, double *r)
{
    FLAG_Copy(y, q->v);
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, X, beta, FLAG_ONE, q->v);
    flag_get_doubles(q->call, q->v, r);
    double sum = 0.0;
    for (FLAG_Dim i = 0; i < q->m && flag_ok(q->call); i++)
        sum += r[i] * (r[i] > 0.0 ? q->tau : q->tau - 1.0);
    if (!isfinite(sum))
        flag_call_fail(q->call, FLAG_ERROR_NO_CONVERGENCE, "the fit overflows double precision");
    return sum;
}

/* b := the coefficients of X, and q->v := the dual solution. */
static void fit_in_span(flag_quantile *q, const span *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj b,
                        FLAG_Quantile_result *result)
{
    flag_call *call = q->call;
    double *values = flag_host_array(call, q->m, 2 * sizeof *values);
    if (values == NULL)
        return;
    q->y = values;
    q->d = values + q->m;
    q->p = s->rank;
    q->Q = flag_first_columns(s->Q, q->p);
    q->coefficients = FLAG_Obj_view(b, 0, 0, q->p, 1);
    FLAG_Copy(y, q->v);
    flag_get_doubles(call, q->v, values);
    const double unit = normalize(call, values, q->m);

    FLAG_Set(FLAG_ZERO, b);
    for (FLAG_Dim i = 0; i < q->m && q->p == 0; i++)
        q->d[i] = values[i] > 0.0 ? q->tau : q->tau - 1.0;
    if (q->p > 0 && flag_ok(call))
        run_method(q, result->method);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, corner_of(s),
              q->coefficients);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, s->pivots, b);
    restore_units(call, s, unit, b);

    result->objective = objective_of(q, X, y, b, values);
    result->rank = q->p;
    result->iterations = q->iterations;
    flag_put_doubles(call, q->d, q->v);
    flag_heap_release(values);
}

static void fit(flag_call *call, double tau, FLAG_Obj X, FLAG_Obj y, FLAG_Obj beta,
                const FLAG_Obj *dual, FLAG_Quantile_result *result)
{
    const FLAG_Dim m = FLAG_Obj_length(X), n = FLAG_Obj_width(X);
    span s = {.Q = flag_workspace(call, FLAG_DOUBLE, m, n)};
    s.R = flag_workspace(call, FLAG_DOUBLE, flag_min(m, n), n);
    s.exponents = flag_host_array(call, n, sizeof *s.exponents);
    s.offsets = flag_host_array(call, n, sizeof *s.offsets);
    s.pivots = flag_workspace(call, FLAG_INT, n, 1);
    FLAG_Obj b = flag_workspace(call, FLAG_DOUBLE, n, 1);
    flag_quantile q = {.call = call, .tau = tau, .m = m};
    q.v = flag_workspace(call, FLAG_DOUBLE, m, 1);

    if (flag_ok(call))
        find_span(call, X, &s);
    fit_in_span(&q, &s, X, y, b, result);
    if (flag_catch_up(call) && dual != NULL)
        FLAG_Copy(q.v, *dual);
    if (flag_catch_up(call))
        FLAG_Copy(b, beta);

    flag_workspace_free(&q.v);
    flag_workspace_free(&b);
    flag_workspace_free(&s.pivots);
    flag_heap_release(s.offsets);
    flag_heap_release(s.exponents);
    flag_workspace_free(&s.R);
    flag_workspace_free(&s.Q);
}

static flag_view check_operands(flag_call *call, FLAG_Obj X, FLAG_Obj y, FLAG_Obj beta,
                                const FLAG_Obj *dual)
{
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_doubles(call, "X", x);
    const flag_view response = flag_vector(call, "y", y), b = flag_vector(call, "beta", beta);
    flag_check_shapes(call, response.m == x.m, "y needs an element for each row of X");
    flag_check_shapes(call, b.m == x.n, "beta needs an element for each column of X");
    flag_check_shapes(call, flag_max(x.m, x.n) < INT32_MAX,
                      "the rows and columns of X must be countable in a FLAG_INT");
    if (dual != NULL) {
        const flag_view d = flag_vector(call, "dual", *dual);
        flag_check_shapes(call, d.m == x.m, "dual needs an element for each row of X");
        flag_check_apart(call, "dual", d, "beta", b);
    }
    return x;
}

FLAG_Error FLAG_Quantile_fit(FLAG_Quantile_method method, double tau, FLAG_Obj X, FLAG_Obj y,
                             FLAG_Obj beta, const FLAG_Obj *dual, FLAG_Quantile_result *result)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, method, FLAG_QUANTILE_AUTO, FLAG_QUANTILE_INTERIOR);
    if (!(tau > 0.0 && tau < 1.0))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "tau must lie strictly between 0 and 1");
    const flag_view x = check_operands(&call, X, y, beta, dual);

    FLAG_Quantile_result found = {.method = method};
    if (method == FLAG_QUANTILE_AUTO)
        found.method = x.n <= FEW_COLUMNS ? FLAG_QUANTILE_SIMPLEX : FLAG_QUANTILE_INTERIOR;
    if (flag_ok(&call))
        fit(&call, tau, X, y, beta, dual, &found);
    if (flag_catch_up(&call) && result != NULL)
        *result = found;
    return flag_scope_close(&scope);
}
