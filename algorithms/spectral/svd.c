/* The SVD. A small one is a single operation. In any other, a wide matrix gives way to its adjoint,
   and a tall one to the triangle of its QR. */
#include "svd.h"

#include <flag/svd.h>

#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "ops/small_spectral.h"
#include "route.h"
#include "scale.h"
#include "schedule/hazard.h"
#include "schedule/stage.h"

static bool is_thin(const FLAG_Obj *X, FLAG_Dim k)
{
    return X == NULL || FLAG_Obj_width(*X) <= k;
}

static bool is_small(const flag_call *call, const flag_svd_problem *p)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(p->A);
    return is_thin(p->U, k) && is_thin(p->V, k) &&
           flag_is_small_problem(call, OP_SVD, FLAG_Obj_length(p->A), FLAG_Obj_width(p->A),
                                 flag_wants_vectors(p));
}

static bool solve_if_whole(flag_call *call, const flag_svd_problem *p)
{
    return FLAG_Obj_length(p->s) == FLAG_Obj_min_dim(p->A) &&
           flag_svd_if_fused(call, p->A, p->s, p->U, p->V);
}

static void solve_small(flag_job *job, const flag_svd_problem *p)
{
    flag_call *call = flag_call_of(job);
    if (solve_if_whole(call, p))
        return;
    const FLAG_Dim k = FLAG_Obj_min_dim(p->A), count = FLAG_Obj_length(p->s);
    const FLAG_Obj s = flag_job_reals(job, k, 1);
    const FLAG_Obj U = flag_job_matrix(job, FLAG_Obj_length(p->A), p->U != NULL ? k : 0);
    const FLAG_Obj V = flag_job_matrix(job, FLAG_Obj_width(p->A), p->V != NULL ? k : 0);
    if (!flag_svd_if_fused(call, p->A, s, p->U != NULL ? &U : NULL, p->V != NULL ? &V : NULL))
        return;
    FLAG_Copy(flag_rows_at(s, 0, count), p->s);
    if (p->U != NULL)
        FLAG_Copy(flag_first_columns(U, count), *p->U);
    if (p->V != NULL)
        FLAG_Copy(flag_first_columns(V, count), *p->V);
}

/* The SVD of the n x n triangle R of A. *W := its left vectors. */
static void solve_triangle(flag_job *job, const flag_svd_problem *p, FLAG_Obj R, const FLAG_Obj *W)
{
    const flag_svd_problem square = {flag_job_copy(job, FLAG_NO_TRANSPOSE, R, REGION_UPPER), p->s,
                                     W, p->V};
    if (!flag_ok(flag_call_of(job)))
        return;
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, square.A);
    (is_small(flag_call_of(job), &square) ? solve_small : flag_svd_in_stages)(job, &square);
}

/* A = Q [R; 0], so U = Q [W 0; 0 I]. */
static void solve_after_qr(flag_job *job, const flag_svd_problem *p)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    const FLAG_Obj t = flag_job_matrix(job, n, 1), R = flag_rows_at(p->A, 0, n);
    FLAG_STAGE (call, "QR")
        FLAG_QR(p->A, t);
    if (p->U == NULL) {
        solve_triangle(job, p, R, NULL);
        return;
    }
    const FLAG_Obj W = FLAG_Obj_view(*p->U, 0, 0, n, flag_min(n, FLAG_Obj_width(*p->U)));
    if (flag_ok(call))
        FLAG_Set_to_identity(*p->U);
    solve_triangle(job, p, R, &W);
    FLAG_STAGE (call, "back from the QR")
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, p->A, t, *p->U);
}

static bool overlaps(flag_call *call, const FLAG_Obj *X, flag_view a)
{
    return X != NULL && flag_overlap(flag_resolve(call, "the vectors", *X), a);
}

