/* The equalities of a quadratic program. With the QR factors of their normals and x = Q y, they fix
   the first rows of y, and leave least squares for the others. */
#include "qp.h"

#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "nnls.h"
#include "object/workspace.h"

typedef struct reduction {
    const flag_qp *qp;
    flag_call *call;
    FLAG_Dim n, rank; /* the unknowns, and those that the equalities fix */
    double noise;
    FLAG_Obj F, t, p; /* the factors of the normals of the equalities */
    bool is_pivoted;
    double condition;             /* roughly how much they magnify rounding errors */
    FLAG_Obj scales;              /* of the constraints */
    FLAG_Obj taus, sizes, fitted; /* for the free columns of A */
} reduction;

static FLAG_Obj rows_from(FLAG_Obj A, FLAG_Dim i)
{
    return flag_rows_at(A, i, FLAG_Obj_length(A) - i);
}

static FLAG_Obj columns_from(FLAG_Obj A, FLAG_Dim j)
{
    return flag_columns_at(A, j, FLAG_Obj_width(A) - j);
}

static FLAG_Obj leading(FLAG_Obj A, FLAG_Dim order)
{
    return FLAG_Obj_view(A, 0, 0, order, order);
}

/* B := op(Q) B or B op(Q) */
static void rotate(const reduction *r, FLAG_Side side, FLAG_Trans trans, FLAG_Obj B)
{
    FLAG_QR_apply_Q(side, trans, r->F, flag_rows_at(r->t, 0, r->rank), B);
}

static void permute(const reduction *r, FLAG_Trans trans, FLAG_Obj v)
{
    if (r->is_pivoted)
        FLAG_Apply_pivots(FLAG_LEFT, trans, r->p, v);
}

/* The least pivot of R, each over its element of the real column `sizes` if there is one. It is 0
   after a NaN or a failure. */
static double least_pivot(flag_call *call, FLAG_Obj R, const FLAG_Obj *sizes)
{
    const flag_view pivots =
        flag_read_back(call, flag_diagonal(flag_resolve(call, "workspace", R)));
    const flag_view scales = sizes != NULL
                                 ? flag_read_back(call, flag_resolve(call, "workspace", *sizes))
                                 : (flag_view){0};
    double least = flag_ok(call) ? INFINITY : 0.0;
    for (FLAG_Dim j = 0; j < pivots.m; j++) {
        const double pivot =
            cabs(flag_load(pivots, j, 0)) / (j < scales.m ? creal(flag_load(scales, j, 0)) : 1.0);
        least = isnan(pivot) ? 0.0 : fmin(least, pivot);
    }
    flag_heap_release(scales.data);
    flag_heap_release(pivots.data);
    return least;
}

/* ---- The fixed unknowns ---- */

/* Pivoting is far slower, and so is kept for normals that need it. */
static void factor_equalities(reduction *r, double blur)
{
    const FLAG_Obj normals = flag_first_columns(r->qp->N, r->qp->equalities);
    r->rank = r->qp->equalities;
    FLAG_Copy(normals, r->F);
    flag_factor_by(r->call, r->qp->qr, r->F, r->t);
    const double least = r->rank <= r->n ? least_pivot(r->call, r->F, NULL) : 0.0;
    r->condition = 1.0 / fmin(least, 1.0);
    r->is_pivoted = !(least > fmax(sqrt(r->noise), blur));
    if (!r->is_pivoted)
        return;
    FLAG_Copy(normals, r->F);
    if (flag_ok(r->call))
        r->call->error = FLAG_QR_piv(r->F, r->t, r->p, fmax(r->noise, blur), &r->rank);
    r->condition =
        1.0 / fmin(fmax(least_pivot(r->call, leading(r->F, r->rank), NULL), sqrt(r->noise)), 1.0);
}

/* Returns whether the equalities that depend on others agree with them. */
static bool fix_unknowns(const reduction *r, double blur)
{
    const flag_qp *qp = r->qp;
    const FLAG_Obj given = flag_rows_at(qp->d, 0, qp->equalities),
                   y1 = flag_rows_at(qp->x, 0, r->rank);
    const FLAG_Obj d = r->is_pivoted ? flag_rows_at(qp->multipliers, 0, qp->equalities) : given;
    if (r->is_pivoted)
        FLAG_Copy(given, d);
    permute(r, FLAG_NO_TRANSPOSE, d);
    FLAG_Copy(flag_rows_at(d, 0, r->rank), y1);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG, leading(r->F, r->rank),
              y1);
    if (r->rank == qp->equalities)
        return true;

    const FLAG_Obj misses = rows_from(d, r->rank);
    FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE,
              columns_from(flag_rows_at(r->F, 0, r->rank), r->rank), y1, FLAG_ONE, misses);
    const double norm = flag_extreme_norms(r->call, y1).most;
    const double leeway = blur > 0.0 ? fmin(qp->leeway, sqrt(r->noise)) : qp->leeway;
    return flag_extreme_norms(r->call, FLAG_Obj_transposed(misses)).most <=
           4 * (r->noise * (qp->size + norm) + blur * norm) + leeway;
}

/* Returns whether they can be met. */
static bool meet_equalities(reduction *r, double blur)
{
    factor_equalities(r, blur);
    return flag_ok(r->call) && fix_unknowns(r, blur);
}

/* ---- The free unknowns ---- */

/* Turns [A b] into [A1 A2 b] in the coordinates y, and factors A2. Returns whether it has full
   rank. Rotated columns have the rounding errors of the largest, and others keep their own. */
