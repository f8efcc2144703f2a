/* The inverse from LU factors: P A = L U, so inv(A) = inv(U) inv(L) P. */
#include "common/finite.h"
#include "common/readback.h"
#include "core/operand.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM. */
enum { BLOCK_SIZE = 512 };

/* Solves X L = inv(U), where A holds both triangles. Each block of columns of L moves to W just
   before X takes its place. Invariant: AR holds its columns of X, and AL is untouched. */
static FLAG_Error divide_by_lower(FLAG_Obj A, FLAG_Obj W)
{
    FLAG_Obj AL, AR, A0, A1, A2;
    FLAG_Obj A01, AB1, L11, L21;

    FLAG_Part_1x2(A, &AL, &AR, 0, FLAG_RIGHT);

    while (FLAG_Obj_width(AL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(AL, BLOCK_SIZE);

        FLAG_Repart_1x2_to_1x3(AL, AR, &A0, &A1, &A2, b, FLAG_LEFT);

        FLAG_Part_2x1(A1, &A01, &AB1, FLAG_Obj_width(A0), FLAG_TOP);
        const FLAG_Obj LB1 = FLAG_Obj_view(W, 0, 0, FLAG_Obj_length(AB1), b);
        FLAG_Copy(AB1, LB1);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, AB1);

        FLAG_Part_2x1(LB1, &L11, &L21, b, FLAG_TOP);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A2, L21, FLAG_ONE, A1);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE,
                  L11, A1);

        FLAG_Cont_with_1x3_to_1x2(&AL, &AR, A0, A1, A2, FLAG_RIGHT);
    }
    return FLAG_Status();
}

FLAG_Error FLAG_LU_piv_inverse(FLAG_Obj A, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    flag_pivots_of(&call, p, a);

    FLAG_Obj W = flag_workspace(&call, a.type, a.m, flag_min(a.n, BLOCK_SIZE));
    if (flag_ok(&call) && FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A) == FLAG_SUCCESS &&
        divide_by_lower(A, W) == FLAG_SUCCESS) {
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, p, A);
        flag_check_elements(&call, A, REGION_ALL);
    }
    flag_workspace_free(&W);
    return flag_scope_close(&scope);
}
