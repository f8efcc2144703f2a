/* Negating rows by the signs on a diagonal. */
#include "core/operand.h"
#include "schedule/submit.h"

static FLAG_Error sign_rows(flag_call *call, flag_view signs, flag_view c, flag_region region)
{
    const flag_op op = {
        .kind = OP_SIGN_ROWS, .alpha = flag_value(1.0), .a = signs, .c = c, .region = region};
    return flag_submit(call, op);
}

FLAG_Error FLAG_Apply_diag_signs(FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view signs = flag_diagonal(flag_matrix(&call, "A", A));
    const flag_view b = flag_matrix(&call, "B", B);
    flag_check_shapes(&call, b.m == signs.m, "B needs a row for each diagonal element of A");
    flag_check_apart(&call, "B", b, "A", flag_resolve(&call, "A", A));
    return sign_rows(&call, signs, b, REGION_ALL);
}

FLAG_Error FLAG_Normalize_signs(FLAG_Obj R, FLAG_Obj d)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view r = flag_matrix(&call, "R", R), signs = flag_matrix(&call, "d", d);
    flag_check_shapes(&call, signs.m == flag_min(r.m, r.n) && signs.n == 1,
                      "d must be a column as long as the diagonal of R");
    flag_check_apart(&call, "d", signs, "R", r);
    flag_submit(&call, (flag_op){.kind = OP_COPY, .a = flag_diagonal(r), .c = signs});
    return sign_rows(&call, signs, flag_block(r, 0, 0, signs.m, r.n), REGION_UPPER);
}
