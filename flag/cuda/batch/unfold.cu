/* Both triangles of a symmetric or Hermitian matrix from its lower one. A block takes a square of
   the whole matrix, which is by columns. It reads along the lines of the triangle, or of its mirror
   image, and writes after one barrier. */
#include "product.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 8;

/* Beyond the edge, a thread reads the last row or column again. */
template <class T>
__global__ void __launch_bounds__(WARPS *WARP)
    unfold_kernel(const flag_view triangles, bool hermitian, const flag_view wholes)
{
    __shared__ T square[WARP][WARP + 1];
    const flag_view a = flag_member(triangles, blockIdx.z), whole = flag_member(wholes, blockIdx.z);
    const int m = a.m, top = blockIdx.x * WARP, left = blockIdx.y * WARP;
    const bool along_rows = runs_along_rows(a) != (top < left);
#pragma unroll
    for (int k = 0; k < WARP; k += WARPS) {
        const int r = along_rows ? k + warp() : lane(), s = along_rows ? lane() : k + warp();
        const int i = min(top + r, m - 1), j = min(left + s, m - 1);
        const T x = conj_if(a.conj, element<T>(a, max(i, j), min(i, j)));
        square[s][r] = hermitian ? as_hermitian(x, i - j) : x;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < WARP; k += WARPS)
        if (const int s = k + warp(); top + lane() < m && left + s < m)
            element<T>(whole, top + lane(), left + s) = square[s][lane()];
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_unfold(flag_device *device, flag_view a, bool hermitian, flag_view whole)
{
    using namespace flag;
    if (runs_along_rows(whole)) {
        a = flag_conj_if(hermitian, a);
        whole = flag_transposed(whole);
    }
    const dim3 blocks(pieces(a.m, WARP), pieces(a.m, WARP), flag_member_count(a));
    return with_type(a.type, [&](auto t) {
        return launch_kernel(device, unfold_kernel<decltype(t)>, blocks, WARPS * WARP, a, hermitian,
                             whole);
    });
}
