/* Sums down columns: their norms, the downdate of those in pivoted QR, their dot products, and the
   trace, which is the sum of a diagonal. */
#include "column_norms.h"

#include <float.h>

#include "core/constant.h"
#include "core/operand.h"
#include "object/band.h"
#include "schedule/submit.h"

/* The sums go to a row or a column c. */
static FLAG_Error submit_sums(flag_call *call, flag_op op)
{
    if (flag_is_empty(op.a))
        return flag_submit_update(call, OP_FILL, flag_value(0.0), op.c, REGION_ALL);
    op.c = op.c.n == 1 ? op.c : flag_transposed(op.c);
    return flag_submit(call, op);
}

void flag_column_norms(flag_call *call, FLAG_Obj A, FLAG_Obj norms)
{
    const flag_view a = flag_resolve(call, "A", A), c = flag_resolve(call, "norms", norms);
    submit_sums(call, (flag_op){.kind = OP_COLUMN_NORMS, .a = a, .c = c});
}

void flag_column_divisors(flag_call *call, FLAG_Obj A, FLAG_Obj d)
{
    const flag_view v = flag_resolve(call, "d", d);
    flag_column_norms(call, A, d);
    flag_submit_update(call, OP_SHIFT, flag_value(v.type == FLAG_FLOAT ? FLT_MIN : DBL_MIN), v,
                       REGION_ALL);
}

void flag_normalize_columns(flag_call *call, FLAG_Obj A, FLAG_Obj d)
{
    flag_column_divisors(call, A, d);
    if (flag_ok(call))
        FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, d, A);
}

static flag_view real_matrix(flag_call *call, const char *name, FLAG_Obj object)
{
    const flag_view v = flag_object(call, name, object);
    if (flag_ok(call) && v.type != flag_type_real(call->type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must have the real type of A, but is %s", name,
                       flag_type_name(v.type));
    return v;
}

FLAG_Error FLAG_Column_norms(FLAG_Obj A, FLAG_Obj norms)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A), v = real_matrix(&call, "norms", norms);
    flag_check_shapes(&call, flag_min(v.m, v.n) <= 1 && v.m * v.n == a.n,
                      "norms must be a vector with an element for each column of A");
    flag_column_norms(&call, A, norms);
    return call.error;
}

FLAG_Error FLAG_Column_dots(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj B, FLAG_Obj dots)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_COLUMN_DOTS};
    op.a = FLAG_APPLY_CONJ(&call, conj, flag_matrix(&call, "A", A));
    op.b = flag_matrix(&call, "B", B);
    op.c = flag_vector(&call, "dots", dots);
    flag_check_shapes(&call, op.a.m == op.b.m && op.a.n == op.b.n, "B must have the shape of A");
    flag_check_shapes(&call, op.c.m == op.a.n, "dots needs an element for each column of A");
    return submit_sums(&call, op);
}

FLAG_Error FLAG_Trace(FLAG_Obj A, FLAG_Obj trace)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_diagonal(flag_band_or_dense(&call, "A", A, false).whole);
    const flag_view c = flag_result(&call, "trace", trace, a.type);
    return submit_sums(&call, (flag_op){.kind = OP_COLUMN_DOTS, .a = a, .c = c});
}

FLAG_Error FLAG_Downdate_norms(FLAG_Obj A, FLAG_Obj F, FLAG_Obj N)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_DOWNDATE, .a = flag_matrix(&call, "A", A)};
    op.b = flag_matrix(&call, "F", F);
    op.c = real_matrix(&call, "N", N);
    flag_check_shapes(&call, op.a.m > 0, "A needs a row");
    flag_check_shapes(&call, op.a.n == op.b.m + op.b.n,
                      "A needs a column for each row and each column of F");
    flag_check_shapes(&call, op.c.m == op.b.m && op.c.n == 2,
                      "N needs the rows of F, and two columns");
    return flag_submit(&call, op);
}
