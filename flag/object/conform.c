/* Making a matrix, a band or a batch in the shape of another. */
#include "core/constant.h"
#include "core/operand.h"
#include "object.h"

static FLAG_Error create_like(const char *name, FLAG_Trans trans, FLAG_Obj A, bool copy,
                              FLAG_Obj *B)
{
    flag_call call = flag_call_begin_batched(name);
    flag_check_pointer(&call, "B", B);
    if (flag_counts_as_band(flag_unwrap(A)))
        return flag_deliver(&call, flag_create_band_like(&call, trans, A, copy), B);

    const flag_view a = FLAG_APPLY_TRANS(&call, trans, flag_object(&call, "A", A));
    const flag_handle made =
        FLAG_Obj_is_batch(A) ? flag_create_batch(&call, MEMORY_OBJECT, a.type, a.m, a.n, a.count)
                             : flag_create(&call, MEMORY_OBJECT, a.type, a.m, a.n);
    if (flag_deliver(&call, made, B) != FLAG_SUCCESS || !copy)
        return call.error;
    const FLAG_Error error = FLAG_Copyt(trans, A, *B);
    if (error != FLAG_SUCCESS)
        FLAG_Obj_free(B);
    return error;
}

FLAG_Error FLAG_Obj_create_conf_to(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B)
{
    return create_like(__func__, trans, A, false, B);
}

FLAG_Error FLAG_Obj_create_copy_of(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B)
{
    return create_like(__func__, trans, A, true, B);
}
