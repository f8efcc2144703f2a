/* The inertia of a Hermitian matrix is that of its D. */
#include "inertia.h"

#include "common/finite.h"
#include "common/readback.h"
#include "object/workspace.h"
#include "result.h"
#include "schedule/move.h"

void flag_find_inertia(flag_call *call, const flag_system *M, FLAG_Obj counts)
{
    flag_divisors pivots = flag_divisors_open(call, M);
    flag_count_signs(call, pivots.column, flag_resolve(call, "workspace", counts));
    flag_divisors_close(&pivots);
}

void flag_read_inertia(flag_call *call, const flag_system *M, double counts[INERTIA_COUNTS])
{
    FLAG_Obj found = flag_workspace(call, FLAG_DOUBLE, INERTIA_COUNTS, 1);
    const flag_view resident = flag_resolve(call, "workspace", found);
    flag_find_inertia(call, M, found);
    flag_move(call, DOWNLOAD, flag_packed(counts, resident), resident);
    flag_workspace_free(&found);
}

/* Either triangle has the same D, but for a conjugate. */
static flag_system of_hermitian(flag_call *call, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e)
{
    const flag_system M = flag_ldl_system(call, FLAG_LOWER_TRIANGULAR, conj, A, e);
    if (!flag_has_inertia(call, &M))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "conj is FLAG_NO_CONJUGATE, but a complex symmetric matrix has no inertia");
    return M;
}

FLAG_Error FLAG_LDL_inertia(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Dim *positive,
                            FLAG_Dim *negative, FLAG_Dim *zero)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_system M = of_hermitian(&call, conj, A, e);
    flag_check_one_matrix(&call);
    double counts[INERTIA_COUNTS] = {0.0};
    flag_read_inertia(&call, &M, counts);
    if (flag_catch_up(&call)) {
        FLAG_Dim *const results[INERTIA_COUNTS] = {positive, negative, zero};
        for (int k = 0; k < INERTIA_COUNTS; k++)
            if (results[k] != NULL)
                *results[k] = (FLAG_Dim)counts[k];
        if (!flag_counts_all(counts, FLAG_Obj_length(A)))
            flag_call_fail(&call, FLAG_ERROR_SINGULAR, "a pivot is NaN or infinite");
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_LDL_inertia(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj inertia)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_system M = of_hermitian(&call, conj, A, e);
    const flag_view counts = flag_object(&call, "inertia", inertia);
    if (flag_ok(&call) && counts.type != FLAG_INT)
        flag_call_fail(&call, FLAG_ERROR_TYPE, "inertia is %s, but must be FLAG_INT",
                       flag_type_name(counts.type));
    flag_check_shapes(&call, counts.m == INERTIA_COUNTS && counts.n == 1, "inertia must be 3 x 1");
    flag_divisors pivots = flag_divisors_open(&call, &M);
    flag_count_signs(&call, pivots.column, counts);
    flag_check_view(&call, pivots.column, A, inertia);
    flag_divisors_close(&pivots);
    return flag_scope_close(&scope);
}
