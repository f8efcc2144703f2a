/* Quantile regression by a primal-dual interior method, with Mehrotra's predictor and corrector.

   Each d lies a above its lower bound and s below its upper one, and each residual is split as
   w - z. All four stay positive, while the products a z and s w go to 0 together. With
   theta = 1 / (z / a + w / s), Newton's step toward products of cz and cw solves

       Q^T diag(theta) Q step = Q^T (theta g + d),   g = r + cz / a - cw / s,

   and moves d by theta (g - Q step). */
#include <math.h>

#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "quantile.h"

enum { MOST_ITERATIONS = 500, MOST_SHIFTS = 6 };

/* The share of the way to the boundary that a step takes. */
static const double BOLDNESS = 0.99;

/* Bounds on the mean product over the lesser of tau and 1 - tau. Below the first, the rounding
 * errors of fresh residuals would shake the iteration, so w - z stands for them. The second ends
 * it. */
static const double SETTLED = 1e-6, CONVERGED = 1e-15;

/* The most that |Q^T d| / |d| may be at the end. */
static const double MOST_INFEASIBILITY = 1e-6;

typedef struct row {
    double a, s, z, w;
    double da, dz, dw; /* the step, in which s moves by -da */
    double theta, cz, cw;
} row;

typedef struct interior {
    flag_quantile *q;
    row *rows;
    double *r, *work; /* m each */
    FLAG_Obj L;       /* the Cholesky factor of the normal equations */
    FLAG_Obj step;
} interior;

/* Of the steps of a and s, and of z, w and the coefficients. */
typedef struct lengths {
    double bounded, free;
} lengths;

/* From the distance that is small for most rows, and so has digits to spare. */
static double dual_of(const row *x, double tau)
{
    return tau < 0.5 ? tau - x->s : x->a - (1.0 - tau);
}

static double pull_of(const row *x, double r)
{
    return r + x->cz / x->a - x->cw / x->s;
}

/* At d = 0 and the fit of least squares, which are feasible. */
static void start(const interior *it)
{
    const flag_quantile *q = it->q;
    flag_quantile_residuals(q, it->r);
    double spread = 0.0;
    for (FLAG_Dim i = 0; i < q->m; i++)
        spread += fabs(it->r[i]) / (double)q->m;
    for (FLAG_Dim i = 0; i < q->m; i++)
        it->rows[i] = (row){.a = 1.0 - q->tau,
                            .s = q->tau,
                            .z = fmax(-it->r[i], 0.0) + spread,
                            .w = fmax(it->r[i], 0.0) + spread};
}

/* After a step of these lengths. */
static double mean_product(const interior *it, lengths t)
{
    double sum = 0.0;
    for (const row *x = it->rows; x < it->rows + it->q->m; x++)
        sum += (x->a + t.bounded * x->da) * (x->z + t.free * x->dz) +
               (x->s - t.bounded * x->da) * (x->w + t.free * x->dw);
    return sum / (double)(2 * it->q->m);
}

/* Where the best fit is not unique, the matrix ends up singular to working precision. A slightly
   larger diagonal then damps the directions along which the objective is flat. */
static bool factor(const interior *it)
{
    const flag_quantile *q = it->q;
    for (FLAG_Dim i = 0; i < q->m; i++) {
        row *x = &it->rows[i];
        x->theta = 1.0 / (x->z / x->a + x->w / x->s);
        it->work[i] = sqrt(x->theta);
    }
    flag_quantile_weigh(q, it->work);

    double shift = 4.0 * DBL_EPSILON;
    for (int attempt = 0; attempt < MOST_SHIFTS && flag_catch_up(q->call); attempt++) {
        FLAG_Syrk(FLAG_LOWER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_ONE, q->W, FLAG_ZERO, it->L);
        FLAG_Scal(FLAG_Scalar(1.0 + shift), FLAG_Obj_diagonal(it->L, 0));
        FLAG_Chol(FLAG_LOWER_TRIANGULAR, it->L);
        if (FLAG_Sync() != FLAG_ERROR_NOT_POSITIVE_DEFINITE)
            return flag_catch_up(q->call);
        FLAG_Status_clear();
        shift *= 16.0;
    }
    return false;
}

/* step := the solution for the right-hand side Q^T work, and work := Q step. */
static void solve_normal_equations(const interior *it)
{
    flag_quantile_project(it->q, it->work, it->step);
    FLAG_Trsv(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, it->L, it->step);
    FLAG_Trsv(FLAG_LOWER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, it->L, it->step);
    flag_quantile_expand(it->q, it->step, it->work);
}

/* The length, up to t, at which x + length dx is still positive. */
static double shorten(double t, double x, double dx)
{
    return BOLDNESS * x + t * dx < 0.0 ? -BOLDNESS * x / dx : t;
}

