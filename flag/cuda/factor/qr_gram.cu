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

/* It ends the workspace, where the steps leave the verdict alone. */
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

/* A warp holds a row of squares below the top one. All threads share the copying of that. */
template <class T>
__global__ void __launch_bounds__(SOLVING_THREADS)
    reflectors_kernel(const __grid_constant__ flag_view a, const __grid_constant__ flag_view below,
                      const __grid_constant__ flag_view tau, const Work<Wide<T>> *work)
{
    if constexpr (IS_HOPPER) {
        using W = Wide<T>;
        auto &s = shared_as<SquareTriangle<W>>();
        const int width = a.n, count = pieces(width, SQUARE);
        const int row = blockIdx.x * SOLVING_WARPS + warp();
        await_earlier_work();
        if (!work->is_accepted)
            return;
        for (int e = threadIdx.x; e < in_triangle(count, 0) * sizeof s[0] / 16;
             e += SOLVING_THREADS)
            copy_async<16>(reinterpret_cast<int4 *>(s) + e,
                           reinterpret_cast<const int4 *>(work->factors.s_transposed) + e, true);
        commit_copies();

        Square<W> v[SQUARES<T>];
#pragma unroll
        for (int k = 0; k < SQUARES<T>; k++)
            v[k] = Square<W>::at_corner(from_square<T>(below, row, k));
        constexpr int BATCH = 8;
        static_assert(SOLVING_THREADS >= PANEL_WIDTH);
        for (int first = blockIdx.x; first < width && threadIdx.x < width;
             first += BATCH * gridDim.x) {
            W held[BATCH];
#pragma unroll
            for (int b = 0, j = first; b < BATCH; b++, j += gridDim.x)
                held[b] = j < width ? work->factors.top[j][threadIdx.x] : W{};
            if (first == 0)
                store<T>(tau, threadIdx.x, 0, work->factors.taus[threadIdx.x]);
#pragma unroll
            for (int b = 0, j = first; b < BATCH && j < width; b++, j += gridDim.x)
                store<T>(a, threadIdx.x, j, held[b]);
        }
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
    constexpr int FEWEST_BLOCKS = 16;
    const flag_view a = op.c, below = flag_block(a, a.n, 0, a.m - a.n, a.n);
    char *const end = static_cast<char *>(flag_gpu_of(device)->workspace) + GPU_WORKSPACE_BYTES;
    Work<W> *const work = reinterpret_cast<Work<W> *>(end) - 1;
    const flag_view gram =
        flag_dense(work->gram, is_complex<T> ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE, a.n, a.n);
    const dim3 blocks(flag_max(pieces(below.m, SOLVING_WARPS * SQUARE), FEWEST_BLOCKS));
    const cudaLaunchAttribute early = early_start(device);

    FLAG_Error error = flag_gpu_inner_products(device, a, gram);
    if (error == FLAG_SUCCESS)
        error = launch_link(device, reconstruct_kernel<T>,
                            {1, Block::THREADS, sizeof(typename Block::Shared), early}, gram,
                            flag_block(a, 0, 0, a.n, a.n), work);
    if (error == FLAG_SUCCESS)
        error = launch_link(device, reflectors_kernel<T>,
                            {blocks, SOLVING_THREADS, sizeof(SquareTriangle<W>), early}, a, below,
                            op.a, static_cast<const Work<W> *>(work));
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
