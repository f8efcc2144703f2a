/* The first kernels that one writes for conjugate gradients. They are plain on purpose. A grid has
   a thread for each row, column or element, and those that add atomically start from a zero result.
 */
#include "backend/cg.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = 1024;

FLAG_DEVICE FLAG_Dim own_index()
{
    return FLAG_Dim(blockIdx.x) * blockDim.x + threadIdx.x;
}

template <class T>
FLAG_DEVICE void add_atomically(const flag_view &c, FLAG_Dim i, Wide<T> term)
{
    T &sum = element<T>(c, i, 0);
    if constexpr (is_complex<T>) {
        atomicAdd(&sum.re, narrow<T>(term).re);
        atomicAdd(&sum.im, narrow<T>(term).im);
    } else {
        atomicAdd(&sum, narrow<T>(term));
    }
}

/* The lanes read along a row together, and then all fight for its one sum. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS) gemv_by_column(const flag_op op)
{
    const FLAG_Dim j = own_index();
    if (j >= op.a.n)
        return;
    const Wide<T> x = load<T>(op.b, j, 0);
    for (FLAG_Dim i = 0; i < op.a.m; i++)
        add_atomically<T>(op.c, i, load<T>(op.a, i, j) * x);
}

/* Nothing is shared, but neighbouring lanes read a whole row apart. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS) gemv_by_row(const flag_op op)
{
    const FLAG_Dim i = own_index();
    if (i >= op.a.m)
        return;
    Wide<T> sum = {};
    for (FLAG_Dim j = 0; j < op.a.n; j++)
        sum = sum + load<T>(op.a, i, j) * load<T>(op.b, j, 0);
    store<T>(op.c, i, 0, sum);
}

/* A block takes as many columns as it has threads. After a barrier their part of x is in shared
   memory, and the threads share out the rows. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS) gemv_shared(const flag_op op)
{
    __shared__ Wide<T> x[MOST_THREADS];
    const FLAG_Dim left = own_index() - threadIdx.x;
    const int width = flag_min(blockDim.x, op.a.n - left);
    if (threadIdx.x < width)
        x[threadIdx.x] = load<T>(op.b, own_index(), 0);
    __syncthreads();
    for (FLAG_Dim i = threadIdx.x; i < op.a.m; i += blockDim.x) {
        Wide<T> sum = {};
        for (int k = 0; k < width; k++)
            sum = sum + load<T>(op.a, i, left + k) * x[k];
        add_atomically<T>(op.c, i, sum);
    }
}

template <class T>
__global__ void __launch_bounds__(MOST_THREADS) dot_atomic(const flag_op op)
{
    const FLAG_Dim j = own_index();
    if (j < op.a.n)
        add_atomically<T>(op.c, 0, load<T>(op.a, 0, j) * load<T>(op.b, j, 0));
}

/* A tree in shared memory, for any number of threads, with a barrier for each level. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS) dot_reduced(const flag_op op)
{
    __shared__ Wide<T> terms[MOST_THREADS];
    const FLAG_Dim j = own_index();
    terms[threadIdx.x] = j < op.a.n ? load<T>(op.a, 0, j) * load<T>(op.b, j, 0) : Wide<T>{};
    for (int count = blockDim.x; count > 1; count -= count / 2) {
        __syncthreads();
        if (threadIdx.x < count / 2)
            terms[threadIdx.x] = terms[threadIdx.x] + terms[threadIdx.x + count - count / 2];
    }
    if (threadIdx.x == 0)
        add_atomically<T>(op.c, 0, terms[0]);
}

template <class T>
__global__ void __launch_bounds__(MOST_THREADS) axpy(const flag_op op)
{
    const FLAG_Dim i = own_index();
    if (i < op.c.m)
        store<T>(op.c, i, 0,
                 load<T>(op.c, i, 0) + scaled(value_of<Wide<T>>(op.alpha), load<T>(op.a, i, 0)));
}

template <class T>
auto kernel_for(const flag_cg_kernels &chosen, const flag_op &op)
{
    if (op.kind == OP_AXPY)
        return axpy<T>;
    if (op.c.m == 1)
        return chosen.dot == FLAG_CG_DOT_ATOMIC ? dot_atomic<T> : dot_reduced<T>;
    if (chosen.gemv == FLAG_CG_GEMV_BY_COLUMN)
        return gemv_by_column<T>;
    return chosen.gemv == FLAG_CG_GEMV_BY_ROW ? gemv_by_row<T> : gemv_shared<T>;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_teach(flag_device *device, const flag_cg_kernels *kernels, const flag_op *op)
{
    using namespace flag;
    flag_op clear = {};
    clear.kind = OP_FILL;
    clear.c = op->c;
    const FLAG_Error error = op->kind == OP_GEMM ? flag_gpu_map(device, &clear) : FLAG_SUCCESS;
    if (error != FLAG_SUCCESS)
        return error;
    const unsigned blocks = pieces(flag_max(op->a.m, op->a.n), kernels->threads);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, kernel_for<decltype(t)>(*kernels, *op), blocks,
                             kernels->threads, *op);
    });
}
