#include "ldl_residual.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "batch.h"
#include "matrix.h"
#include "residual.h"

static bool has_separate_blocks(FLAG_Obj F, FLAG_Obj e)
{
    const FLAG_Dim n = FLAG_Obj_length(F);
    double complex *starts = matrix_download_complex(e);
    double complex *below = matrix_download_complex(FLAG_Obj_diagonal(F, -1));
    bool separate = true;
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(F); k++)
        for (FLAG_Dim j = 0; j < n; j++)
            if (starts[k * n + j] != 0)
                separate &= j + 1 < n && starts[k * n + j + 1] == 0 && below[k * (n - 1) + j] == 0;
    free(starts);
    free(below);
    return separate;
}

/* A new L D L'. The diagonal comes last, so that its imaginary parts count. */
static FLAG_Obj product_of(FLAG_Conj conj, FLAG_Obj F, FLAG_Obj e)
{
    const FLAG_Dim n = FLAG_Obj_length(F);
    const bool is_hermitian = conj == FLAG_CONJUGATE;
    const FLAG_Obj D = matrix_create_beside(F, FLAG_Obj_datatype(F), n, n);
    FLAG_Set(FLAG_ZERO, D);
    FLAG_Copy(matrix_rows(e, 0, n - 1), FLAG_Obj_diagonal(D, -1));
    (is_hermitian ? FLAG_Hermitianize : FLAG_Symmetrize)(FLAG_LOWER_TRIANGULAR, D);
    FLAG_Copy(FLAG_Obj_diagonal(F, 0), FLAG_Obj_diagonal(D, 0));

    const FLAG_Kernels kernels = residual_use_cublas();
    FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, F, D);
    FLAG_Trmm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR,
              is_hermitian ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, F, D);
    FLAG_Set_kernels(kernels);
    require(FLAG_Status());
    return D;
}

double residual_of_ldl(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F, FLAG_Obj e, FLAG_Obj p)
{
    if (!has_separate_blocks(F, e) || !residual_exchange_rows(FLAG_NO_TRANSPOSE, &p, A) ||
        !residual_exchange_rows(FLAG_NO_TRANSPOSE, &p, FLAG_Obj_transposed(A)))
        return NAN;
    const FLAG_Obj E = product_of(conj, F, e);
    require(FLAG_Axpy(FLAG_MINUS_ONE, A, E));
    return batch_worst_error(A, E);
}
