/* syevd, syevr and sygvd, and their Hermitian forms, which have rwork too. */
#include "spectral.h"
#include "workspace.h"

static Job job_for_eigenvalues(const Routine *routine, Option jobz, Int n, int *info)
{
    Job job = job_for(routine, (Size){*n, *n, *n}, info);
    job.is_values_only = is_one_of(jobz, "N");
    return job;
}

/* `argument` is the number of uplo. */
static void check_matrix(Job *job, int argument, Option uplo, Int n, Int lda)
{
    job_demand(job, argument, is_one_of(uplo, "UL"));
    job_demand(job, argument + 1, *n >= 0);
    job_demand(job, argument + 3, *lda >= at_least_1(*n));
}

static Lengths with_panels(Lengths least, int n)
{
    enum { BLOCK_REFLECTOR = (PANEL + 1) * PANEL };
    least.work += (double)n * PANEL + BLOCK_REFLECTOR;
    return least;
}

/* ---- All eigenvalues ---- */

static Lengths least_for_all(const Job *job, double n)
{
    if (n <= 1)
        return (Lengths){1, 1, 1};
    if (job->is_values_only)
        return (Lengths){is_complex(job->routine) ? n + 1 : 2 * n + 1, n, 1};
    const double merges = 1 + 5 * n + 2 * n * n;
    return (Lengths){is_complex(job->routine) ? 2 * n + n * n : merges + n, merges, 3 + 5 * n};
}

static FLAG_Evd_type evd_type(const Job *job)
{
    return job->is_values_only ? FLAG_EVD_WITHOUT_VECTORS : FLAG_EVD_WITH_VECTORS;
}

bool heevd(const Routine *routine, HEEVD_TAKES)
{
    const Workspace given = {work, lwork, rwork, lrwork, iwork, liwork};
    Job job = job_for_eigenvalues(routine, jobz, n, info);
    const Lengths least = least_for_all(&job, *n);
    job_demand(&job, 1, is_one_of(jobz, "NV"));
    check_matrix(&job, 2, uplo, n, lda);
    job_demand_workspace(&job, 8, given, least);
    if (job_begin(&job, *n == 0 || is_query(given))) {
        const FLAG_Obj A = job_upload_triangle(&job, uplo_of(uplo), a, *n, *lda);
        const FLAG_Obj l = job_create(&job, real_type(routine), *n, 1);
        FLAG_Hevd(evd_type(&job), uplo_of(uplo), A, l);
        download(l, w, *n);
        if (!job.is_values_only)
            job_overwrite(&job, A, a, *lda);
    }
    job_advise_workspace(&job, given, with_panels(least, *n));
    return job_end(&job);
}

static void solve_pencil(Job *job, GVD_TAKES)
{
    static const FLAG_Pencil pencils[] = {FLAG_AX_LBX, FLAG_ABX_LX, FLAG_BAX_LX};
    const FLAG_Obj A = job_upload_triangle(job, uplo_of(uplo), a, *n, *lda);
    const FLAG_Obj B = job_upload_triangle(job, uplo_of(uplo), b, *n, *ldb);
    const FLAG_Obj l = job_create(job, real_type(job->routine), *n, 1);
    FLAG_Hevd_general(pencils[*itype - 1], evd_type(job), uplo_of(uplo), A, B, l);
    if (FLAG_Sync() == FLAG_ERROR_NOT_POSITIVE_DEFINITE) {
        job_is_sound(job->info);
        *job->info += *n;
    } else {
        download(l, w, *n);
        if (is_one_of(jobz, "V"))
            job_overwrite(job, A, a, *lda);
    }
    job_overwrite_triangle(job, uplo_of(uplo), B, b, *ldb);
}

bool hegvd(const Routine *routine, HEGVD_TAKES)
{
    const Workspace given = {work, lwork, rwork, lrwork, iwork, liwork};
    Job job = job_for_eigenvalues(routine, jobz, n, info);
    const Lengths least = least_for_all(&job, *n);
    job_demand(&job, 1, *itype >= 1 && *itype <= 3);
    job_demand(&job, 2, is_one_of(jobz, "NV"));
    check_matrix(&job, 3, uplo, n, lda);
    job_demand(&job, 8, *ldb >= at_least_1(*n));
    job_demand_workspace(&job, 11, given, least);
    if (job_begin(&job, *n == 0 || is_query(given)))
        solve_pencil(&job, GVD_GIVES);
    job_advise_workspace(&job, given, with_panels(least, *n));
    return job_end(&job);
}

