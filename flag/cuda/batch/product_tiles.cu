/* Products of members of any size and layout. A block owns a tile of one member's result, which its
   four warps hold as sums of the tensor cores. Single precision has the same arrangement, but plain
   arithmetic. The factors pass through two buffers in shared memory, a slab at a time. One
   barrier for each slab says that it has arrived, and that the other buffer is free. */
#include "cuda/tile/mma.cuh"
#include "staging.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 4 * WARP, SLAB = 16, ROWS = 64, DOWN = ROWS / 2 / MMA_M;

template <class T>
constexpr int COLUMNS = ROWS / PARTS<T>;

template <class T>
constexpr int ACROSS = COLUMNS<T> / 2 / MMA_N;

/* SIDE rows of a or columns of b, which run along the lines in shared memory */
template <class T, int SIDE>
struct Strip {
    static constexpr int PITCH = padded<T>(SIDE), EACH = SIDE * SLAB / THREADS;
    T data[SLAB * PITCH];
};

/* One thread's share of slab after slab. Neighbouring threads read neighbouring elements, of either
   orientation. */
template <class T, int SIDE>
struct Reader {
    using To = Strip<T, SIDE>;
    static constexpr int RUN = 8, LINES = THREADS / SLAB, DEPTHS = THREADS / SIDE;

    const Window<T> from;
    const bool along_depth = from.runs_along_rows();
    const int i = along_depth ? threadIdx.x / RUN % LINES : threadIdx.x % SIDE;
    const int k =
        along_depth ? threadIdx.x % RUN + threadIdx.x / (RUN * LINES) * RUN : threadIdx.x / SIDE;
    const T *const corner = &from(i, k);

    template <bool ALONG_DEPTH>
    FLAG_DEVICE void copy(To &to, int first) const
    {
        constexpr int LOWER = ALONG_DEPTH ? LINES : 0, DEEPER = ALONG_DEPTH ? 0 : DEPTHS;
        const int rows = from.m - i, depth = from.n - first - k;
        const T *next = corner + first * from.cs;
#pragma unroll
        for (int s = 0; s < To::EACH; s++, next += LOWER * from.rs + DEEPER * from.cs)
            copy_async<sizeof(T)>(to.data + i + s * LOWER + (k + s * DEEPER) * To::PITCH, next,
                                  s * LOWER < rows && s * DEEPER < depth);
    }

    FLAG_DEVICE void fetch(To &to, int first) const
    {
        along_depth ? copy<true>(to, first) : copy<false>(to, first);
    }

    /* The same for the rows from `top` on of a matrix that is stored in its lower triangle. What
       needs more than a copy passes through registers. */
    FLAG_DEVICE void fetch_mirrored(To &to, int first, int top, bool hermitian) const
    {
        const Window<T> turned = {&from(-top, top), from.cs, from.rs, from.m, from.n};
        const bool is_turned = first >= top + SIDE;
        if (first + SLAB <= top)
            return fetch(to, first);
        if (is_turned && !hermitian)
            return Reader{turned}.fetch(to, first);
        const bool by_depth = along_depth != is_turned;
        T held[To::EACH];
        const auto for_each = [&](auto f) {
#pragma unroll
            for (int s = 0, e = threadIdx.x; s < To::EACH; s++, e += THREADS)
                f(held[s], by_depth ? e / SLAB : e % SIDE, by_depth ? e % SLAB : e / SIDE);
        };
        for_each([&](T &x, int row, int depth) {
            const int j = first + depth;
            x = from.holds(row, j) ? from(max(top + row, j) - top, min(top + row, j)) : T{};
        });
        for_each([&](T &x, int row, int depth) {
            const int below = top + row - first - depth;
            to.data[row + depth * To::PITCH] =
                hermitian && below == 0 ? make<T>(real(x)) : conj_if(hermitian && below < 0, x);
        });
    }
};

