#include "lp.h"

#include <inttypes.h>
#include <math.h>

#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "schedule/move.h"

/* The error that a sum may have: TOLERANCE, in the caller's units or the scaled ones if those are
   smaller, and ROUNDING of its terms and of its unit, since terms that should be zeros are not. */
static const double TOLERANCE = 1e-7, ROUNDING = 1e-11;

/* In a sharp solution it is a share of its terms, and one of its unit. That is smaller for a
   reduced cost, whose way may have no end, than for the value of a degenerate variable. */
static const double SHARP = 1e-14, ZERO_VALUE = 1e-13, ZERO_COST = 1e-16;

/* A proof of no solution is tried without the elements below each of these shares of the largest,
   which may be noise in the place of zeros. */
static const double NOISES[] = {0.0, 1e-24, 1e-18, 1e-15, 1e-13, 1e-11};

/* ---- Reading ---- */

enum { ELEMENTS_PER_NONZERO = 8 };

/* Gives each array of numbers its place behind the elements of A, and zeros. */
static void allocate(flag_call *call, flag_lp *lp, FLAG_Dim elements)
{
    const FLAG_Dim m = lp->m, count = lp->n + m;
    lp->starts = flag_host_array(call, lp->n + 1, sizeof *lp->starts);
    lp->A =
        flag_host_array(call, elements + (2 * GIVEN_COLUMNS + 4) * count + m + 1, sizeof *lp->A);
    if (!flag_ok(call))
        return;
    for (int k = 0; k < GIVEN_COLUMNS; k++) {
        lp->given[k] = lp->A + elements + k * count;
        lp->scaled[k] = lp->given[k] + GIVEN_COLUMNS * count;
    }
    lp->unit = lp->scaled[GIVEN_UPPER] + count;
    lp->x = lp->unit + count;
    lp->y = lp->x + lp->n;
    lp->kept = lp->y + m;
    lp->ray = lp->kept + count;
    lp->sum = lp->ray + lp->n;
    lp->size = lp->sum + m;
}

/* Copies v to `to`, whose columns are `apart`, and refuses what is not a number. */
static void fetch(flag_call *call, const char *name, flag_view v, double *to, FLAG_Dim apart,
                  bool may_be_infinite)
{
    flag_view host = flag_dense(to, FLAG_DOUBLE, v.m, v.n);
    host.cs = apart;
    flag_move(call, DOWNLOAD, host, v);
    for (FLAG_Dim j = 0; j < v.n; j++)
        for (FLAG_Dim i = 0; i < v.m && flag_ok(call); i++) {
            const double element = to[i + j * apart];
            if (isnan(element) || (isinf(element) && !may_be_infinite))
                flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                               "%s has %s in row %" PRId64 ", column %" PRId64, name,
                               isnan(element) ? "a NaN" : "an infinity", i + 1, j + 1);
        }
}

/* Scaling takes dozens of passes over A, so one that is nearly all zeros loses them. */
static void compress(flag_call *call, flag_lp *lp)
{
    FLAG_Dim count = 0;
    for (FLAG_Dim k = 0; k < lp->m * lp->n; k++)
        count += lp->A[k] != 0.0;
    if (count >= lp->m * lp->n / ELEMENTS_PER_NONZERO)
        return;
    lp->rows = flag_host_array(call, count, sizeof *lp->rows);
    for (FLAG_Dim j = 0, next = 0; j < lp->n && lp->rows != NULL; lp->starts[++j] = next)
        for (FLAG_Dim i = 0; i < lp->m; i++)
            if (lp->A[i + j * lp->m] != 0.0) {
                lp->rows[next] = i;
                lp->A[next++] = lp->A[i + j * lp->m];
            }
}

static void read_sparse(flag_call *call, flag_lp *lp, FLAG_Obj A)
{
    lp->rows = flag_host_array(call, FLAG_Sparse_nonzeros(A), sizeof *lp->rows);
    allocate(call, lp, FLAG_Sparse_nonzeros(A));
    if (flag_ok(call))
        call->error = FLAG_Sparse_get(A, lp->starts, lp->rows, lp->A);
}

static void read_dense(flag_call *call, flag_lp *lp, FLAG_Obj A)
{
    allocate(call, lp, lp->m * lp->n);
    if (!flag_ok(call))
        return;
    for (FLAG_Dim j = 0; j <= lp->n; j++)
        lp->starts[j] = j * lp->m;
    fetch(call, "A", flag_resolve(call, "A", A), lp->A, lp->m, false);
    compress(call, lp);
}

