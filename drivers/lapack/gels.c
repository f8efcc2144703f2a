/* gels: least squares, or the solution of least norm, for a matrix of full rank or its adjoint. */
#include "gels.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "routines.h"

double largest_in(FLAG_Obj A, FLAG_Obj room)
{
    double largest = 0;
    FLAG_Max_abs_value(A, room);
    FLAG_Obj_get_scalar(room, &largest, NULL);
    return largest;
}

double bring_into_range(FLAG_Obj A, double largest)
{
    const bool is_single = FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT;
    const double least = is_single ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    const double most = is_single ? FLT_MAX : DBL_MAX; /* which a modulus may exceed */
    const double factor = largest > 0 && largest < least ? least / largest
                          : largest > 1 / least          ? 1 / least / fmin(largest, most)
                                                         : 1;
    if (factor != 1)
        FLAG_Scal(FLAG_Scalar(factor), A);
    return factor;
}

FLAG_Obj top_of(FLAG_Obj B, FLAG_Dim rows)
{
    return FLAG_Obj_view(B, 0, 0, rows, FLAG_Obj_width(B));
}

/* A wide A has LQ factors, which are the adjoints of the QR factors of its adjoint. */
void factor_and_solve(FLAG_Obj A, FLAG_Obj t, bool is_adjoint, FLAG_Obj B)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    const bool is_tall = FLAG_Obj_length(A) >= FLAG_Obj_width(A), fits = is_tall != is_adjoint;
    const FLAG_Trans trans = is_adjoint ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const FLAG_Trans inverse = is_adjoint ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
    FLAG_Error (*const apply)(FLAG_Side, FLAG_Trans, FLAG_Obj, FLAG_Obj, FLAG_Obj) =
        is_tall ? FLAG_QR_apply_Q : FLAG_LQ_apply_Q;

    (is_tall ? FLAG_QR : FLAG_LQ)(A, t);
    if (fits)
        apply(FLAG_LEFT, inverse, A, t, B);
    FLAG_Trsm(FLAG_LEFT, is_tall ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR, trans,
              FLAG_NONUNIT_DIAG, FLAG_ONE, FLAG_Obj_view(A, 0, 0, k, k), top_of(B, k));
    if (!fits)
        apply(FLAG_LEFT, inverse, A, t, B);
}

static void solve(Job *job, Option trans, int m, int n, void *a, int lda, void *b, int ldb,
                  int nrhs)
{
    const FLAG_Datatype type = job->routine->type;
    const bool is_adjoint = !is_one_of(trans, "N");
    const int given = is_adjoint ? n : m, sought = is_adjoint ? m : n, k = lesser(m, n);
    const FLAG_Obj A = job_upload(job, a, m, n, lda), t = job_create(job, type, k, 1);
    const FLAG_Obj B = job_create(job, type, m > n ? m : n, nrhs);
    const FLAG_Obj room = job_create(job, FLAG_Obj_datatype_proj_to_real(A), 1, 1);
    const double largest = largest_in(A, room);
    FLAG_Set(FLAG_ZERO, B);
    if (largest != 0) {
        FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, given, nrhs, b, 1, ldb, 0, 0, B);
        const double of_a = bring_into_range(A, largest);
        const double of_b = bring_into_range(B, largest_in(B, room));
        factor_and_solve(A, t, is_adjoint, B);
        if (of_a != of_b)
            FLAG_Scal(FLAG_Scalar(of_a / of_b), top_of(B, sought));
        job_overwrite(job, A, a, lda);
        *job->info = job_first_zero(job, a, k, (size_t)lda + 1);
    }
    if (*job->info == 0)
        job_overwrite(job, B, b, ldb);
}

bool gels(const Routine *routine, GELS_TAKES)
{
    const int k = lesser(*m, *n), rows = *m > *n ? *m : *n;
    const long wanted = (long)k + (k > *nrhs ? k : *nrhs);
    const int least = wanted < 1 ? 1 : wanted < INT32_MAX ? (int)wanted : INT32_MAX;
    Job job = job_for(routine, (Size){*m, *n, k}, info);
    job.updates_more = *nrhs > k;
    job_demand(&job, 1, is_plain_or_adjoint(routine, trans));
    job_demand(&job, 2, *m >= 0);
    job_demand(&job, 3, *n >= 0);
    job_demand(&job, 4, *nrhs >= 0);
    job_demand(&job, 6, *lda >= at_least_1(*m));
    job_demand(&job, 8, *ldb >= at_least_1(rows));
    job_demand(&job, 10, *lwork >= least || *lwork == QUERY);
    if (job_begin(&job, k == 0 || *nrhs == 0 || *lwork == QUERY))
        solve(&job, trans, *m, *n, a, *lda, b, *ldb, *nrhs);
    for (int j = 0; j < *nrhs && k == 0 && *lwork != QUERY && job_is_ours(&job); j++)
        memset(job_element(&job, b, (size_t)j * (size_t)*ldb), 0,
               (size_t)rows * FLAG_Obj_datatype_size(routine->type));
    job_advise(&job, work, least);
    return job_end(&job);
}