template <class T>
struct Buffer {
    Strip<T, ROWS> a;
    Strip<T, COLUMNS<T>> b;
};

template <class T>
struct WarpSums {
    static constexpr int A_PITCH = Strip<T, ROWS>::PITCH, B_PITCH = Strip<T, COLUMNS<T>>::PITCH;

    T at[DOWN][ACROSS<T>][4] = {};
    const int top = warp() % 2 * (ROWS / 2), left = warp() / 2 * (COLUMNS<T> / 2);

    /* Adds MMA_K columns of a times the rows of b, or their conjugates. Only the first `across`
       steps have any. */
    FLAG_DEVICE void add(const Buffer<T> &buffer, int k, bool conjugate, int across)
    {
        const T *a = buffer.a.data + top + k * A_PITCH, *b = buffer.b.data + left + k * B_PITCH;
        if constexpr (std::is_same_v<T, Wide<T>>) {
            T x[DOWN][4], y[2];
#pragma unroll
            for (int m = 0; m < DOWN; m++)
                load_left<1, A_PITCH>(x[m], a + m * MMA_M);
#pragma unroll
            for (int n = 0; n < ACROSS<T>; n++) {
                load_right<1, B_PITCH>(y, b + n * MMA_N, conjugate);
#pragma unroll
                for (int m = 0; m < DOWN; m++)
                    if (n < across)
                        mma<IS_HOPPER>(at[m][n], x[m], y);
            }
        } else {
            a += sum_row(0), b += sum_column(0);
#pragma unroll
            for (int d = 0; d < MMA_K; d++)
                for_each(0, ACROSS<T>, [&](T &sum, int i, int j) {
                    sum = plus_multiple(sum, a[i + d * A_PITCH],
                                        conj_if(conjugate, b[j + d * B_PITCH]));
                });
        }
    }

    /* Calls f(sum, i, j) for some steps' columns, counted from this thread's first element. */
    template <class F>
    FLAG_DEVICE void for_each(int first, int last, F f)
    {
#pragma unroll
        for (int n = first; n < last; n++)
#pragma unroll
            for (int e = 0; e < DOWN * 4; e++)
                f(at[e / 4][n][e % 4], e / 2 * 8, n * MMA_N + e % 2);
    }
};

template <class T>
FLAG_DEVICE Window<T> window_of(const flag_view &v, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j,
                                FLAG_Dim m, FLAG_Dim n)
{
    return {&element<T>(v, i, j) + member * v.ms, v.rs, v.cs, int(flag_min(m, v.m - i)),
            int(flag_min(n, v.n - j))};
}

/* Where members interleave, those that share sectors have neighbouring blocks. The b of the
   operation is transposed. */
