/* The inequalities of a quadratic program. With u = R (y2 - start), it asks for the shortest u with

       K^T u + f <= 0,   where K = inv(R)^T H2 and f holds the violations at the start.

   Its dual is to bring [K; f^T] v closest to the last unit vector, for v >= 0. If that leaves the
   residual r, then u is the top of r / |r|^2, and the multipliers are v / |r|^2. If it leaves none,
   v combines the constraints into a contradiction. */
#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "nnls.h"
#include "object/workspace.h"
#include "qp.h"

/* The columns of the table in host memory, which has a row for each constraint. */
enum { BOUND, VIOLATION, NORM, LENGTH, SCALE, DUAL, WORK, COLUMNS };

typedef struct projection {
    const flag_qp *qp;
    flag_call *call;
    FLAG_Dim free, count;
    FLAG_Obj R, H, y, y2;
    FLAG_Obj E, r, step, v; /* the dual's matrix, two columns like its own, and one of `count` */
    double *of[COLUMNS];
    double noise, size; /* a violation has an error of noise (size + |d|) */
    double unit;        /* of u, in which the farthest constraint lies at a distance of 1 */
} projection;

static double slack_of(const projection *p, FLAG_Dim j)
{
    return p->noise * (p->size + fabs(p->of[BOUND][j]));
}

/* violations := H^T y - d */
static void measure_violations(const projection *p, double *violations)
{
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, p->H, p->y, FLAG_ZERO, p->v);
    flag_get_doubles(p->call, p->v, violations);
    for (FLAG_Dim j = 0; j < p->count; j++)
        violations[j] -= p->of[BOUND][j];
}

/* The top of E := K, with the norms of the columns before and after. */
static void transform_normals(const projection *p)
{
    const FLAG_Obj K = flag_rows_at(p->E, 0, p->free);
    FLAG_Copy(flag_rows_at(p->H, FLAG_Obj_length(p->H) - p->free, p->free), K);
    flag_column_norms(p->call, K, p->v);
    flag_get_doubles(p->call, p->v, p->of[NORM]);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, p->R,
              K);
    flag_column_norms(p->call, K, p->v);
    flag_get_doubles(p->call, p->v, p->of[LENGTH]);
}

/* The equalities leave nothing of such a constraint but its violation. */
static bool is_decided(const projection *p, FLAG_Dim j)
{
    return !(p->of[NORM][j] > p->noise && p->of[LENGTH][j] > 0.0);
}

/* Completes E, with columns of norm 1. Returns whether the start violates anything. */
static bool pose_dual(projection *p, bool is_lenient)
{
    double *f = p->of[WORK];
    p->unit = 0.0;
    for (FLAG_Dim j = 0; j < p->count; j++) {
        const double eased = is_lenient ? (1.0 + p->qp->doubt) * slack_of(p, j) : 0.0;
        f[j] = is_decided(p, j) ? 0.0 : p->of[VIOLATION][j] - eased;
        p->unit = f[j] > 0.0 ? fmax(p->unit, f[j] / p->of[LENGTH][j]) : p->unit;
    }
    if (p->unit == 0.0)
        return false;
    for (FLAG_Dim j = 0; j < p->count; j++) {
        f[j] = fmax(f[j] / p->unit, -DBL_MAX);
        p->of[SCALE][j] = is_decided(p, j) ? 0.0 : 1.0 / hypot(p->of[LENGTH][j], f[j]);
    }
    flag_put_doubles(p->call, f, p->v);
    FLAG_Copyt(FLAG_TRANSPOSE, p->v, flag_rows_at(p->E, p->free, 1));
    flag_put_doubles(p->call, p->of[SCALE], p->v);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, p->v, p->E);
    return true;
}

/* y2 := y2 + alpha inv(R) u, for the top u of `step`. */
static void move(const projection *p, double alpha)
{
    const FLAG_Obj u = flag_rows_at(p->step, 0, p->free);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, p->R, u);
    FLAG_Axpy(FLAG_Scalar(alpha), u, p->y2);
}

/* The way back from a distant start loses digits, which the binding constraints can restore. If
   [K; f^T]^T (w; s) holds their misses, then so does K^T (w - s u), since K^T u = -f. */
