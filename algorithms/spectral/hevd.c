/* The Hermitian eigenproblem. A small one is a single operation. Any other is scaled and reduced to
   a real tridiagonal matrix, whose values come from bisection, or with its vectors from divide and
   conquer. The vectors that are wanted then go back through the reduction's reflectors. */
#include "hevd.h"

#include <inttypes.h>

#include "common/finite.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "ops/small_spectral.h"
#include "route.h"
#include "schedule/stage.h"
#include "tridiagonal.h"

/* Eigenpairs from which the wanted ones are taken. */
typedef struct eigenpairs {
    FLAG_Obj values, X;
    FLAG_Dim first; /* the number of the first of them */
} eigenpairs;

/* The length of `values` and the width of X, if they hold all pairs. */
static FLAG_Dim room_for_all(const flag_eigenproblem *p)
{
    const bool has_windows = p->interval != NULL && FLAG_Obj_is_batch(p->l);
    return FLAG_Obj_width(p->A) + (has_windows ? FLAG_Obj_length(p->l) : 0);
}

static bool wants_all(const flag_eigenproblem *p)
{
    return p->interval == NULL && FLAG_Obj_length(p->l) == FLAG_Obj_width(p->A);
}

/* l and *Z := the wanted pairs. Gives the columns of Z that hold any. */
static FLAG_Dim take_wanted(flag_job *job, const flag_eigenproblem *p, const eigenpairs *found,
                            const FLAG_Obj *Z)
{
    flag_call *call = flag_call_of(job);
    if (!flag_ok(call))
        return 0;
    if (p->interval != NULL)
        return flag_take_interval(job, p->interval, FLAG_Obj_width(p->A), found->values,
                                  Z != NULL ? &found->X : NULL, p->l, Z);
    const FLAG_Dim first = p->first - found->first, count = FLAG_Obj_length(p->l);
    flag_copy_vectors(call, flag_rows_at(found->values, first, count), p->l);
    if (Z != NULL)
        flag_copy_vectors(call, flag_columns_at(found->X, first, count), *Z);
    return count;
}

/* Returns false if the device does not take it after all. */
static bool solve_small(flag_job *job, const flag_eigenproblem *p)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    eigenpairs all = {.values = flag_job_reals(job, room_for_all(p), 1)};
    all.X = flag_job_matrix(job, n, p->Z != NULL ? room_for_all(p) : 0);
    if (!flag_ok(call))
        return true;
    const FLAG_Obj X = flag_first_columns(all.X, p->Z != NULL ? n : 0);
    if (!flag_hevd_if_fused(call, p->uplo, p->A, flag_rows_at(all.values, 0, n),
                            p->Z != NULL ? &X : NULL))
        return false;
    take_wanted(job, p, &all, p->Z);
    return true;
}

static void find_values(flag_job *job, const flag_eigenproblem *p)
{
    const flag_tridiagonal_form T = flag_to_tridiagonal(job, p->uplo, p->A, true, false);
    const FLAG_Dim count = p->interval != NULL ? FLAG_Obj_width(p->A) : FLAG_Obj_length(p->l);
    const eigenpairs found = {
        .values = flag_job_reals(job, p->interval != NULL ? room_for_all(p) : count, 1),
        .first = p->first};
    FLAG_STAGE (flag_call_of(job), "bisect") {
        const FLAG_Obj values = flag_rows_at(found.values, 0, count);
        FLAG_Tevd_values(T.d, T.e, found.first, values);
        flag_scale_back(job, &T.scale, values);
    }
    take_wanted(job, p, &found, NULL);
}

/* The vectors of T are real, and go straight to their place if that can take them all. */
static void find_pairs(flag_job *job, const flag_eigenproblem *p)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    const FLAG_Obj Z = flag_place_for_vectors(job, *p->Z);
    const flag_tridiagonal_form T = flag_to_tridiagonal(job, p->uplo, p->A, !p->is_whole, true);
    const bool is_direct = wants_all(p) && !FLAG_Obj_is_complex(p->A);
    const FLAG_Workspace mark = flag_job_mark(job);
    eigenpairs all = {.values = flag_job_reals(job, room_for_all(p), 1)};
    all.X = is_direct ? Z : flag_job_reals(job, n, room_for_all(p));
    FLAG_Dim count = 0;
    FLAG_STAGE (call, "divide and conquer") {
        const FLAG_Obj values = flag_rows_at(all.values, 0, n);
        FLAG_Copy(T.d, values);
        FLAG_Tevd(values, T.e, flag_first_columns(all.X, n));
        flag_scale_back(job, &T.scale, values);
        count = take_wanted(job, p, &all, &Z);
    }
    flag_job_release(job, mark);
    if (count > 0)
        flag_back_from_tridiagonal(job, &T, flag_first_columns(Z, count));
    flag_deliver_vectors(job, Z, *p->Z);
}

/* A copy, the chase's reflectors, and the vectors with the workspace of their solver. */
static double workspace_of(const flag_eigenproblem *p)
{
    enum { MATRICES_FOR_VECTORS = 4, SPARE_COLUMNS = 8 };
    const double n = (double)FLAG_Obj_width(p->A);
    return n * ((p->Z != NULL ? MATRICES_FOR_VECTORS : 1) * n + SPARE_COLUMNS);
}

