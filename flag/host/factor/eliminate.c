/* LU by the textbook's loop, LAPACK's getf2, which divides by its pivots and so takes any. */
#include <float.h>
#include <math.h>

#include "core/element.h"
#include "host/host.h"

bool flag_host_has_ordinary_pivots(flag_view a)
{
    const double least = flag_type_real(a.type) == FLAG_FLOAT ? FLT_MIN : DBL_MIN;
    for (FLAG_Dim j = 0; j < flag_min(a.m, a.n); j++) {
        const double complex pivot = flag_load(a, j, j);
        const double size = fabs(creal(pivot)) + fabs(cimag(pivot));
        if (!(size >= 4 * least && size <= 1 / (4 * least)))
            return false;
    }
    return true;
}

FLAG_Error flag_host_eliminate(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    for (FLAG_Dim k = 0; k < flag_min(a.m, a.n); k++) {
        const FLAG_Dim below = a.m - k - 1, beside = a.n - k - 1;
        if (op->shifted) {
            const double complex pivot = flag_load(a, k, k);
            const bool by_phase = op->hermitian && cabs(pivot) >= DBL_MIN;
            flag_store(a, k, k,
                       pivot + (by_phase ? pivot / cabs(pivot) : copysign(1.0, creal(pivot))));
        } else if (op->pivoting) {
            const flag_view p = flag_block(op->a, k, 0, 1, 1);
            const flag_view rows = flag_block(a, k, 0, below + 1, a.n);
            const flag_view candidates = flag_block(rows, 0, k, rows.m, 1);
            flag_host_reduce(device, &(flag_op){.kind = OP_AMAX, .a = candidates, .c = p});
            flag_host_permute(device, &(flag_op){.kind = OP_PERMUTE, .a = p, .c = rows});
        }
        const flag_view multipliers = flag_block(a, k + 1, k, below, 1);
        flag_host_map(device, &(flag_op){.kind = OP_DIVIDE,
                                         .alpha = {.stored = flag_block(a, k, k, 1, 1)},
                                         .c = multipliers,
                                         .pivoting = true});
        if (below > 0 && beside > 0)
            flag_host_subtract_product(device, multipliers, flag_block(a, k, k + 1, 1, beside),
                                       flag_block(a, k + 1, k + 1, below, beside));
    }
    return FLAG_SUCCESS;
}
