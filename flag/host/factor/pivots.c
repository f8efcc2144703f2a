/* Checking pivots, and exchanging rows as LAPACK's laswp does. */
#include <math.h>

#include "backend/merged_swaps.h"
#include "core/element.h"
#include "host/host.h"

bool flag_host_record_pivot(flag_device *device, FLAG_Error code, flag_view pivots,
                            FLAG_Dim first_column)
{
    for (FLAG_Dim j = 0; j < pivots.m; j++) {
        const double complex x = flag_load(pivots, j, 0);
        const double size =
            code == FLAG_ERROR_SINGULAR ? fabs(creal(x)) + fabs(cimag(x)) : creal(x);
        if (!(size > 0.0)) {
            flag_host_record(device, code, first_column + j + 1);
            return true;
        }
    }
    return false;
}

static bool is_finite(flag_view c, flag_region region)
{
    for (FLAG_Dim j = 0; j < c.n; j++)
        for (FLAG_Dim i = 0; i < c.m; i++) {
            const double complex x = flag_region_holds(region, i, j) ? flag_load(c, i, j) : 0.0;
            if (!isfinite(creal(x)) || !isfinite(cimag(x)))
                return false;
        }
    return true;
}

FLAG_Error flag_host_check(flag_device *device, const flag_op *op)
{
    if (!op->finite)
        flag_host_record_pivot(device, FLAG_ERROR_SINGULAR, op->c, op->first_column);
    else if (!is_finite(op->c, op->region))
        flag_host_record(device, FLAG_ERROR_SINGULAR, 0);
    return FLAG_SUCCESS;
}

/* A few columns at a time, so that they stay in the cache through all the exchanges. */
static void exchange_rows(flag_device *device, const flag_op *op)
{
    enum { STRIP = 32 };
    const flag_view c = op->c;
    for (FLAG_Dim first = 0; first < c.n; first += STRIP) {
        const FLAG_Dim width = flag_min(STRIP, c.n - first);
        for (FLAG_Dim step = 0; step < op->a.m; step++) {
            const FLAG_Dim i = op->reversed ? op->a.m - 1 - step : step;
            const FLAG_Dim offset = *(const int32_t *)flag_address(op->a, i, 0);
            if (offset < 0 || offset >= c.m - i)
                flag_host_record(device, FLAG_ERROR_ARGUMENT, i + 1);
            else if (offset > 0)
                for (FLAG_Dim j = first; j < first + width; j++)
                    flag_exchange(flag_address(c, i, j), flag_address(c, i + offset, j), c.type);
        }
    }
}

FLAG_Error flag_host_permute(flag_device *device, const flag_op *op)
{
    for (FLAG_Dim s = 0; s < flag_merged_count(op); s++) {
        const flag_op step = flag_merged_step(op, s);
        exchange_rows(device, &step);
    }
    return FLAG_SUCCESS;
}