/* A, or the adjoint of a wide one. QR takes a matrix by rows about as well as by columns. */
static FLAG_Obj working_matrix(flag_job *job, const flag_svd_problem *p, bool takes_qr)
{
    flag_call *call = flag_call_of(job);
    const flag_view a = flag_resolve(call, "A", p->A);
    const bool is_wide = a.m < a.n;
    const flag_view tall = is_wide ? flag_transposed(a) : a;
    const bool suits =
        flag_suits_stages(tall) || (takes_qr && flag_suits_stages(flag_transposed(tall)));
    if (!suits || overlaps(call, p->U, a) || overlaps(call, p->V, a))
        return flag_job_copy(job, is_wide ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, p->A,
                             REGION_ALL);
    if (is_wide)
        FLAG_Conjugate(p->A);
    return flag_reset_origin(is_wide ? FLAG_Obj_transposed(p->A) : p->A);
}

/* QR also leads to a small problem from one that is too tall, or whose U is to be square. */
static void solve_large(flag_job *job, const flag_svd_problem *p)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim m = FLAG_Obj_max_dim(p->A), n = FLAG_Obj_min_dim(p->A);
    const bool is_wide = FLAG_Obj_width(p->A) > n;
    const bool takes_qr = flag_starts_with_qr(m, n) ||
                          flag_is_small_problem(call, OP_SVD, n, n, flag_wants_vectors(p));
    flag_svd_problem tall = {.s = flag_job_reals(job, FLAG_Obj_length(p->s), 1),
                             .U = is_wide ? p->V : p->U,
                             .V = is_wide ? p->U : p->V};
    flag_scale scale = {.norm = {{0}}};
    FLAG_STAGE (call, "scale") {
        tall.A = working_matrix(job, p, takes_qr);
        scale = flag_scale_into_range(job, flag_band_matrix(call, "A", tall.A));
    }
    if (flag_ok(call))
        (takes_qr ? solve_after_qr : flag_svd_in_stages)(job, &tall);
    flag_scale_back(job, &scale, tall.s);
    flag_copy_vectors(call, tall.s, p->s);
}

/* A copy, and for the vectors the reflectors of the chase and the workspace of their solver. */
double flag_svd_workspace(FLAG_Obj A, bool has_vectors)
{
    enum { SQUARES_FOR_VECTORS = 6, SPARE_ROWS = 8 };
    const double m = (double)FLAG_Obj_max_dim(A), n = (double)FLAG_Obj_min_dim(A);
    return n * (m + (has_vectors ? SQUARES_FOR_VECTORS : 1) * n + SPARE_ROWS);
}

static void solve_empty(const flag_svd_problem *p)
{
    if (p->U != NULL)
        FLAG_Set_to_identity(*p->U);
    if (p->V != NULL)
        FLAG_Set_to_identity(*p->V);
}

void flag_solve_svd(flag_call *call, const flag_svd_problem *problem)
{
    const FLAG_Obj A = problem->A;
    const bool is_empty = FLAG_Obj_length(problem->s) == 0;
    const bool fuses = !is_empty && is_small(call, problem);
    if (!flag_ok(call) || (fuses && solve_if_whole(call, problem)))
        return;
    for (flag_job job = flag_first_job(call, A, flag_svd_workspace(A, flag_wants_vectors(problem)));
         flag_has_job(&job); flag_next_job(&job)) {
        const FLAG_Obj U = problem->U != NULL ? flag_part_of(&job, *problem->U) : A;
        const FLAG_Obj V = problem->V != NULL ? flag_part_of(&job, *problem->V) : A;
        const flag_svd_problem part = {flag_part_of(&job, A), flag_part_of(&job, problem->s),
                                       problem->U != NULL ? &U : NULL,
                                       problem->V != NULL ? &V : NULL};
        if (is_empty)
            solve_empty(&part);
        else
            (fuses ? solve_small : solve_large)(&job, &part);
    }
}

/* ---- The calls ---- */

typedef struct named_view {
    const char *name;
    flag_view view;
} named_view;

enum { OPERANDS = 4 };

