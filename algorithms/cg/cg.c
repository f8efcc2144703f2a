/* Conjugate gradients: the arguments, and the test of the true residual after each descent. */
#include <inttypes.h>
#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "descent.h"
#include "object/sparse.h"
#include "object/workspace.h"
#include "ops/sweep.h"
#include "schedule/fused.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"

typedef struct request {
    FLAG_Obj b, x; /* as columns */
    flag_view diagonal;
    bool by_textbook;
    double tolerance;
    FLAG_Dim limit;

    FLAG_Dim iterations;
    double residual;
} request;

static request check_request(flag_call *call, FLAG_Obj b, FLAG_Obj x, double tolerance,
                             FLAG_Dim limit)
{
    const flag_view given = flag_vector(call, "b", b), sought = flag_vector(call, "x", x);
    flag_check_shapes(call, sought.m == given.m, "x must be as long as b");
    flag_check_apart(call, "x", sought, "b", given);
    if (!(tolerance >= 0.0))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "tolerance is %g; the least is 0", tolerance);
    return (request){.b = flag_as_column(b),
                     .x = flag_as_column(x),
                     .tolerance = tolerance,
                     .limit = limit >= 0 ? limit : 100 + 10 * given.m,
                     .residual = NAN};
}

/* ---- The iteration ---- */

static double norm_of(flag_call *call, FLAG_Obj v)
{
    FLAG_Obj norm = flag_workspace(call, flag_type_real(call->type), 1, 1);
    FLAG_Nrm2(v, norm);
    const double value = flag_read_real(call, norm);
    flag_workspace_free(&norm);
    return value;
}

/* r := b - A x. Gives its norm. */
static double recompute_residual(const flag_descent *cg, FLAG_Obj b)
{
    FLAG_Copy(b, cg->r);
    flag_descent_residual(cg);
    return norm_of(cg->call, cg->r);
}

static void explain_failure(flag_call *call, const request *job, flag_cg_verdict verdict)
{
    if (verdict == CG_BROKE_DOWN)
        flag_call_fail(call, FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                       "step %" PRId64 " broke down: A is not positive definite, or overflows",
                       job->iterations + 1);
    else
        flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE,
                       "|b - A x| is %.2g |b| after %" PRId64 " steps, and %s %.2g", job->residual,
                       job->iterations,
                       job->iterations == job->limit ? "the limit comes before"
                                                     : "rounding errors keep it above",
                       job->tolerance);
}

/* b := the caller's and x := its guess, both times a power of two that keeps the residuals away
   from the ends of the range. Gives that, and the norm of b in *size. */
static double scale_system(const flag_descent *cg, const request *job, FLAG_Obj b, double *size)
{
    FLAG_Copy(job->b, b);
    FLAG_Copy(job->x, cg->x);
    *size = norm_of(cg->call, b);
    const double factor = flag_safe_factor(cg->call->type, *size);
    if (factor != 1.0) {
        FLAG_Scal(FLAG_Scalar(factor), b);
        FLAG_Scal(FLAG_Scalar(factor), cg->x);
        *size = norm_of(cg->call, b);
    }
    return factor;
}

/* The recurrence drifts from the truth, so a descent that ends too early is followed by another, as
   long as that helps. None tries to gain more digits than there are. */
