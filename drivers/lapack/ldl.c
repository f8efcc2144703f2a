/* sytrf and sysv, and their Hermitian namesakes.

   LAPACK factors an upper triangle from its last column. That is to factor the lower triangle of
   J A J, where J reverses the rows, so the device always holds a lower triangle, by columns. */
#include <flag/ldl.h>
#include <flag/ldl_solve.h>

#include "linear.h"

/* The exchanges of J. They are made in `room`, which has n integers. */
static FLAG_Obj reversal(Job *job, Integers *room, int n)
{
    for (int j = 0; j < n / 2; j++)
        job_set_integer(job, room, (size_t)j, n - j);
    return job_upload_pivots(job, room, n / 2);
}

/* The first zero pivot of order 1 that the elimination has met, counted from 1, or 0. */
static int first_zero_pivot(const Job *job, bool is_upper, int n, const void *a, int lda,
                            const Integers *ipiv)
{
    for (int step = 0; step < n; step++) {
        const size_t j = (size_t)(is_upper ? n - 1 - step : step);
        if (job_integer(job, ipiv, j) > 0 &&
            job_first_zero(job, job_element(job, a, j * ((size_t)lda + 1)), 1, 0))
            return (int)j + 1;
    }
    return 0;
}

/* Also solves for B, unless that is NULL. */
static void factor(Job *job, FLAG_Conj conj, FLAG_Uplo uplo, int n, void *a, int lda,
                   Integers *ipiv, const FLAG_Obj *B)
{
    const FLAG_Datatype type = job->routine->type;
    const bool is_upper = uplo == FLAG_UPPER_TRIANGULAR;
    const FLAG_Obj given = job_attach(job, a, n, n, lda), L = job_create(job, type, n, n);
    const FLAG_Obj e = job_create(job, type, n, 1), p = job_create(job, FLAG_INT, n, 1);
    const FLAG_Obj A = is_upper ? FLAG_Obj_transposed(L) : L;
    int column = 0;

    FLAG_Copyr(uplo, given, A);
    if (is_upper)
        FLAG_LDL_flip(uplo, A);
    FLAG_LDL(FLAG_LOWER_TRIANGULAR, conj, L, e, p);
    if (job_is_sound(&column) && B) {
        const FLAG_Obj J = reversal(job, ipiv, is_upper ? n : 0);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, J, *B);
        FLAG_LDL_solve(FLAG_LOWER_TRIANGULAR, conj, L, e, p, *B, *B);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, J, *B);
        job_is_sound(&column);
    }
    FLAG_LDL_to_LAPACK(uplo, FLAG_BUNCH_KAUFMAN, A, e, p);
    download_integers(job, p, ipiv);
    job_overwrite_triangle(job, uplo, A, a, lda);
    if (FLAG_Sync() == FLAG_SUCCESS)
        *job->info = first_zero_pivot(job, is_upper, n, a, lda, ipiv);
}

static bool factor_only(const Routine *routine, FLAG_Conj conj, SYTRF_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 4, *lda >= at_least_1(*n));
    job_demand(&job, 7, *lwork >= 1 || *lwork == QUERY);
    if (job_begin(&job, *n == 0 || *lwork == QUERY))
        factor(&job, conj, uplo_of(uplo), *n, a, *lda, ipiv, NULL);
    job_advise(&job, work, at_least_1(*n));
    return job_end(&job);
}

static bool solve(const Routine *routine, FLAG_Conj conj, SYSV_TAKES)
{
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 3, *nrhs >= 0);
    job_demand(&job, 5, *lda >= at_least_1(*n));
    job_demand(&job, 8, *ldb >= at_least_1(*n));
    job_demand(&job, 10, *lwork >= 1 || *lwork == QUERY);
    if (job_begin(&job, *n == 0 || *lwork == QUERY)) {
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        factor(&job, conj, uplo_of(uplo), *n, a, *lda, ipiv, &B);
        if (*info == 0)
            job_overwrite(&job, B, b, *ldb);
    }
    job_advise(&job, work, at_least_1(*n));
    return job_end(&job);
}

bool sytrf(const Routine *routine, SYTRF_TAKES)
{
    return factor_only(routine, FLAG_NO_CONJUGATE, SYTRF_GIVES);
}

bool hetrf(const Routine *routine, SYTRF_TAKES)
{
    return factor_only(routine, FLAG_CONJUGATE, SYTRF_GIVES);
}

bool sysv(const Routine *routine, SYSV_TAKES)
{
    return solve(routine, FLAG_NO_CONJUGATE, SYSV_GIVES);
}

bool hesv(const Routine *routine, SYSV_TAKES)
{
    return solve(routine, FLAG_CONJUGATE, SYSV_GIVES);
}
