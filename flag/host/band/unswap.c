/* Undoing or redoing the exchanges that a panel of LU makes among its own multipliers. */
#include "core/element.h"
#include "host/host.h"

FLAG_Error flag_host_band_unswap(flag_device *device, const flag_op *op)
{
    (void)device;
    const flag_view c = op->c;
    for (FLAG_Dim j = 0; j < op->a.m; j++) {
        const FLAG_Dim end = flag_min((j / op->block + 1) * op->block, op->a.m);
        const FLAG_Dim bottom = flag_min(end + op->kl, c.m);
        for (FLAG_Dim step = 1; step < end - j; step++) {
            const FLAG_Dim i = op->reversed ? j + step : end - step;
            const FLAG_Dim partner = i + *(const int32_t *)flag_address(op->a, i, 0);
            if (partner > i && partner < bottom)
                flag_exchange(flag_address(c, i, j), flag_address(c, partner, j), c.type);
        }
    }
    return FLAG_SUCCESS;
}
