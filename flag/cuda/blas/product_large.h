#ifndef FLAG_GPU_PRODUCT_LARGE_H
#define FLAG_GPU_PRODUCT_LARGE_H

#include "cuda/gpu.h"

/* OP_GEMM by the largest tiles of cuBLASLt, on Hopper, and whether the operands suit that */
flag_kernel flag_gpu_large_product;
bool flag_gpu_is_large_product(const flag_op *op);

#endif
