/* getrf, getrs and gesv. */
#include "routines.h"

/* As in LAPACK, a zero pivot is no error here, and gives infinities. */
static void substitute(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B)
{
    if (trans == FLAG_NO_TRANSPOSE) {
        FLAG_Apply_pivots(FLAG_LEFT, trans, p, B);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, trans, FLAG_UNIT_DIAG, FLAG_ONE, A, B);
    }
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, A, B);
    if (trans != FLAG_NO_TRANSPOSE) {
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, trans, FLAG_UNIT_DIAG, FLAG_ONE, A, B);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, p, B);
    }
}

/* Also solves for B, unless that is NULL. */
static void factor(Job *job, const FLAG_Obj *B, GETRF_TAKES)
{
    const FLAG_Obj A = job_upload(job, a, *m, *n, *lda);
    const FLAG_Obj p = job_create(job, FLAG_INT, lesser(*m, *n), 1);
    FLAG_LU_piv(A, p);
    if (job_is_sound(info) && B)
        substitute(FLAG_NO_TRANSPOSE, A, p, *B);
    download_pivots(job, p, ipiv);
    job_overwrite(job, A, a, *lda);
    if (*info > 0)
        *info = job_first_zero(job, a, lesser(*m, *n), (size_t)*lda + 1);
}

bool getrf(const Routine *routine, GETRF_TAKES)
{
    Job job = job_for(routine, (Size){*m, *n, lesser(*m, *n)}, info);
    job_demand(&job, 1, *m >= 0);
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 4, *lda >= at_least_1(*m));
    if (job_begin(&job, lesser(*m, *n) == 0))
        factor(&job, NULL, GETRF_GIVES);
    return job_end(&job);
}

/* `before` is the number of arguments before n. */
static void check_system(Job *job, int before, Int n, Int nrhs, Int lda, Int ldb)
{
    job_demand(job, before + 1, *n >= 0);
    job_demand(job, before + 2, *nrhs >= 0);
    job_demand(job, before + 4, *lda >= at_least_1(*n));
    job_demand(job, before + 7, *ldb >= at_least_1(*n));
}

bool getrs(const Routine *routine, GETRS_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *nrhs}, info);
    job_demand(&job, 1, is_one_of(trans, "NTC"));
    check_system(&job, 1, n, nrhs, lda, ldb);
    if (job_begin(&job, *n == 0 || *nrhs == 0)) {
        const FLAG_Obj A = job_upload(&job, a, *n, *n, *lda),
                       B = job_upload(&job, b, *n, *nrhs, *ldb);
        substitute(trans_of(trans), A, job_upload_pivots(&job, ipiv, *n), B);
        job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}

bool gesv(const Routine *routine, GESV_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    check_system(&job, 0, n, nrhs, lda, ldb);
    if (job_begin(&job, *n == 0)) {
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        factor(&job, &B, n, n, a, lda, ipiv, info);
        if (*info == 0)
            job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}
