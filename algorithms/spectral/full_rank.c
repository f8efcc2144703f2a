/* At full rank the solution needs no singular vectors: the triangle or the band that leads to the
   values gives it too. So it is found on trust, and the values then tell whether that was right. */
#include "full_rank.h"

#include "common/finite.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/operand.h"
#include "lstsq/least_norm.h"
#include "lstsq/reduce.h"
#include "lstsq/together.h"
#include "object/workspace.h"
#include "ops/small_spectral.h"
#include "route.h"
#include "scale.h"
#include "svd.h"

/* One operation for X and one for s, if the device has both. */
static bool fit_small(const flag_fits *f, FLAG_Obj s)
{
    const flag_view a = flag_resolve(f->call, "A", f->A);
    return flag_is_batch(a) == FLAG_Obj_is_batch(s) &&
           flag_is_small_problem(f->call, OP_SVD, a.m, a.n, false) &&
           flag_fits_in_one_step(f, flag_keeper(f->A, f->X)) &&
           flag_svd_if_fused(f->call, f->A, s, NULL, NULL);
}

static void fit_by_qr(flag_job *job, const flag_fits *f, FLAG_Obj s)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(f->A);
    const FLAG_Obj W = flag_workspace_add(
        &job->work, flag_reduced_system(call, (flag_transformed){.A = f->A}, f->B, NULL));
    if (!flag_ok(call))
        return;
    const FLAG_Obj R = FLAG_Obj_view(W, 0, 0, n, n);
    FLAG_Copy(FLAG_Obj_view(W, 0, n, n, FLAG_Obj_width(f->X)), f->X);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              f->X);
    flag_solve_svd(call, &(flag_svd_problem){.A = R, .s = s});
}

static void fit_by_lq(flag_job *job, const flag_fits *f, FLAG_Obj s)
{
    const FLAG_Dim m = FLAG_Obj_length(f->A);
    const FLAG_Obj WT = flag_job_copy(job, FLAG_TRANSPOSE, f->A, REGION_ALL);
    const FLAG_Obj t = flag_job_matrix(job, m, 1);
    if (!flag_has_job(job))
        return;
    const FLAG_Obj W = FLAG_Obj_transposed(WT), LT = flag_rows_at(WT, 0, m);
    FLAG_LQ(W, t);
    flag_solve_by_lq(W, t, f->B, f->X);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, LT);
    flag_solve_svd(flag_call_of(job), &(flag_svd_problem){.A = LT, .s = s});
}

static void fit_by_band(flag_job *job, const flag_fits *f, FLAG_Obj s)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim m = FLAG_Obj_length(f->A), n = FLAG_Obj_width(f->A);
    const FLAG_Trans trans = m < n ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const FLAG_Obj W = flag_job_copy(job, trans, f->A, REGION_ALL);
    const FLAG_Obj C = flag_job_matrix(job, flag_max(m, n), FLAG_Obj_width(f->B));
    const FLAG_Obj values = flag_place_for_values(job, s);
    const flag_scale scale = flag_scale_into_range(job, flag_band_matrix(call, "A", W));
    if (!flag_ok(call))
        return;
    if (m < n)
        FLAG_Set(FLAG_ZERO, C);
    FLAG_Copy(f->B, flag_rows_at(C, 0, m));
    flag_solve_in_stages(job, trans, W, values, C);
    flag_scale_solution(job, &scale, C);
    FLAG_Copy(flag_rows_at(C, 0, n), f->X);
    flag_scale_back(job, &scale, values);
    flag_copy_vectors(call, values, s);
}

static void fit_one(const flag_fits *f, FLAG_Obj s)
{
    const FLAG_Dim m = FLAG_Obj_max_dim(f->A), n = FLAG_Obj_min_dim(f->A);
    flag_job job = flag_first_job(f->call, f->A, 0.0);
    if (!flag_starts_with_qr(f->call, m, n, false) &&
        !flag_is_small_problem(f->call, OP_SVD, n, n, false))
        fit_by_band(&job, f, s);
    else
        (n == FLAG_Obj_width(f->A) ? fit_by_qr : fit_by_lq)(&job, f, s);
    flag_check_elements(flag_call_of(&job), f->X, REGION_ALL);
    flag_next_job(&job);
}

/* Records a failure unless the last value counts, with nothing read back: its distance to the
   bound has a Cholesky factor just if it is positive. */
static void demand_full_rank(flag_call *call, FLAG_Obj s, double tolerance)
{
    FLAG_Obj gap = flag_member_workspace(call, flag_type_real(call->type), 1, 1);
    if (flag_ok(call)) {
        FLAG_Copy(flag_rows_at(s, FLAG_Obj_length(s) - 1, 1), gap);
        FLAG_Axpy(FLAG_Scalar(-tolerance), flag_rows_at(s, 0, 1), gap);
        FLAG_Chol(FLAG_LOWER_TRIANGULAR, gap);
    }
    flag_workspace_free(&gap);
}

bool flag_fit_without_vectors(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                              FLAG_Obj s)
{
    const flag_fits f = {call, A, B, X, .tolerance = 0.0};
    if (!flag_ok(call) || FLAG_Obj_min_dim(A) == 0 || FLAG_Obj_width(B) == 0)
        return false;
    const bool is_small = fit_small(&f, s), is_tried = is_small || call->batch_source == NULL;
    if (is_tried && !is_small)
        fit_one(&f, s);
    if (is_tried)
        demand_full_rank(call, s, tolerance);
    if (flag_catch_up(call))
        return is_tried;
    if (call->error >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        flag_take_back(call, call->error);
    return false;
}