static void polish(const projection *p, const flag_subset *subset, double squares)
{
    double *misses = p->of[WORK], *products = p->of[LENGTH];
    measure_violations(p, misses);
    for (FLAG_Dim k = 0; k < subset->count; k++)
        products[k] = misses[subset->order[k]] * p->of[SCALE][subset->order[k]];
    flag_subset_reach(subset, products, p->step);
    const double s = flag_read_real(p->call, flag_rows_at(p->step, p->free, 1));
    FLAG_Axpy(FLAG_Scalar(-s / squares), p->r, p->step);
    move(p, -1.0);
}

/* Returns whether the dual leaves a residual. */
static bool solve_dual(const projection *p)
{
    double *v = p->of[DUAL], sum = 1.0;
    for (FLAG_Dim j = 0; j < p->count; j++)
        v[j] = p->qp->binds[j];
    FLAG_Set(FLAG_ZERO, p->step);
    FLAG_Set(FLAG_ONE, flag_rows_at(p->step, p->free, 1));
    flag_subset subset = flag_subset_open(p->call, p->qp->qr, p->E, p->step);
    flag_nonnegative(&subset, v);
    for (FLAG_Dim j = 0; j < p->count; j++)
        sum += v[j];

    const double squares = subset.residual * subset.residual;
    const bool is_solved = flag_ok(p->call) && subset.residual > p->noise * sum;
    if (is_solved) {
        flag_subset_residual(&subset, p->r);
        FLAG_Copy(p->r, p->step);
        move(p, p->unit / squares);
        polish(p, &subset, squares);
    }
    for (FLAG_Dim j = 0; j < p->count; j++)
        v[j] = is_solved ? v[j] * p->of[SCALE][j] * (p->unit / squares) : 0.0;
    flag_subset_close(&subset);
    return is_solved;
}

/* Constraints that leave a single point, or one plane, may contradict each other by rounding alone.
   So a second try gives each of them the benefit of that doubt. */
static bool project(projection *p, double condition)
{
    measure_violations(p, p->of[VIOLATION]);
    const FLAG_Obj y1 = flag_rows_at(p->y, 0, FLAG_Obj_length(p->y) - p->free);
    p->size = condition * (p->qp->size + flag_extreme_norms(p->call, y1).most) +
              flag_extreme_norms(p->call, p->y2).most;
    for (int is_lenient = false; is_lenient <= true && flag_ok(p->call); is_lenient++) {
        transform_normals(p);
        for (FLAG_Dim j = 0; j < p->count; j++)
            if (is_decided(p, j) && !(p->of[VIOLATION][j] <= 4 * slack_of(p, j)))
                return false;
        if (!pose_dual(p, is_lenient) || solve_dual(p))
            return true;
    }
    return false;
}

bool flag_qp_project(const flag_qp *qp, double condition, FLAG_Obj R, FLAG_Obj H, FLAG_Obj d,
                     FLAG_Obj y, FLAG_Obj multipliers)
{
    flag_call *call = qp->call;
    const FLAG_Dim n = FLAG_Obj_length(y), free = FLAG_Obj_length(R), count = FLAG_Obj_width(H);
    projection p = {qp,
                    call,
                    free,
                    count,
                    R,
                    H,
                    y,
                    flag_rows_at(y, n - free, free),
                    .v = multipliers,
                    .noise = flag_sum_noise(FLAG_DOUBLE, n)};
    FLAG_Obj W = flag_workspace(call, FLAG_DOUBLE, free + 1, count + 2);
    double *table = flag_host_array(call, count, COLUMNS * sizeof *table);
    bool is_solved = false;
    if (flag_ok(call)) {
        p.E = flag_first_columns(W, count);
        p.r = flag_column_of(W, count);
        p.step = flag_column_of(W, count + 1);
        for (int k = 0; k < COLUMNS; k++)
            p.of[k] = table + k * count;
        flag_get_doubles(call, d, p.of[BOUND]);
        is_solved = project(&p, condition);
        flag_put_doubles(call, p.of[DUAL], multipliers);
        for (FLAG_Dim j = 0; j < count && is_solved; j++)
            qp->binds[j] = p.of[DUAL][j] > 0.0;
    }
    flag_heap_release(table);
    flag_workspace_free(&W);
    return is_solved;
}