/* ---- Some of them. Each is as accurate as it can be, whatever abstol says. ---- */

static void solve_range(Job *job, EVR_TAKES)
{
    (void)abstol;
    const bool by_index = is_one_of(range, "I"), by_value = is_one_of(range, "V");
    const bool wants_vectors = is_one_of(jobz, "V");
    const int most = by_index ? *iu - *il + 1 : *n;
    const FLAG_Obj A = job_upload_triangle(job, uplo_of(uplo), a, *n, *lda);
    const FLAG_Obj l = job_create(job, real_type(job->routine), most, 1);
    const FLAG_Obj Z = job_create(job, job->routine->type, *n, wants_vectors ? most : 0);
    FLAG_Dim count = most;
    if (by_value)
        FLAG_Hevd_interval(uplo_of(uplo), A, real_at(job->routine, vl, 0),
                           real_at(job->routine, vu, 0), l, wants_vectors ? &Z : NULL, &count);
    else
        FLAG_Hevd_range(uplo_of(uplo), A, by_index ? *il - 1 : 0, l, wants_vectors ? &Z : NULL);
    if (FLAG_Sync() != FLAG_SUCCESS)
        return;
    job_set_integer(job, m, 0, (int)count);
    download(FLAG_Obj_view(l, 0, 0, count, 1), w, most);
    if (wants_vectors)
        download(FLAG_Obj_view(Z, 0, 0, *n, count), z, *ldz);

    /* The vectors are dense. Callers need have room to be told so only if they ask for all. */
    if (wants_vectors && !by_value && most == *n)
        for (size_t k = 0; k < 2 * (size_t)most; k++)
            job_set_integer(job, isuppz, k, k % 2 == 0 ? 1 : *n);
}

bool heevr(const Routine *routine, HEEVR_TAKES)
{
    const Workspace given = {work, lwork, rwork, lrwork, iwork, liwork};
    const Lengths least = {(is_complex(routine) ? 2.0 : 26.0) * *n, 24.0 * *n, 10.0 * *n};
    Job job = job_for_eigenvalues(routine, jobz, n, info);
    job_demand(&job, 1, is_one_of(jobz, "NV"));
    job_demand(&job, 2, is_one_of(range, "AVI"));
    check_matrix(&job, 3, uplo, n, lda);
    if (is_one_of(range, "V"))
        job_demand(&job, 8, !(*n > 0 && real_at(routine, vu, 0) <= real_at(routine, vl, 0)));
    if (is_one_of(range, "I")) {
        job_demand(&job, 9, *il >= 1 && *il <= at_least_1(*n));
        job_demand(&job, 10, *iu >= lesser(*n, *il) && *iu <= *n);
    }
    job_demand(&job, 15, *ldz >= (job.is_values_only ? 1 : at_least_1(*n)));
    job_demand_workspace(&job, 18, given, least);
    if (job_begin(&job, *n == 0 || is_query(given)))
        solve_range(&job, EVR_GIVES);
    if (*n == 0 && !is_query(given) && job_is_ours(&job))
        job_set_integer(&job, m, 0, 0);
    job_advise_workspace(&job, given, with_panels(least, *n));
    return job_end(&job);
}

/* ---- The real forms ---- */

bool syevd(const Routine *routine, SYEVD_TAKES)
{
    return heevd(routine, EVD_GIVES, work, lwork, NULL, NULL, iwork, liwork, info);
}

bool sygvd(const Routine *routine, SYGVD_TAKES)
{
    return hegvd(routine, GVD_GIVES, work, lwork, NULL, NULL, iwork, liwork, info);
}

bool syevr(const Routine *routine, SYEVR_TAKES)
{
    return heevr(routine, EVR_GIVES, work, lwork, NULL, NULL, iwork, liwork, info);
}
