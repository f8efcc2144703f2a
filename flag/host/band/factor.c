/* LU, Cholesky and QR of a narrow band, by the textbook's loops. The first two are LAPACK's gbtf2
   and pbtf2. */
#include <math.h>

#include "backend/band_shape.h"
#include "host/host.h"
#include "steps.h"

/* Up to these numbers of elements that a column updates, a plain loop beats one over blocks. */
enum { LARGEST_WINDOW = 512, LARGEST_SWEEP = 128 };

static double pivot_size(flag_view v, FLAG_Dim i)
{
    const double complex x = flag_load(v, i, 0);
    return fabs(creal(x)) + fabs(cimag(x));
}

/* The first NaN, or else the first of the largest. */
static FLAG_Dim choose_pivot(flag_view v)
{
    FLAG_Dim best = 0;
    for (FLAG_Dim i = 1; i < v.m && !isnan(pivot_size(v, best)); i++)
        if (!(pivot_size(v, i) <= pivot_size(v, best)))
            best = i;
    return best;
}

static void factor_lu(flag_device *device, const flag_op *op)
{
    for (FLAG_Dim j = 0; j < op->a.m; j++) {
        const flag_view w = rows_reached(op->c, j, op->kl, j, 1 + op->kl + op->ku);
        const FLAG_Dim partner = choose_pivot(w);
        flag_store(op->a, j, 0, (double)partner);
        exchange_first_row(partner, w);
        if (pivot_size(w, 0) != 0.0)
            divide(flag_block(w, 1, 0, w.m - 1, 1), flag_load(w, 0, 0));
        eliminate(w, flag_block(w, 0, 1, w.m, w.n - 1));
    }
    flag_host_record_pivot(device, FLAG_ERROR_SINGULAR, flag_diagonal(op->c), op->first_column);
}

static void factor_chol(flag_device *device, const flag_op *op)
{
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const flag_view w = rows_reached(op->c, j, op->kl, j, 1 + op->kl);
        const double pivot = creal(flag_load(w, 0, 0));
        if (!(pivot > 0.0)) {
            flag_host_record(device, FLAG_ERROR_NOT_POSITIVE_DEFINITE, op->first_column + j + 1);
            return;
        }
        flag_store(w, 0, 0, sqrt(pivot));
        divide(flag_block(w, 1, 0, w.m - 1, 1), flag_load(w, 0, 0));
        for (FLAG_Dim k = 1; k < w.n; k++) {
            const flag_view rows = flag_block(w, k - 1, 0, w.m - k + 1, w.n);
            subtract_below(rows, conj(flag_load(w, k, 0)), rows, k);
        }
    }
}

static void factor_qr(flag_device *device, const flag_op *op)
{
    for (FLAG_Dim j = 0; j < op->a.m; j++) {
        const flag_view w = rows_reached(op->c, j, op->kl, j, 1 + op->kl + op->ku);
        const flag_view v = flag_block(w, 0, 0, w.m, 1), tau = flag_block(op->a, j, 0, 1, 1);
        flag_host_qr_steps(device, &(flag_op){.kind = OP_QR_STEPS, .a = tau, .c = v});
        reflect(v, conj(flag_load(tau, 0, 0)), flag_block(w, 0, 1, w.m, w.n - 1));
    }
}

static void clear_fill(const flag_op *op)
{
    for (FLAG_Dim j = op->ku + 1; j < op->c.n; j++) {
        const flag_span fill = flag_band_span(op->c.m, -op->ku - 1, op->kl + op->ku, j);
        for (FLAG_Dim i = fill.first; i < fill.end; i++)
            flag_store(op->c, i, j, 0.0);
    }
}

FLAG_Error flag_host_band_factor(flag_device *device, const flag_op *op)
{
    if (op->kind != OP_CHOL)
        clear_fill(op);
    if (op->kind == OP_LU)
        factor_lu(device, op);
    else if (op->kind == OP_CHOL)
        factor_chol(device, op);
    else
        factor_qr(device, op);
    return FLAG_SUCCESS;
}

/* A sweep over blocks copies the band, which costs as much as a plain one for a single column. */
bool flag_host_fuses_band(const flag_device *device, const flag_op *op)
{
    (void)device;
    const FLAG_Dim width = op->kl + op->ku;
    if (op->kind == OP_SOLVE)
        return false;
    if (flag_is_leaf(op->kind))
        return op->kl * width <= LARGEST_WINDOW;
    return op->c.n == 1 || width <= 2 || width * op->c.n <= LARGEST_SWEEP;
}
