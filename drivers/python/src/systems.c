/* Cholesky and LU, and the square systems. */
#include <flag/binding.h>

#include "choice.h"
#include "routines.h"

static FLAG_Uplo triangle(const flag_py_job *job)
{
    return job->upper ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR;
}

void flag_py_cholesky(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0], F = operands[1], L = job->upper ? FLAG_Obj_transposed(F) : F;
    FLAG_Copy(A, F);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, L);
    flag_py_factor(job, FLAG_METHOD_CHOL, L, L);
}

void flag_py_cho_solve(flag_py_job *job, const FLAG_Obj *operands)
{
    FLAG_Chol_solve(triangle(job), operands[0], operands[1], operands[2]);
}

/* Element j of this view is pivot j + 1, so LAPACK's row numbers from 1 count from 0 in p. */
static FLAG_Obj after_first(FLAG_Obj p)
{
    const FLAG_Dim k = FLAG_Obj_length(p);
    return k > 0 ? FLAG_Obj_view(p, 1, 0, k - 1, 1) : p;
}

void flag_py_lu_factor(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0], F = operands[1], p = operands[2];
    FLAG_Copy(A, F);
    flag_py_factor(job, FLAG_METHOD_LU, F, p);
    FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, after_first(p));
}

/* A solve reports a pivot out of range for the whole call. The determinant reports its member. */
static void mark_stray_pivots(flag_py_job *job, FLAG_Obj F, FLAG_Obj p)
{
    const FLAG_Obj phase = flag_py_temporary(job, F, FLAG_Obj_datatype(F), 1, 1);
    const FLAG_Obj logarithm = flag_py_temporary(job, F, FLAG_Obj_datatype_proj_to_real(F), 1, 1);
    FLAG_Batch_LU_piv_logdet(F, p, logarithm, &phase);
}

void flag_py_lu_solve(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj p = flag_py_copy(job, operands[1]);
    FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, after_first(p));
    FLAG_LU_piv_solvet(job->trans, operands[0], p, operands[2], operands[3]);
    if (job->statuses != NULL)
        mark_stray_pivots(job, operands[0], p);
}

/* Factors F in place, and gives the pivots. */
static FLAG_Obj factor(flag_py_job *job, FLAG_Obj F)
{
    const FLAG_Obj p = flag_py_temporary(job, F, FLAG_INT, FLAG_Obj_length(F), 1);
    flag_py_factor(job, FLAG_METHOD_LU, F, p);
    return p;
}

void flag_py_solve(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj F = flag_py_copy(job, operands[0]);
    FLAG_LU_piv_solve(F, factor(job, F), operands[1], operands[2]);
}

void flag_py_inv(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj X = operands[1];
    FLAG_Copy(operands[0], X);
    FLAG_LU_piv_inverse(X, factor(job, X));
}

void flag_py_det(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj F = flag_py_copy(job, operands[0]);
    FLAG_Batch_LU_piv_det(F, factor(job, F), operands[1]);
}

void flag_py_slogdet(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj F = flag_py_copy(job, operands[0]);
    FLAG_Batch_LU_piv_logdet(F, factor(job, F), operands[2], &operands[1]);
}

void flag_py_solve_triangular(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj A = operands[0], X = operands[2];
    if (job->checks && !job->unit_diagonal) {
        FLAG_Check_pivots(A);
        FLAG_Check_finite(FLAG_Obj_diagonal(A, 0)); /* an infinity there leaves no trace in X */
    }
    FLAG_Copy(operands[1], X);
    FLAG_Trsm(FLAG_LEFT, triangle(job), job->trans,
              job->unit_diagonal ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG, FLAG_ONE, A, X);
    if (job->checks)
        FLAG_Check_finite(X);
}

/* Only a solve that may wait can recover from large growth. */
void flag_py_solve_banded(flag_py_job *job, const FLAG_Obj *operands)
{
    const FLAG_Obj AB = flag_py_copy(job, operands[0]);
    const FLAG_Obj A = FLAG_Borrow_band(&job->work, AB, job->kl, job->ku);
    FLAG_Set_async(!job->waits);
    FLAG_Band_solve(FLAG_NO_TRANSPOSE, A, operands[1], operands[2]);
    FLAG_Set_async(true);
}
