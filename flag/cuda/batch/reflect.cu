/* Applying the reflectors of members one by one, as LAPACK's orm2r. A few columns stay in the
   registers of a group of neighbouring lanes, which sum over them by shuffles. They read each
   reflector through the cache, a step before its use, so there is no barrier. */
#include "blas.h"
#include "cuda/common/kernel.cuh"
#include "cuda/factor/reflect_held.h"

namespace flag
{
namespace
{

constexpr int THREADS = 128, HELD = 8;

/* From so many elements in a member on, the tensor cores are faster if they take it. */
constexpr int LEAST_HELD_ELEMENTS = 2048;

template <class T>
constexpr int SEVERAL = sizeof(T) < sizeof(Z) ? 4 : 2;

/* A lane's rows of a reflector */
template <class T>
struct Part {
    T v[HELD], tau;
};

/* A group has 2^log lanes, and row i belongs to the one with the low bits of i. It takes one of the
   `strips` of COLUMNS in one member. */
template <class T, int COLUMNS>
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

    const auto fetch = [&](int step) {
        const int j = reversed ? count - 1 - step : step;
        const T *const column = &element<T>(v, first, j) + member * v.ms;
        Part<T> part;
        part.tau = (&element<T>(taus, j, 0))[member * taus.ms];
#pragma unroll
        for (int p = 0; p < HELD; p++) {
            const int i = first + (p << log);
            part.v[p] = i > j && p < held ? column[p * v_step] : make<T>(i == j);
        }
        return part;
    };
    Part<T> next = fetch(0);
#pragma unroll 1
    for (int step = 0; step < count; step++) {
        const Part<T> now = next;
        next = fetch(min(step + 1, count - 1));
        T shares[COLUMNS] = {};
#pragma unroll
        for (int p = 0; p < HELD; p++)
#pragma unroll
            for (int q = 0; q < COLUMNS; q++)
                shares[q] = plus_dot(shares[q], conj_if(v.conj, now.v[p]), x[q][p]);
#pragma unroll 1
        for (int distance = 1; distance < 1 << log; distance *= 2)
#pragma unroll
            for (T &share : shares)
                share = share + from_lane(share, lane() ^ distance);
#pragma unroll
        for (int q = 0; q < COLUMNS; q++) {
            const T share = conj_if(taus.conj == reversed, now.tau) * shares[q];
#pragma unroll
            for (int p = 0; p < HELD; p++)
                x[q][p] = less_multiple(x[q][p], conj_if(v.conj, now.v[p]), share);
        }
    }
    for_each_element([](T y, T *stored, bool exists) {
        if (exists)
            *stored = y;
    });
}

template <class T, int COLUMNS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    int log = 0;
    while ((HELD << log) < op.c.m)
        log++;
    const FLAG_Dim strips = pieces(op.c.n, COLUMNS);
    return launch_kernel(device, reflect_kernel<T, COLUMNS>,
                         pieces(op.c.count * strips << log, THREADS), THREADS, op.a, op.b, op.c,
                         op.reversed, log, strips);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_reflectors(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_view c = op->c;
    const FLAG_Dim least =
        flag_gpu_holds_reflected(device, op) ? LEAST_HELD_ELEMENTS : LEAST_BLOCKED_ELEMENTS;
    const bool is_large = c.m * c.n >= least && flag_min(c.n, op->a.n) >= LEAST_BLOCKED_COLUMNS;
    if (c.m > HELD * WARP || is_large)
        return flag_gpu_reflect(device, op);
    return with_type(c.type, [&](auto t) {
        using T = decltype(t);
        return c.n >= SEVERAL<T> ? launch<T, SEVERAL<T>>(device, *op) : launch<T, 1>(device, *op);
    });
}
