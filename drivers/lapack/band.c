/* gbtrf, gbtrs, gbsv, pbtrf and pbtrs. */
#include <math.h>
#include <string.h>

#include "routines.h"

/* Only whole columns count, since the others are slow to pack for the bus. The room for fill does
   not, since the CPU has nothing to do there unless it exchanges rows. */
static Size size_of_factoring(int n, int kl, int ku)
{
    return (Size){(int)fmax(0, fmin(n, (double)n - kl - ku)), kl, ku};
}

/* ---- LU. The array has kl rows of room for fill above the band. ---- */

static void check_band(Job *job, int first, Int kl, Int ku)
{
    job_demand(job, first, *kl >= 0);
    job_demand(job, first + 1, *ku >= 0);
}

static bool has_room(Int kl, Int ku, Int ldab)
{
    return *ldab > 2L * *kl + *ku;
}

/* A band whose widths go beyond its rows has less fill than the array has room for. */
static void download_factors(Job *job, FLAG_Obj A, int kl, int ku, void *ab, int ldab)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), room = kl + ku;
    const FLAG_Dim below = FLAG_Obj_lower_width(A), above = below + FLAG_Obj_upper_width(A);
    const FLAG_Dim kept = above < room ? above : room;
    void *const top = job_element(job, ab, (size_t)(room - kept));
    if (FLAG_Sync() != FLAG_SUCCESS ||
        !job_note_overwriting(job, FLAG_Copy_band_to_buffer(A, below, kept, top, ldab)))
        return;
    for (FLAG_Dim j = kept + 1; j < n; j++)
        for (FLAG_Dim i = j > room ? j - room : 0; i < j - kept && i < m; i++)
            memset(job_element(job, ab, (size_t)(room + i - j + j * ldab)), 0,
                   FLAG_Obj_datatype_size(job->routine->type));
}

/* Also solves for B, unless that is NULL. As in LAPACK, a NaN pivot is no error, and spreads. */
static void factor(Job *job, const FLAG_Obj *B, GBTRF_TAKES)
{
    const int steps = lesser(*m, *n);
    const FLAG_Obj A = job_create_band(job, *m, *n, *kl, *ku),
                   p = job_create(job, FLAG_INT, steps, 1);
    FLAG_Copy_buffer_to_band(*kl, *ku, job_element(job, ab, (size_t)*kl), *ldab, A);
    FLAG_Band_LU(A, p);
    if (job_is_sound(info) && B)
        FLAG_Band_LU_solve(FLAG_NO_TRANSPOSE, A, p, *B, *B);
    job_is_sound(&(int){0});
    download_pivots(job, p, ipiv);
    download_factors(job, A, *kl, *ku, ab, *ldab);
    if (*info > 0)
        *info = job_first_zero(job, job_element(job, ab, (size_t)*kl + (size_t)*ku), steps,
                               (size_t)*ldab);
}

bool gbtrf(const Routine *routine, GBTRF_TAKES)
{
    Job job = job_for(routine, size_of_factoring(lesser(*m, *n), *kl, *ku), info);
    job_demand(&job, 1, *m >= 0);
    job_demand(&job, 2, *n >= 0);
    check_band(&job, 3, kl, ku);
    job_demand(&job, 6, has_room(kl, ku, ldab));
    if (job_begin(&job, lesser(*m, *n) == 0))
        factor(&job, NULL, GBTRF_GIVES);
    return job_end(&job);
}

/* `before` is the number of arguments before n. */
static void check_system(Job *job, int before, Int n, Int kl, Int ku, Int nrhs, Int ldab, Int ldb)
{
    job_demand(job, before + 1, *n >= 0);
    check_band(job, before + 2, kl, ku);
    job_demand(job, before + 4, *nrhs >= 0);
    job_demand(job, before + 6, has_room(kl, ku, ldab));
    job_demand(job, before + 9, *ldb >= at_least_1(*n));
}

bool gbtrs(const Routine *routine, GBTRS_TAKES)
{
    const int width = (int)fmax(0, fmin((double)*kl + *ku, *n));
    Job job = job_for(routine, (Size){*n, width, *nrhs}, info);
    job_demand(&job, 1, is_one_of(trans, "NTC"));
    check_system(&job, 1, n, kl, ku, nrhs, ldab, ldb);
    if (job_begin(&job, *n == 0 || *nrhs == 0)) {
        const FLAG_Obj A = job_create_band(&job, *n, *n, *kl, *ku);
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        FLAG_Copy_buffer_to_band(*kl, *kl + *ku, ab, *ldab, A);
        FLAG_Band_LU_solve(trans_of(trans), A, job_upload_pivots(&job, ipiv, *n), B, B);
        job_is_sound(&(int){0});
        job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}

bool gbsv(const Routine *routine, GBSV_TAKES)
{
    Job job = job_for(routine, size_of_factoring(*n, *kl, *ku), info);
    check_system(&job, 0, n, kl, ku, nrhs, ldab, ldb);
    if (job_begin(&job, *n == 0)) {
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        factor(&job, &B, n, n, kl, ku, ab, ldab, ipiv, info);
        if (*info == 0)
            job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}

/* ---- Cholesky ---- */

static FLAG_Obj upload_half(Job *job, Option uplo, int n, int kd, const void *ab, int ldab)
{
    const int kl = is_one_of(uplo, "L") ? kd : 0;
    const FLAG_Obj A = job_create_band(job, n, n, kl, kd - kl);
    FLAG_Copy_buffer_to_band(kl, kd - kl, ab, ldab, A);
    return A;
}

bool pbtrf(const Routine *routine, PBTRF_TAKES)
{
    Job job = job_for(routine, size_of_factoring(*n, *kd, *kd), info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 3, *kd >= 0);
    job_demand(&job, 5, *ldab > *kd);
    if (job_begin(&job, *n == 0)) {
        const int kl = is_one_of(uplo, "L") ? *kd : 0;
        const FLAG_Obj A = upload_half(&job, uplo, *n, *kd, ab, *ldab);
        FLAG_Band_Chol(uplo_of(uplo), A);
        if (job_is_sound(info))
            job_note_overwriting(&job, FLAG_Copy_band_to_buffer(A, kl, *kd - kl, ab, *ldab));
    }
    return job_end(&job);
}

bool pbtrs(const Routine *routine, PBTRS_TAKES)
{
    Job job = job_for(routine, (Size){*n, lesser(*kd, *n), *nrhs}, info);
    job_demand(&job, 1, is_one_of(uplo, "UL"));
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 3, *kd >= 0);
    job_demand(&job, 4, *nrhs >= 0);
    job_demand(&job, 6, *ldab > *kd);
    job_demand(&job, 8, *ldb >= at_least_1(*n));
    if (job_begin(&job, *n == 0 || *nrhs == 0)) {
        const FLAG_Obj B = job_upload(&job, b, *n, *nrhs, *ldb);
        const FLAG_Obj A = upload_half(&job, uplo, *n, *kd, ab, *ldab);
        for (int step = 0; step < 2; step++)
            FLAG_Tbsm(uplo_of(uplo), cholesky_step(uplo, step), FLAG_NONUNIT_DIAG, A, B);
        job_overwrite(&job, B, b, *ldb);
    }
    return job_end(&job);
}