template <class T, bool IS_MIRRORED>
__global__ void __launch_bounds__(THREADS, sizeof(T) < sizeof(Z) && !IS_MIRRORED ? 4 : 3)
    tile_kernel(const __grid_constant__ flag_op op, unsigned down, unsigned tiles, bool interleaved,
                const Coefficient<T> alphas, const Coefficient<T> betas)
{
    Buffer<T> *const buffers = &shared_as<Buffer<T>>();
    const unsigned closer = interleaved ? unsigned(op.c.count) : tiles;
    const unsigned slow = blockIdx.x / closer, fast = blockIdx.x - slow * closer;
    const unsigned member = interleaved ? fast : slow, tile = interleaved ? slow : fast;
    const FLAG_Dim top = FLAG_Dim(tile % down) * ROWS, left = FLAG_Dim(tile / down) * COLUMNS<T>;
    const int skew = flag_max(-2 * ROWS, flag_min(top - left, 2 * ROWS));
    const Diagonals diagonals(op.region);
    const auto meets = [&](int corner, int m, int n) {
        return corner + m > diagonals.least && corner - n < diagonals.most;
    };
    if (!meets(skew, ROWS, COLUMNS<T>))
        return;

    WarpSums<T> sums;
    const int rows = flag_min(ROWS, op.c.m - top), columns = flag_min(COLUMNS<T>, op.c.n - left);
    const bool works = sums.top < rows && sums.left < columns &&
                       meets(skew + sums.top - sums.left, ROWS / 2, COLUMNS<T> / 2);
    const int across = (columns - sums.left + MMA_N - 1) / MMA_N, depth = op.a.n;
#pragma unroll 1
    for (int term = 0; term < (!IS_MIRRORED && op.kind == OP_SYR2K ? 2 : 1); term++) {
        const Reader<T, ROWS> a = {window_of<T>(term ? op.b : op.a, member, top, 0, ROWS, depth)};
        const Reader<T, COLUMNS<T>> b = {
            window_of<T>(term ? op.a : op.b, member, left, 0, COLUMNS<T>, depth)};
        if (term > 0)
            __syncthreads();
#pragma unroll 1
        for (int now = -SLAB, vacant = 0; now < depth; now += SLAB) {
            const int next = now + SLAB;
            if (now >= 0)
                await_copies<0>();
            if (next < depth) {
                if constexpr (IS_MIRRORED)
                    a.fetch_mirrored(buffers[vacant].a, next, int(top),
                                     is_complex<T> && op.hermitian);
                else
                    a.fetch(buffers[vacant].a, next);
                b.fetch(buffers[vacant].b, next);
            }
            commit_copies();
            vacant = 1 - vacant;
#pragma unroll
            for (int k = 0; k < SLAB; k += MMA_K)
                if (works && now >= 0 && now + k < depth)
                    sums.add(buffers[vacant], k, op.a.conj != op.b.conj, across);
        }
    }
    if (!works)
        return;

    const int row = sums.top + sum_row(0), column = sums.left + sum_column(0);
    const Window<T> c = window_of<T>(op.c, member, top, left, ROWS, COLUMNS<T>).from(row, column);
    const T alpha = alphas.of(member), beta = betas.of(member);
    const int own_skew = skew + row - column;
    const auto is_written = [&](int i, int j) {
        return c.holds(i, j) && diagonals.hold(own_skew + i - j);
    };
    constexpr int HALF = ACROSS<T> / 2;
#pragma unroll
    for (int n = 0; n < ACROSS<T>; n += HALF) {
        sums.for_each(n, n + HALF, [&](T &sum, int i, int j) {
            const T old = is_written(i, j) && !is_zero(beta) ? c(i, j) : T{};
            sum = blend(alpha, conj_if(op.a.conj, sum), beta, old,
                        is_complex<T> && !IS_MIRRORED && op.hermitian && own_skew + i == j);
        });
        sums.for_each(n, n + HALF, [&](T &sum, int i, int j) {
            if (is_written(i, j))
                c(i, j) = sum;
        });
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_tiles(flag_device *device, const flag_op *op)
{
    using namespace flag;
    flag_op turned = *op;
    turned.b = flag_transposed(op->b);
    if (runs_along_rows(op->c) && op->kind != OP_SYMM) {
        turned.a = turned.b;
        turned.b = op->a;
        turned.c = flag_transposed(op->c);
        turned.region = flag_region_transposed(op->region);
    }
    const bool interleaved = flag_is_interleaved(op->c);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const FLAG_Dim down = pieces(turned.c.m, ROWS);
        const FLAG_Dim tiles = down * pieces(turned.c.n, COLUMNS<T>);
        const FLAG_Dim blocks = tiles * op->c.count;
        return launch_shared(
            device, op->kind == OP_SYMM ? tile_kernel<T, true> : tile_kernel<T, false>, blocks,
            THREADS, 2 * sizeof(Buffer<T>), turned, unsigned(down), unsigned(tiles), interleaved,
            Coefficient<T>(op->alpha), Coefficient<T>(op->beta));
    });
}
