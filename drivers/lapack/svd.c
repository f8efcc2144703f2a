/* gesdd and gesvd, which differ only in their options and their workspace. */
#include <math.h>

#include "spectral.h"
#include "workspace.h"

/* What is wanted of U and of V. */
typedef struct Sides {
    FLAG_Svd_type u, v;
} Sides;

static FLAG_Svd_type svd_type(Option option)
{
    if (is_one_of(option, "A"))
        return FLAG_SVD_VECTORS_ALL;
    if (is_one_of(option, "S"))
        return FLAG_SVD_VECTORS_MIN_COPY;
    return is_one_of(option, "O") ? FLAG_SVD_VECTORS_MIN_OVERWRITE : FLAG_SVD_VECTORS_NONE;
}

/* How many vectors of that length go to an array of their own. */
static int count_apart(FLAG_Svd_type side, int length, int k)
{
    return side == FLAG_SVD_VECTORS_ALL ? length : side == FLAG_SVD_VECTORS_MIN_COPY ? k : 0;
}

/* V is the transposed view of the array that takes V^H. */
static void decompose(Job *job, Sides sides, int m, int n, void *a, int lda, void *s, void *u,
                      int ldu, void *vt, int ldvt)
{
    const int k = lesser(m, n);
    const FLAG_Obj A = job_upload(job, a, m, n, lda);
    const FLAG_Obj values = job_create(job, real_type(job->routine), k, 1);
    const FLAG_Obj U = job_create(job, job->routine->type, m, count_apart(sides.u, m, k));
    const FLAG_Obj VH = job_create(job, job->routine->type, count_apart(sides.v, n, k), n);
    FLAG_Svd(sides.u, sides.v, A, values, U, FLAG_Obj_transposed(VH));
    FLAG_Conjugate(VH);
    download(values, s, k);
    if (FLAG_Obj_width(U) > 0)
        download(U, u, ldu);
    if (FLAG_Obj_length(VH) > 0)
        download(VH, vt, ldvt);
    if (sides.u == FLAG_SVD_VECTORS_MIN_OVERWRITE)
        job_overwrite(job, FLAG_Obj_view(A, 0, 0, m, k), a, lda);
    else if (sides.v == FLAG_SVD_VECTORS_MIN_OVERWRITE)
        job_overwrite(job, FLAG_Obj_view(A, 0, 0, k, n), a, lda);
    else
        job_destroy(job, a);
}

/* `before` is the number of options. The least length of work depends on the path that a LAPACK
   takes, and `least` is that of the thriftiest. The fastest takes `squares` matrices of the order
   min(m, n), and panels, if that is more. */
static bool run(Job *job, int before, Sides sides, double least, int squares, SVD_TAKES)
{
    const Workspace given = {.work = work, .lwork = lwork};
    const int k = lesser(*m, *n);
    job->is_values_only = sides.u == FLAG_SVD_VECTORS_NONE && sides.v == FLAG_SVD_VECTORS_NONE;
    job_demand(job, before + 1, *m >= 0);
    job_demand(job, before + 2, *n >= 0);
    job_demand(job, before + 4, *lda >= at_least_1(*m));
    job_demand(job, before + 7, *ldu >= at_least_1(count_apart(sides.u, *m, 1) != 0 ? *m : 1));
    job_demand(job, before + 9, *ldvt >= at_least_1(count_apart(sides.v, *n, k)));
    job_demand_workspace(job, before + 11, given, (Lengths){.work = least});
    if (job_begin(job, k == 0 || is_query(given)))
        decompose(job, sides, *m, *n, a, *lda, s, u, *ldu, vt, *ldvt);
    const double panels = PANEL * ((double)*m + *n + PANEL + 1) + 8.0 * k;
    const double best = fmax(least, panels + (job->is_values_only ? 0 : (double)squares * k * k));
    job_advise_workspace(job, given, (Lengths){.work = best});
    return job_end(job);
}

/* With "O", the longer vectors overwrite A. */
bool gesdd(const Routine *routine, GESDD_TAKES)
{
    (void)iwork;
    const double k = lesser(*m, *n);
    const bool overwrites = is_one_of(jobz, "O");
    const Sides sides = {overwrites && *m < *n ? FLAG_SVD_VECTORS_ALL : svd_type(jobz),
                         overwrites && *m >= *n ? FLAG_SVD_VECTORS_ALL : svd_type(jobz)};
    const double least = is_complex(routine)    ? 3 * k
                         : is_one_of(jobz, "N") ? 8 * k
                                                : 3 * k * k + 7 * k;
    const bool starts_with_qr = fmax(*m, *n) >= floor(k * 11 / 6);
    const int squares = is_complex(routine)            ? 1 + overwrites
                        : starts_with_qr || overwrites ? 4 + overwrites
                                                       : 0;
    Job job = job_for(routine, (Size){*m, *n, lesser(*m, *n)}, info);
    job_demand(&job, 1, is_one_of(jobz, "ASON"));
    return run(&job, 1, sides, least, squares, SVD_GIVES);
}

bool gesvd(const Routine *routine, GESVD_TAKES)
{
    const double least = (is_complex(routine) ? 3.0 : 5.0) * lesser(*m, *n);
    Job job = job_for(routine, (Size){*m, *n, lesser(*m, *n)}, info);
    job_demand(&job, 1, is_one_of(jobu, "ASON"));
    job_demand(&job, 2, is_one_of(jobvt, is_one_of(jobu, "O") ? "ASN" : "ASON"));
    return run(&job, 2, (Sides){svd_type(jobu), svd_type(jobvt)}, least, 2, SVD_GIVES);
}

bool complex_gesdd(const Routine *routine, COMPLEX_GESDD_TAKES)
{
    (void)rwork;
    return gesdd(routine, GESDD_GIVES);
}

bool complex_gesvd(const Routine *routine, COMPLEX_GESVD_TAKES)
{
    (void)rwork;
    return gesvd(routine, GESVD_GIVES);
}
