/* Quantile regression by the dual simplex method, with the long steps of Barrodale and Roberts.

   The fit passes through p rows, which are the columns of the basis B. Each other row has its d at
   the bound on the side of its residual, and Q^T d = 0 gives the d of those p. If one of them is
   out of bounds, the objective falls as the fit lets go of that row. It falls until enough other
   residuals have changed sign, and the last of these takes the row's place.

   Letting go of row k moves the residuals along Q inv(B^T) e_k. As Q is orthonormal, the length of
   that edge is the norm of row k of inv(B), which a recurrence keeps for pricing. */
#include <math.h>
#include <string.h>

#include "common/columns.h"
#include "common/readback.h"
#include "core/heap.h"
#include "core/random.h"
#include "object/workspace.h"
#include "quantile.h"
#include "update/block_lu_scratch.h"
#include "weighted_median.h"

/* Ties would let the method cycle, so each round moves the residuals off 0 by random amounts of
   this size. The next one takes them back, and mends what they have changed. The last is
   rounding. */
static const double NUDGES[] = {1e-10, 1e-12, 1e-14, 1e-16};

/* Rounding, relative to the size of a residual's terms, to |edge| |d|, and to |edge|. */
static const double RESIDUAL_NOISE = 8 * DBL_EPSILON, DUAL_NOISE = 64 * DBL_EPSILON,
                    LEAST_PIVOT = 1e-11;

/* The start weighs a row by 1 / (its distance + this share of the mean distance). */
static const double NEAR = 0.005;
enum { COLUMNS_PER_REFIT = 32, MOST_REFITS = 12 };

enum { MOST_STEPS_PER_ROW = 50, MOST_UPDATES = 256, NONE = -1 };

/* The columns of `solved`: inv(B) times the entering column, the edge's direction and Q^T d. */
enum { ENTERING, DIRECTION, DUALS, SOLVED_COLUMNS };

typedef struct simplex {
    flag_quantile *q; /* whose d is 0 in the rows of the basis, until the end */
    FLAG_Block_LU *lu;
    FLAG_Obj solved; /* p x SOLVED_COLUMNS */

    /* For each position of the basis */
    FLAG_Dim *basis; /* its row */
    double *duals;   /* its d */
    double *weights; /* the squared length of its edge */
    double *copy;    /* of `solved` */

    /* For each row */
    double *r;
    double *edge;
    flag_weighted *crossings;
} simplex;

static FLAG_Obj solved(const simplex *s, int first, int count)
{
    return FLAG_Obj_view(s->solved, 0, first, s->q->p, count);
}

static FLAG_Obj top_of(const simplex *s, FLAG_Obj A)
{
    return FLAG_Obj_view(A, 0, 0, s->q->p, FLAG_Obj_width(A));
}

/* The d of a row on that side of the fit. It has the sign of the side. */
static double bound_for(const simplex *s, double side)
{
    return side > 0.0 ? s->q->tau : s->q->tau - 1.0;
}

/* ---- The start ---- */

/* edge := weights that are large for the rows near the fit, moved to the quantile. */
static void weigh_rows(const simplex *s)
{
    const flag_quantile *q = s->q;
    flag_quantile_residuals(q, s->r);
    for (FLAG_Dim i = 0; i < q->m; i++)
        s->crossings[i] = (flag_weighted){s->r[i], 1.0, i};
    const double level =
        s->crossings[flag_weighted_median(s->crossings, q->m, q->tau * (double)q->m)].value;
    double near = DBL_EPSILON;
    for (FLAG_Dim i = 0; i < q->m; i++)
        near += NEAR * fabs(s->r[i] - level) / (double)q->m;
    for (FLAG_Dim i = 0; i < q->m; i++)
        s->edge[i] = near / (near + fabs(s->r[i] - level));
}

/* Least squares again, weighted so that the squares of the residuals are nearly their losses. That
   draws the fit toward the best one, for the price of a few steps. A start needs few digits, so
   the normal equations serve, and if they fail the fit stays as it is. */
