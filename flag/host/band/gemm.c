/* The product of a band and a dense matrix: the BLAS's gbmv for each column. Sums are in double
   precision, rounded once. */
#include "backend/band_shape.h"
#include "core/element.h"
#include "host/host.h"

/* Element (i, j) of a b. */
static double complex inner_product(const flag_op *op, FLAG_Dim i, FLAG_Dim j)
{
    const flag_span columns = flag_band_span(op->a.n, op->ku, op->kl, i);
    double complex sum = 0.0;
    for (FLAG_Dim p = columns.first; p < columns.end; p++)
        sum += flag_times(flag_load(op->a, i, p), flag_load(op->b, p, j));
    return sum;
}

FLAG_Error flag_host_band_gemm(flag_device *device, const flag_op *op)
{
    (void)device;
    const double complex alpha = flag_scalar_value(op->alpha), beta = flag_scalar_value(op->beta);
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        for (FLAG_Dim i = 0; i < op->c.m; i++) {
            const double complex added =
                alpha == 0.0 ? 0.0 : flag_times(alpha, inner_product(op, i, j));
            const double complex kept =
                beta == 0.0 ? 0.0 : flag_times(beta, flag_load(op->c, i, j));
            flag_store(op->c, i, j, added + kept);
        }
    }
    return FLAG_SUCCESS;
}
