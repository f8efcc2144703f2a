/* The polar decomposition and the pseudo-inverse: products of the factors of a thin SVD. */
#include <math.h>

#include "common/finite.h"
#include "common/slice.h"
#include "core/operand.h"
#include "qr/tolerance.h"
#include "schedule/submit.h"
#include "svd.h"

typedef struct thin_svd {
    FLAG_Obj U, s, V;
} thin_svd;

static flag_job first_job(flag_call *call, FLAG_Obj A, FLAG_Obj keeper)
{
    const double factors = 2.0 * (double)FLAG_Obj_length(A) * (double)FLAG_Obj_width(A);
    return flag_first_job(call, keeper, factors + flag_svd_workspace(A, true));
}

/* It works on a copy, whose failures are the keeper's. */
static thin_svd decompose(flag_job *job, FLAG_Obj A)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    thin_svd f = {.s = flag_job_reals(job, k, 1)};
    f.U = flag_job_matrix(job, FLAG_Obj_length(A), k);
    f.V = flag_job_matrix(job, FLAG_Obj_width(A), k);
    const FLAG_Obj W = flag_job_copy(job, FLAG_NO_TRANSPOSE, A, REGION_ALL);
    flag_solve_svd(flag_call_of(job), &(flag_svd_problem){W, f.s, &f.U, &f.V});
    return f;
}

static void multiply_by_adjoint(FLAG_Obj X, FLAG_Obj Y, FLAG_Obj product)
{
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_ONE, X, Y, FLAG_ZERO, product);
}

static void form_hermitian_factor(flag_job *job, const thin_svd *f, FLAG_Obj H)
{
    const FLAG_Obj VS = flag_job_copy(job, FLAG_NO_TRANSPOSE, f->V, REGION_ALL);
    if (!flag_ok(flag_call_of(job)))
        return;
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, f->s, VS);
    FLAG_Gemmt(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_ONE, VS, f->V,
               FLAG_ZERO, H);
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, H);
}

FLAG_Error FLAG_Polar(FLAG_Obj A, const FLAG_Obj *H)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    if (H != NULL) {
        const flag_view h =
            flag_check_vectors(&call, "H", *H, a.n, a.n, "H must be square, with the columns of A");
        flag_check_apart(&call, "H", h, "A", a);
    }
    flag_check_members(&call, a);
    for (flag_job job = first_job(&call, A, A); flag_has_job(&job); flag_next_job(&job)) {
        const thin_svd f = decompose(&job, flag_part_of(&job, A));
        if (flag_has_job(&job))
            multiply_by_adjoint(f.U, f.V, flag_part_of(&job, A));
        if (H != NULL)
            form_hermitian_factor(&job, &f, flag_part_of(&job, *H));
    }
    return flag_scope_close(&scope);
}

/* V := V pinv(diag(s)), with nothing read back. A value that does not count gets a weight of 0,
   from the sign of its distance to the bound, and a divisor that is not 0. */
static void divide_by_values(flag_job *job, const thin_svd *f, double tolerance)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim k = FLAG_Obj_length(f->s);
    const FLAG_Obj gaps = flag_job_reals(job, k, 1), weights = flag_job_reals(job, k, 1);
    if (!flag_ok(call) || k == 0)
        return;
    FLAG_Set(flag_rows_at(f->s, 0, 1), gaps);
    FLAG_Scal(FLAG_Scalar(tolerance), gaps);
    FLAG_Axpy(FLAG_MINUS_ONE, f->s, gaps);

    const flag_view w = flag_resolve(call, "workspace", weights);
    flag_submit_update(call, OP_FILL, flag_value(0.5), w, REGION_ALL);
    flag_submit(call, (flag_op){.kind = OP_SIGN_ROWS,
                                .alpha = flag_value(-1.0),
                                .a = flag_resolve(call, "workspace", gaps),
                                .c = w});
    flag_submit_update(call, OP_SHIFT, flag_value(0.5), w, REGION_ALL);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, weights, f->V);

    flag_submit_update(call, OP_SHIFT, flag_value(-1.0), w, REGION_ALL);
    FLAG_Axpy(FLAG_MINUS_ONE, weights, f->s);
    FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, f->s, f->V);
}

/* No value is above the largest, so a tolerance of 1 stands for all that are greater. */
FLAG_Error FLAG_Pinv(FLAG_Obj A, double tolerance, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view x = flag_check_vectors(&call, "X", X, a.n, a.m, "X must have the shape of A^H");
    flag_check_apart(&call, "X", x, "A", a);
    const double bound = fmin(flag_tolerance(&call, tolerance, a), 1.0);
    for (flag_job job = first_job(&call, A, flag_keeper(A, X)); flag_has_job(&job);
         flag_next_job(&job)) {
        const thin_svd f = decompose(&job, flag_part_of(&job, A));
        divide_by_values(&job, &f, bound);
        if (flag_has_job(&job))
            multiply_by_adjoint(f.V, f.U, flag_part_of(&job, X));
    }
    if (flag_ok(&call))
        flag_check_solution(&call, A, X);
    return flag_scope_close(&scope);
}
