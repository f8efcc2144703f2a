/* Products in single precision on the half-precision tensor cores. An element of moderate size is
   close to the sum of two halves, high + low. The three products of parts that matter are one GEMM
   of three times the depth, which sums in single precision. It starts with the small ones. The
   result is as accurate as single precision relative to the largest elements, so callers
   equilibrate.

   A complex product is a real one: c and b have a row for each part, and an element of a becomes
       [ re  -im ]
       [ im   re ] */
#include <cuda_fp16.h>

#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int TERMS = 3, THREADS = 128, LINES = 4;
constexpr int ALIGNMENT = 64; /* halves in a cache line */

/* SYRK is a GEMM for each strip of this many columns. */
constexpr int STRIP = 1024;

/* A factor in halves, with its depth along the rows. It is stored the way that its source is. */
struct Halves {
    __half *data;
    FLAG_Dim m, depth; /* of each term, which is filled up with zeros */
    FLAG_Dim rs, cs;
    bool by_rows;

    Halves(FLAG_Dim m, FLAG_Dim k, bool by_rows)
        : data(nullptr), m(m), depth(pieces(k, ALIGNMENT) * ALIGNMENT),
          rs(by_rows ? TERMS * depth : 1), cs(by_rows ? 1 : pieces(m, ALIGNMENT) * ALIGNMENT),
          by_rows(by_rows)
    {
    }

    FLAG_Dim size() const
    {
        return by_rows ? m * rs : TERMS * depth * cs;
    }
};

/* Element (i, k) of the real form of a, or of the transpose of b's; zero beyond it. */
template <class T, bool IS_LEFT>
FLAG_DEVICE float part_of(const flag_view &v, FLAG_Dim i, FLAG_Dim k)
{
    if (i >= v.m * (IS_LEFT ? PARTS<T> : 1) || k >= v.n * PARTS<T>)
        return 0.0F;
    if constexpr (is_complex<T>) {
        const T x = element<T>(v, IS_LEFT ? i / 2 : i, k / 2);
        const float im = v.conj ? -x.im : x.im;
        const bool is_second = IS_LEFT && i % 2 == 1;
        return k % 2 == is_second ? x.re : IS_LEFT && !is_second ? -im : im;
    } else {
        return element<T>(v, i, k);
    }
}

/* A thread takes two neighbours in each of LINES lines, and loads them all before it stores one. */
template <class T, bool IS_LEFT>
__global__ void split_kernel(const flag_view v, const Halves to)
{
    const FLAG_Dim along = 2 * (FLAG_Dim(blockIdx.y) * THREADS + threadIdx.x);
    const FLAG_Dim first = FLAG_Dim(blockIdx.x) * LINES;
    const auto for_each = [&](auto f) {
#pragma unroll
        for (int n = 0; n < LINES; n++) {
            const FLAG_Dim i = to.by_rows ? first + n : along, k = to.by_rows ? along : first + n;
            if (i < to.m && k < to.depth)
                f(n, i, k);
        }
    };
    constexpr int LOW_TERM = IS_LEFT ? 1 : 0;
    float2 held[LINES];
    for_each([&](int n, FLAG_Dim i, FLAG_Dim k) {
        held[n] = {part_of<T, IS_LEFT>(v, i, k),
                   part_of<T, IS_LEFT>(v, i + !to.by_rows, k + to.by_rows)};
    });
    for_each([&](int n, FLAG_Dim i, FLAG_Dim k) {
        const __half2 high = __float22half2_rn(held[n]);
        const __half2 low =
            __floats2half2_rn(held[n].x - __low2float(high), held[n].y - __high2float(high));
#pragma unroll
        for (int term = 0; term < TERMS; term++)
            *reinterpret_cast<__half2 *>(to.data + i * to.rs + (term * to.depth + k) * to.cs) =
                term == LOW_TERM ? low : high;
    });
}

template <class T, bool IS_LEFT>
FLAG_Error split(flag_device *device, flag_view v, const Halves &to)
{
    const dim3 blocks(pieces(to.by_rows ? to.m : to.depth, LINES),
                      pieces(to.by_rows ? to.depth : to.m, 2 * THREADS));
    return launch_kernel(device, split_kernel<T, IS_LEFT>, blocks, THREADS, v, to);
}

/* c := alpha a b^T + beta c, for a c that is stored by columns. */
template <class T>
FLAG_Error multiply(flag_device *device, const flag_op &op, flag_view a, flag_view b, flag_view c)
{
    constexpr int P = PARTS<T>;
    Halves left(P * a.m, P * a.n, runs_along_rows(a)), right(b.m, P * b.n, runs_along_rows(b));
    left.data = static_cast<__half *>(
        flag_gpu_allocate(device, MEMORY_SCRATCH, (left.size() + right.size()) * sizeof(__half)));
    if (left.data == nullptr)
        return FLAG_ERROR_MEMORY;
    right.data = left.data + left.size();

    cublasHandle_t handle = flag_gpu_of(device)->cublas;
    FLAG_Error error = split<T, true>(device, a, left);
    if (error == FLAG_SUCCESS)
        error = split<T, false>(device, b, right);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_take_cublas(device);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_check_cublas(
            device, flag_cublas.cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    if (error == FLAG_SUCCESS)
        error = flag_gpu_check_cublas(device,
                                      flag_cublas.cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));

    const float alpha = op.alpha.re, beta = op.beta.re;
    const FLAG_Dim step = op.kind == OP_SYRK ? STRIP : c.n;
    for (FLAG_Dim j = 0; j < c.n && error == FLAG_SUCCESS; j += step)
        error = flag_gpu_check_cublas(
            device,
            flag_cublas.cublasGemmEx_64(
                handle, left.by_rows ? CUBLAS_OP_T : CUBLAS_OP_N,
                right.by_rows ? CUBLAS_OP_N : CUBLAS_OP_T, P * (c.m - j), flag_min(step, c.n - j),
                TERMS * left.depth, &alpha, left.data + P * j * left.rs, CUDA_R_16F,
                flag_max(left.rs, left.cs), right.data + j * right.rs, CUDA_R_16F,
                flag_max(right.rs, right.cs), &beta, flag_address(c, j, j), CUDA_R_32F,
                P * flag_leading_dim(c), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    flag_gpu_release(device, MEMORY_SCRATCH, left.data);
    return error;
}

bool is_real_value(flag_scalar s)
{
    return flag_scalar_is(s, s.re);
}

} // namespace
} // namespace flag

bool flag_gpu_low_precision_fits(const flag_op *op)
{
    using namespace flag;
    return flag_type_real(op->c.type) == FLAG_FLOAT && is_real_value(op->alpha) &&
           is_real_value(op->beta) &&
           (flag_is_by_columns(op->c) ||
            (op->kind == OP_GEMM && flag_is_by_columns(flag_transposed(op->c))));
}

FLAG_Error flag_gpu_low_precision_product(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const auto run = op->c.type == FLAG_FLOAT ? multiply<float> : multiply<Complex<float>>;
    const flag_view b =
        op->kind == OP_SYRK ? flag_conj_if(op->hermitian, op->a) : flag_transposed(op->b);
    return flag_is_by_columns(op->c) ? run(device, *op, op->a, b, op->c)
                                     : run(device, *op, b, op->a, flag_transposed(op->c));
}
