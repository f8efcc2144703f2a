/* The inverse from LU factors, as LAPACK's getri: P A = L U, so inv(A) = inv(U) inv(L) P. */
#include "common/chunk.h"
#include "common/finite.h"
#include "core/operand.h"
#include "fused_solve.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM. */
enum { BLOCK_SIZE = 512 };

static void solve_with_l(flag_call *call, FLAG_Obj A)
{
    const FLAG_Dim n = FLAG_Obj_length(A), nb = flag_min(n, BLOCK_SIZE);
    for (flag_chunk c = flag_first_chunk(call, A, n * nb); flag_has_chunk(&c);
         flag_next_chunk(&c)) {
        FLAG_Obj W = flag_member_workspace(&c.call, call->type, n, nb);
        if (flag_ok(&c.call))
            FLAG_LU_inverse_var1(flag_chunk_of(&c, A), W);
        flag_workspace_free(&W);
    }
}

FLAG_Error FLAG_LU_piv_inverse(FLAG_Obj A, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    flag_pivots_of(&call, p, a);
    if (flag_inverts_in_one_step(&call, TRANSPOSED_LU, A, p))
        return flag_scope_close(&scope);

    if (flag_ok(&call) && flag_goes_on(A, FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A)))
        solve_with_l(&call, A);
    if (flag_ok(&call) && flag_goes_on(A, FLAG_Status())) {
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, p, A);
        flag_check_elements(&call, A, REGION_ALL);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Inverse(FLAG_Obj A, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    if (flag_is_batch(a) == flag_is_batch(flag_pivots_of(&call, p, a)) &&
        flag_inverts_in_one_step(&call, NO_FACTORS, A, p))
        return flag_scope_close(&scope);

    if (flag_ok(&call) && flag_goes_on(A, FLAG_LU_piv(A, p)))
        FLAG_LU_piv_inverse(A, p);
    return flag_scope_close(&scope);
}