flag_lp flag_lp_read(flag_call *call, FLAG_Obj A, flag_view c, flag_view row_bounds,
                     flag_view bounds)
{
    flag_lp lp = {.m = row_bounds.m, .n = bounds.m};
    if (flag_ok(call))
        (FLAG_Obj_is_sparse(A) ? read_sparse : read_dense)(call, &lp, A);
    if (!flag_ok(call))
        return lp;
    const FLAG_Dim count = lp.n + lp.m;
    double *lower = lp.given[GIVEN_LOWER], *upper = lp.given[GIVEN_UPPER];
    fetch(call, "c", c, lp.given[GIVEN_COST], count, false);
    fetch(call, "row_bounds", row_bounds, lower + lp.n, count, true);
    fetch(call, "bounds", bounds, lower, count, true);
    for (FLAG_Dim j = lp.n; j < count; j++) {
        const double least = -upper[j];
        upper[j] = -lower[j];
        lower[j] = least;
    }
    return lp;
}

void flag_lp_release(flag_lp *lp)
{
    flag_heap_release(lp->A);
    flag_heap_release(lp->starts);
    flag_heap_release(lp->rows);
}

bool flag_lp_has_crossed_bounds(const flag_lp *lp)
{
    for (FLAG_Dim j = 0; j < lp->n + lp->m; j++) {
        const double lower = lp->given[GIVEN_LOWER][j], upper = lp->given[GIVEN_UPPER][j];
        if (lower > upper || lower == INFINITY || upper == -INFINITY)
            return true;
    }
    return false;
}

/* ---- Solutions ---- */

void flag_lp_unscale(const flag_lp *lp)
{
    for (FLAG_Dim j = 0; j < lp->n; j++)
        lp->x[j] = fmin(fmax(lp->x[j] * lp->unit[j], lp->given[GIVEN_LOWER][j]),
                        lp->given[GIVEN_UPPER][j]);
    for (FLAG_Dim i = 0; i < lp->m; i++)
        lp->y[i] *= lp->cost_unit / lp->unit[lp->n + i];
}

/* A computed sum, with the magnitudes of its terms. */
typedef struct estimate {
    double value, magnitudes, unit;
} estimate;

static double trusted(const flag_lp *lp, double unit)
{
    return lp->has_poor_units ? 0.0 : unit;
}

static double rounding_of(estimate e)
{
    return ROUNDING * (e.magnitudes + e.unit);
}

static double error_of(estimate e, flag_lp_standard standard, double zero)
{
    if (standard == LP_SHARP)
        return SHARP * e.magnitudes + zero * e.unit;
    return TOLERANCE * fmin(1.0, e.unit) + rounding_of(e);
}

static void sum_rows(const flag_lp *lp, const double *x)
{
    for (FLAG_Dim i = 0; i < lp->m; i++)
        lp->sum[i] = lp->size[i] = 0.0;
    for (FLAG_Dim j = 0; j < lp->n; j++)
        FOR_EACH_ELEMENT (e, lp, j) {
            lp->sum[e.i] += e.value * x[j];
            lp->size[e.i] += fabs(e.value * x[j]);
        }
}

/* Variable j, once the rows are summed for x. */
static estimate primal(const flag_lp *lp, FLAG_Dim j)
{
    if (j < lp->n)
        return (estimate){lp->x[j], fabs(lp->x[j]), trusted(lp, lp->unit[j])};
    return (estimate){-lp->sum[j - lp->n], lp->size[j - lp->n], trusted(lp, lp->unit[j])};
}

/* Of variable j, if it had this cost. */
static estimate reduced_cost(const flag_lp *lp, FLAG_Dim j, double cost)
{
    double sum = j < lp->n ? cost : -lp->y[j - lp->n];
    double magnitudes = fabs(sum);
    if (j < lp->n)
        FOR_EACH_ELEMENT (e, lp, j) {
            sum -= e.value * lp->y[e.i];
            magnitudes += fabs(e.value * lp->y[e.i]);
        }
    return (estimate){sum, magnitudes, trusted(lp, lp->cost_unit / lp->unit[j])};
}

bool flag_lp_is_feasible(const flag_lp *lp, flag_lp_standard standard)
{
    sum_rows(lp, lp->x);
    for (FLAG_Dim j = 0; j < lp->n + lp->m; j++) {
        const estimate z = primal(lp, j);
        const double error = error_of(z, standard, ZERO_VALUE);
        if (!isfinite(error) || z.value < lp->given[GIVEN_LOWER][j] - error ||
            z.value > lp->given[GIVEN_UPPER][j] + error)
            return false;
    }
    return true;
}

/* How far the objective may lie from the bound that y puts on it. */
static double allowed_gap(const flag_lp *lp)
{
    double terms = fmin(1.0, lp->cost_unit);
    for (FLAG_Dim j = 0; j < lp->n; j++)
        terms += fabs(lp->given[GIVEN_COST][j] * lp->x[j]);
    return TOLERANCE * terms + SHARP * trusted(lp, lp->cost_unit) * (1.0 + flag_lp_sensitivity(lp));
}

