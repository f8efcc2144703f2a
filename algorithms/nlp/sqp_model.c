#include "sqp_model.h"

#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "object/workspace.h"

enum { LOWER, UPPER };

flag_model flag_model_open(flag_call *call, const FLAG_NLP *problem)
{
    const FLAG_Dim n = problem->n, m = problem->constraints;
    flag_model model = {.call = call, .problem = problem};
    for (FLAG_Dim k = 0; k < 2 * n; k++)
        model.is_bounded[k / n] |= isfinite(problem->bounds[k]) != 0;
    model.count = m + n * (model.is_bounded[LOWER] + model.is_bounded[UPPER]);
    model.U = flag_workspace(call, FLAG_DOUBLE, n, n);
    model.J = flag_workspace(call, FLAG_DOUBLE, n, m);
    model.vectors = flag_workspace(call, FLAG_DOUBLE, n, 2);
    model.multipliers = flag_workspace(call, FLAG_DOUBLE, m, 1);
    model.bounds = flag_host_array(call, n, 2 * sizeof *model.bounds);
    model.binds = flag_host_array(call, model.count, sizeof *model.binds);
    model.values = flag_host_array(call, flag_max(model.count, n), sizeof *model.values);
    return model;
}

void flag_model_close(flag_model *model)
{
    flag_heap_release(model->values);
    flag_heap_release(model->binds);
    flag_heap_release(model->bounds);
    flag_workspace_free(&model->multipliers);
    flag_workspace_free(&model->vectors);
    flag_workspace_free(&model->J);
    flag_workspace_free(&model->U);
}

void flag_model_reset(const flag_model *model, double curvature)
{
    FLAG_Set(FLAG_ZERO, model->U);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(sqrt(curvature)), model->U);
}

bool flag_model_adopt(const flag_model *model, const double *H, const double *diagonal)
{
    flag_call *call = model->call;
    const FLAG_Dim n = model->problem->n;
    const FLAG_Obj shifts = flag_column_of(model->vectors, 0);
    FLAG_Obj given = flag_workspace(call, FLAG_DOUBLE, n, n);
    flag_put_doubles(call, H, given);
    flag_put_doubles(call, diagonal, shifts);
    bool is_definite = false;
    for (int exponent = -44; exponent <= 4 && !is_definite && flag_ok(call); exponent += 4) {
        flag_model_reset(model, ldexp(1.0, 2 * exponent));
        FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, shifts, model->U);
        FLAG_Axpy(FLAG_ONE, given, model->U);
        FLAG_Chol(FLAG_UPPER_TRIANGULAR, model->U);
        is_definite = flag_catch_up(call);
        flag_take_back(call, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    }
    flag_workspace_free(&given);
    return is_definite;
}

void flag_model_gradient(const flag_model *model, const double *g, const double *lambda,
                         double *gradient)
{
    const FLAG_Obj v = flag_column_of(model->vectors, 0);
    flag_put_doubles(model->call, g, v);
    flag_put_doubles(model->call, lambda, model->multipliers);
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, model->J, model->multipliers, FLAG_ONE, v);
    flag_get_doubles(model->call, v, gradient);
}

void flag_model_discount(const flag_model *model, const double *d, double *c)
{
    const FLAG_Obj v = flag_column_of(model->vectors, 0);
    flag_put_doubles(model->call, d, v);
    flag_put_doubles(model->call, c, model->multipliers);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_MINUS_ONE, model->J, v, FLAG_ONE, model->multipliers);
    flag_get_doubles(model->call, model->multipliers, c);
}

/* ---- The subproblem. Its unknowns are d, and then any s / steepness. ---- */

/* g^T d + d^T B d / 2 differs from |U d + inv(U)^T g|^2 / 2 by a constant. */
static void pose_objective(const flag_model *model, const flag_point *at, double weight,
                           FLAG_Obj Ab)
{
    const FLAG_Dim n = model->problem->n, slacks = FLAG_Obj_length(Ab) - n;
    const FLAG_Obj b = FLAG_Obj_view(Ab, 0, n + slacks, n, 1);
    FLAG_Set(FLAG_ZERO, Ab);
    FLAG_Copyr(FLAG_UPPER_TRIANGULAR, model->U, FLAG_Obj_view(Ab, 0, 0, n, n));
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(weight),
                    FLAG_Obj_view(Ab, n, n, slacks, slacks));
    flag_put_doubles(model->call, at->g, b);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_MINUS_ONE,
              model->U, b);
}

