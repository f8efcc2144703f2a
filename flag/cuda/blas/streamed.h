/* The products that wait for memory, on Hopper, and the choices among kernels for the symmetric
   kinds. */
#ifndef FLAG_GPU_STREAMED_H
#define FLAG_GPU_STREAMED_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The columns of a thin product's tile */
enum { THIN_COLUMNS = 32 };

/* OP_GEMM and OP_SYMM with few columns in c, and any depth */
flag_kernel flag_gpu_thin_product;

/* OP_GEMM, OP_GEMMT and OP_SYR2K of little depth. A Hermitian one needs a real alpha. */
flag_kernel flag_gpu_shallow_product;

/* choice.c */
flag_kernel flag_gpu_symm, flag_gpu_syr2k;

#ifdef __cplusplus
}
#endif

#endif
