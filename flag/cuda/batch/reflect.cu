/* Applying the reflectors of members one by one, as LAPACK's orm2r. A column stays in the registers
   of a group of neighbouring lanes, which sum over it by shuffles. They read each reflector through
   the cache, so there is no barrier. */
#include "backend/reflect.h"
#include "blas.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

/* A thread's rows are passed over a chunk at a time where the reflector is zero. */
constexpr int THREADS = 128, CHUNK = 8;

/* A group has 2^log lanes, and row i belongs to the one with the low bits of i. */
template <class T, int HELD>
__global__ void __launch_bounds__(THREADS)
    reflect_kernel(const __grid_constant__ flag_op op, int log)
{
    const FLAG_Dim columns = op.c.count * op.c.n;
    const FLAG_Dim own = (FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x) >> log;
    const FLAG_Dim job = flag_min(own, columns - 1), member = job / op.c.n;
    const int first = threadIdx.x & ((1 << log) - 1), m = op.c.m, count = op.a.n;
    const int held = (m - first + (1 << log) - 1) >> log;
    T *const c = &element<T>(op.c, first, job - member * op.c.n) + member * op.c.ms;
    const FLAG_Dim a_step = op.a.rs * (1 << log), c_step = op.c.rs * (1 << log);

    T x[HELD];
#pragma unroll
    for (int p = 0; p < HELD; p++)
        x[p] = p < held && own < columns ? c[p * c_step] : T{};
#pragma unroll 1
    for (int step = 0; step < count; step++) {
        const int j = op.reversed ? count - 1 - step : step;
        const T *const a = &element<T>(op.a, first, j) + member * op.a.ms;
        const T tau =
            conj_if(op.b.conj == op.reversed, (&element<T>(op.b, j, 0))[member * op.b.ms]);
        const auto for_each_row = [&](auto visit) {
#pragma unroll
            for (int chunk = 0; chunk < HELD; chunk += CHUNK) {
                if (HELD > CHUNK && (((chunk + CHUNK) << log) <= j || (chunk << log) >= m))
                    continue;
#pragma unroll
                for (int p = chunk; p < chunk + CHUNK; p++) {
                    const int i = first + (p << log);
                    visit(p,
                          i > j && p < held ? conj_if(op.a.conj, a[p * a_step]) : make<T>(i == j));
                }
            }
        };
        T sums[2] = {};
        for_each_row([&](int p, T v) { sums[p % 2] = plus_dot(sums[p % 2], v, x[p]); });
        T sum = sums[0] + sums[1];
        for (int distance = 1; distance < 1 << log; distance *= 2)
            sum = sum + from_lane(sum, lane() ^ distance);
        const T share = tau * sum;
        for_each_row([&](int p, T v) { x[p] = less_multiple(x[p], v, share); });
    }
#pragma unroll
    for (int p = 0; p < HELD; p++)
        if (p < held && own < columns)
            c[p * c_step] = x[p];
}

template <class T, int HELD>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    int log = 0;
    while ((HELD << log) < op.c.m)
        log++;
    return launch_kernel(device, reflect_kernel<T, HELD>,
                         pieces(op.c.count * op.c.n << log, THREADS), THREADS, op, log);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_reflectors(flag_device *device, const flag_op *op)
{
    using namespace flag;
    constexpr int TALLEST = 1024;
    const flag_view c = op->c;
    const bool is_large =
        c.m * c.n >= LEAST_BLOCKED_ELEMENTS && flag_min(c.n, op->a.n) >= LEAST_BLOCKED_COLUMNS;
    if (c.m > TALLEST || is_large)
        return flag_reflect(device, op);
    return with_type(c.type, [&](auto t) {
        using T = decltype(t);
        return c.m <= CHUNK * WARP ? launch<T, CHUNK>(device, *op)
                                   : launch<T, TALLEST / WARP>(device, *op);
    });
}
