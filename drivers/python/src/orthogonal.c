/* QR, eigenvalues and the SVD, and what follows from them. */
#include <flag/binding.h>
#include <float.h>
#include <stdlib.h>

#include "choice.h"
#include "routines.h"

/* ---- QR ---- */

void flag_py_qr_raw(flag_py_job *job, const FLAG_Obj *operands)
{
    FLAG_Copy(operands[0], operands[1]);
    flag_py_factor(job, FLAG_METHOD_QR, operands[1], operands[2]);
}

/* A copy of A, in `place` if that has its shape. */
static FLAG_Obj copy_in(flag_py_job *job, FLAG_Obj A, FLAG_Obj place)
{
    if (FLAG_Obj_length(place) != FLAG_Obj_length(A) || FLAG_Obj_width(place) != FLAG_Obj_width(A))
        return flag_py_copy(job, A);
    FLAG_Copy(A, place);
    return place;
}

static FLAG_Obj column_for(flag_py_job *job, FLAG_Obj A, FLAG_Datatype type)
{
    return flag_py_temporary(job, A, type, FLAG_Obj_min_dim(A), 1);
}

/* F is Q itself, or lies apart from it. */
static void unpack(FLAG_Obj F, FLAG_Obj t, FLAG_Obj R, const FLAG_Obj *Q)
{
    FLAG_Copy(FLAG_Obj_view(F, 0, 0, FLAG_Obj_length(R), FLAG_Obj_width(R)), R);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
    if (Q != NULL)
        FLAG_QR_form_Q(F, t, *Q);
}

void flag_py_qr(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0], R = operands[1], *Q = job->operands > 2 ? &operands[2] : NULL;
    const FLAG_Obj F = copy_in(job, A, Q != NULL ? *Q : R);
    const FLAG_Obj t = column_for(job, A, FLAG_Obj_datatype(A));
    flag_py_factor(job, FLAG_METHOD_QR, F, t);
    unpack(F, t, R, Q);
}

void flag_py_qr_pivoted(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0], order = operands[1], R = operands[2];
    const FLAG_Obj *Q = job->operands > 3 ? &operands[3] : NULL;
    const FLAG_Obj F = copy_in(job, A, Q != NULL ? *Q : R);
    const FLAG_Obj t = column_for(job, A, FLAG_Obj_datatype(A)), p = column_for(job, A, FLAG_INT);
    if (FLAG_QR_piv(F, t, p, 0.0, NULL) != FLAG_SUCCESS)
        return;
    unpack(F, t, R, Q);
    FLAG_Set(FLAG_MINUS_ONE, order);
    FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, order); /* 0, 1, 2, ... */
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, order);
}

/* ---- Eigenvalues and singular values ---- */

void flag_py_eigh(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0];
    const FLAG_Dim n = FLAG_Obj_length(A);
    const bool has_vectors = job->operands > 2;
    const FLAG_Obj V =
        has_vectors ? operands[2] : flag_py_temporary(job, A, FLAG_Obj_datatype(A), n, n);
    FLAG_Copyt(job->upper ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, A, V);
    FLAG_Hevd(has_vectors ? FLAG_EVD_WITH_VECTORS : FLAG_EVD_WITHOUT_VECTORS, FLAG_LOWER_TRIANGULAR,
              V, operands[1]);
}

static FLAG_Obj full_copy(flag_py_job *job, FLAG_Obj A)
{
    const FLAG_Obj W = flag_py_copy(job, A);
    if (job->hermitian)
        FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, W);
    return W;
}

static FLAG_Svd_type job_for(FLAG_Obj vectors)
{
    return FLAG_Obj_length(vectors) == FLAG_Obj_width(vectors) ? FLAG_SVD_VECTORS_ALL
                                                               : FLAG_SVD_VECTORS_MIN_COPY;
}

void flag_py_svd(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj W = full_copy(job, operands[0]), s = operands[1];
    if (job->operands == 2) {
        FLAG_Svd(FLAG_SVD_VECTORS_NONE, FLAG_SVD_VECTORS_NONE, W, s, W, W);
        return;
    }
    const FLAG_Obj U = operands[2], V = FLAG_Obj_transposed(operands[3]);
    FLAG_Svd(job_for(U), job_for(V), W, s, U, V);
    if (FLAG_Obj_is_complex(V))
        FLAG_Conjugate(V);
}

/* ---- Rank ---- */

static double epsilon(FLAG_Obj A)
{
    return FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT ? FLT_EPSILON : DBL_EPSILON;
}

/* The default is the array API's. */
static double tolerance_for(const flag_py_job *job, FLAG_Obj A)
{
    return job->tolerance < 0.0 ? (double)FLAG_Obj_max_dim(A) * epsilon(A) : job->tolerance;
}

void flag_py_pinv(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = job->hermitian ? full_copy(job, operands[0]) : operands[0];
    FLAG_Pinv(A, tolerance_for(job, A), operands[1]);
}

/* FLAG gives ranks to the host, and an array takes them in 32 bits. */
typedef struct ranks {
    FLAG_Dim *found;
    int32_t *narrow;
} ranks;

static bool open_ranks(const flag_py_job *job, ranks *r)
{
    r->found = calloc((size_t)job->count, sizeof *r->found + sizeof *r->narrow);
    if (r->found == NULL) {
        FLAG_Status_keep(FLAG_ERROR_MEMORY, 0, "no host memory for the ranks");
        return false;
    }
    r->narrow = (int32_t *)(r->found + job->count);
    return true;
}

static void close_ranks(flag_py_job *job, ranks r, FLAG_Obj result)
{
    job->rank = r.found[0];
    bool differ = false;
    for (FLAG_Dim k = 0; k < job->count; k++)
        differ |= r.found[k] != r.found[0];
    for (FLAG_Dim k = 0; differ && k < job->count; k++)
        r.narrow[k] = (int32_t)r.found[k];
    if (differ)
        FLAG_Obj_set_from_buffer(r.narrow, &result);
    else
        FLAG_Set(FLAG_Scalar((double)job->rank), result);
    free(r.found);
}

void flag_py_matrix_rank(flag_py_job *job, const FLAG_Obj *operands)
{
    ranks r;
    if (!open_ranks(job, &r))
        return;
    const FLAG_Obj A = job->hermitian ? full_copy(job, operands[0]) : operands[0];
    (job->is_absolute ? FLAG_Batch_rank_above : FLAG_Batch_rank)(A, tolerance_for(job, A), r.found);
    close_ranks(job, r, operands[1]);
}

/* As in LAPACK, an rcond of 0, or of 1 or more, stands for the unit roundoff. */
static double rcond_for(const flag_py_job *job, FLAG_Obj A)
{
    return job->tolerance == 0.0 || job->tolerance >= 1.0 ? epsilon(A) / 2 : tolerance_for(job, A);
}

void flag_py_lstsq(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0], B = operands[1], X = operands[2];
    const FLAG_Obj *residuals = FLAG_Obj_length(operands[3]) > 0 ? &operands[3] : NULL;
    ranks r;
    if (!open_ranks(job, &r))
        return;
    if (job->operands > 5)
        FLAG_Batch_lstsq_svd(A, B, X, rcond_for(job, A), r.found, residuals, operands[5]);
    else
        FLAG_Batch_lstsq(A, B, X, FLAG_RANK_TOLERANCE, r.found, residuals);
    if (residuals != NULL)
        FLAG_Scal_elemwise(FLAG_NO_TRANSPOSE, *residuals, *residuals);
    close_ranks(job, r, operands[4]);
}
