/* The QR leaf, LAPACK's geqrf: recursion on the columns, down to what one launch takes. */
#include "backend/expanding.h"
#include "backend/split.h"
#include "expanded.h"
#include "qr_gram.h"

/* Householder's steps take less time over a smaller panel, or over a more slender one, whose Gram
   matrix has too few tiles for the GPU. */
enum { LEAST_GRAM_WIDTH = 16, LEAST_GRAM_ROWS = 64, MOST_ROWS_PER_COLUMN = 2048 };

/* How many columns to take from their Gram matrix, or 0. Columns that are hardly longer than they
   are many would seldom pass the guard. */
static FLAG_Dim gram_width(const flag_device *device, flag_view a)
{
    const bool is_able = flag_gpu_runs_as_hopper(device) && flag_gpu_of(device)->has.clusters &&
                         !device->advice.has_slow_double;
    if (!is_able || a.n < LEAST_GRAM_WIDTH || a.m < LEAST_GRAM_ROWS ||
        a.m > MOST_ROWS_PER_COLUMN * a.n)
        return 0;
    const FLAG_Dim widest = PANEL_WIDTH / (flag_type_is_complex(a.type) ? 2 : 1);
    const FLAG_Dim half = a.m / 2 / LEAST_GRAM_WIDTH * LEAST_GRAM_WIDTH;
    return flag_min(widest, 2 * a.m >= 3 * a.n ? a.n : half);
}

static FLAG_Error factor_panel(flag_device *device, const flag_op *op)
{
    const FLAG_Dim width = gram_width(device, op->c);
    if (width == 0)
        return flag_gpu_qr_panel(device, op);
    return width == op->c.n ? flag_gpu_qr_gram(device, op)
                            : flag_split(device, op, width, flag_dispatch);
}

FLAG_Error flag_gpu_qr(flag_device *device, const flag_op *op)
{
    if (flag_is_expanding(op))
        return flag_gpu_expanded_panel(device, op);
    const flag_view a = op->c;
    const bool is_conditional = op->b.data != NULL;
    if (!is_conditional && flag_gpu_panel_fits(device, a))
        return factor_panel(device, op);
    if (is_conditional || a.n <= QR_SWEEP_WIDTH)
        return flag_gpu_qr_sweep(device, op);
    return flag_split(device, op, flag_gpu_left_part(a), flag_dispatch);
}