static void refit(const simplex *s)
{
    const flag_quantile *q = s->q;
    for (FLAG_Dim i = 0; i < q->m; i++)
        s->edge[i] = sqrt(s->edge[i] * fabs(bound_for(s, s->r[i])));
    flag_quantile_weigh(q, s->edge);
    for (FLAG_Dim i = 0; i < q->m; i++)
        s->edge[i] *= q->y[i];
    flag_put_doubles(q->call, s->edge, q->v);

    FLAG_Obj L = flag_workspace(q->call, FLAG_DOUBLE, q->p, q->p);
    FLAG_Syrk(FLAG_LOWER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_ONE, q->W, FLAG_ZERO, L);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, L);
    if (flag_catch_up(q->call)) {
        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, q->W, q->v, FLAG_ZERO, q->coefficients);
        FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, L, q->coefficients, q->coefficients);
    }
    flag_take_back(q->call, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    flag_workspace_free(&L);
}

/* Partial pivoting on the weighted rows picks near ones that are far from dependent. */
static void choose_basis(simplex *s)
{
    const flag_quantile *q = s->q;
    FLAG_Obj pivots = flag_workspace(q->call, FLAG_INT, q->p, 1);
    weigh_rows(s);
    for (FLAG_Dim k = 0; k < flag_min(q->p / COLUMNS_PER_REFIT, MOST_REFITS); k++) {
        refit(s);
        weigh_rows(s);
    }
    flag_quantile_weigh(q, s->edge);
    FLAG_LU_piv(q->W, pivots);

    for (FLAG_Dim i = 0; i < q->m; i++)
        s->edge[i] = (double)i;
    flag_put_doubles(q->call, s->edge, q->v);
    FLAG_Copy(q->Q, q->W);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pivots, q->W);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pivots, q->v);
    flag_get_doubles(q->call, top_of(s, q->v), s->edge);
    for (FLAG_Dim k = 0; k < q->p; k++)
        s->basis[k] = (FLAG_Dim)s->edge[k];
    if (flag_catch_up(q->call))
        flag_block_lu_create_in_scratch(FLAG_Obj_transposed(top_of(s, q->W)), s->basis,
                                        MOST_UPDATES, &s->lu);
    flag_workspace_free(&pivots);
}

static void measure_edges(const simplex *s)
{
    const flag_quantile *q = s->q;
    const FLAG_Obj inverse = top_of(s, q->W), norms = top_of(s, q->v);
    FLAG_Set_to_identity(inverse);
    FLAG_Block_LU_btran(s->lu, inverse, inverse);
    flag_column_norms(q->call, inverse, norms);
    flag_get_doubles(q->call, norms, s->weights);
    for (FLAG_Dim k = 0; k < q->p; k++)
        s->weights[k] *= s->weights[k];
}

/* ---- Between rounds ---- */

/* Corrects the coefficients by the residuals in the basis, and renews the residuals. */
static void correct(const simplex *s)
{
    const flag_quantile *q = s->q;
    const FLAG_Obj change = solved(s, DIRECTION, 1);
    for (FLAG_Dim k = 0; k < q->p; k++)
        s->copy[k] = s->r[s->basis[k]];
    flag_put_doubles(q->call, s->copy, change);
    FLAG_Block_LU_btran(s->lu, change, change);
    FLAG_Axpy(FLAG_ONE, change, q->coefficients);
    flag_quantile_residuals(q, s->r);
}

/* The coefficients and residuals of the basis, afresh, with a step of refinement. */
static void interpolate(const simplex *s)
{
    FLAG_Set(FLAG_ZERO, s->q->coefficients);
    memcpy(s->r, s->q->y, (size_t)s->q->m * sizeof *s->r);
    correct(s);
    correct(s);
}

/* Puts each row outside the basis on the side of its residual, unless that is only rounding, and
   nudges it further. Returns whether any has changed sides. */
