/* trtrs, trtri, potri and getri, which all begin by looking for a zero on a triangle's diagonal.
   FLAG refuses an inverse that is not finite, and so leaves it to the next LAPACK. */
#include "linear.h"

static FLAG_Diag diag_of(Option diag)
{
    return is_one_of(diag, "U") ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG;
}

/* If it is, info gets the place of the first zero. */
static bool is_singular(const Job *job, FLAG_Diag diag, int n, const void *a, int lda)
{
    *job->info = diag == FLAG_UNIT_DIAG ? 0 : job_first_zero(job, a, n, (size_t)lda + 1);
    return *job->info > 0;
}

bool trtrs(const Routine *routine, TRTRS_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *nrhs}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, is_one_of(trans, "NTC"));
    job_demand(&job, 3, is_one_of(diag, "NU"));
    job_demand(&job, 4, *n >= 0);
    job_demand(&job, 5, *nrhs >= 0);
    job_demand(&job, 7, *lda >= at_least_1(*n));
    job_demand(&job, 9, *ldb >= at_least_1(*n));
    if (job_begin(&job, *n == 0) && !is_singular(&job, diag_of(diag), *n, a, *lda) && *nrhs > 0) {
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        FLAG_Trsm(FLAG_LEFT, uplo_of(uplo), trans_of(trans), diag_of(diag), FLAG_ONE,
                  job_attach(&job, a, *n, *n, *lda), B);
        job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}

/* Inverts the triangle, or with `is_factor` the matrix whose Cholesky factor it is. */
static bool invert(const Routine *routine, bool is_factor, TRTRI_TAKES)
{
    const int options = is_factor ? 1 : 2;
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, is_one_of(diag, "NU"));
    job_demand(&job, options + 1, *n >= 0);
    job_demand(&job, options + 3, *lda >= at_least_1(*n));
    if (job_begin(&job, *n == 0) && !is_singular(&job, diag_of(diag), *n, a, *lda)) {
        const FLAG_Uplo half = uplo_of(uplo);
        const FLAG_Obj A = job_upload_triangle(&job, half, a, *n, *lda);
        if (FLAG_Trinv(half, diag_of(diag), A) == FLAG_SUCCESS && is_factor)
            FLAG_Ttmm(half, A);
        job_overwrite_triangle(&job, half, A, a, *lda);
    }
    return job_end(&job);
}

bool trtri(const Routine *routine, TRTRI_TAKES)
{
    return invert(routine, false, TRTRI_GIVES);
}

bool potri(const Routine *routine, POTRF_TAKES)
{
    return invert(routine, true, uplo, "N", n, a, lda, info);
}

bool getri(const Routine *routine, GETRI_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    job_demand(&job, 1, *n >= 0);
    job_demand(&job, 3, *lda >= at_least_1(*n));
    job_demand(&job, 6, *lwork >= at_least_1(*n) || *lwork == QUERY);
    if (job_begin(&job, *n == 0 || *lwork == QUERY) &&
        !is_singular(&job, FLAG_NONUNIT_DIAG, *n, a, *lda)) {
        const FLAG_Obj A = job_upload(&job, a, *n, *n, *lda);
        FLAG_LU_piv_inverse(A, job_upload_pivots(&job, ipiv, *n));
        job_overwrite(&job, A, a, *lda);
    }
    job_advise(&job, work, at_least_1(*n));
    return job_end(&job);
}