/* Newton's step toward the products cz and cw. */
static lengths find_step(const interior *it)
{
    const flag_quantile *q = it->q;
    for (FLAG_Dim i = 0; i < q->m; i++) {
        const row *x = &it->rows[i];
        it->work[i] = x->theta * pull_of(x, it->r[i]) + dual_of(x, q->tau);
    }
    solve_normal_equations(it);

    lengths t = {1.0, 1.0};
    for (FLAG_Dim i = 0; i < q->m; i++) {
        row *x = &it->rows[i];
        x->da = x->theta * (pull_of(x, it->r[i]) - it->work[i]);
        x->dz = (x->cz - x->z * x->da) / x->a - x->z;
        x->dw = (x->cw + x->w * x->da) / x->s - x->w;
        t.bounded = shorten(shorten(t.bounded, x->a, x->da), x->s, -x->da);
        t.free = shorten(shorten(t.free, x->z, x->dz), x->w, x->dw);
    }
    return t;
}

/* The predictor aims at products of 0. How far it gets sets the corrector's aim. */
static void advance(const interior *it, double mu)
{
    row *const end = it->rows + it->q->m;
    for (row *x = it->rows; x < end; x++)
        x->cz = x->cw = 0.0;
    const double aim = mu * pow(mean_product(it, find_step(it)) / mu, 3.0);
    for (row *x = it->rows; x < end; x++) {
        x->cz = aim - x->da * x->dz;
        x->cw = aim + x->da * x->dw;
    }

    const lengths t = find_step(it);
    for (row *x = it->rows; x < end; x++) {
        x->a += t.bounded * x->da;
        x->s -= t.bounded * x->da;
        x->z += t.free * x->dz;
        x->w += t.free * x->dw;
    }
    FLAG_Axpy(FLAG_Scalar(t.free), it->step, it->q->coefficients);
}

/* A step of refinement takes out what the last, ill-conditioned solve has left of Q^T d. */
static void refine(const interior *it)
{
    const flag_quantile *q = it->q;
    for (FLAG_Dim i = 0; i < q->m; i++)
        it->work[i] = dual_of(&it->rows[i], q->tau);
    solve_normal_equations(it);
    for (FLAG_Dim i = 0; i < q->m; i++) {
        row *x = &it->rows[i];
        x->a -= x->theta * it->work[i];
        x->s += x->theta * it->work[i];
    }
}

/* Stores d, and returns whether it is feasible. */
static bool finish(const interior *it)
{
    const flag_quantile *q = it->q;
    if (q->iterations > 0)
        refine(it);
    double size = fmin(q->tau, 1.0 - q->tau), miss = 0.0;
    for (FLAG_Dim i = 0; i < q->m; i++) {
        q->d[i] = fmin(fmax(dual_of(&it->rows[i], q->tau), q->tau - 1.0), q->tau);
        size = hypot(size, q->d[i]);
    }
    flag_quantile_project(q, q->d, it->step);
    flag_get_doubles(q->call, it->step, it->work);
    for (FLAG_Dim j = 0; j < q->p; j++)
        miss = hypot(miss, it->work[j]);
    return miss <= MOST_INFEASIBILITY * size;
}

static bool iterate(const interior *it)
{
    flag_quantile *q = it->q;
    const double tail = fmin(q->tau, 1.0 - q->tau);
    start(it);
    for (; q->iterations < MOST_ITERATIONS; q->iterations++) {
        const double mu = mean_product(it, (lengths){0.0, 0.0});
        if (mu <= CONVERGED * tail)
            return finish(it);
        if (mu > SETTLED * tail)
            flag_quantile_residuals(q, it->r);
        else
            for (FLAG_Dim i = 0; i < q->m; i++)
                it->r[i] = it->rows[i].w - it->rows[i].z;
        if (!isfinite(mu) || !factor(it))
            break;
        advance(it, mu);
    }
    return false;
}

bool flag_quantile_interior(flag_quantile *q)
{
    interior it = {.q = q, .L = flag_workspace(q->call, FLAG_DOUBLE, q->p, q->p)};
    it.step = flag_workspace(q->call, FLAG_DOUBLE, q->p, 1);
    it.rows = flag_host_array(q->call, q->m, sizeof *it.rows);
    it.r = flag_host_array(q->call, q->m, sizeof *it.r);
    it.work = flag_host_array(q->call, q->m, sizeof *it.work);
    const bool is_optimal = flag_ok(q->call) && iterate(&it);
    flag_heap_release(it.work);
    flag_heap_release(it.r);
    flag_heap_release(it.rows);
    flag_workspace_free(&it.step);
    flag_workspace_free(&it.L);
    return is_optimal;
}
