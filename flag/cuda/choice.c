/* Which code runs a product: a kernel of ours or cuBLAS. The bounds come from measurements on an
   H100. Other GPUs use cuBLAS unless the caller asks otherwise. */
#include "gpu.h"

enum {
    LEAF_SIZE = 8192,
    PORTABLE_LEAF_SIZE = 512,

    /* The tile product counts in an int. */
    MOST_TILED_DEPTH = 1 << 30,

    /* A smaller result has too few tiles to fill the GPU. */
    LEAST_TILED_SYRK = 1536,

    /* With fewer right-hand sides a solve is bound by memory. */
    LEAST_TILED_TRSM_WIDTH = 2
};

static bool is_tuned_for(const flag_gpu *gpu)
{
    return gpu->has_large_tiles && gpu->has_fast_double;
}

static bool takes_tiles(const flag_device *device, bool tiles_are_faster)
{
    if (device->kernels == FLAG_KERNELS_AUTO)
        return tiles_are_faster && is_tuned_for(flag_gpu_of(device));
    return device->kernels != FLAG_KERNELS_CUBLAS;
}

FLAG_Dim flag_gpu_leaf_size(const flag_gpu *gpu)
{
    return is_tuned_for(gpu) ? LEAF_SIZE : PORTABLE_LEAF_SIZE;
}

FLAG_Error flag_gpu_gemm(flag_device *device, const flag_op *op)
{
    if (op->c.m == 1 && op->c.n == 1)
        return flag_gpu_dot(device, op);
    return op->a.n == 1 ? flag_gpu_rank_one(device, op) : flag_gpu_cublas(device, op);
}

FLAG_Error flag_gpu_syrk(flag_device *device, const flag_op *op)
{
    if (op->a.n == 1 && device->kernels != FLAG_KERNELS_CUBLAS)
        return flag_gpu_rank_one(device, op);
    if (op->a.n <= MOST_TILED_DEPTH && takes_tiles(device, op->c.n >= LEAST_TILED_SYRK))
        return flag_gpu_tiled_syrk(device, op);
    return flag_gpu_cublas(device, op);
}

FLAG_Error flag_gpu_trsm(flag_device *device, const flag_op *op)
{
    if (takes_tiles(device, op->c.n >= LEAST_TILED_TRSM_WIDTH))
        return flag_gpu_tiled_trsm(device, op);
    return flag_gpu_cublas(device, op);
}