static void check_results(flag_call *call, const named_view operands[OPERANDS])
{
    for (int k = 0; k < OPERANDS; k++) {
        if (operands[k].name != NULL)
            flag_check_members(call, operands[k].view);
        for (int j = 0; j < k && operands[k].name != NULL; j++)
            if (operands[j].name != NULL)
                flag_check_apart(call, operands[k].name, operands[k].view, operands[j].name,
                                 operands[j].view);
    }
}

static named_view check_side(flag_call *call, const char *name, const FLAG_Obj *X, FLAG_Dim m,
                             FLAG_Dim n, const char *rule)
{
    return X != NULL ? (named_view){name, flag_check_vectors(call, name, *X, m, n, rule)}
                     : (named_view){.name = NULL};
}

static const FLAG_Obj *if_named(FLAG_Svd_type job, const FLAG_Obj *X)
{
    return job == FLAG_SVD_VECTORS_ALL || job == FLAG_SVD_VECTORS_MIN_COPY ? X : NULL;
}

/* The rows of V^H are the columns of V, seen through the transposed view and then conjugated. */
static void solve_in_place(flag_call *call, flag_svd_problem p, bool is_left)
{
    const FLAG_Obj X =
        flag_first_columns(is_left ? p.A : FLAG_Obj_transposed(p.A), FLAG_Obj_min_dim(p.A));
    *(is_left ? &p.U : &p.V) = &X;
    flag_solve_svd(call, &p);
    if (!is_left && flag_ok(call))
        FLAG_Conjugate(X);
}

FLAG_Error FLAG_Svd(FLAG_Svd_type jobu, FLAG_Svd_type jobv, FLAG_Obj A, FLAG_Obj s, FLAG_Obj U,
                    FLAG_Obj V)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, jobu, FLAG_SVD_VECTORS_ALL, FLAG_SVD_VECTORS_NONE);
    FLAG_CHECK_CONSTANT(&call, jobv, FLAG_SVD_VECTORS_ALL, FLAG_SVD_VECTORS_NONE);
    const bool takes_U = jobu == FLAG_SVD_VECTORS_MIN_OVERWRITE;
    const bool takes_V = jobv == FLAG_SVD_VECTORS_MIN_OVERWRITE;
    if (takes_U && takes_V)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "jobu and jobv cannot both overwrite A");

    const flag_svd_problem problem = {A, s, if_named(jobu, &U), if_named(jobv, &V)};
    const flag_view a = flag_matrix(&call, "A", A), values = flag_check_values(&call, "s", s);
    const FLAG_Dim k = flag_min(a.m, a.n);
    flag_check_shapes(&call, values.m == k, "s needs min(m, n) elements for an m x n A");
    const named_view u =
        check_side(&call, "U", problem.U, a.m, jobu == FLAG_SVD_VECTORS_ALL ? a.m : k,
                   "U needs the rows of A, and the columns that jobu says");
    const named_view v =
        check_side(&call, "V", problem.V, a.n, jobv == FLAG_SVD_VECTORS_ALL ? a.n : k,
                   "V needs a row for each column of A, and the columns that jobv says");
    check_results(&call, (named_view[]){{"A", a}, {"s", values}, u, v});
    if (flag_ok(&call) && (takes_U || takes_V))
        solve_in_place(&call, problem, takes_U);
    else if (flag_ok(&call))
        flag_solve_svd(&call, &problem);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Svd_largest(FLAG_Obj A, FLAG_Obj s, const FLAG_Obj *U, const FLAG_Obj *V)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A), values = flag_check_values(&call, "s", s);
    flag_check_shapes(&call, values.m <= flag_min(a.m, a.n),
                      "s can have at most min(m, n) elements for an m x n A");
    const named_view u = check_side(&call, "U", U, a.m, values.m,
                                    "U needs the rows of A, and a column for each value");
    const named_view v =
        check_side(&call, "V", V, a.n, values.m,
                   "V needs a row for each column of A, and a column for each value");
    check_results(&call, (named_view[]){{"A", a}, {"s", values}, u, v});
    if (flag_ok(&call))
        flag_solve_svd(&call, &(flag_svd_problem){A, s, U, V});
    return flag_scope_close(&scope);
}