void flag_solve_eigenproblem(flag_call *call, const flag_eigenproblem *problem)
{
    const FLAG_Obj A = problem->A;
    const FLAG_Dim n = FLAG_Obj_width(A);
    const bool is_empty = n == 0 || (problem->interval == NULL && FLAG_Obj_length(problem->l) == 0);
    const bool is_small = !is_empty && !FLAG_Obj_is_band(A) &&
                          flag_is_small_problem(call, OP_HEVD, n, n, problem->Z != NULL);
    if (is_small && wants_all(problem) &&
        flag_hevd_if_fused(call, problem->uplo, A, problem->l, problem->Z))
        return;
    for (flag_job job = flag_first_job(call, flag_keeper(A, problem->l), workspace_of(problem));
         flag_has_job(&job) && !is_empty; flag_next_job(&job)) {
        const FLAG_Obj Z = problem->Z != NULL ? flag_part_of(&job, *problem->Z) : A;
        flag_eigenproblem part = *problem;
        part.A = flag_part_of(&job, A);
        part.l = flag_part_of(&job, problem->l);
        part.Z = problem->Z != NULL ? &Z : NULL;
        if (!is_small || !solve_small(&job, &part))
            (part.Z != NULL ? find_pairs : find_values)(&job, &part);
    }
}

/* ---- The calls ---- */

flag_eigenproblem flag_whole_eigenproblem(flag_call *call, FLAG_Evd_type jobz, FLAG_Uplo uplo,
                                          const FLAG_Obj *A, FLAG_Obj l)
{
    FLAG_CHECK_CONSTANT(call, jobz, FLAG_EVD_WITHOUT_VECTORS, FLAG_EVD_WITH_VECTORS);
    return (flag_eigenproblem){.uplo = uplo,
                               .A = *A,
                               .l = l,
                               .Z = jobz == FLAG_EVD_WITH_VECTORS ? A : NULL,
                               .is_whole = true};
}

static void check_range(flag_call *call, const flag_eigenproblem *p, FLAG_Dim n, FLAG_Dim count)
{
    if (p->is_whole)
        flag_check_shapes(call, count == n, "l needs an element for each column of A");
    else if (p->interval == NULL && flag_ok(call) && (p->first < 0 || count > n - p->first))
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "%" PRId64 " eigenvalues from number %" PRId64
                       " must exist, but A has %" PRId64,
                       count, p->first, n);
}

void flag_check_eigenproblem(flag_call *call, const flag_eigenproblem *problem)
{
    flag_triangle(call, problem->uplo);
    const flag_band band = flag_band_matrix(call, "A", problem->A);
    const flag_view a = band.whole, l = flag_check_values(call, "l", problem->l);
    flag_check_square(call, a);
    check_range(call, problem, a.n, l.m);
    if (!FLAG_Obj_is_band(problem->A)) {
        flag_check_members(call, a);
        flag_check_apart(call, "l", l, "A", a);
    } else if (problem->is_whole && problem->Z != NULL) {
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "A is a band, and cannot take the vectors; see FLAG_Hevd_range");
    }
    if (problem->is_whole || problem->Z == NULL)
        return;
    const flag_view z = flag_check_vectors(call, "Z", *problem->Z, a.n, l.m,
                                           "Z needs the rows of A, and a column for each value");
    flag_check_apart(call, "Z", z, "A", a);
    flag_check_apart(call, "Z", z, "l", l);
    flag_check_members(call, l);
}

static void run(flag_call *call, flag_eigenproblem problem)
{
    flag_check_eigenproblem(call, &problem);
    if (flag_ok(call))
        flag_solve_eigenproblem(call, &problem);
}

FLAG_Error FLAG_Hevd(FLAG_Evd_type jobz, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj l)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    run(&call, flag_whole_eigenproblem(&call, jobz, uplo, &A, l));
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Hevd_range(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim first, FLAG_Obj l,
                           const FLAG_Obj *Z)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    run(&call, (flag_eigenproblem){.uplo = uplo, .A = A, .l = l, .Z = Z, .first = first});
    return flag_scope_close(&scope);
}

/* A numerical failure goes before this one. */
static void check_room(flag_call *call, const FLAG_Dim *counts, FLAG_Dim room)
{
    if (flag_ok(call))
        call->error = FLAG_Sync();
    for (FLAG_Dim k = 0; k < flag_members_in(call) && flag_ok(call); k++) {
        if (counts[k] <= room)
            continue;
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "the interval holds %" PRId64 " eigenvalues, but l has room for %" PRId64,
                       counts[k], room);
        if (call->batch_source != NULL)
            flag_blame_member((int32_t)k + 1);
    }
}

FLAG_Error FLAG_Hevd_interval(FLAG_Uplo uplo, FLAG_Obj A, double low, double high, FLAG_Obj l,
                              const FLAG_Obj *Z, FLAG_Dim *count)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_interval interval = {low, high, count};
    const flag_eigenproblem problem = {.uplo = uplo, .A = A, .l = l, .Z = Z, .interval = &interval};
    flag_check_pointer(&call, "count", count);
    if (!(low <= high))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "%g to %g is no interval", low, high);
    flag_check_eigenproblem(&call, &problem);
    if (flag_ok(&call)) {
        for (FLAG_Dim k = 0; k < flag_members_in(&call); k++)
            count[k] = 0;
        if (FLAG_Obj_width(A) == 0)
            FLAG_Set(FLAG_ZERO, l);
        flag_solve_eigenproblem(&call, &problem);
        check_room(&call, count, FLAG_Obj_length(l));
    }
    return flag_scope_close(&scope);
}
