/* The QR panel without an exchange for each column, as reconstruction.cuh says. Three launches form
   the Gram matrix, factor the squares, and solve for the reflectors. If the guard refuses, nothing
   is written, and a fourth takes Householder's steps. */
#include "qr_gram.h"

#include "cuda/common/async_copy.cuh"
#include "cuda/panel/reconstruction.cuh"
#include "cuda/tile/chain.cuh"

namespace flag
{
namespace
{

constexpr int SOLVING_WARPS = 4, SOLVING_THREADS = SOLVING_WARPS * WARP;

/* It ends the workspace, so that the steps leave the verdict alone. */
template <class W>
struct Work {
    W gram[Reconstructed<W>::WIDTH * Reconstructed<W>::WIDTH];
    Reconstructed<W> factors;
    alignas(256) bool is_accepted;
};

template <class T>
__global__ void __launch_bounds__(Reconstruction<T>::THREADS, 1)
    reconstruct_kernel(const __grid_constant__ flag_view gram,
                       const __grid_constant__ flag_view top, Work<Wide<T>> *work)
{
    if constexpr (IS_HOPPER) {
        await_earlier_work();
        const bool is_accepted = Reconstruction<T>(gram, top, work->factors).run();
        if (threadIdx.x == 0)
            work->is_accepted = is_accepted;
    }
}

/* The blocks that copy the top of the panel, a square to a warp */
template <class T>
constexpr int COPYING_BLOCKS = SQUARES<T> *SQUARES<T> / SOLVING_WARPS;

template <class T>
FLAG_DEVICE void copy_top(const flag_op &op, const Reconstructed<Wide<T>> &factors)
{
    const int own = blockIdx.x * SOLVING_WARPS + warp(), i = own % SQUARES<T>, j = own / SQUARES<T>;
    const flag_view top = flag_block(op.c, 0, 0, op.c.n, op.c.n);
    if (max(i, j) * SQUARE < top.n)
        Square<Wide<T>>(factors.top[i][j])
            .put(from_square<T>(i < j ? flag_transposed(top) : top, max(i, j), min(i, j)));
    static_assert(SOLVING_THREADS >= PANEL_WIDTH);
    if (blockIdx.x == 0 && threadIdx.x < top.n)
        store<T>(op.a, threadIdx.x, 0, factors.taus[threadIdx.x]);
}

/* In the other blocks, a warp holds a row of the squares below. */
template <class T>
__global__ void __launch_bounds__(SOLVING_THREADS, 4 - PARTS<T>)
    reflectors_kernel(const __grid_constant__ flag_op op, const __grid_constant__ flag_view below,
                      const Work<Wide<T>> *work)
{
    if constexpr (IS_HOPPER) {
        using W = Wide<T>;
        auto &s = shared_as<SquareTriangle<W>>();
        const int count = pieces(below.n, SQUARE);
        const int row = (int(blockIdx.x) - COPYING_BLOCKS<T>)*SOLVING_WARPS + warp();
        await_earlier_work();
        if (!work->is_accepted)
            return;
        if (row < 0)
            return copy_top<T>(op, work->factors);

        Square<W> v[SQUARES<T>];
#pragma unroll
        for (int k = 0; k < SQUARES<T>; k++)
            v[k] = Square<W>::at_corner(from_square<T>(below, row, k));
        const int words = in_triangle(count, 0) * sizeof s[0] / sizeof(int4);
        for (int e = threadIdx.x; e < words; e += SOLVING_THREADS)
            copy_async<sizeof(int4)>(reinterpret_cast<int4 *>(s) + e,
                                     reinterpret_cast<const int4 *>(work->factors.s_transposed) + e,
                                     true);
        commit_copies();
        await_copies<0>();
#pragma unroll
        for (int k = 0; k < SQUARES<T> && k < count; k++) {
#pragma unroll
            for (int j = 0; j < k; j++)
                v[k].subtract(v[j], s[in_triangle(k, j)]);
            v[k] = v[k].times_triangle(s[in_triangle(k, k)]);
            v[k].put(from_square<T>(below, row, k));
        }
    }
}

template <class T>
FLAG_Error factor(flag_device *device, const flag_op &op)
{
    using W = Wide<T>;
    using Block = Reconstruction<T>;
    const flag_view a = op.c, below = flag_block(a, a.n, 0, a.m - a.n, a.n);
    char *const end = static_cast<char *>(flag_gpu_of(device)->workspace) + GPU_WORKSPACE_BYTES;
    Work<W> *const work = reinterpret_cast<Work<W> *>(end) - 1;
    const flag_view gram =
        flag_dense(work->gram, is_complex<T> ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE, a.n, a.n);
    const dim3 blocks(COPYING_BLOCKS<T> + pieces(below.m, SOLVING_WARPS * SQUARE));
    const cudaLaunchAttribute early = early_start(device);

    FLAG_Error error = flag_gpu_inner_products(device, a, gram);
    if (error == FLAG_SUCCESS)
        error = launch_link(device, reconstruct_kernel<T>,
                            {1, Block::THREADS, sizeof(typename Block::Shared), early}, gram,
                            flag_block(a, 0, 0, a.n, a.n), work);
    if (error == FLAG_SUCCESS)
        error = launch_link(device, reflectors_kernel<T>,
                            {blocks, SOLVING_THREADS, sizeof(SquareTriangle<W>), early}, op, below,
                            static_cast<const Work<W> *>(work));
    if (error == FLAG_SUCCESS)
        error = flag_gpu_qr_panel_unless(device, &op, &work->is_accepted);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_qr_gram(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) { return factor<decltype(t)>(device, *op); });
}
