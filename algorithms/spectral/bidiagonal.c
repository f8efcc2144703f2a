#include "bidiagonal.h"

#include "common/slice.h"
#include "core/operand.h"
#include "route.h"
#include "schedule/stage.h"

typedef struct bidiagonal_form {
    FLAG_Obj d, e;
    FLAG_Obj F, tu, tv; /* the reflectors of the first stage */
    FLAG_Dim k;         /* the diagonals of its band, or 0 if it is the only one */
    FLAG_Obj HU, HV;    /* those of the chase, in the two triangles of one matrix */
} bidiagonal_form;

static void chase(flag_job *job, bidiagonal_form *B, bool has_vectors)
{
    const FLAG_Dim n = FLAG_Obj_width(B->F);
    if (has_vectors) {
        B->HU = flag_job_matrix(job, n, n);
        B->HV = FLAG_Obj_transposed(B->HU);
    }
    FLAG_STAGE (flag_call_of(job), "chase")
        FLAG_Band_bidiag(flag_rows_at(B->F, 0, n), B->k, B->d, B->e, has_vectors ? &B->HU : NULL,
                         has_vectors ? &B->HV : NULL);
}

static bidiagonal_form reduce(flag_job *job, FLAG_Obj A, bool has_vectors)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(A);
    bidiagonal_form B = {
        .F = A, .k = flag_stage_bandwidth(call, OP_SVD, FLAG_Obj_length(A), n, has_vectors)};
    B.d = flag_job_reals(job, n, 1);
    B.e = flag_job_reals(job, n - 1, 1);
    B.tu = flag_job_matrix(job, n, 1);
    B.tv = flag_job_matrix(job, flag_max(n - B.k, 0), 1);
    if (B.k > 0) {
        FLAG_STAGE (call, "to band")
            FLAG_General_to_band(A, B.k, B.tu, B.tv);
        chase(job, &B, has_vectors);
    } else {
        FLAG_STAGE (call, "to bidiagonal") {
            FLAG_Bidiag(A, B.tu, B.tv);
            FLAG_Bidiag_extract(A, B.d, B.e);
        }
    }
    return B;
}

/* The singular vectors of one side. */
typedef struct side {
    const FLAG_Obj *result; /* NULL if they are not wanted */
    FLAG_Obj place;         /* in which they go back */
    FLAG_Obj top;           /* its first n rows, and up to n columns; the rest starts as I's */
    FLAG_Obj corner;        /* the place of those, until the first stage is applied */
} side;

/* Thin vectors that are stored by rows need no copy. The first stage takes them as they are, and
   the others work in the transpose of their top square. */
static bool stays_by_rows(flag_call *call, FLAG_Obj X, FLAG_Dim n)
{
    const flag_view x = flag_resolve(call, "the vectors", X);
    return !flag_is_batch(x) && x.m > n && x.n == n && flag_suits_stages(flag_transposed(x));
}

static side open_side(flag_job *job, const FLAG_Obj *result, FLAG_Dim n)
{
    side s = {.result = result};
    if (result == NULL)
        return s;
    const bool stays = stays_by_rows(flag_call_of(job), *result, n);
    s.place = stays ? *result : flag_place_for_vectors(job, *result);
    if (!flag_ok(flag_call_of(job)))
        return s;
    if (FLAG_Obj_length(s.place) > n)
        FLAG_Set_to_identity(s.place);
    s.top = FLAG_Obj_view(s.place, 0, 0, n, flag_min(n, FLAG_Obj_width(s.place)));
    s.corner = stays ? FLAG_Obj_transposed(s.top) : s.top;
    return s;
}

/* The vectors of the bidiagonal matrix are real, and go straight to a corner that can take all. */
static FLAG_Obj room_for(flag_job *job, const side *s, FLAG_Dim n)
{
    const bool is_direct = FLAG_Obj_width(s->corner) == n && !FLAG_Obj_is_complex(s->corner);
    return is_direct ? s->corner : flag_job_reals(job, n, n);
}

static void take_wanted(flag_call *call, FLAG_Obj X, const side *s)
{
    if (s->result != NULL)
        flag_copy_vectors(call, flag_first_columns(X, FLAG_Obj_width(s->corner)), s->corner);
}

static void solve(flag_job *job, const bidiagonal_form *B, FLAG_Obj s, const side *left,
                  const side *right)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(B->F);
    const FLAG_Workspace mark = flag_job_mark(job);
    const FLAG_Obj X = room_for(job, left, n), Y = room_for(job, right, n);
    FLAG_STAGE (call, "divide and conquer") {
        FLAG_Bsvd(B->d, B->e, X, Y);
        FLAG_Copy(flag_rows_at(B->d, 0, FLAG_Obj_length(s)), s);
        take_wanted(call, X, left);
        take_wanted(call, Y, right);
    }
    flag_job_release(job, mark);
}

/* C := op(Q) C, for the left or the right factor of the first stage. */
static void apply_first_stage(const bidiagonal_form *B, bool is_left, FLAG_Trans trans, FLAG_Obj C)
{
    if (is_left)
        FLAG_Bidiag_apply_U(FLAG_LEFT, trans, B->F, B->tu, C);
    else if (B->k > 0)
        FLAG_General_to_band_apply_V(FLAG_LEFT, trans, B->F, B->k, B->tv, C);
    else
        FLAG_Bidiag_apply_V(FLAG_LEFT, trans, B->F, B->tv, C);
}

static void transform_back(flag_job *job, const bidiagonal_form *B, const side *s, bool is_left)
{
    flag_call *call = flag_call_of(job);
    if (s->result == NULL)
        return;
    if (B->k > 0)
        FLAG_STAGE (call, "back from the chase")
            FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, is_left ? B->HU : B->HV, B->k,
                               s->corner);
    flag_deliver_vectors(job, s->corner, s->top);
    FLAG_STAGE (call, "back to the matrix")
        apply_first_stage(B, is_left, FLAG_NO_TRANSPOSE, s->place);
    flag_deliver_vectors(job, s->place, *s->result);
}

void flag_svd_in_stages(flag_job *job, const flag_svd_problem *problem)
{
    flag_call *call = flag_call_of(job);
    const bidiagonal_form B = reduce(job, problem->A, flag_wants_vectors(problem));
    if (!flag_wants_vectors(problem)) {
        FLAG_STAGE (call, "bisect")
            FLAG_Bsvd_values(B.d, B.e, problem->s);
        return;
    }
    const FLAG_Dim n = FLAG_Obj_width(problem->A);
    const side left = open_side(job, problem->U, n), right = open_side(job, problem->V, n);
    solve(job, &B, problem->s, &left, &right);
    transform_back(job, &B, &left, true);
    transform_back(job, &B, &right, false);
}

void flag_solve_in_stages(flag_job *job, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj s, FLAG_Obj C)
{
    const bidiagonal_form B = reduce(job, A, false);
    if (!flag_ok(flag_call_of(job)))
        return;
    const FLAG_Dim n = FLAG_Obj_width(A);
    const bool as_is = trans == FLAG_NO_TRANSPOSE;
    const FLAG_Obj top = flag_rows_at(C, 0, n);
    FLAG_Bsvd_values(B.d, B.e, s);
    apply_first_stage(&B, as_is, FLAG_CONJ_TRANSPOSE, as_is ? C : top);
    FLAG_Tbsm(FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG,
              FLAG_Obj_as_band(flag_rows_at(A, 0, n), 0, flag_max(B.k, 1)), top);
    apply_first_stage(&B, !as_is, FLAG_NO_TRANSPOSE, as_is ? top : C);
}
