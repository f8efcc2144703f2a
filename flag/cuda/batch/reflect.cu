/* Applying the reflectors of members one by one, as LAPACK's orm2r. A few columns stay in the
   registers of a group of neighbouring lanes, which sum over them by shuffles. They read each
   reflector through the cache, so there is no barrier. */
#include "backend/reflect.h"
#include "blas.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

/* A thread's rows are passed over a chunk at a time where the reflector is zero. */
constexpr int THREADS = 128, CHUNK = 8;

/* How many reflectors before its use each is called into the cache */
constexpr int AHEAD = 4;

FLAG_DEVICE void prefetch(const void *address)
{
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

/* A group has 2^log lanes, and row i belongs to the one with the low bits of i. It takes one of the
   `strips` of COLUMNS in one member. */
template <class T, int HELD, int COLUMNS>
__global__ void __launch_bounds__(THREADS)
    reflect_kernel(const flag_view v, const flag_view taus, const flag_view c, bool reversed,
                   int log, FLAG_Dim strips)
{
    const FLAG_Dim own = (FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x) >> log;
    const FLAG_Dim member = flag_min(own / strips, c.count - 1);
    const FLAG_Dim left = (own - member * strips) * COLUMNS;
    const int first = threadIdx.x & ((1 << log) - 1), m = c.m, count = v.n;
    const int held = (m - first + (1 << log) - 1) >> log, columns = flag_min(COLUMNS, c.n - left);
    T *const corner = &element<T>(c, first, left) + member * c.ms;
    const FLAG_Dim v_step = v.rs * (1 << log), c_step = c.rs * (1 << log);

    T x[COLUMNS][HELD];
    const auto for_each_element = [&](auto visit) {
#pragma unroll
        for (int q = 0; q < COLUMNS; q++)
#pragma unroll
            for (int p = 0; p < HELD; p++)
                visit(x[q][p], corner + p * c_step + q * c.cs, p < held && q < columns);
    };
    for_each_element([](T &y, const T *stored, bool exists) { y = exists ? *stored : T{}; });

    const int direction = reversed ? -1 : 1;
#pragma unroll 1
    for (int step = 0, j = reversed ? count - 1 : 0; step < count; step++, j += direction) {
        const T *const column = &element<T>(v, first, j) + member * v.ms;
        const T tau = conj_if(taus.conj == reversed, (&element<T>(taus, j, 0))[member * taus.ms]);
        const auto for_each_row = [&](auto visit) {
#pragma unroll
            for (int chunk = 0; chunk < HELD; chunk += CHUNK) {
                if (HELD > CHUNK && (((chunk + CHUNK) << log) <= j || (chunk << log) >= m))
                    continue;
#pragma unroll
                for (int p = chunk; p < chunk + CHUNK; p++) {
                    const int i = first + (p << log);
                    const bool is_stored = i > j && p < held;
                    visit(p, is_stored,
                          is_stored ? conj_if(v.conj, column[p * v_step]) : make<T>(i == j));
                }
            }
        };
        T shares[COLUMNS] = {};
        const bool looks_ahead = COLUMNS == 1 && step + AHEAD < count;
        for_each_row([&](int p, bool is_stored, T y) {
            if (looks_ahead && is_stored)
                prefetch(column + direction * AHEAD * v.cs + p * v_step);
#pragma unroll
            for (int q = 0; q < COLUMNS; q++)
                shares[q] = plus_dot(shares[q], y, x[q][p]);
        });
#pragma unroll 1
        for (int distance = 1; distance < 1 << log; distance *= 2)
#pragma unroll
            for (T &share : shares)
                share = share + from_lane(share, lane() ^ distance);
#pragma unroll
        for (T &share : shares)
            share = tau * share;
        for_each_row([&](int p, bool, T y) {
#pragma unroll
            for (int q = 0; q < COLUMNS; q++)
                x[q][p] = less_multiple(x[q][p], y, shares[q]);
        });
    }
    for_each_element([](T y, T *stored, bool exists) {
        if (exists)
            *stored = y;
    });
}

template <class T, int HELD, int COLUMNS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    int log = 0;
    while ((HELD << log) < op.c.m)
        log++;
    const FLAG_Dim strips = pieces(op.c.n, COLUMNS);
    return launch_kernel(device, reflect_kernel<T, HELD, COLUMNS>,
                         pieces(op.c.count * strips << log, THREADS), THREADS, op.a, op.b, op.c,
                         op.reversed, log, strips);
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
        constexpr int SEVERAL = sizeof(T) < sizeof(Z) ? 4 : 2;
        if (c.m > CHUNK * WARP)
            return launch<T, TALLEST / WARP, 1>(device, *op);
        return c.n >= SEVERAL ? launch<T, CHUNK, SEVERAL>(device, *op)
                              : launch<T, CHUNK, 1>(device, *op);
    });
}
