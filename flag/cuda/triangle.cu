/* The leaves OP_TRINV and OP_TTMM. A scalar takes one thread. A larger triangle goes through a
   square in scratch memory, where it is a TRSM or a HERK. */
#include "kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256;

/* One block looks for the first bad element of a diagonal. Its threads meet in one shared word. */
template <class T>
__global__ void check_diagonal(const flag_view diagonal, FLAG_Dim first_column,
                               flag_failure *failure)
{
    __shared__ long long first;
    if (threadIdx.x == 0)
        first = diagonal.m;
    __syncthreads();
    for (FLAG_Dim i = threadIdx.x; i < diagonal.m; i += THREADS) {
        const Wide<T> x = load<T>(diagonal, i, 0);
        if (is_zero(x) || isnan(real(x)) || isnan(imag(x)))
            atomicMin(&first, i);
    }
    __syncthreads();
    if (threadIdx.x == 0 && first < diagonal.m)
        record(failure, FLAG_ERROR_SINGULAR, first_column + first + 1);
}

template <class T>
__global__ void on_scalar(const flag_view c, bool invert)
{
    using W = Wide<T>;
    const W x = load<T>(c, 0, 0);
    store<T>(c, 0, 0, invert ? make<W>(1.0) / x : make<W>(real(x) * real(x) + imag(x) * imag(x)));
}

flag_op step(flag_op_kind kind, flag_view a, flag_view c, flag_region region, double alpha = 1.0)
{
    flag_op op = {};
    op.kind = kind;
    op.a = a;
    op.c = c;
    op.region = region;
    op.alpha = flag_value(alpha);
    op.beta = flag_value(0.0);
    op.hermitian = kind == OP_SYRK && flag_type_is_complex(c.type);
    return op;
}

FLAG_Error through_scratch(flag_device *device, flag_op_kind kind, flag_view c)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(c));
    if (data == nullptr)
        return FLAG_ERROR_MEMORY;
    const flag_view square = flag_dense(data, c.type, c.m, c.n);

    FLAG_Error error = FLAG_SUCCESS;
    const auto run = [&](flag_kernel *kernel, const flag_op &op) {
        if (error == FLAG_SUCCESS)
            error = kernel(device, &op);
    };
    run(flag_gpu_map, step(OP_FILL, {}, square, REGION_ALL, 0.0));
    if (kind == OP_TRINV) {
        run(flag_gpu_map, step(OP_FILL, {}, flag_diagonal(square), REGION_ALL));
        run(flag_gpu_trsm, step(OP_TRSM, c, square, REGION_LOWER));
        run(flag_gpu_map, step(OP_COPY, square, c, REGION_LOWER));
    } else {
        run(flag_gpu_map, step(OP_COPY, c, square, REGION_LOWER));
        run(flag_gpu_syrk,
            step(OP_SYRK, flag_conj_if(true, flag_transposed(square)), c, REGION_ALL));
    }
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_triangle(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Error error = with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        if (op->kind == OP_TRINV)
            check_diagonal<T><<<1, THREADS, 0, gpu->stream>>>(flag_diagonal(op->c),
                                                              op->first_column, gpu->failure);
        if (op->c.m == 1)
            on_scalar<T><<<1, 1, 0, gpu->stream>>>(op->c, op->kind == OP_TRINV);
        return launched(device);
    });
    return error == FLAG_SUCCESS && op->c.m > 1 ? through_scratch(device, op->kind, op->c) : error;
}
