/* Applying the factors of a band, a column of them at a time, as LAPACK's gbtrs and the BLAS's tbsv
   do. */
#include "host/host.h"
#include "steps.h"

/* The transpose of `eliminate`. */
static void gather(flag_view v, flag_view c)
{
    for (FLAG_Dim k = 0; k < c.n; k++)
        flag_store(c, 0, k, flag_load(c, 0, k) - product_below(v, c, k));
}

/* The part of a step that comes before the elimination, or after its transpose. */
static void prepare_first_row(const flag_op *op, FLAG_Dim j, flag_view v, flag_view c)
{
    if (op->kind == OP_ELIMINATE)
        exchange_first_row(flag_min(*(const int32_t *)flag_address(op->b, j, 0), c.m - 1), c);
    else if (!op->unit_diagonal)
        divide(flag_block(c, 0, 0, 1, c.n), flag_load(v, 0, 0));
}

/* An upper triangle is the transpose of a lower one, whose steps then come in reverse. */
FLAG_Error flag_host_band_sweep(flag_device *device, const flag_op *op)
{
    (void)device;
    const bool upper = op->kind == OP_TRSM && op->region == REGION_UPPER;
    const bool reversed = upper || op->reversed;
    const flag_view a = upper ? flag_transposed(op->a) : op->a;
    const FLAG_Dim kl = upper ? op->ku : op->kl;

    for (FLAG_Dim step = 0; step < a.n; step++) {
        const FLAG_Dim j = reversed ? a.n - 1 - step : step;
        const flag_view v = rows_reached(a, j, kl, j, 1);
        const flag_view c = flag_block(op->c, j, 0, v.m, op->c.n);
        if (op->kind == OP_REFLECT) {
            reflect(v, flag_load(flag_conj_if(!reversed, op->b), j, 0), c);
        } else if (reversed) {
            gather(v, c);
            prepare_first_row(op, j, v, c);
        } else {
            prepare_first_row(op, j, v, c);
            eliminate(v, c);
        }
    }
    return FLAG_SUCCESS;
}
