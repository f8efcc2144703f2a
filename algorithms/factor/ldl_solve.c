/* The solve with the factors of an indefinite matrix. */

#include "blocks.h"
#include "core/operand.h"

FLAG_Error FLAG_LDL_solve(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p,
                          FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_system M = {.means = BY_LDL, .uplo = uplo, .conj = conj, .F = A, .e = e, .p = p};
    flag_check_ldl_system(&call, &M, flag_check_system(&call, A, B, X), X);
    flag_system_solve_checked(&call, &M, B, X);
    return flag_scope_close(&scope);
}
