/* What the singular values tell about a matrix: its 2-norm, its condition and its rank. */
#include <flag/binding.h>
#include <math.h>

#include "common/finite.h"
#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "qr/tolerance.h"
#include "svd.h"

static flag_job first_job(flag_call *call, FLAG_Obj A, FLAG_Obj keeper)
{
    return flag_first_job(call, keeper, flag_svd_workspace(A, false));
}

static void find_largest(flag_job *job, FLAG_Obj A, FLAG_Obj s)
{
    const FLAG_Obj W = flag_job_copy(job, FLAG_NO_TRANSPOSE, flag_part_of(job, A), REGION_ALL);
    flag_solve_svd(flag_call_of(job), &(flag_svd_problem){.A = W, .s = s});
}

FLAG_Error FLAG_Norm2(FLAG_Obj A, FLAG_Obj norm)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view result = flag_result(&call, "norm", norm, flag_type_real(a.type));
    flag_check_members(&call, result);
    flag_check_apart(&call, "norm", result, "A", a);
    for (flag_job job = first_job(&call, A, flag_keeper(A, norm)); flag_has_job(&job);
         flag_next_job(&job)) {
        if (FLAG_Obj_min_dim(A) > 0)
            find_largest(&job, A, flag_part_of(&job, norm));
        else
            FLAG_Set(FLAG_ZERO, flag_part_of(&job, norm));
    }
    return flag_scope_close(&scope);
}

/* The figures that go to the host. Either array is NULL. */
typedef struct figures {
    double *conds;
    FLAG_Dim *ranks;
    double tolerance;
    bool is_absolute; /* or else relative to the largest value */
} figures;

static void give(const figures *f, FLAG_Dim k, double cond, FLAG_Dim rank)
{
    if (f->conds != NULL)
        f->conds[k] = cond;
    if (f->ranks != NULL)
        f->ranks[k] = rank;
}

static double value_at(flag_view s, FLAG_Dim i)
{
    return creal(flag_load(s, i, 0));
}

/* The values of a member that has failed are not all finite. */
static void measure(const figures *f, FLAG_Dim k, flag_view s)
{
    FLAG_Dim rank = 0;
    for (FLAG_Dim i = 0; i < s.m; i++) {
        if (!isfinite(value_at(s, i)))
            return;
        rank += value_at(s, i) > f->tolerance * (f->is_absolute ? 1.0 : value_at(s, 0));
    }
    const double least = s.m > 0 ? value_at(s, s.m - 1) : 1.0;
    give(f, k, s.m == 0 ? 1.0 : least > 0.0 ? value_at(s, 0) / least : INFINITY, rank);
}

static FLAG_Error find(const char *name, bool takes_batches, FLAG_Obj A, figures f,
                       const char *result)
{
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = takes_batches ? flag_call_begin_batched(name) : flag_call_begin(name);
    for (FLAG_Dim k = 0; k < (takes_batches ? FLAG_Obj_member_count(A) : 1); k++)
        give(&f, k, NAN, 0);
    flag_check_pointer(&call, result, f.conds != NULL ? (void *)f.conds : (void *)f.ranks);
    if (f.is_absolute && !(f.tolerance >= 0.0))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "bound is %g; the least is 0", f.tolerance);
    f.tolerance = flag_tolerance(&call, f.tolerance, flag_matrix(&call, "A", A));
    for (flag_job job = first_job(&call, A, A); flag_has_job(&job); flag_next_job(&job)) {
        flag_call *part = flag_call_of(&job);
        const FLAG_Obj s = flag_job_reals(&job, FLAG_Obj_min_dim(A), 1);
        find_largest(&job, A, s);
        const flag_view host = flag_fetch(part, flag_resolve(part, "workspace", s));
        if (flag_ok(part) && !flag_goes_on(A, FLAG_Sync()))
            part->error = FLAG_Status();
        for (FLAG_Dim k = 0; k < flag_members_in(part) && flag_ok(part); k++)
            measure(&f, job.chunk.first + k, flag_member(host, k));
        flag_heap_release(host.data);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Cond2(FLAG_Obj A, double *cond)
{
    return find(__func__, false, A, (figures){.conds = cond}, "cond");
}

FLAG_Error FLAG_Batch_cond2(FLAG_Obj A, double *conds)
{
    return find(__func__, true, A, (figures){.conds = conds}, "conds");
}

FLAG_Error FLAG_Rank(FLAG_Obj A, double tolerance, FLAG_Dim *rank)
{
    return find(__func__, false, A, (figures){.ranks = rank, .tolerance = tolerance}, "rank");
}

FLAG_Error FLAG_Batch_rank(FLAG_Obj A, double tolerance, FLAG_Dim *ranks)
{
    return find(__func__, true, A, (figures){.ranks = ranks, .tolerance = tolerance}, "ranks");
}

FLAG_Error FLAG_Batch_rank_above(FLAG_Obj A, double bound, FLAG_Dim *ranks)
{
    return find(__func__, true, A,
                (figures){.ranks = ranks, .tolerance = bound, .is_absolute = true}, "ranks");
}
