/* Making and applying the reflectors of members, as LAPACK's geqr2 and orm2r. A column stays in the
   registers of a group of neighbouring threads, which is one thread up to 32 rows, because each
   step sums over every column. Each reflector passes through shared memory, with one barrier before
   its use. Two buffers take turns, so that no second barrier is needed. */
#include "cuda/common/launch.cuh"
#include "cuda/common/reflector.cuh"
#include "held.cuh"

namespace flag
{
namespace
{

/* A thread's rows, which are passed over a chunk at a time where the reflector is zero. */
constexpr int HELD = TALLEST_MEMBER / WARP, CHUNK = 8;

template <class W>
constexpr int MOST_THREADS = 512 / PARTS<W>;

/* What one thread reads of a reflector. Its odd size spreads a thread group over the banks. */
template <class W>
struct alignas(16) Share {
    W x[HELD];
    W tau; /* in the first alone */
};

/* A thread group has 2^log threads, and row i belongs to the thread with the low bits of i. */
template <class W>
struct Vector {
    Share<W> *shares;
    int log;

    FLAG_DEVICE Vector(int step, int log)
        : shares(&shared_as<Share<W>>() + (step % 2 << log)), log(log)
    {
    }
    FLAG_DEVICE W &operator()(int i) const
    {
        return shares[i & ((1 << log) - 1)].x[i >> log];
    }
    FLAG_DEVICE W *own() const
    {
        return shares[threadIdx.x & ((1 << log) - 1)].x;
    }
    FLAG_DEVICE W &tau() const
    {
        return shares[0].tau;
    }
};

template <class W>
struct Column {
    W x[HELD];
    int log;

    /* Calls visit(x[p], its place in column j of c, whether c has that). */
    template <class F>
    FLAG_DEVICE void transfer(const flag_view &c, int j, F visit)
    {
        const int first = threadIdx.x & ((1 << log) - 1);
        const int count = j < c.n ? (int(c.m) - first + (1 << log) - 1) >> log : 0;
        with_precision<W>(c.type, [&](auto t) {
            auto *next = &element<decltype(t)>(c, first, j);
#pragma unroll
            for (int p = 0; p < HELD; p++, next += c.rs * (1 << log))
                visit(x[p], next, p < count);
        });
    }

    /* x := (I - tau v v^H) x, where v is zero outside rows `first` to m - 1. For a whole warp. */
    FLAG_DEVICE void reflect(const W *v, W tau, int first, int m)
    {
        const auto for_each_row = [&](auto visit) {
#pragma unroll
            for (int chunk = 0; chunk < HELD; chunk += CHUNK) {
                if (((chunk + CHUNK) << log) > first && (chunk << log) < m) {
#pragma unroll
                    for (int p = chunk; p < chunk + CHUNK; p++)
                        visit(p);
                }
            }
        };
        W sums[2] = {};
        for_each_row([&](int p) { sums[p % 2] = plus_dot(sums[p % 2], v[p], x[p]); });
        W sum = sums[0] + sums[1];
        for (int distance = 1; distance < 1 << log; distance *= 2)
            sum = sum + from_lane(sum, lane() ^ distance);
        const W share = tau * sum;
        for_each_row([&](int p) { x[p] = less_multiple(x[p], v[p], share); });
    }
};

/* A warp turns column j, which v holds, into its reflector, and stores the finished column. */
template <class W>
FLAG_DEVICE void make_reflector(const Vector<W> v, const flag_view &c, const flag_view &t, int j)
{
    const W head = v(j);
    double squares;
    int exponent = 0;
    for (int guess = 1; guess != exponent;) {
        guess = exponent;
        squares = 0.0;
        for (int i = j + 1 + lane(); i < c.m; i += WARP)
            squares += square(raised(v(i), guess));
        squares = warp_sum(squares);
        exponent = better_exponent<W>(guess, square(raised(head, guess)) + squares, false);
    }
    const Reflector<W> h(raised(head, exponent), squares);
    __syncwarp();

    with_precision<W>(c.type, [&](auto type) {
        using T = decltype(type);
        for (int i = lane(); i < c.m; i += WARP) {
            const W below = raised(v(i), exponent) * h.scale;
            store<T>(c, i, j, i < j ? v(i) : i == j ? make<W>(raised(h.beta, -exponent)) : below);
            v(i) = i > j ? below : make<W>(i == j);
        }
        if (lane() == 0) {
            store<T>(t, j, 0, h.tau);
            v.tau() = conj_if(true, h.tau);
        }
    });
}

/* A block takes one member. A finished column is stored at once, and its registers turn to waste.
 */
template <class W>
__global__ void __launch_bounds__(MOST_THREADS<W>)
    qr_kernel(const flag_view batch, const flag_view taus, int log)
{
    const flag_view c = flag_member(batch, blockIdx.x), t = flag_member(taus, blockIdx.x);
    const int own = threadIdx.x >> log, steps = t.m;
    Column<W> column;
    column.log = log;
    column.transfer(c, own, Read{});
    for (int j = 0; j < steps; j++) {
        const Vector<W> v(j, log);
        if (warp() == (j << log) / WARP) {
#pragma unroll
            for (int p = 0; p < HELD; p++)
                if (own == j)
                    v.own()[p] = column.x[p];
            __syncwarp();
            make_reflector(v, c, t, j);
        }
        __syncthreads();
        if (warp() >= ((j + 1) << log) / WARP)
            column.reflect(v.own(), v.tau(), j, c.m);
    }
    if (own >= steps)
        column.transfer(c, own, Write{});
}

/* The smallest thread group that holds a column, or a larger one if the columns do not fill a
   warp. */
int group_log(FLAG_Dim m, FLAG_Dim n)
{
    int log = 0;
    while ((HELD << log) < m || (n << (log + 1)) <= WARP)
        log++;
    return log;
}

template <class W>
Grid grid_of(FLAG_Dim blocks, FLAG_Dim columns, int log)
{
    return {blocks, int(pieces(columns << log, WARP) * WARP), (2 * sizeof(Share<W>)) << log, 0,
            true};
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Dim flag_gpu_widest_batch_qr(flag_view c)
{
    return with_wide_type(
        c.type, [&](auto w) { return MOST_THREADS<decltype(w)> >> group_log(c.m, WARP); });
}

FLAG_Error flag_gpu_batch_qr(flag_device *device, const flag_op *op)
{
    const int log = group_log(op->c.m, op->c.n);
    return with_wide_type(op->c.type, [&](auto w) {
        using W = decltype(w);
        return launch_grid(device, qr_kernel<W>, grid_of<W>(op->c.count, op->c.n, log), op->c,
                           op->a, log);
    });
}