static void iterate(flag_descent *cg, request *job, FLAG_Obj b)
{
    flag_call *call = cg->call;
    double size = NAN;
    const double factor = scale_system(cg, job, b, &size), goal = job->tolerance * size;
    if (size == 0.0)
        FLAG_Set(FLAG_ZERO, cg->x);
    double norm = recompute_residual(cg, b), before = INFINITY;
    if (!isfinite(norm) || !isfinite(size))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "b - A x holds a NaN or an infinity at the start");

    flag_cg_verdict verdict = CG_GOES_ON;
    while (flag_ok(call) && norm > goal && norm < before && verdict != CG_BROKE_DOWN &&
           job->iterations < job->limit) {
        FLAG_Inv_scal(FLAG_Scalar(norm), cg->r);
        cg->op.unit = before = norm;
        cg->op.target = pow(fmin(fmax(goal / norm, flag_epsilon(call->type)), 0.5), 2);
        const flag_cg_state end =
            (job->by_textbook ? flag_descend_by_textbook
                              : flag_descend_fused)(cg, job->limit - job->iterations);
        job->iterations += (FLAG_Dim)end.steps;
        verdict = (flag_cg_verdict)end.verdict;
        norm = recompute_residual(cg, b);
    }
    if (factor != 1.0)
        FLAG_Inv_scal(FLAG_Scalar(factor), cg->x);
    if (!isfinite(norm) || (factor < 1.0 && !flag_is_finite(call, cg->x)))
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "x overflows, or a step towards it");
    if (!flag_ok(call))
        return;
    job->residual = size > 0.0 ? norm / size : 0.0;
    FLAG_Copy(cg->x, job->x);
    if (!(norm <= goal) && size > 0.0)
        explain_failure(call, job, verdict);
}

static void solve(flag_descent *cg, request *job)
{
    enum { X, R, P, D, B, VECTORS };
    flag_call *call = cg->call;
    const FLAG_Dim n = FLAG_Obj_length(job->b);
    const FLAG_Dim partials = cg->apply != NULL ? 1 : flag_cg_partials(cg->op.width);
    FLAG_Obj W = flag_workspace(call, call->type, n, VECTORS + partials);
    cg->state = flag_workspace(call, FLAG_DOUBLE, sizeof(flag_cg_state) / sizeof(double), 1);
    if (flag_ok(call) && n == 0) {
        job->residual = 0.0;
    } else if (flag_ok(call)) {
        cg->op.x = flag_resolve(call, "workspace", cg->x = flag_column_of(W, X));
        cg->op.r = flag_resolve(call, "workspace", cg->r = flag_column_of(W, R));
        cg->op.p = flag_resolve(call, "workspace", cg->p = flag_column_of(W, P));
        cg->op.Q = flag_resolve(call, "workspace", cg->Q = flag_columns_at(W, VECTORS, partials));
        cg->op.state = flag_resolve(call, "workspace", cg->state).data;
        if (cg->apply != NULL) /* which sees p even after a breakdown at the start */
            FLAG_Set(FLAG_ZERO, cg->p);
        if (job->diagonal.data != NULL) {
            cg->op.D = flag_resolve(call, "workspace", cg->D = flag_column_of(W, D));
            flag_submit(call, (flag_op){.kind = OP_COPY, .a = job->diagonal, .c = cg->op.D});
            flag_submit(call, (flag_op){.kind = OP_RECIPROCAL, .c = cg->op.D});
        }
        iterate(cg, job, flag_column_of(W, B));
    }
    flag_workspace_free(&cg->state);
    flag_workspace_free(&W);
}

static FLAG_Error finish(const flag_scope *scope, const request *job, FLAG_Dim *iterations,
                         double *residual)
{
    if (iterations != NULL)
        *iterations = job->iterations;
    if (residual != NULL)
        *residual = job->residual;
    return flag_scope_close(scope);
}

/* ---- A stored matrix ---- */

/* The lower half of A in workspace, or for a teaching kernel all of it by rows. */
static FLAG_Obj copy_matrix(flag_descent *cg, bool is_band, bool is_taught)
{
    flag_call *call = cg->call;
    const flag_view a = cg->op.A;
    const FLAG_Dim k = cg->op.width;
    const FLAG_Obj copy = is_band ? flag_band_workspace(call, a.type, a.m, a.n, k, 0)
                                  : flag_workspace(call, a.type, a.m, a.n);
    cg->A = is_taught ? FLAG_Obj_transposed(copy) : copy;
    cg->uplo = FLAG_LOWER_TRIANGULAR;
    cg->op.A = flag_band_matrix(call, "workspace", cg->A).whole;
    const flag_op fill = {.kind = OP_COPY, .a = a, .c = cg->op.A};
    if (is_band)
        flag_submit_on_band(call, fill, k, 0);
    else
        flag_submit(call, fill);
    if (is_taught)
        FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, cg->A);
    return copy;
}

