/* The factorization as one operation, which a batch needs to report its first failed member. */
#include "ldl.h"

#include "chunks.h"

/* The panel whose L and W are given, and its update. */
static FLAG_Error take_step(flag_device *device, flag_op panel, flag_view l, flag_view w)
{
    panel.block = LDL_PANEL;
    panel.alpha.stored = l;
    panel.beta.stored = w;
    const FLAG_Error error = flag_dispatch(device, &panel);
    const FLAG_Dim end = flag_ldl_end(&panel), rest = panel.c.n - end;
    if (error != FLAG_SUCCESS || rest == 0)
        return error;
    const flag_view below = flag_block(l, l.m - rest, 0, rest, l.n);
    return flag_dispatch(device,
                         &(flag_op){.kind = OP_GEMMT,
                                    .alpha = flag_value(-1.0),
                                    .a = flag_block(w, w.m - rest, 0, rest, w.n),
                                    .b = flag_conj_if(panel.hermitian, flag_transposed(below)),
                                    .beta = flag_value(1.0),
                                    .c = flag_block(panel.c, end, end, rest, rest)});
}

/* L and W lie side by side. They come as the stored beta, without their memory. */
static FLAG_Error factor_chunk(flag_device *device, const flag_op *op)
{
    const FLAG_Dim n = op->c.n, width = op->beta.stored.n / 2;
    flag_view work = op->c;
    work.n = 2 * width;
    work = flag_packed(device->backend->allocate(device, MEMORY_SCRATCH, flag_dense_bytes(work)),
                       work);
    if (work.data == NULL)
        return FLAG_ERROR_MEMORY;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < n && error == FLAG_SUCCESS; k += width - 1)
        error = take_step(device, *op, flag_block(work, k, 0, n - k, width),
                          flag_block(work, k, width, n - k, width));
    device->backend->release(device, MEMORY_SCRATCH, work.data);
    return error;
}

FLAG_Error flag_ldl_by_panels(flag_device *device, const flag_op *op, FLAG_Dim nb)
{
    flag_op whole = *op;
    whole.beta.stored = flag_dense(NULL, op->c.type, op->c.n, 2 * (flag_min(nb, op->c.n) + 1));
    return flag_in_chunks(device, &whole, (FLAG_Dim)flag_dense_bytes(whole.beta.stored),
                          factor_chunk);
}
