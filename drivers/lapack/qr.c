/* geqrf, and orgqr and ormqr with their complex namesakes. */
#include "routines.h"

bool geqrf(const Routine *routine, GEQRF_TAKES)
{
    const int k = lesser(*m, *n), least = *m > 0 ? at_least_1(*n) : 1;
    Job job = job_for(routine, (Size){*m, *n, k}, info);
    job_demand(&job, 1, *m >= 0);
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 4, *lda >= at_least_1(*m));
    job_demand(&job, 7, *lwork >= least || *lwork == QUERY);
    if (job_begin(&job, k == 0 || *lwork == QUERY)) {
        const FLAG_Obj A = job_upload(&job, a, *m, *n, *lda),
                       t = job_create(&job, routine->type, k, 1);
        FLAG_QR(A, t);
        download(t, tau, k);
        job_overwrite(&job, A, a, *lda);
    }
    job_advise(&job, work, least);
    return job_end(&job);
}

bool orgqr(const Routine *routine, ORGQR_TAKES)
{
    Job job = job_for(routine, (Size){*m, *n, *k}, info);
    job.updates_more = *n > *k;
    job_demand(&job, 1, *m >= 0);
    job_demand(&job, 2, *n >= 0 && *n <= *m);
    job_demand(&job, 3, *k >= 0 && *k <= *n);
    job_demand(&job, 5, *lda >= at_least_1(*m));
    job_demand(&job, 8, *lwork >= at_least_1(*n) || *lwork == QUERY);
    if (job_begin(&job, *n == 0 || *lwork == QUERY)) {
        const FLAG_Obj A = job_upload(&job, a, *m, *n, *lda);
        FLAG_QR_form_Q(A, job_upload(&job, tau, *k, 1, at_least_1(*k)), A);
        job_overwrite(&job, A, a, *lda);
    }
    job_advise(&job, work, at_least_1(*n));
    return job_end(&job);
}

bool ormqr(const Routine *routine, ORMQR_TAKES)
{
    const bool is_left = is_one_of(side, "L");
    const int order = is_left ? *m : *n, least = at_least_1(is_left ? *n : *m);
    Job job = job_for(routine, (Size){*m, *n, *k}, info);
    job_demand(&job, 1, is_one_of(side, "LR"));
    job_demand(&job, 2, is_plain_or_adjoint(routine, trans));
    job_demand(&job, 3, *m >= 0);
    job_demand(&job, 4, *n >= 0);
    job_demand(&job, 5, *k >= 0 && *k <= order);
    job_demand(&job, 7, *lda >= at_least_1(order));
    job_demand(&job, 10, *ldc >= at_least_1(*m));
    job_demand(&job, 12, *lwork >= least || *lwork == QUERY);
    if (job_begin(&job, *m == 0 || *n == 0 || *k == 0 || *lwork == QUERY)) {
        const FLAG_Obj A = job_upload(&job, a, order, *k, *lda),
                       C = job_upload(&job, c, *m, *n, *ldc);
        FLAG_QR_apply_Q(is_left ? FLAG_LEFT : FLAG_RIGHT, trans_of(trans), A,
                        job_upload(&job, tau, *k, 1, *k), C);
        job_overwrite(&job, C, c, *ldc);
    }
    job_advise(&job, work, least);
    return job_end(&job);
}
