/* OP_ROTATIONS, on a strip of columns at a time, which all sequences find in the cache. */
#include "rotations.h"

#include "core/element.h"

enum { STRIP = 16 };

static void rotate(flag_view strip, FLAG_Dim i, double c, double s)
{
    for (FLAG_Dim j = 0; j < strip.n; j++) {
        const double complex x = flag_load(strip, i, j), y = flag_load(strip, i + 1, j);
        flag_store(strip, i, j, c * x + s * y);
        flag_store(strip, i + 1, j, c * y - s * x);
    }
}

FLAG_Error flag_host_rotations(flag_device *device, const flag_op *op)
{
    (void)device;
    const flag_view g = op->a, c = op->c;
    for (FLAG_Dim left = 0; left < c.n; left += STRIP) {
        const flag_view strip = flag_block(c, 0, left, c.m, flag_min(STRIP, c.n - left));
        for (FLAG_Dim l = 0; l < g.n; l++)
            for (FLAG_Dim step = 0; step < g.m; step++) {
                const FLAG_Dim i = op->reversed ? g.m - 1 - step : step;
                const double complex pair = flag_load(g, i, l);
                rotate(strip, i, creal(pair), cimag(pair));
            }
    }
    return FLAG_SUCCESS;
}