static bool take_sides(const simplex *s, double nudge)
{
    const flag_quantile *q = s->q;
    bool has_changed = false;
    for (FLAG_Dim i = 0; i < q->m; i++) {
        if (q->d[i] == 0.0)
            continue;
        const double noise = RESIDUAL_NOISE * (1.0 + fabs(q->y[i]));
        if (fabs(s->r[i]) > noise && q->d[i] != bound_for(s, s->r[i])) {
            q->d[i] = bound_for(s, s->r[i]);
            has_changed = true;
        }
        const double chance = 0x1p-64 * (double)flag_random_bits(0, (uint64_t)i);
        s->r[i] = copysign(fabs(s->r[i]) + nudge * (1.0 + chance), q->d[i]);
    }
    return has_changed;
}

static void find_duals(const simplex *s)
{
    const FLAG_Obj duals = solved(s, DUALS, 1);
    flag_quantile_project(s->q, s->q->d, duals);
    FLAG_Block_LU_ftran(s->lu, duals, duals);
    flag_get_doubles(s->q->call, duals, s->duals);
    for (FLAG_Dim k = 0; k < s->q->p; k++)
        s->duals[k] = -s->duals[k];
}

/* ---- A step ---- */

/* The position to let go, and how fast the objective then falls, less what may be rounding. */
typedef struct descent {
    FLAG_Dim position;
    double slope;
} descent;

/* The steepest edge, or NONE at the optimum. */
static descent price(const simplex *s)
{
    const flag_quantile *q = s->q;
    double squares = 0.0, steepest = 0.0;
    for (FLAG_Dim i = 0; i < q->m; i++)
        squares += q->d[i] * q->d[i];
    descent best = {NONE, 0.0};
    for (FLAG_Dim k = 0; k < q->p; k++) {
        const double excess = fabs(s->duals[k]) - fabs(bound_for(s, s->duals[k]));
        const double length = sqrt(s->weights[k]), noise = DUAL_NOISE * length * sqrt(squares);
        if (excess > noise && excess > steepest * length) {
            steepest = excess / length;
            best = (descent){k, excess - 0.5 * noise};
        }
    }
    return best;
}

/* Follows the edge to its lowest point: each residual that crosses 0 takes its speed off the slope.
   Gives the row that enters the basis there, or NONE. */
static FLAG_Dim search_line(const simplex *s, descent way)
{
    const flag_quantile *q = s->q;
    const double side = copysign(1.0, s->duals[way.position]);
    const double least = LEAST_PIVOT * sqrt(s->weights[way.position]);
    FLAG_Dim count = 0;
    for (FLAG_Dim i = 0; i < q->m; i++) {
        const double speed = fabs(s->edge[i]);
        if (q->d[i] != 0.0 && speed > least && (side * s->edge[i] < 0.0) == (q->d[i] > 0.0))
            s->crossings[count++] = (flag_weighted){fabs(s->r[i]) / speed, speed, i};
    }
    if (count == 0)
        return NONE;

    const FLAG_Dim passed = flag_weighted_median(s->crossings, count, way.slope);
    const flag_weighted stop = s->crossings[passed];
    for (FLAG_Dim i = 0; i < q->m; i++)
        s->r[i] += side * stop.value * s->edge[i];
    for (FLAG_Dim j = 0; j < passed; j++)
        q->d[s->crossings[j].row] = bound_for(s, -q->d[s->crossings[j].row]);
    s->r[s->basis[way.position]] = side * stop.value;
    q->d[s->basis[way.position]] = bound_for(s, side);
    q->d[stop.row] = 0.0;
    return stop.row;
}

/* Carries the duals and the weights over to the basis with a new column at k, as Forrest and
   Goldfarb do. No edge is shorter than 1, which is the speed of its own row. */
static void update_prices(const simplex *s, FLAG_Dim k)
{
    const FLAG_Dim p = s->q->p;
    const double *entering = s->copy + ENTERING * p, *products = s->copy + DIRECTION * p,
                 *sums = s->copy + DUALS * p;
    for (FLAG_Dim j = 0; j < p; j++) {
        const double ratio = entering[j] / entering[k];
        s->duals[j] = ratio * sums[k] - sums[j];
        s->weights[j] = fmax(s->weights[j] + ratio * (ratio * products[k] - 2 * products[j]), 1.0);
    }
    s->duals[k] = -sums[k] / entering[k];
    s->weights[k] = fmax(products[k] / (entering[k] * entering[k]), 1.0);
}

