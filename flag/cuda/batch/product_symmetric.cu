/* OP_SYMM with a few columns, on members too few to fill the device with tiles. A block takes 32
   rows of one result, a lane for each, and its warps share out the depth. Their sums meet in shared
   memory after one barrier. */
#include "staging.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 16, COLUMNS = 4;

template <class T>
struct Plan {
    flag_view a, b, c;
    bool hermitian;
    Coefficient<T> alpha, beta;
};

/* Any element, from the lower triangle */
template <class T>
FLAG_DEVICE T mirrored(const flag_view &a, bool hermitian, int i, int j)
{
    const T x = conj_if(a.conj != (hermitian && j > i), element<T>(a, max(i, j), min(i, j)));
    return hermitian && i == j ? make<T>(real(x)) : x;
}

/* Beyond the edge, a thread repeats the last row or column. */
template <class T>
__global__ void __launch_bounds__(WARPS *WARP)
    thin_symm_kernel(const __grid_constant__ Plan<T> plan)
{
    __shared__ T parts[WARPS][COLUMNS][WARP];
    const FLAG_Dim member = blockIdx.z;
    const flag_view a = flag_member(plan.a, member), b = flag_member(plan.b, member);
    const int m = b.m, n = b.n, i = blockIdx.x * WARP + lane(), left = blockIdx.y * COLUMNS;
    const int share = pieces(m, WARPS), end = min(m, (warp() + 1) * share);

    T sums[COLUMNS] = {};
#pragma unroll 4
    for (int k = warp() * share; k < end; k++) {
        const T x = mirrored<T>(a, plan.hermitian, min(i, m - 1), k);
#pragma unroll
        for (int q = 0; q < COLUMNS; q++)
            sums[q] =
                plus_multiple(sums[q], x, conj_if(b.conj, element<T>(b, k, min(left + q, n - 1))));
    }
#pragma unroll
    for (int q = 0; q < COLUMNS; q++)
        parts[warp()][q][lane()] = sums[q];
    __syncthreads();

    if (warp() >= COLUMNS || left + warp() >= n || i >= m)
        return;
    T sum = {};
    for (int w = 0; w < WARPS; w++)
        sum = sum + parts[w][warp()][lane()];
    T &result = element<T>(flag_member(plan.c, member), i, left + warp());
    result = blend(plan.alpha.of(member), sum, plan.beta.of(member), result, false);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_thin_symm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const dim3 blocks(pieces(op->c.m, WARP), pieces(op->c.n, COLUMNS), op->c.count);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Plan<T> plan = {op->a,
                              op->b,
                              op->c,
                              op->hermitian,
                              Coefficient<T>(op->alpha),
                              Coefficient<T>(op->beta)};
        return launch_kernel(device, thin_symm_kernel<T>, blocks, WARPS * WARP, plan);
    });
}
