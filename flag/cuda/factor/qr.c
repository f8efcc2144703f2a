/* The QR leaf, LAPACK's geqrf: recursion on the columns, down to what one launch takes. */
#include "backend/expanding.h"
#include "backend/split.h"
#include "expanded.h"

FLAG_Error flag_gpu_qr(flag_device *device, const flag_op *op)
{
    if (flag_is_expanding(op))
        return flag_gpu_expanded_panel(device, op);
    const flag_view a = op->c;
    const bool is_conditional = op->b.data != NULL;
    if (!is_conditional && flag_gpu_panel_fits(device, a))
        return flag_gpu_qr_panel(device, op);
    if (is_conditional || a.n <= QR_SWEEP_WIDTH)
        return flag_gpu_qr_sweep(device, op);
    return flag_split(device, op, flag_gpu_left_part(a), flag_dispatch);
}