static void solve_with_band(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A, flag_band a,
                            bool by_jacobi, request *job)
{
    const flag_band l =
        flag_band_op_of(uplo == FLAG_LOWER_TRIANGULAR ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE, a);
    const FLAG_CG_gemv gemv = FLAG_Obj_is_band(A) ? 0 : flag_teaching_kernels(call).gemv;
    flag_descent cg = {.call = call, .A = A, .uplo = uplo, .op = {.A = l.whole, .width = l.kl}};
    FLAG_Obj copy = {{0}};
    if (l.whole.foreign || gemv > FLAG_CG_GEMV_BLAS)
        copy = copy_matrix(&cg, FLAG_Obj_is_band(A), gemv > FLAG_CG_GEMV_BLAS);
    job->by_textbook = gemv > FLAG_CG_GEMV_FUSED;
    if (by_jacobi)
        job->diagonal = flag_diagonal(cg.op.A);
    solve(&cg, job);
    flag_workspace_free(&copy);
}

static FLAG_Error multiply(FLAG_Obj x, FLAG_Obj y, void *A)
{
    return FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, *(const FLAG_Obj *)A, x, FLAG_ZERO, y);
}

/* A sparse matrix is an operator, once it has both triangles. */
static void solve_with_sparse(flag_call *call, flag_region triangle, FLAG_Obj A, bool by_jacobi,
                              request *job)
{
    FLAG_Obj diagonal = flag_workspace(call, call->type, FLAG_Obj_length(A), 1);
    const flag_view d = flag_resolve(call, "workspace", diagonal);
    FLAG_Obj H = flag_sparse_hermitian(call, A, triangle, d);
    if (by_jacobi)
        job->diagonal = d;
    solve(&(flag_descent){.call = call, .apply = multiply, .data = &H}, job);
    flag_workspace_free(&H);
    flag_workspace_free(&diagonal);
}

FLAG_Error FLAG_CG(FLAG_Uplo uplo, FLAG_Preconditioner preconditioner, FLAG_Obj A, FLAG_Obj b,
                   FLAG_Obj x, double tolerance, FLAG_Dim limit, FLAG_Dim *iterations,
                   double *residual)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_region triangle = flag_triangle(&call, uplo);
    FLAG_CHECK_CONSTANT(&call, preconditioner, FLAG_NO_PRECONDITIONER, FLAG_JACOBI);
    const bool is_sparse = FLAG_Obj_is_sparse(A), by_jacobi = preconditioner == FLAG_JACOBI;
    const flag_band a = is_sparse ? (flag_band){.whole = flag_shape_of(&call, "A", A)}
                                  : flag_band_matrix(&call, "A", A);
    flag_check_square(&call, a.whole);
    request job = check_request(&call, b, x, tolerance, limit);
    flag_check_shapes(&call, FLAG_Obj_length(job.b) == a.whole.m, "b must have the order of A");
    if (!is_sparse)
        flag_check_beside(&call, "x", flag_resolve(&call, "x", x), a);
    if (flag_ok(&call) && is_sparse)
        solve_with_sparse(&call, triangle, A, by_jacobi, &job);
    else if (flag_ok(&call))
        solve_with_band(&call, uplo, A, a, by_jacobi, &job);
    return finish(&scope, &job, iterations, residual);
}

/* ---- An operator ---- */

FLAG_Error FLAG_CG_operator(FLAG_Operator *apply, void *data, const FLAG_Obj *diagonal, FLAG_Obj b,
                            FLAG_Obj x, double tolerance, FLAG_Dim limit, FLAG_Dim *iterations,
                            double *residual)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (apply == NULL)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "apply is NULL");
    request job = check_request(&call, b, x, tolerance, limit);
    if (diagonal != NULL) {
        job.diagonal = flag_vector(&call, "diagonal", *diagonal);
        flag_check_shapes(&call, job.diagonal.m == FLAG_Obj_length(job.b),
                          "the diagonal must be as long as b");
    }
    if (flag_ok(&call))
        solve(&(flag_descent){.call = &call, .apply = apply, .data = data}, &job);
    return finish(&scope, &job, iterations, residual);
}
