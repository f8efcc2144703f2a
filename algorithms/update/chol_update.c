/* The update and the downdate of a Cholesky factor. Both see it as an upper triangle R, and X as
   rows W, and give the factor of R^H R + W^H W or of R^H R - W^H W. */
#include "append_rows.h"
#include "common/slice.h"
#include "common/triangle.h"
#include "core/operand.h"
#include "downdate.h"
#include "update.h"

/* Checks the arguments. The transpose of L is the upper factor of the conjugate matrix. */
static flag_update as_upper(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X)
{
    const FLAG_Obj L = as_lower(call, uplo, A);
    const flag_view x = flag_matrix(call, "X", X), a = flag_resolve(call, "A", A);
    flag_check_shapes(call, x.m == FLAG_Obj_length(A), "X needs a row for each row of A");
    flag_check_apart(call, "X", x, "A", a);
    if (!flag_check_members(call, a))
        return (flag_update){.k = 0};
    const FLAG_Obj R = FLAG_Obj_transposed(L);
    return (flag_update){flag_columns_at(R, 0, 0),
                         R,
                         X,
                         .k = x.n,
                         .is_cholesky = true,
                         .trans =
                             uplo == FLAG_LOWER_TRIANGULAR ? FLAG_TRANSPOSE : FLAG_CONJ_TRANSPOSE};
}

static void update(flag_call *call, const flag_update *u)
{
    flag_append_rows(call, u->Qt, u->R, u->trans, u->X);
}

FLAG_Error FLAG_Chol_update(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_run_update(&call, as_upper(&call, uplo, A, X), update);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_downdate(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_update u = as_upper(&call, uplo, A, X);
    if (flag_ok(&call))
        flag_downdate(&call, &u);
    return flag_scope_close(&scope);
}
