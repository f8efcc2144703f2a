/* geqp3: QR with column pivoting, after the columns that jpvt fixes at the front. FLAG refuses to
   choose among columns that are not finite, and so leaves those to the next LAPACK. */
#include <math.h>

#include "linear.h"

static FLAG_Obj columns_of(FLAG_Obj A, int first, int count)
{
    return FLAG_Obj_view(A, 0, first, FLAG_Obj_length(A), count);
}

/* Each fixed column trades places with the first free one. Gives their number. */
static int move_fixed_columns(const Job *job, const Integers *jpvt, FLAG_Obj A)
{
    int fixed = 0;
    for (int j = 0; j < FLAG_Obj_width(A); j++) {
        if (job_integer(job, jpvt, (size_t)j) == 0)
            continue;
        if (j != fixed)
            FLAG_Swap(columns_of(A, fixed, 1), columns_of(A, j, 1));
        fixed++;
    }
    return fixed;
}

static void exchange(const Job *job, Integers *jpvt, int i, int j)
{
    const int old = job_integer(job, jpvt, (size_t)i);
    job_set_integer(job, jpvt, (size_t)i, job_integer(job, jpvt, (size_t)j));
    job_set_integer(job, jpvt, (size_t)j, old);
}

void number_columns(const Job *job, Integers *jpvt, int n, const int *pivots, int steps)
{
    int fixed = 0;
    for (int j = 0; j < n; j++) {
        const bool is_fixed = job_integer(job, jpvt, (size_t)j) != 0;
        job_set_integer(job, jpvt, (size_t)j, j + 1);
        if (is_fixed)
            exchange(job, jpvt, fixed++, j);
    }
    for (int j = 0; j < steps; j++)
        exchange(job, jpvt, fixed + j, fixed + j + pivots[j]);
}

int factor_with_pivots(Job *job, const Integers *jpvt, FLAG_Obj A, FLAG_Obj t, int *pivots)
{
    const int m = (int)FLAG_Obj_length(A), n = (int)FLAG_Obj_width(A), k = lesser(m, n);
    const int fixed = lesser(move_fixed_columns(job, jpvt, A), k), steps = k - fixed;
    const FLAG_Obj AL = columns_of(A, 0, fixed), tT = FLAG_Obj_view(t, 0, 0, fixed, 1);
    const FLAG_Obj p = job_create(job, FLAG_INT, steps, 1);

    FLAG_QR(AL, tT);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AL, tT, columns_of(A, fixed, n - fixed));
    FLAG_QR_piv(FLAG_Obj_view(A, fixed, fixed, m - fixed, n - fixed),
                FLAG_Obj_view(t, fixed, 0, steps, 1), p, 0.0, NULL);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p, FLAG_Obj_view(A, 0, fixed, fixed, n - fixed));
    download(p, pivots, at_least_1(steps));
    return steps;
}

static void factor(Job *job, int m, int n, void *a, int lda, Integers *jpvt, void *tau, int *pivots)
{
    const int k = lesser(m, n);
    const FLAG_Obj A = job_upload(job, a, m, n, lda), t = job_create(job, job->routine->type, k, 1);
    const int steps = factor_with_pivots(job, jpvt, A, t, pivots);
    download(t, tau, k);
    job_overwrite(job, A, a, lda);
    if (FLAG_Sync() == FLAG_SUCCESS)
        number_columns(job, jpvt, n, pivots, steps);
}

static bool geqp3(const Routine *routine, int work_per_column, GEQP3_TAKES)
{
    const int k = lesser(*m, *n);
    const int least = k > 0 ? (int)fmin((double)work_per_column * *n + 1, INT32_MAX) : 1;
    Job job = job_for(routine, (Size){*m, *n, k}, info);
    job_demand(&job, 1, *m >= 0);
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 4, *lda >= at_least_1(*m));
    job_demand(&job, 8, *lwork >= least || *lwork == QUERY);
    if (job_begin(&job, k == 0 || *lwork == QUERY))
        factor(&job, *m, *n, a, *lda, jpvt, tau, work);
    else if (k == 0 && *lwork != QUERY && job_is_ours(&job))
        number_columns(&job, jpvt, *n, NULL, 0);
    job_advise(&job, work, least);
    return job_end(&job);
}

bool dgeqp3(const Routine *routine, GEQP3_TAKES)
{
    return geqp3(routine, 3, GEQP3_GIVES);
}

bool zgeqp3(const Routine *routine, ZGEQP3_TAKES)
{
    (void)rwork;
    return geqp3(routine, 1, GEQP3_GIVES);
}