static bool factor_objective(const reduction *r)
{
    const flag_qp *qp = r->qp;
    const FLAG_Obj A = flag_first_columns(qp->Ab, r->n), b = flag_column_of(qp->Ab, r->n);
    const FLAG_Obj A2 = columns_from(A, r->rank), t = flag_rows_at(r->taus, 0, r->n - r->rank);
    if (FLAG_Obj_length(A2) < FLAG_Obj_width(A2))
        return false;
    if (!qp->is_regular && r->rank > 0)
        FLAG_Set(FLAG_Scalar(flag_extreme_norms(r->call, A).most), r->sizes);
    else if (!qp->is_regular)
        flag_column_norms(r->call, A, r->sizes);

    rotate(r, FLAG_RIGHT, FLAG_NO_TRANSPOSE, A);
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, flag_first_columns(A, r->rank),
              flag_rows_at(qp->x, 0, r->rank), FLAG_ONE, b);
    flag_factor_by(r->call, qp->qr, A2, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A2, t, b);
    const double noise = flag_sum_noise(r->call->type, FLAG_Obj_length(A) + r->rank);
    return qp->is_regular ? least_pivot(r->call, A2, NULL) > 0.0
                          : least_pivot(r->call, A2, &r->sizes) > noise;
}

static bool find_free_unknowns(const reduction *r)
{
    const flag_qp *qp = r->qp;
    const FLAG_Dim free = r->n - r->rank;
    const FLAG_Obj R = leading(columns_from(qp->Ab, r->rank), free), y2 = rows_from(qp->x, r->rank);
    const FLAG_Obj H = columns_from(qp->N, qp->equalities);
    FLAG_Copy(FLAG_Obj_view(qp->Ab, 0, r->n, free, 1), y2);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, R, y2);
    if (FLAG_Obj_width(H) == 0)
        return true;
    rotate(r, FLAG_LEFT, FLAG_CONJ_TRANSPOSE, H);
    return flag_qp_project(qp, r->condition, R, H, rows_from(qp->d, qp->equalities), qp->x,
                           rows_from(qp->multipliers, qp->equalities));
}

/* ---- The multipliers of the equalities, which cancel the gradient in the fixed unknowns ---- */

/* The last column of Ab := b - A x */
static void restore_residual(const reduction *r)
{
    const flag_qp *qp = r->qp;
    const FLAG_Dim free = r->n - r->rank;
    const FLAG_Obj A2 = flag_columns_at(qp->Ab, r->rank, free), b = flag_column_of(qp->Ab, r->n);
    const FLAG_Obj fitted = flag_rows_at(r->fitted, 0, free);
    FLAG_Copy(rows_from(qp->x, r->rank), fitted);
    FLAG_Trmv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, leading(A2, free),
              fitted);
    FLAG_Axpy(FLAG_MINUS_ONE, fitted, flag_rows_at(b, 0, free));
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, A2, flag_rows_at(r->taus, 0, free), b);
}

static void find_multipliers(const reduction *r)
{
    const flag_qp *qp = r->qp;
    const FLAG_Obj all = flag_rows_at(qp->multipliers, 0, qp->equalities);
    const FLAG_Obj independent = flag_rows_at(all, 0, r->rank);
    const FLAG_Obj H1 = flag_rows_at(columns_from(qp->N, qp->equalities), 0, r->rank);
    restore_residual(r);
    FLAG_Set(FLAG_ZERO, all);
    FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_ONE, flag_first_columns(qp->Ab, r->rank),
              flag_column_of(qp->Ab, r->n), FLAG_ZERO, independent);
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, H1, rows_from(qp->multipliers, qp->equalities),
              FLAG_ONE, independent);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, leading(r->F, r->rank),
              independent);
    permute(r, FLAG_TRANSPOSE, all);
}

static flag_qp_verdict solve(reduction *r)
{
    const flag_qp *qp = r->qp;
    flag_equilibrate(r->call, qp->N, r->scales);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, r->scales, qp->d);
    if (!meet_equalities(r, qp->blur) && !(qp->blur > 0.0 && meet_equalities(r, 0.0)))
        return QP_INCONSISTENT;
    if (!factor_objective(r))
        return QP_SINGULAR;
    if (!find_free_unknowns(r))
        return QP_INCONSISTENT;
    if (qp->equalities > 0)
        find_multipliers(r);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, r->scales, qp->multipliers);
    rotate(r, FLAG_LEFT, FLAG_NO_TRANSPOSE, qp->x);
    return QP_SOLVED;
}

flag_qp_verdict flag_qp_solve(const flag_qp *qp)
{
    flag_call *call = qp->call;
    const FLAG_Dim n = FLAG_Obj_length(qp->N), steps = flag_min(n, qp->equalities);
    reduction r = {.qp = qp, .call = call, .n = n, .noise = flag_sum_noise(call->type, n)};
    r.F = flag_workspace(call, call->type, n, qp->equalities);
    r.t = flag_workspace(call, call->type, steps, 1);
    r.p = flag_workspace(call, FLAG_INT, steps, 1);
    r.scales = flag_workspace(call, call->type, FLAG_Obj_width(qp->N), 1);
    r.taus = flag_workspace(call, call->type, n, 1);
    r.fitted = flag_workspace(call, call->type, n, 1);
    r.sizes = flag_workspace(call, flag_type_real(call->type), n, 1);
    const flag_qp_verdict verdict = flag_ok(call) ? solve(&r) : QP_SINGULAR;
    FLAG_Obj *const objects[] = {&r.sizes, &r.fitted, &r.taus, &r.scales, &r.p, &r.t, &r.F};
    for (size_t k = 0; k < sizeof objects / sizeof(FLAG_Obj *); k++)
        flag_workspace_free(objects[k]);
    flag_catch_up(call);
    return verdict;
}
