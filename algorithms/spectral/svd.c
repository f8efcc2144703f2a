/* The SVD. A small one is a single operation. In any other, a wide matrix gives way to its adjoint,
   and a tall one to the triangle of its QR. */
#include "svd.h"

#include "common/slice.h"
#include "core/operand.h"
#include "ops/small_spectral.h"
#include "qr/tall.h"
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

static bool solve_if_small(flag_job *job, const flag_svd_problem *p)
{
    flag_call *call = flag_call_of(job);
    if (!is_small(call, p))
        return false;
    if (solve_if_whole(call, p))
        return true;
    const FLAG_Dim k = FLAG_Obj_min_dim(p->A), count = FLAG_Obj_length(p->s);
    const FLAG_Obj s = flag_job_reals(job, k, 1);
    const FLAG_Obj U = flag_job_matrix(job, FLAG_Obj_length(p->A), p->U != NULL ? k : 0);
    const FLAG_Obj V = flag_job_matrix(job, FLAG_Obj_width(p->A), p->V != NULL ? k : 0);
    if (!flag_svd_if_fused(call, p->A, s, p->U != NULL ? &U : NULL, p->V != NULL ? &V : NULL))
        return !flag_ok(call);
    FLAG_Copy(flag_rows_at(s, 0, count), p->s);
    if (p->U != NULL)
        FLAG_Copy(flag_first_columns(U, count), *p->U);
    if (p->V != NULL)
        FLAG_Copy(flag_first_columns(V, count), *p->V);
    return true;
}

/* The SVD of the n x n triangle R of A. *W := its left vectors. Without them, no reflectors are
   needed below R. */
static void solve_triangle(flag_job *job, const flag_svd_problem *p, FLAG_Obj R, const FLAG_Obj *W)
{
    flag_svd_problem square = {R, p->s, W, p->V};
    if (W != NULL || !is_small(flag_call_of(job), &square))
        square.A = flag_job_copy(job, FLAG_NO_TRANSPOSE, R, REGION_UPPER);
    if (!flag_ok(flag_call_of(job)))
        return;
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, square.A);
    if (!solve_if_small(job, &square))
        flag_svd_in_stages(job, &square);
}

/* A = Q [R; 0], so U = Q [W 0; 0 I]. */
static void solve_by_reflectors(flag_job *job, const flag_svd_problem *p, FLAG_Obj t)
{
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    const FLAG_Obj R = flag_rows_at(p->A, 0, n);
    if (p->U == NULL) {
        solve_triangle(job, p, R, NULL);
        return;
    }
    const FLAG_Obj W = FLAG_Obj_view(*p->U, 0, 0, n, flag_min(n, FLAG_Obj_width(*p->U)));
    FLAG_Set_to_identity(*p->U);
    solve_triangle(job, p, R, &W);
    FLAG_STAGE (flag_call_of(job), "back from the QR")
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, p->A, t, *p->U);
}

/* A = Q1 inv(R2) R with R = R2 R1, so a thin U = Q1 (inv(R2) W) takes one large product. */
static void solve_by_gram(flag_job *job, const flag_svd_problem *p, const flag_gram *gram)
{
    const FLAG_Trans AS_IS = FLAG_NO_TRANSPOSE;
    const FLAG_Obj W = flag_job_matrix(job, FLAG_Obj_width(p->A), FLAG_Obj_length(p->s));
    FLAG_Gemm(AS_IS, AS_IS, FLAG_ONE, gram->R2, gram->R1, FLAG_ZERO, gram->spare);
    solve_triangle(job, p, gram->spare, p->U != NULL ? &W : NULL);
    if (p->U != NULL)
        FLAG_STAGE (flag_call_of(job), "back from the QR") {
            FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, AS_IS, FLAG_NONUNIT_DIAG, FLAG_ONE,
                      gram->R2, W);
            FLAG_Gemm(AS_IS, AS_IS, FLAG_ONE, p->A, W, FLAG_ZERO, *p->U);
        }
}

/* Whether FLAG_QR would take CholeskyQR2, and its reflectors are not needed. */
static bool takes_gram(const flag_call *call, const flag_svd_problem *p)
{
    return !FLAG_Obj_is_batch(p->A) && !FLAG_Get_async() && is_thin(p->U, FLAG_Obj_width(p->A)) &&
           flag_choice_for(call, flag_problem_of(TUNABLE_QR, p->A)).variant == VARIANT_qr_cholqr;
}

/* For a few columns, one panel of reflectors is faster than the many steps of CholeskyQR2. */
static void solve_after_qr(flag_job *job, const flag_svd_problem *p)
{
    enum { MOST_NARROW = 5 };
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    const FLAG_Obj t = flag_job_matrix(job, n, 1);
    const bool is_narrow = !FLAG_Obj_is_batch(p->A) && n <= MOST_NARROW;
    const bool tries_gram = !is_narrow && takes_gram(call, p);
    flag_gram gram = tries_gram ? flag_gram_open(call, call->type, n) : (flag_gram){.R1 = {{0}}};
    bool has_gram = false;
    FLAG_STAGE (call, "QR") {
        if (tries_gram)
            has_gram = flag_cholqr_unless_poor(call, &gram, p->A, t);
        else if (is_narrow)
            FLAG_QR_blk_var2(p->A, t, n);
        else
            FLAG_QR(p->A, t);
    }
    if (has_gram)
        solve_by_gram(job, p, &gram);
    else if (flag_ok(call))
        solve_by_reflectors(job, p, t);
    flag_gram_close(&gram);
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
    const bool takes_qr = flag_starts_with_qr(call, m, n, flag_wants_vectors(p)) ||
                          flag_is_small_problem(call, OP_SVD, n, n, flag_wants_vectors(p));
    flag_svd_problem tall = {.s = flag_place_for_values(job, p->s),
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
    if (!flag_ok(call) || (!is_empty && is_small(call, problem) && solve_if_whole(call, problem)))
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
        else if (!solve_if_small(&job, &part))
            solve_large(&job, &part);
    }
}