/* An infinite bound gets a normal of zeros. */
static void pose_bounds(const flag_model *model, const flag_point *at, int side, FLAG_Obj N,
                        double *room)
{
    const FLAG_Dim n = model->problem->n;
    const double *bounds = model->bounds + side * n, sign = side == UPPER ? 1.0 : -1.0;
    const FLAG_Obj signs = flag_column_of(model->vectors, 0);
    for (FLAG_Dim j = 0; j < n; j++)
        room[j] = isfinite(bounds[j] - at->x[j]) ? sign : 0.0;
    flag_put_doubles(model->call, room, signs);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, N);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, signs, N);
    for (FLAG_Dim j = 0; j < n; j++)
        room[j] = room[j] != 0.0 ? sign * (bounds[j] - at->x[j]) : 0.0;
}

static void pose_constraints(const flag_model *model, const flag_point *at, double steepness,
                             const flag_qp *qp)
{
    const FLAG_Dim n = model->problem->n, m = model->problem->constraints;
    FLAG_Set(FLAG_ZERO, qp->N);
    FLAG_Copy(model->J, FLAG_Obj_view(qp->N, 0, 0, n, m));
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(-steepness),
                    FLAG_Obj_view(qp->N, n, 0, FLAG_Obj_length(qp->N) - n, m));
    for (FLAG_Dim i = 0; i < m; i++)
        model->values[i] = -at->c[i];
    FLAG_Dim first = m;
    for (int side = LOWER; side <= UPPER; side++) {
        if (model->is_bounded[side]) {
            pose_bounds(model, at, side, FLAG_Obj_view(qp->N, 0, first, n, n),
                        model->values + first);
            first += n;
        }
    }
    flag_put_doubles(model->call, model->values, qp->d);
}

/* Returns whether the proposal is finite. */
static bool read_proposal(const flag_model *model, const flag_qp *qp, const double *x,
                          const flag_proposal *proposal)
{
    const FLAG_Dim n = model->problem->n, m = model->problem->constraints;
    const double *lower = model->values + m, *upper = lower + (model->is_bounded[LOWER] ? n : 0);
    flag_get_doubles(model->call, flag_rows_at(qp->x, 0, n), proposal->d);
    flag_get_doubles(model->call, qp->multipliers, model->values);
    for (FLAG_Dim i = 0; i < m; i++)
        proposal->lambda[i] = model->values[i];
    for (FLAG_Dim j = 0; j < n; j++) {
        const double nu = proposal->nu[j] = (model->is_bounded[UPPER] ? upper[j] : 0.0) -
                                            (model->is_bounded[LOWER] ? lower[j] : 0.0);
        if (nu != 0.0)
            proposal->d[j] = model->bounds[nu > 0.0 ? n + j : j] - x[j];
    }
    return isfinite(flag_largest(n, proposal->d) + flag_largest(model->count, model->values));
}

/* Equalities that say the same, like h = 0 and (1 + x^2) h = 0, have dependent gradients only where
   they are met. Elsewhere those differ in proportion to the violation. And derivatives by
   differences have only half the digits. */
static double blur_at(const flag_model *model, const flag_point *at)
{
    const double violation = flag_largest(model->problem->equalities, at->c);
    return fmin(0x1p-24 + 0x1p7 * violation, 0x1p-4);
}

flag_qp_verdict flag_model_solve(const flag_model *model, const flag_point *at, double penalty,
                                 double steepness, const flag_proposal *proposal)
{
    flag_call *call = model->call;
    const FLAG_NLP *problem = model->problem;
    steepness = steepness > 0.0 ? steepness : 1.0;
    const FLAG_Dim unknowns = problem->n + (penalty > 0.0 ? problem->constraints : 0);
    flag_qp qp = {.call = call,
                  .qr = problem->qr,
                  .equalities = problem->equalities,
                  .is_regular = true,
                  .size = fmax(flag_largest(problem->n, at->x), 1.0),
                  .blur = penalty > 0.0 ? 0.0 : blur_at(model, at),
                  .leeway = model->leeway,
                  .binds = model->binds};
    qp.Ab = flag_workspace(call, FLAG_DOUBLE, unknowns, unknowns + 1);
    qp.N = flag_workspace(call, FLAG_DOUBLE, unknowns, model->count);
    FLAG_Obj vectors = flag_workspace(call, FLAG_DOUBLE, flag_max(unknowns, model->count), 3);

    flag_qp_verdict verdict = QP_SINGULAR;
    if (flag_ok(call)) {
        qp.x = FLAG_Obj_view(vectors, 0, 0, unknowns, 1);
        qp.d = FLAG_Obj_view(vectors, 0, 1, model->count, 1);
        qp.multipliers = FLAG_Obj_view(vectors, 0, 2, model->count, 1);
        FLAG_Trace_push("subproblem");
        pose_objective(model, at, sqrt(penalty) * steepness, qp.Ab);
        pose_constraints(model, at, steepness, &qp);
        verdict = flag_qp_solve(&qp);
        if (verdict == QP_SOLVED && !read_proposal(model, &qp, at->x, proposal))
            verdict = QP_SINGULAR;
        FLAG_Trace_pop();
    }
    flag_workspace_free(&vectors);
    flag_workspace_free(&qp.N);
    flag_workspace_free(&qp.Ab);
    return verdict;
}