static bool step(const simplex *s, descent way)
{
    const flag_quantile *q = s->q;
    const FLAG_Obj direction = solved(s, DIRECTION, 1), both = solved(s, DIRECTION, 2);
    FLAG_Set(FLAG_ZERO, direction);
    FLAG_Set(FLAG_ONE, FLAG_Obj_view(direction, way.position, 0, 1, 1));
    FLAG_Block_LU_btran(s->lu, direction, direction);
    flag_quantile_expand(q, direction, s->edge);
    const FLAG_Dim row = search_line(s, way);
    if (row == NONE)
        return false;

    flag_quantile_project(q, q->d, solved(s, DUALS, 1));
    FLAG_Block_LU_ftran(s->lu, both, both);
    FLAG_Block_LU_enter(s->lu, FLAG_Obj_transposed(FLAG_Obj_view(q->Q, row, 0, 1, q->p)),
                        solved(s, ENTERING, 1));
    flag_get_doubles(q->call, s->solved, s->copy);
    update_prices(s, way.position);
    s->basis[way.position] = row;
    FLAG_Block_LU_replace(s->lu, way.position, row);
    return flag_catch_up(q->call);
}

/* ---- The method ---- */

static bool descend(const simplex *s)
{
    flag_quantile *q = s->q;
    for (descent way = price(s); way.position != NONE; way = price(s))
        if (++q->iterations > MOST_STEPS_PER_ROW * q->m || !step(s, way))
            return false;
    return true;
}

static bool solve(const simplex *s)
{
    const flag_quantile *q = s->q;
    for (FLAG_Dim i = 0; i < q->m; i++)
        q->d[i] = q->tau;
    for (FLAG_Dim k = 0; k < q->p; k++)
        q->d[s->basis[k]] = 0.0;
    measure_edges(s);
    interpolate(s);
    for (size_t round = 0; round < sizeof NUDGES / sizeof *NUDGES; round++) {
        const bool has_changed = take_sides(s, NUDGES[round]);
        find_duals(s);
        if (round > 0 && !has_changed && price(s).position == NONE)
            break;
        /* The first round takes nearly all steps, and the next one checks it with fresh factors. */
        FLAG_Block_LU_set_refinement(s->lu, round == 0 ? FLAG_NO_REFINE : FLAG_REFINE);
        if (!descend(s))
            return false;
        FLAG_Block_LU_refactor(s->lu);
        interpolate(s);
    }
    find_duals(s);
    for (FLAG_Dim k = 0; k < q->p; k++)
        q->d[s->basis[k]] = fmin(fmax(s->duals[k], q->tau - 1.0), q->tau);
    return true;
}

bool flag_quantile_simplex(flag_quantile *q)
{
    flag_call *call = q->call;
    simplex s = {.q = q, .solved = flag_workspace(call, FLAG_DOUBLE, q->p, SOLVED_COLUMNS)};
    s.basis = flag_host_array(call, q->p, sizeof *s.basis);
    s.duals = flag_host_array(call, q->p, sizeof *s.duals);
    s.weights = flag_host_array(call, q->p, sizeof *s.weights);
    s.copy = flag_host_array(call, q->p * SOLVED_COLUMNS, sizeof *s.copy);
    s.r = flag_host_array(call, q->m, sizeof *s.r);
    s.edge = flag_host_array(call, q->m, sizeof *s.edge);
    s.crossings = flag_host_array(call, q->m, sizeof *s.crossings);
    if (flag_ok(call))
        choose_basis(&s);
    const bool is_optimal = flag_catch_up(call) && solve(&s);

    FLAG_Block_LU_free(s.lu);
    flag_heap_release(s.crossings);
    flag_heap_release(s.edge);
    flag_heap_release(s.r);
    flag_heap_release(s.copy);
    flag_heap_release(s.weights);
    flag_heap_release(s.duals);
    flag_heap_release(s.basis);
    flag_workspace_free(&s.solved);
    return is_optimal;
}
