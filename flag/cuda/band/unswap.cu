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
__global__ void unswap_kernel(flag_view p, flag_view c, FLAG_Dim kl, FLAG_Dim block, bool redo)
{
    const FLAG_Dim column = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
    const FLAG_Dim k = column / p.m, j = column - k * p.m;
    if (k >= flag_member_count(c))
        return;
    p = flag_member(p, k);
    c = flag_member(c, k);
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
    return launch_kernel(device, kernel, pieces(op->a.m * flag_member_count(op->c), THREADS),
                         THREADS, op->a, op->c, op->kl, op->block, op->reversed);
}
