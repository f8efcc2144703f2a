/* The guards, with a job of jobs.cuh for each member. A lone matrix has a larger block to itself,
   whose sums are folded in the same way: as a tree, with a barrier before each level. */
#include "backend/guard.h"
#include "cuda/batch/jobs.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 1024;

template <class T>
struct Penalties {
    using Value = double;

    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return p + q;
    }

    /* Up to a warp of the sharers goes along a row. Without a triangle, that may be a column. */
    FLAG_DEVICE static Value part(flag_op op, FLAG_Dim, int share, int sharers)
    {
        if (op.kind == OP_WITHIN && op.a.m > op.a.n)
            op.a = flag_transposed(op.a);
        const int along = op.kind == OP_DIAGONAL_IN_RANGE ? 1 : min(sharers, WARP);
        Value penalties = 0.0;
        for (FLAG_Dim i = share / along; i < op.a.m; i += sharers / along) {
            const FLAG_Dim end = flag_guard_row_end(&op, i);
#pragma unroll 4
            for (FLAG_Dim j = flag_guard_row_start(&op, i) + share % along; j < end; j += along) {
                const Wide<T> x = load<T>(op.a, i, j);
                penalties += flag_guard_penalty(&op, i == j, real(x), imag(x));
            }
        }
        return penalties;
    }

    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim, Value penalties)
    {
        element<int32_t>(op.c, 0, 0) = flag_guard_passes(&op, penalties);
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS) guard_kernel(const flag_op op)
{
    __shared__ double sums[THREADS];
    sums[threadIdx.x] = Penalties<T>::part(op, 0, threadIdx.x, THREADS);
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        Penalties<T>::finish(op, 0, sums[0]);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_guard(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const FLAG_Dim terms = op->a.m * (op->kind == OP_DIAGONAL_IN_RANGE ? 1 : op->a.n);
    return with_type(op->a.type, [&](auto t) {
        using T = decltype(t);
        return flag_is_batch(op->c) ? launch_jobs<Penalties<T>>(device, *op, 1, terms)
                                    : launch_kernel(device, guard_kernel<T>, 1, THREADS, *op);
    });
}