/* A gentle slope counts with the length of its way, and a slight violation with its price. */
bool flag_lp_is_optimal(const flag_lp *lp, flag_lp_standard standard)
{
    if (!flag_lp_is_feasible(lp, standard) || !isfinite(flag_lp_objective(lp)))
        return false;
    double gap = 0.0;
    for (FLAG_Dim j = 0; j < lp->n + lp->m; j++) {
        const estimate z = primal(lp, j), d = reduced_cost(lp, j, lp->given[GIVEN_COST][j]);
        const double room = d.value > 0.0 ? z.value - lp->given[GIVEN_LOWER][j]
                                          : lp->given[GIVEN_UPPER][j] - z.value;
        if (!isfinite(d.magnitudes) || (fabs(d.value) > error_of(d, standard, ZERO_COST) &&
                                        room > error_of(z, standard, ZERO_VALUE)))
            return false;
        if (fabs(d.value) > rounding_of(d))
            gap += fabs(d.value * room);
    }
    return gap <= allowed_gap(lp);
}

double flag_lp_sensitivity(const flag_lp *lp)
{
    double sum = 0.0;
    for (FLAG_Dim i = 0; i < lp->m; i++)
        sum += fabs(lp->y[i]) * (lp->size[i] + lp->unit[lp->n + i]);
    return sum / lp->cost_unit;
}

double flag_lp_objective(const flag_lp *lp)
{
    double sum = 0.0;
    for (FLAG_Dim j = 0; j < lp->n; j++)
        sum += lp->given[GIVEN_COST][j] * lp->x[j];
    return sum;
}

/* ---- Proofs that there is no solution. Only the terms of a sum excuse its error, and not its
   unit: along a way without end, the least true slope tells. ---- */

static double bound_toward(const flag_lp *lp, FLAG_Dim j, double direction)
{
    return lp->given[direction > 0.0 ? GIVEN_UPPER : GIVEN_LOWER][j];
}

/* v(k) is unit(k)^power times its scaled form. */
static void drop_noise(double *v, const double *unit, double power, FLAG_Dim count, double share)
{
    double largest = 0.0;
    for (FLAG_Dim k = 0; k < count; k++)
        largest = fmax(largest, fabs(v[k]) / pow(unit[k], power));
    for (FLAG_Dim k = 0; k < count; k++)
        if (fabs(v[k]) / pow(unit[k], power) < share * largest)
            v[k] = 0.0;
}

/* y^T [A I] z is 0 for a solution z, so its largest value within the bounds cannot be negative. */
static bool prices_exclude_all(const flag_lp *lp)
{
    double most = 0.0, magnitudes = 0.0;
    for (FLAG_Dim j = 0; j < lp->n + lp->m; j++) {
        const estimate d = reduced_cost(lp, j, 0.0);
        if (!isfinite(d.magnitudes))
            return false;
        if (fabs(d.value) > SHARP * d.magnitudes) {
            const double term = -d.value * bound_toward(lp, j, -d.value);
            most += term;
            magnitudes += fabs(term);
        }
    }
    return most < -SHARP * magnitudes;
}

bool flag_lp_is_infeasible(const flag_lp *lp)
{
    for (FLAG_Dim i = 0; i < lp->m; i++)
        if (isinf(bound_toward(lp, lp->n + i, lp->y[i])))
            lp->y[i] = 0.0;
    for (size_t k = 0; k < sizeof NOISES / sizeof *NOISES; k++) {
        drop_noise(lp->y, lp->unit + lp->n, -1.0, lp->m, NOISES[k]);
        if (prices_exclude_all(lp))
            return true;
    }
    return false;
}

bool flag_lp_ray_falls(const flag_lp *lp)
{
    double slope = 0.0, magnitudes = 0.0;
    for (FLAG_Dim j = 0; j < lp->n; j++) {
        slope += lp->given[GIVEN_COST][j] * lp->ray[j];
        magnitudes += fabs(lp->given[GIVEN_COST][j] * lp->ray[j]);
    }
    return slope < -SHARP * magnitudes;
}

static bool ray_falls_freely(const flag_lp *lp)
{
    sum_rows(lp, lp->ray);
    for (FLAG_Dim i = 0; i < lp->m; i++)
        if (!isfinite(lp->size[i]) || (fabs(lp->sum[i]) > SHARP * lp->size[i] &&
                                       isfinite(bound_toward(lp, lp->n + i, -lp->sum[i]))))
            return false;
    return flag_lp_ray_falls(lp);
}

bool flag_lp_is_unbounded(const flag_lp *lp)
{
    for (FLAG_Dim j = 0; j < lp->n; j++)
        if (isfinite(bound_toward(lp, j, lp->ray[j])))
            lp->ray[j] = 0.0;
    for (size_t k = 0; k < sizeof NOISES / sizeof *NOISES; k++) {
        drop_noise(lp->ray, lp->unit, 1.0, lp->n, NOISES[k]);
        if (ray_falls_freely(lp))
            return true;
    }
    return false;
}
