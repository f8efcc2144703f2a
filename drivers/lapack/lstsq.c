/* gelsd and gelsy: least squares for any rank. FLAG_Lstsq would not do, since rcond applies to A as
   it is given, and not with its columns scaled. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "condition.h"
#include "gels.h"
#include "linear.h"
#include "spectral.h"
#include "workspace.h"

/* A and B are the caller's times their factors. B has max(m, n) rows, and t has k = min(m, n). */
typedef struct System {
    int m, n, k;
    FLAG_Obj A, t, B;
    double of_a, of_b;
} System;

static Job job_for_system(const Routine *routine, Int m, Int n, Int nrhs, Int lda, Int ldb,
                          int *info)
{
    Job job = job_for(routine, (Size){*m, *n, lesser(*m, *n)}, info);
    job.updates_more = *nrhs > job.size.k;
    job_demand(&job, 1, *m >= 0);
    job_demand(&job, 2, *n >= 0);
    job_demand(&job, 3, *nrhs >= 0);
    job_demand(&job, 5, *lda >= at_least_1(*m));
    job_demand(&job, 7, *ldb >= at_least_1(*m > *n ? *m : *n));
    return job;
}

static System upload_system(Job *job, SYSTEM_TAKES)
{
    const FLAG_Datatype type = job->routine->type;
    const FLAG_Obj room = job_create(job, real_type(job->routine), 1, 1);
    System y = {.m = *m, .n = *n, .k = lesser(*m, *n), .A = job_upload(job, a, *m, *n, *lda)};
    y.t = job_create(job, type, y.k, 1);
    y.B = job_create(job, type, *m > *n ? *m : *n, *nrhs);
    FLAG_Set(FLAG_ZERO, y.B);
    FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, *m, *nrhs, b, 1, *ldb, 0, 0, y.B);
    y.of_a = bring_into_range(y.A, largest_in(y.A, room));
    y.of_b = bring_into_range(y.B, largest_in(y.B, room));
    return y;
}

static FLAG_Obj rows_of(FLAG_Obj B, FLAG_Dim first, FLAG_Dim end)
{
    return FLAG_Obj_view(B, first, 0, end - first, FLAG_Obj_width(B));
}

/* Below the solutions lies what no solution reaches. */
static void scale_back(const System *y)
{
    FLAG_Scal(FLAG_Scalar(y->of_a / y->of_b), top_of(y->B, y->n));
    FLAG_Scal(FLAG_Scalar(1 / y->of_b), rows_of(y->B, y->n, FLAG_Obj_length(y->B)));
}

/* ---- gelsd. A has the singular values of its triangular factor, whose vectors are needed only if
   its rank is in doubt. ---- */

static double unit_roundoff(const Routine *routine)
{
    return (real_type(routine) == FLAG_FLOAT ? FLT_EPSILON : DBL_EPSILON) / 2;
}

/* The number of values above `share` times the first. It leaves them all in s. */
static int count_above(const Job *job, FLAG_Obj values, void *s, double share)
{
    const int k = FLAG_Sync() == FLAG_SUCCESS ? (int)FLAG_Obj_length(values) : 0;
    int count = 0;
    download(values, s, k);
    while (count < k && real_at(job->routine, s, count) > share * real_at(job->routine, s, 0))
        count++;
    return count;
}

static void copy_triangle(FLAG_Uplo uplo, FLAG_Obj T, FLAG_Obj W)
{
    FLAG_Copy(T, W);
    FLAG_Triangularize(uplo, FLAG_NONUNIT_DIAG, W);
}

/* C := V inv(diag(values)) U^H C, in the first `rank` values and vectors. */
static void apply_pseudo_inverse(Job *job, FLAG_Obj U, FLAG_Obj values, FLAG_Obj V, int rank,
                                 FLAG_Obj C)
{
    const FLAG_Dim k = FLAG_Obj_length(C);
    const FLAG_Obj Y = job_create(job, job->routine->type, rank, (int)FLAG_Obj_width(C));
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, FLAG_Obj_view(U, 0, 0, k, rank), C,
              FLAG_ZERO, Y);
    FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, top_of(values, rank), Y);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, FLAG_Obj_view(V, 0, 0, k, rank), Y,
              FLAG_ZERO, C);
}

