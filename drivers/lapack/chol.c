/* potrf, potrs and posv. Only the triangle crosses the bus. */
#include "routines.h"

bool potrf(const Routine *routine, POTRF_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 4, *lda >= at_least_1(*n));
    if (job_begin(&job, *n == 0)) {
        /* The first columns of the factor may come down before a fault in the later ones. */
        const int64_t downloads = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
        FLAG_Chol(uplo_of(uplo), job_attach(&job, a, *n, *n, *lda));
        job_is_sound(info);
        job.has_overwritten = FLAG_Get_count(FLAG_COUNT_DOWNLOADS) > downloads;
    }
    return job_end(&job);
}

static bool solve(const Routine *routine, bool factors, POTRS_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, factors ? *n : *nrhs}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 3, *nrhs >= 0);
    job_demand(&job, 5, *lda >= at_least_1(*n));
    job_demand(&job, 7, *ldb >= at_least_1(*n));
    if (job_begin(&job, *n == 0 || (*nrhs == 0 && !factors))) {
        const FLAG_Uplo half = uplo_of(uplo);
        const FLAG_Obj A = job_upload_triangle(&job, half, a, *n, *lda);
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        if (factors)
            FLAG_Chol(half, A);
        if (job_is_sound(info) && *info == 0)
            for (int step = 0; step < 2; step++)
                FLAG_Trsm(FLAG_LEFT, half, cholesky_step(uplo, step), FLAG_NONUNIT_DIAG, FLAG_ONE,
                          A, B);
        if (factors)
            job_overwrite_triangle(&job, half, A, a, *lda);
        if (*info == 0)
            job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}

bool potrs(const Routine *routine, POTRS_TAKES)
{
    return solve(routine, false, POTRS_GIVES);
}

bool posv(const Routine *routine, POTRS_TAKES)
{
    return solve(routine, true, POTRS_GIVES);
}
