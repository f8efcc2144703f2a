/* Undoing or redoing the exchanges that a panel of LU makes among its own multipliers. */
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

/* Small blocks spread the columns over all multiprocessors. */
constexpr int THREADS = WARP;

/* Each thread has a column to itself, in global memory, so there is no barrier. */
template <class Bits>
__global__ void unswap_kernel(const flag_view p, const flag_view c, FLAG_Dim kl, FLAG_Dim block,
                              bool redo)
{
    const FLAG_Dim j = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
    if (j >= p.m)
        return;
    const FLAG_Dim end = flag_min((j / block + 1) * block, p.m);
    const FLAG_Dim bottom = flag_min(end + kl, c.m);
    for (FLAG_Dim step = 1; step < end - j; step++) {
        const FLAG_Dim i = redo ? j + step : end - step;
        const FLAG_Dim partner = i + element<int32_t>(p, i, 0);
        if (partner > i && partner < bottom) {
            const Bits upper = element<Bits>(c, i, j), lower = element<Bits>(c, partner, j);
            element<Bits>(c, i, j) = lower;
            element<Bits>(c, partner, j) = upper;
        }
    }
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_band_unswap(flag_device *device, const flag_op *op)
{
    const FLAG_Dim size = flag_type_size(op->c.type);
    const auto kernel = size == 4   ? unswap_kernel<int>
                        : size == 8 ? unswap_kernel<int2>
                                    : unswap_kernel<int4>;
    return launch_kernel(device, kernel, pieces(op->a.m, THREADS), THREADS, op->a, op->c, op->kl,
                         op->block, op->reversed);
}