/* Solves for the top of B with the triangle of A, and gives the rank. */
static int solve_triangle(Job *job, const System *y, FLAG_Obj values, void *s, double rcond)
{
    const int k = y->k;
    const double doubt = 64 * sqrt(k) * unit_roundoff(job->routine);
    const FLAG_Uplo uplo = y->m >= y->n ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR;
    const FLAG_Obj T = FLAG_Obj_view(y->A, 0, 0, k, k), C = top_of(y->B, k);
    const FLAG_Obj W = job_create(job, job->routine->type, k, k);
    copy_triangle(uplo, T, W);
    FLAG_Svd_largest(W, values, NULL, NULL);
    if (count_above(job, values, s, fmax(rcond, doubt)) == k) {
        FLAG_Trsm(FLAG_LEFT, uplo, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, T, C);
        return k;
    }
    if (FLAG_Sync() != FLAG_SUCCESS)
        return 0;
    const FLAG_Obj U = job_create(job, job->routine->type, k, k);
    const FLAG_Obj V = job_create(job, job->routine->type, k, k);
    copy_triangle(uplo, T, W);
    FLAG_Svd_largest(W, values, &U, &V);
    const int rank = count_above(job, values, s, rcond);
    apply_pseudo_inverse(job, U, values, V, rank, C);
    return rank;
}

/* As in LAPACK, an rcond of 0 or 1 stands for the unit roundoff, as a negative one does. */
static int solve_by_svd(Job *job, SYSTEM_TAKES, void *s, double rcond)
{
    const System y = upload_system(job, SYSTEM_GIVES);
    const FLAG_Obj values = job_create(job, real_type(job->routine), y.k, 1);
    (y.m >= y.n ? FLAG_QR : FLAG_LQ)(y.A, y.t);
    if (y.m >= y.n)
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, y.A, y.t, y.B);
    const int rank = solve_triangle(job, &y, values, s,
                                    rcond <= 0 || rcond >= 1 ? unit_roundoff(job->routine) : rcond);
    if (y.m < y.n)
        FLAG_LQ_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, y.A, y.t, y.B);
    scale_back(&y);
    FLAG_Scal(FLAG_Scalar(1 / y.of_a), values);
    download(values, s, y.k);
    job_overwrite(job, y.B, b, *ldb);
    job_destroy(job, a);
    return rank;
}

/* Enough for a tree of any depth whose leaves have LAPACK's order, and for a copy of the triangle
   of a wide matrix. */
static Lengths best_for_gelsd(const Routine *routine, double m, double n, double nrhs)
{
    enum { LEAF = 25 };
    const double k = fmin(m, n), levels = ceil(log2(fmax(k, 2)));
    const double tree = k * (12 + 2 * LEAF + 8 * levels) + (LEAF + 1) * (LEAF + 1);
    const double panels = PANEL * (m + n + nrhs + PANEL + 1) + k * nrhs + (m < n ? m * m : 0);
    return (Lengths){panels + (is_complex(routine) ? 4 * k : tree),
                     tree + 3 * LEAF * nrhs + n * (1 + nrhs) + 2 * nrhs, k * (3 * levels + 11)};
}

/* The least length of work depends on the LAPACK, and none takes less than this one. */
bool complex_gelsd(const Routine *routine, COMPLEX_GELSD_TAKES)
{
    const Workspace given = {work, lwork, rwork, NULL, iwork, NULL};
    const int k = lesser(*m, *n);
    const double least = k * ((is_complex(routine) ? 2.0 : 12.0) + *nrhs);
    Job job = job_for_system(routine, m, n, nrhs, lda, ldb, info);
    job_demand_workspace(&job, 12, given, (Lengths){.work = least});
    int found = 0;
    if (job_begin(&job, k == 0 || is_query(given)))
        found = solve_by_svd(&job, SYSTEM_GIVES, s, real_at(routine, rcond, 0));
    if (job_is_ours(&job) && !is_query(given))
        job_set_integer(&job, rank, 0, found);
    job_advise_workspace(&job, given, best_for_gelsd(routine, *m, *n, *nrhs));
    return job_end(&job);
}

bool gelsd(const Routine *routine, GELSD_TAKES)
{
    return complex_gelsd(routine, SYSTEM_GIVES, s, RANK_GIVES, NULL, iwork, info);
}

/* ---- gelsy, by the complete orthogonal factorization A P = Q [T 0; 0 0] Z ---- */

/* The pivots that reverse r rows or columns. */
static FLAG_Obj reversal(Job *job, int r, int *room)
{
    const FLAG_Obj p = job_create(job, FLAG_INT, r / 2, 1);
    for (int j = 0; j < r / 2; j++)
        room[j] = r - 1 - 2 * j;
    FLAG_Obj_set_from_buffer(room, &p);
    return p;
}

