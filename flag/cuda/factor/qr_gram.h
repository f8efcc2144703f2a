/* The QR panel from its Gram matrix, on Hopper. */
#ifndef FLAG_GPU_QR_GRAM_H
#define FLAG_GPU_QR_GRAM_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_QR on a panel that fits, of at most PANEL_WIDTH real columns or half as many complex ones */
flag_kernel flag_gpu_qr_gram;

/* flag_gpu_qr_panel, unless the device then finds `is_done` set. That may be NULL. */
FLAG_Error flag_gpu_qr_panel_unless(flag_device *device, const flag_op *op, const bool *is_done);

/* The lower triangle of `result` := a^T conj(a), in double precision */
FLAG_Error flag_gpu_inner_products(flag_device *device, flag_view a, flag_view result);

#ifdef __cplusplus
}
#endif

#endif
