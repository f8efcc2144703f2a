/* Conversion between the precisions, as LAPACK's lag2s and lag2d. A thread takes a few neighbours
   in a row, and loads them all before it stores one. That keeps the memory busy, and reads whole
   sectors of an input that is stored by rows. Nothing is shared. */
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256, HELD = 8;
constexpr FLAG_Dim MOST_STRIPS = 1 << 15;

template <class T>
using Other = std::conditional_t<std::is_same_v<T, Wide<T>>,
                                 std::conditional_t<is_complex<T>, Complex<float>, float>, Wide<T>>;

template <class T>
__global__ void convert(const flag_view a, const flag_view scales, const flag_view c,
                        flag_region region)
{
    const FLAG_Dim i = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
    if (i >= c.m)
        return;
    const auto counts = [&](FLAG_Dim j) { return j < c.n && flag_region_holds(region, i, j); };
    const double row_scale = flag_weight(scales, i, 0);
    for (FLAG_Dim left = blockIdx.y * HELD; left < c.n; left += gridDim.y * HELD) {
        T held[HELD];
        double column_scales[HELD];
#pragma unroll
        for (int k = 0; k < HELD; k++) {
            held[k] = counts(left + k) ? element<T>(a, i, left + k) : T{};
            column_scales[k] = counts(left + k) ? flag_weight(scales, left + k, 1) : 0.0;
        }
#pragma unroll
        for (int k = 0; k < HELD; k++)
            if (counts(left + k))
                store<Other<T>>(c, i, left + k,
                                conj_if(a.conj, widen(held[k])) * row_scale * column_scales[k]);
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_convert(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const dim3 blocks(pieces(op->c.m, THREADS), flag_min(pieces(op->c.n, HELD), MOST_STRIPS));
    return with_type(op->a.type, [&](auto t) {
        return launch_kernel(device, convert<decltype(t)>, blocks, THREADS, op->a, op->b, op->c,
                             op->region);
    });
}