/* The share `kept` of each multiplier stays, so that its constraint still binds. */
static bool refine(const flag_model *model, const flag_point *at, const flag_proposal *proposal,
                   double kept, double *room, const flag_proposal *spare)
{
    const FLAG_Dim n = model->problem->n, count = model->problem->constraints + n;
    flag_model_gradient(model, at->g, proposal->lambda, room);
    for (FLAG_Dim j = 0; j < n; j++)
        room[j] = (1.0 - kept) * (room[j] + proposal->nu[j]) + kept * at->g[j];
    const flag_point shifted = {.x = at->x, .g = room, .c = at->c};
    if (flag_model_solve(model, &shifted, 0.0, 0.0, spare) != QP_SOLVED)
        return false;
    for (FLAG_Dim k = model->problem->equalities; k < count; k++)
        if (proposal->lambda[k] != 0.0 && !(spare->lambda[k] / proposal->lambda[k] > 0.0))
            return false;
    for (FLAG_Dim k = 0; k < count; k++)
        proposal->lambda[k] = (1.0 - kept) * proposal->lambda[k] + spare->lambda[k];
    for (FLAG_Dim j = 0; j < n; j++)
        proposal->d[j] = spare->d[j];
    return true;
}

void flag_model_refine(const flag_model *model, const flag_point *at, const flag_proposal *proposal,
                       double *room, const flag_proposal *spare)
{
    const FLAG_Dim count = model->problem->constraints + model->problem->n;
    if (flag_largest(count, proposal->lambda) > 0.0 &&
        refine(model, at, proposal, 0x1p-23, room, spare))
        refine(model, at, proposal, 0x1p-46, room, spare);
}

/* ---- BFGS: B := B + y y^T / (s^T y) - B s s^T B / (s^T B s) ---- */

/* Powell's damping mixes y with B s, so that the curvature along s keeps this share. */
static const double LEAST_SHARE = 0.2;

static FLAG_Error update(const flag_model *model, const double *s, double *y)
{
    flag_call *call = model->call;
    const FLAG_Dim n = model->problem->n;
    const FLAG_Obj U = model->U;
    const FLAG_Obj lost = flag_column_of(model->vectors, 0),
                   won = flag_column_of(model->vectors, 1);
    double *Bs = model->values;
    flag_put_doubles(call, s, lost);
    FLAG_Trmv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, U, lost);
    FLAG_Trmv(FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, U, lost);
    flag_get_doubles(call, lost, Bs);

    const double expected = flag_dot(n, s, Bs), seen = flag_dot(n, s, y);
    if (!flag_ok(call) || !(expected > 0.0) || !isfinite(expected + seen))
        return FLAG_SUCCESS;
    const double kept = fmax(seen, LEAST_SHARE * expected);
    const double trust = kept > seen ? (expected - kept) / (expected - seen) : 1.0;
    for (FLAG_Dim j = 0; j < n; j++)
        y[j] = (trust * y[j] + (1.0 - trust) * Bs[j]) / sqrt(kept);
    flag_put_doubles(call, y, won);
    FLAG_Inv_scal(FLAG_Scalar(sqrt(expected)), lost);
    FLAG_Chol_update(FLAG_UPPER_TRIANGULAR, U, won);
    return flag_catch_up(call) ? FLAG_Chol_downdate(FLAG_UPPER_TRIANGULAR, U, lost) : FLAG_SUCCESS;
}

bool flag_model_learn(const flag_model *model, const double *s, double *y)
{
    FLAG_Trace_push("BFGS update");
    const bool is_definite = update(model, s, y) != FLAG_ERROR_NOT_POSITIVE_DEFINITE;
    if (!is_definite)
        FLAG_Status_clear(); /* that of this scope alone */
    FLAG_Trace_pop();
    return is_definite;
}
