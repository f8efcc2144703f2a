/* What every kernel needs: typed access to views and scalars, the type switch, and failures. */
#pragma once

#include "cuda/gpu.h"
#include "number.cuh"

/* A phase of a kernel is a function of its own, so that the addresses of one do not take registers
   from another. */
#define FLAG_PHASE __device__ __noinline__

namespace flag
{

constexpr int WARP = 32;

/* Whether this is the code for Hopper or later. */
#if __CUDA_ARCH__ >= 900
constexpr bool IS_HOPPER = true;
#else
constexpr bool IS_HOPPER = false;
#endif

FLAG_DEVICE int lane()
{
    return threadIdx.x % WARP;
}

FLAG_DEVICE int warp()
{
    return threadIdx.x / WARP;
}

/* The sum over a warp, in every lane. */
template <class W>
FLAG_DEVICE W warp_sum(W x)
{
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        x = x + from_lane(x, lane() ^ distance);
    return x;
}

/* Calls f with a value of the element type of a floating `type`. */
template <class F>
auto with_type(FLAG_Datatype type, F f)
{
    switch (type) {
    case FLAG_FLOAT:
        return f(float{});
    case FLAG_DOUBLE:
        return f(double{});
    case FLAG_COMPLEX:
        return f(Complex<float>{});
    default:
        return f(Complex<double>{});
    }
}

/* Queues a kernel. Unlike cudaGetLastError, the result is never an older error of the caller's. */
template <class... Parameters, class... Arguments>
FLAG_Error launch_kernel(flag_device *device, void (*kernel)(Parameters...), dim3 blocks,
                         dim3 threads, Arguments... arguments)
{
    const cudaLaunchConfig_t config = {blocks, threads, 0, flag_gpu_of(device)->stream, nullptr, 0};
    return flag_gpu_check(device, cudaLaunchKernelEx(&config, kernel, arguments...));
}

__host__ __device__ constexpr FLAG_Dim pieces(FLAG_Dim size, FLAG_Dim piece)
{
    return (size + piece - 1) / piece;
}

/* Whether the elements of a row lie closer together than those of a column. */
__host__ __device__ inline bool runs_along_rows(const flag_view &v)
{
    return llabs(v.cs) < llabs(v.rs);
}

inline flag_view with_rows_reversed(flag_view v)
{
    v.data = flag_address(v, v.m - 1, 0);
    v.rs = -v.rs;
    return v;
}

/* The same OP_TRSM with a lower triangle, which is what an upper one is when read backwards. */
inline flag_op as_lower_solve(flag_op op)
{
    if (op.region == REGION_UPPER) {
        op.a = flag_transposed(with_rows_reversed(flag_transposed(with_rows_reversed(op.a))));
        op.c = with_rows_reversed(op.c);
        op.region = REGION_LOWER;
    }
    return op;
}

template <class T>
FLAG_DEVICE T &element(const flag_view &v, FLAG_Dim i, FLAG_Dim j)
{
    return static_cast<T *>(v.data)[i * v.rs + j * v.cs];
}

template <class T>
FLAG_DEVICE Wide<T> load(const flag_view &v, FLAG_Dim i, FLAG_Dim j)
{
    return conj_if(v.conj, widen(element<T>(v, i, j)));
}

template <class T>
FLAG_DEVICE void store(const flag_view &v, FLAG_Dim i, FLAG_Dim j, Wide<T> x)
{
    element<T>(v, i, j) = narrow<T>(x);
}

/* A scalar of any type, as a W. */
template <class W>
FLAG_DEVICE W value_of(const flag_scalar &s)
{
    Z z = {s.re, s.im};
    if (s.stored.data != nullptr) {
        switch (s.stored.type) {
        case FLAG_FLOAT:
            z = {load<float>(s.stored, 0, 0), 0.0};
            break;
        case FLAG_DOUBLE:
            z = {load<double>(s.stored, 0, 0), 0.0};
            break;
        case FLAG_COMPLEX:
            z = load<Complex<float>>(s.stored, 0, 0);
            break;
        case FLAG_DOUBLE_COMPLEX:
            z = load<Z>(s.stored, 0, 0);
            break;
        default:
            z = {load<int32_t>(s.stored, 0, 0), 0.0};
        }
    }
    return make<W>(z.re, z.im);
}

/* alpha product + beta old, where a zero scalar leaves its term out, NaN or not. The result
   `is_real` on the diagonal of a Hermitian matrix. */
template <class W>
FLAG_DEVICE W blend(W alpha, W product, W beta, W old, bool is_real)
{
    const W sum =
        scaled(alpha, is_zero(alpha) ? W{} : product) + scaled(beta, is_zero(beta) ? W{} : old);
    return is_real ? make<W>(real(sum)) : sum;
}

/* Keeps a failure unless there is an earlier one. The order of the work must make the calls
   follow each other. */
FLAG_DEVICE void record(volatile flag_failure *failure, FLAG_Error code, FLAG_Dim column)
{
    if (failure->code == FLAG_SUCCESS) {
        failure->column = column;
        failure->code = code;
        __threadfence_system();
    }
}

} // namespace flag
