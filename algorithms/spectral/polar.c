/* The polar decomposition, the pseudo-inverse and least squares: products of the factors of a thin
   SVD. */
#include <flag/binding.h>
#include <math.h>

#include "common/finite.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "full_rank.h"
#include "lstsq/lstsq.h"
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

/* Y := Y pinv(diag(s)), with nothing read back. A value that does not count gets a weight of 0,
   from the sign of its distance to the bound, and a divisor that is not 0, in s. Gives a column
   with 0 for each value that counts. No value is above the largest, so a tolerance of 1 stands for
   all that are greater. */
static FLAG_Obj divide_by_values(flag_job *job, FLAG_Obj s, double tolerance, FLAG_Obj Y)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim k = FLAG_Obj_length(s);
    const FLAG_Obj gaps = flag_job_reals(job, k, 1), weights = flag_job_reals(job, k, 1);
    if (!flag_ok(call) || k == 0)
        return weights;
    FLAG_Set(flag_rows_at(s, 0, 1), gaps);
    FLAG_Scal(FLAG_Scalar(fmin(tolerance, 1.0)), gaps);
    FLAG_Axpy(FLAG_MINUS_ONE, s, gaps);

    const flag_view w = flag_resolve(call, "workspace", weights);
    flag_submit_update(call, OP_FILL, flag_value(0.5), w, REGION_ALL);
    flag_submit(call, (flag_op){.kind = OP_SIGN_ROWS,
                                .alpha = flag_value(-1.0),
                                .a = flag_resolve(call, "workspace", gaps),
                                .c = w});
    flag_submit_update(call, OP_SHIFT, flag_value(0.5), w, REGION_ALL);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, weights, Y);

    flag_submit_update(call, OP_SHIFT, flag_value(-1.0), w, REGION_ALL);
    FLAG_Axpy(FLAG_MINUS_ONE, weights, s);
    FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, s, Y);
    return weights;
}

FLAG_Error FLAG_Pinv(FLAG_Obj A, double tolerance, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view x = flag_check_vectors(&call, "X", X, a.n, a.m, "X must have the shape of A^H");
    flag_check_apart(&call, "X", x, "A", a);
    tolerance = flag_tolerance(&call, tolerance, a);
    for (flag_job job = first_job(&call, A, flag_keeper(A, X)); flag_has_job(&job);
         flag_next_job(&job)) {
        const thin_svd f = decompose(&job, flag_part_of(&job, A));
        divide_by_values(&job, f.s, tolerance, f.V);
        if (flag_has_job(&job))
            multiply_by_adjoint(f.V, f.U, flag_part_of(&job, X));
    }
    if (flag_ok(&call))
        flag_check_solution(&call, A, X);
    return flag_scope_close(&scope);
}

static void count_zeros(flag_job *job, FLAG_Obj column, FLAG_Dim *counts)
{
    flag_call *call = flag_call_of(job);
    const flag_view host = flag_read_back(call, flag_resolve(call, "workspace", column));
    for (FLAG_Dim k = 0; k < flag_members_in(call) && flag_ok(call); k++) {
        counts[k] = 0;
        for (FLAG_Dim i = 0; i < host.m; i++)
            counts[k] += flag_load(flag_member(host, k), i, 0) == 0.0;
    }
    flag_heap_release(host.data);
}

/* X := V pinv(diag(s)) U^H B. Gives the column of divide_by_values. */
static FLAG_Obj fit(flag_job *job, const thin_svd *f, double tolerance, FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Obj C = flag_job_matrix(job, FLAG_Obj_length(f->s), FLAG_Obj_width(B));
    if (flag_has_job(job))
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, f->U, B, FLAG_ZERO, C);
    const FLAG_Obj dropped = divide_by_values(job, f->s, tolerance, FLAG_Obj_transposed(C));
    if (flag_has_job(job))
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, f->V, C, FLAG_ZERO, X);
    return dropped;
}

FLAG_Error FLAG_Batch_lstsq_svd(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                                FLAG_Dim *ranks, const FLAG_Obj *residuals, FLAG_Obj s)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_least_squares(&call, A, B, X);
    const flag_view values = flag_check_values(&call, "s", s);
    const flag_view b = flag_resolve(&call, "B", B), x = flag_resolve(&call, "X", X);
    flag_check_shapes(&call, values.m == flag_min(a.m, a.n), "s needs min(m, n) elements");
    flag_check_apart(&call, "X", x, "B", b);
    flag_check_apart(&call, "s", values, "A", a);
    flag_check_apart(&call, "s", values, "B", b);
    flag_check_apart(&call, "s", values, "X", x);
    if (residuals != NULL) {
        flag_check_residuals(&call, *residuals, A, B, X);
        flag_check_apart(&call, "s", values, "residuals",
                         flag_resolve(&call, "residuals", *residuals));
    }
    tolerance = flag_tolerance(&call, tolerance, a);
    const FLAG_Obj keeper = flag_keeper(A, X);
    const bool is_solved = flag_fit_without_vectors(&call, A, B, X, tolerance, s);
    for (FLAG_Dim k = 0; is_solved && ranks != NULL && k < flag_members_in(&call); k++)
        ranks[k] = values.m;
    if (is_solved && residuals == NULL)
        return flag_scope_close(&scope);
    for (flag_job job = first_job(&call, A, keeper); flag_has_job(&job); flag_next_job(&job)) {
        const FLAG_Obj Ak = flag_part_of(&job, A), Bk = flag_part_of(&job, B);
        const FLAG_Obj Xk = flag_part_of(&job, X);
        if (!is_solved) {
            const thin_svd f = decompose(&job, Ak);
            if (flag_has_job(&job))
                FLAG_Copy(f.s, flag_part_of(&job, s));
            const FLAG_Obj dropped = fit(&job, &f, tolerance, Bk, Xk);
            flag_check_solution(flag_call_of(&job), flag_part_of(&job, keeper), Xk);
            if (ranks != NULL)
                count_zeros(&job, dropped, ranks + job.chunk.first);
        }
        if (residuals != NULL && flag_has_job(&job))
            flag_measure_residuals(flag_call_of(&job), Ak, Bk, Xk, flag_part_of(&job, *residuals));
    }
    return flag_scope_close(&scope);
}
