/* QR with column pivoting for small matrices, with fresh norms in each step. */
#include <math.h>

#include "core/element.h"
#include "host/host.h"

/* The elements up to which that beats a loop's calls for a panel, and for all of FLAG_QR_piv. */
enum { LARGEST_PANEL = 512, LARGEST_MEMBER = 1 << 14 };

/* Of column j from row i on. */
static double norm_of(flag_device *device, flag_view a, FLAG_Dim i, FLAG_Dim j)
{
    double norm = 0.0;
    flag_host_norms(device, &(flag_op){.kind = OP_COLUMN_NORMS,
                                       .a = flag_block(a, i, j, a.m - i, 1),
                                       .c = flag_dense(&norm, FLAG_DOUBLE, 1, 1)});
    return norm;
}

static void clear(flag_device *device, flag_view c)
{
    flag_host_map(device, &(flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = c});
}

typedef struct candidate {
    double norm;
    FLAG_Dim column;
} candidate;

/* For step k: the first of the longest columns. A NaN wins. Reflections keep a column's norm. */
static candidate longest_column(flag_device *device, const flag_op *op, FLAG_Dim k)
{
    const flag_view a = op->c;
    const double negligible = creal(flag_scalar_value(op->beta));
    candidate best = {0.0, k};
    for (FLAG_Dim j = k; j < a.n && !isnan(best.norm); j++) {
        const double norm = norm_of(device, a, k, j);
        if (negligible > 0.0 && isfinite(norm) && norm <= negligible * norm_of(device, a, 0, j))
            clear(device, flag_block(a, k, j, a.m - k, 1));
        else if (!(norm <= best.norm))
            best = (candidate){norm, j};
    }
    return best;
}

static void take_step(flag_device *device, const flag_op *op, FLAG_Dim k, FLAG_Dim column)
{
    const flag_view a = op->c, rest = flag_block(a, k, k, a.m - k, a.n - k);
    const flag_view pivot = flag_block(op->b, k, 0, 1, 1), tau = flag_block(op->a, k, 0, 1, 1);
    const flag_view columns = flag_transposed(flag_block(a, 0, k, a.m, rest.n));
    flag_store(pivot, 0, 0, (double)(column - k));
    flag_host_permute(device, &(flag_op){.kind = OP_PERMUTE, .a = pivot, .c = columns});
    flag_host_qr_steps(device, &(flag_op){.kind = OP_QR_STEPS, .a = tau, .c = rest});
}

static bool is_finite(flag_device *device, flag_view a)
{
    double largest = 0.0;
    flag_host_reduce(
        device,
        &(flag_op){.kind = OP_MAX_ABS, .a = a, .c = flag_dense(&largest, FLAG_DOUBLE, 1, 1)});
    return isfinite(largest);
}

FLAG_Error flag_host_qr_piv(flag_device *device, const flag_op *op)
{
    const bool stops = op->kind == OP_QR_RANK;
    double bound = 0.0;
    candidate best = {0.0, 0};
    FLAG_Dim k = 0;
    for (; k < op->a.m; k++) {
        best = longest_column(device, op, k);
        bound = k == 0 ? creal(flag_scalar_value(op->alpha)) * best.norm : bound;
        if (stops && !(best.norm > bound))
            break;
        take_step(device, op, k, best.column);
    }
    if (stops) {
        clear(device, flag_block(op->a, k, 0, op->a.m - k, 1));
        clear(device, flag_block(op->b, k, 0, op->a.m - k, 1));
        const bool is_sound = isfinite(best.norm) && is_finite(device, op->c);
        flag_store(op->b, op->a.m, 0, is_sound ? (double)k : -1.0);
    }
    return FLAG_SUCCESS;
}

bool flag_host_fuses_pivoting(const flag_device *device, const flag_op *op)
{
    (void)device;
    return op->c.m * op->c.n <= (op->kind == OP_QR_RANK ? LARGEST_MEMBER : LARGEST_PANEL);
}
