/* The inverses that users call. */
#include "common/finite.h"
#include "common/triangle.h"
#include "core/constant.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"
#include "schedule/submit.h"

/* These leaves work on a full square, so their blocks are smaller than Cholesky's. */
static FLAG_Dim block_size(const flag_call *call)
{
    enum { LARGEST = 1024 };
    return flag_min(LARGEST, flag_advise(call).leaf_size);
}

/* The variants read the diagonal, so ones stand in for it meanwhile. */
static void invert_unit(flag_call *call, FLAG_Obj L)
{
    const flag_view diagonal = flag_diagonal(flag_resolve(call, "A", L));
    FLAG_Obj kept = flag_workspace(call, diagonal.type, diagonal.m, 1);
    const flag_view copy = flag_resolve(call, "workspace", kept);
    if (!flag_ok(call))
        return;
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = diagonal, .c = copy});
    if (flag_submit_update(call, OP_FILL, flag_value(1.0), diagonal, REGION_ALL) == FLAG_SUCCESS)
        FLAG_Trinv_blk_var3(L, block_size(call));
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = copy, .c = diagonal});
    FLAG_Obj_free(&kept);
    flag_check_elements(call, L, REGION_STRICTLY_LOWER);
}

static void invert(flag_call *call, FLAG_Obj L)
{
    flag_check_factor(call, L);
    if (flag_ok(call))
        FLAG_Trinv_blk_var3(L, block_size(call));
    flag_check_elements(call, L, REGION_LOWER);
}

FLAG_Error FLAG_Trinv(FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (FLAG_CHECK_CONSTANT(&call, diag, FLAG_NONUNIT_DIAG, FLAG_UNIT_DIAG)) {
        if (diag == FLAG_UNIT_DIAG)
            invert_unit(&call, L);
        else
            invert(&call, L);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Ttmm(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (flag_ok(&call))
        FLAG_Ttmm_blk_var1(L, block_size(&call));
    return flag_scope_close(&scope);
}

/* inv(L L^H) = inv(L)^H inv(L) */
FLAG_Error FLAG_SPDinv(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (flag_ok(&call) && FLAG_Chol(FLAG_LOWER_TRIANGULAR, L) == FLAG_SUCCESS &&
        FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, L) == FLAG_SUCCESS) {
        FLAG_Ttmm(FLAG_LOWER_TRIANGULAR, L);
        flag_check_elements(&call, L, REGION_LOWER);
    }
    return flag_scope_close(&scope);
}
