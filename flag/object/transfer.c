/* Copies between the caller's buffers and objects. */
#include <inttypes.h>

#include "band.h"
#include "core/constant.h"
#include "core/element.h"
#include "core/operand.h"
#include "handle.h"
#include "schedule/move.h"

/* Moves between `host`, with `trans` applied, and the block of A at (i, j). */
static FLAG_Error move_block(flag_call *call, flag_direction direction, FLAG_Trans trans,
                             flag_view host, FLAG_Dim i, FLAG_Dim j, FLAG_Obj A)
{
    const flag_view a = flag_object(call, "A", A);
    host.type = a.type;
    if (host.m > 0 && host.n > 0 && flag_check_pointer(call, "buffer", host.data))
        flag_check_strides(call, &host);
    const flag_view block = FLAG_APPLY_TRANS(call, trans, host);
    if (i < 0 || j < 0 || block.m < 0 || block.n < 0 || block.m > a.m - i || block.n > a.n - j)
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "a block of %" PRId64 " x %" PRId64 " at (%" PRId64 ", %" PRId64
                       ") must lie inside A, but A is %" PRId64 " x %" PRId64,
                       block.m, block.n, i, j, a.m, a.n);
    if (flag_ok(call))
        flag_move(call, direction, block, flag_block(a, i, j, block.m, block.n));
    return call->error;
}

/* The buffer is dense. What lies beyond the band is passed over on the way up, and zero on the way
   down. */
static FLAG_Error move_band(flag_call *call, flag_direction direction, flag_view host, FLAG_Obj A)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    if (flag_is_empty(a.whole) || !flag_check_pointer(call, "buffer", host.data) ||
        !flag_check_strides(call, &host))
        return call->error;
    if (FLAG_Obj_is_batch(A)) {
        host.count = a.whole.count;
        host.ms = host.m * host.n;
    }
    if (direction == DOWNLOAD)
        memset(host.data, 0, flag_dense_bytes(host));
    flag_band_move(call, direction, host, a);
    return call->error;
}

/* The buffer holds one member after the other. */
static FLAG_Error move_batch(flag_call *call, flag_direction direction, void *buffer, FLAG_Obj A)
{
    const flag_view a = flag_object(call, "A", A);
    if (flag_is_empty(a) || !flag_check_pointer(call, "buffer", buffer))
        return call->error;
    flag_move(call, direction, flag_packed(buffer, a), a);
    for (FLAG_Dim k = 1; flag_is_shared(a) && k < a.count && flag_ok(call); k++)
        memcpy((char *)buffer + (size_t)k * flag_dense_bytes(a), buffer, flag_dense_bytes(a));
    return call->error;
}

static FLAG_Error move_whole(const char *name, flag_direction direction, void *buffer,
                             const FLAG_Obj *A)
{
    flag_call call = flag_call_begin_batched(name);
    if (!flag_check_pointer(&call, "A", A))
        return call.error;
    const flag_view host =
        flag_dense(buffer, FLAG_Obj_datatype(*A), FLAG_Obj_length(*A), FLAG_Obj_width(*A));
    if (flag_counts_as_band(flag_unwrap(*A)))
        return move_band(&call, direction, host, *A);
    if (FLAG_Obj_is_batch(*A))
        return move_batch(&call, direction, buffer, *A);
    return move_block(&call, direction, FLAG_NO_TRANSPOSE, host, 0, 0, *A);
}

FLAG_Error FLAG_Obj_set_from_buffer(const void *buffer, const FLAG_Obj *A)
{
    return move_whole(__func__, UPLOAD, (void *)buffer, A);
}

FLAG_Error FLAG_get_from_Obj(const FLAG_Obj *A, void *buffer)
{
    return move_whole(__func__, DOWNLOAD, buffer, A);
}

FLAG_Error FLAG_Copy_buffer_to_object(FLAG_Trans trans, FLAG_Dim m, FLAG_Dim n, const void *buffer,
                                      FLAG_Dim rs, FLAG_Dim cs, FLAG_Dim i, FLAG_Dim j, FLAG_Obj A)
{
    flag_call call = flag_call_begin(__func__);
    const flag_view host = {.data = (void *)buffer, .m = m, .n = n, .rs = rs, .cs = cs};
    return move_block(&call, UPLOAD, trans, host, i, j, A);
}

FLAG_Error FLAG_Copy_object_to_buffer(FLAG_Trans trans, FLAG_Dim i, FLAG_Dim j, FLAG_Obj A,
                                      FLAG_Dim m, FLAG_Dim n, void *buffer, FLAG_Dim rs,
                                      FLAG_Dim cs)
{
    flag_call call = flag_call_begin(__func__);
    const flag_view host = {.data = buffer, .m = m, .n = n, .rs = rs, .cs = cs};
    return move_block(&call, DOWNLOAD, trans, host, i, j, A);
}

FLAG_Error FLAG_Obj_get_scalar(FLAG_Obj alpha, double *re, double *im)
{
    flag_call call = flag_call_begin(__func__);
    call.type = FLAG_DOUBLE_COMPLEX; /* which every scalar suits */
    flag_scalar s = flag_coefficient(&call, "alpha", alpha);
    double complex element = 0.0;
    if (flag_check_pointer(&call, "re", re) && s.stored.data != NULL) {
        const flag_view host = flag_dense(&element, s.stored.type, 1, 1);
        flag_move(&call, DOWNLOAD, host, s.stored);
        s.stored = host;
    }
    if (flag_ok(&call)) {
        *re = creal(flag_scalar_value(s));
        if (im != NULL)
            *im = cimag(flag_scalar_value(s));
    }
    return call.error;
}
