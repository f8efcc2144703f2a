/* Bands as views and as operands. */
#include "band.h"

#include <inttypes.h>

#include "core/context.h"
#include "core/operand.h"
#include "handle.h"

FLAG_Obj FLAG_Obj_as_band(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku)
{
    flag_handle view = flag_unwrap(A);
    if (!flag_is_live(view)) {
        flag_fail(FLAG_ERROR_OBJECT, __func__, "A is not a live object");
        return flag_wrap((flag_handle){0});
    }
    if (kl < 0 || ku < 0) {
        flag_fail(FLAG_ERROR_ARGUMENT, __func__,
                  "the widths %" PRId64 " and %" PRId64 " must not be negative", kl, ku);
        return flag_wrap((flag_handle){0});
    }
    const FLAG_Dim shift = view.start[ROWS] - view.start[COLS];
    view.band[ROWS] = flag_min(kl, flag_max(view.size[ROWS] - 1, 0)) + shift;
    view.band[COLS] = flag_min(ku, flag_max(view.size[COLS] - 1, 0)) - shift;
    view.is_band = view.is_view = true;
    view.is_block = false;
    return flag_wrap(view);
}

bool FLAG_Obj_is_band(FLAG_Obj A)
{
    return flag_unwrap(A).is_band;
}

FLAG_Dim FLAG_Obj_lower_width(FLAG_Obj A)
{
    return flag_width(flag_unwrap(A), ROWS);
}

FLAG_Dim FLAG_Obj_upper_width(FLAG_Obj A)
{
    return flag_width(flag_unwrap(A), COLS);
}

flag_band flag_band_matrix(flag_call *call, const char *name, FLAG_Obj object)
{
    call->takes_band = true;
    const flag_view whole = flag_matrix(call, name, object);
    call->takes_band = false;
    if (!flag_ok(call) || flag_is_empty(whole))
        return (flag_band){.whole = whole};

    const flag_handle a = flag_unwrap(object);
    const flag_band band = {.whole = whole,
                            .kl = flag_min(flag_width(a, ROWS), whole.m - 1),
                            .ku = flag_min(flag_width(a, COLS), whole.n - 1),
                            .below = flag_min(flag_stored(a, ROWS), whole.m - 1),
                            .above = flag_min(flag_stored(a, COLS), whole.n - 1)};
    if (band.kl < 0 || band.ku < 0)
        flag_call_fail(call, FLAG_ERROR_SHAPE, "%s must start inside its band", name);
    else if (band.kl > band.below || band.ku > band.above)
        flag_call_fail(call, FLAG_ERROR_SHAPE, "%s is wider than the band that is stored", name);
    return flag_ok(call) ? band : (flag_band){.whole = flag_block(whole, 0, 0, 0, 0)};
}

flag_band flag_band_or_dense(flag_call *call, const char *name, FLAG_Obj object, bool integers)
{
    const flag_handle handle = flag_unwrap(object);
    if (flag_counts_as_band(handle) && handle.type != FLAG_INT)
        return flag_band_matrix(call, name, object);
    const flag_view a = (integers ? flag_array : flag_matrix)(call, name, object);
    const FLAG_Dim kl = flag_max(a.m - 1, 0), ku = flag_max(a.n - 1, 0);
    return (flag_band){a, kl, ku, kl, ku};
}

bool flag_check_widths(flag_call *call, FLAG_Dim kl, FLAG_Dim ku)
{
    if (kl < 0 || ku < 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "the widths %" PRId64 " and %" PRId64 " must not be negative", kl, ku);
    return flag_ok(call);
}

bool flag_band_has_corners(FLAG_Obj A)
{
    return flag_unwrap(A).base->most_block > 1;
}

bool flag_check_fill(flag_call *call, flag_band a)
{
    return flag_check_shapes(call, a.above >= flag_min(a.kl + a.ku, a.whole.n - 1),
                             "A needs room for kl + ku diagonals above the main one");
}

bool flag_band_is_fused(const flag_call *call, const flag_op *op)
{
    const flag_device *device = &call->context->device;
    return flag_ok(call) && device->backend->fuses_band(device, op);
}