static void reverse_triangle(FLAG_Obj p, FLAG_Obj W)
{
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, W);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p, W);
}

/* R = [T 0] Z, as LAPACK's tzrzf has it, is the LQ factorization of the trapezoid R with the rows
   and columns of its triangle reversed. X := the solutions of least norm for the top of X. */
static void solve_trapezoid(Job *job, FLAG_Obj R, FLAG_Obj t, FLAG_Obj X, int *room)
{
    const int r = (int)FLAG_Obj_length(R), n = (int)FLAG_Obj_width(R);
    const FLAG_Obj W = job_create(job, job->routine->type, r, n), p = reversal(job, r, room);
    copy_triangle(FLAG_UPPER_TRIANGULAR, R, W);
    reverse_triangle(p, W);
    FLAG_Set(FLAG_ZERO, rows_of(X, r, n));
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, X);
    factor_and_solve(W, top_of(t, r), false, X);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, X);
    reverse_triangle(p, W);
    FLAG_Copyr(FLAG_UPPER_TRIANGULAR, W, R);
}

static void scale_triangle(Job *job, double factor, FLAG_Obj T)
{
    const int r = (int)FLAG_Obj_length(T);
    const FLAG_Obj W = job_create(job, job->routine->type, r, r);
    copy_triangle(FLAG_UPPER_TRIANGULAR, T, W);
    FLAG_Scal(FLAG_Scalar(factor), W);
    FLAG_Copyr(FLAG_UPPER_TRIANGULAR, W, T);
}

/* Row j of the n solutions goes to row jpvt[j], by way of `room`. */
static void restore_order(const Job *job, const Integers *jpvt, int n, int nrhs, void *b, int ldb,
                          void *room)
{
    const size_t size = FLAG_Obj_datatype_size(job->routine->type);
    for (size_t k = 0; k < (size_t)nrhs; k++) {
        char *const x = job_element(job, b, k * (size_t)ldb);
        memcpy(room, x, size * (size_t)n);
        for (size_t j = 0; j < (size_t)n; j++)
            memcpy(x + size * (size_t)(job_integer(job, jpvt, j) - 1), (char *)room + size * j,
                   size);
    }
}

/* `room` has at least n + min(m, n) elements. */
static int solve_by_pivoting(Job *job, SYSTEM_TAKES, Integers *jpvt, double rcond, int *room)
{
    const System y = upload_system(job, SYSTEM_GIVES);
    const int steps = factor_with_pivots(job, jpvt, y.A, y.t, room);
    const int rank = well_conditioned_order(job->routine, y.A, rcond);
    const FLAG_Obj R = top_of(y.A, rank), X = top_of(y.B, y.n);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, y.A, y.t, top_of(y.B, y.m));
    if (rank == y.n)
        FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  R, X);
    else
        solve_trapezoid(job, R, y.t, X, room + steps);
    scale_back(&y);
    if (y.of_a != 1)
        scale_triangle(job, 1 / y.of_a, FLAG_Obj_view(R, 0, 0, rank, rank));
    job_overwrite(job, y.A, a, *lda);
    job_overwrite(job, y.B, b, *ldb);
    if (FLAG_Sync() == FLAG_SUCCESS) {
        number_columns(job, jpvt, y.n, room, steps);
        restore_order(job, jpvt, y.n, *nrhs, b, *ldb, room);
    }
    return rank;
}

bool gelsy(const Routine *routine, GELSY_TAKES)
{
    const Workspace given = {.work = work, .lwork = lwork};
    const double k = lesser(*m, *n), needed = k + fmax(fmax(2 * k, *n + 1.0), k + *nrhs);
    const bool is_empty = k == 0 || *nrhs == 0;
    Job job = job_for_system(routine, m, n, nrhs, lda, ldb, info);
    job_demand_workspace(&job, 12, given,
                         (Lengths){.work = is_empty && !is_complex(routine) ? 1 : needed});
    int found = 0;
    if (job_begin(&job, is_empty || is_query(given)))
        found = solve_by_pivoting(&job, SYSTEM_GIVES, jpvt, real_at(routine, rcond, 0), work);
    if (job_is_ours(&job) && !is_query(given))
        job_set_integer(&job, rank, 0, found);
    job_advise_workspace(&job, given,
                         (Lengths){.work = needed + (PANEL + 2.0) * (1.0 + *n + *nrhs + PANEL)});
    return job_end(&job);
}

bool complex_gelsy(const Routine *routine, COMPLEX_GELSY_TAKES)
{
    (void)rwork;
    return gelsy(routine, GELSY_GIVES);
}
