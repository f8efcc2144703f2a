/* The inverse from LU factors, as LAPACK's getri: P A = L U, so inv(A) = inv(U) inv(L) P. */
#include "common/finite.h"
#include "core/operand.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM. */
enum { BLOCK_SIZE = 512 };

FLAG_Error FLAG_LU_piv_inverse(FLAG_Obj A, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    flag_pivots_of(&call, p, a);

    FLAG_Obj W = flag_workspace(&call, a.type, a.m, flag_min(a.n, BLOCK_SIZE));
    if (flag_ok(&call) && FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A) == FLAG_SUCCESS &&
        FLAG_LU_inverse_var1(A, W) == FLAG_SUCCESS) {
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, p, A);
        flag_check_elements(&call, A, REGION_ALL);
    }
    flag_workspace_free(&W);
    return flag_scope_close(&scope);
}
