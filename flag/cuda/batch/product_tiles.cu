/* Products of members of any size and layout. A block owns a tile of one member's result, which its
   four warps hold as sums of the tensor cores. Single precision has the same arrangement, but plain
   arithmetic. The factors pass through a ring of buffers in shared memory, a slab at a time. One
   barrier for each slab says that it has arrived, and that the buffer before it is free. */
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
constexpr int STAGES = sizeof(T) < sizeof(Z) ? 3 : 2;

template <class T>
constexpr int ACROSS = COLUMNS<T> / 2 / MMA_N;

/* SIDE rows of a or columns of b, which run along the lines in shared memory */
template <class T, int SIDE>
struct Strip {
    static constexpr int PITCH = padded<T>(SIDE);
    T data[SLAB * PITCH];

    /* Neighbouring threads read neighbouring elements, of either orientation. */
    FLAG_DEVICE void fetch(const Window<T> &from, int first)
    {
        constexpr int RUN = 8, LINES = THREADS / SLAB, DEPTHS = THREADS / SIDE;
        const bool along_depth = from.runs_along_rows();
        const int i = along_depth ? threadIdx.x / RUN % LINES : threadIdx.x % SIDE;
        const int k = along_depth ? threadIdx.x % RUN + threadIdx.x / (RUN * LINES) * RUN
                                  : threadIdx.x / SIDE;
        const int rows = from.m - i, depth = from.n - first - k;
        const int steps = along_depth ? (depth > 0 ? (rows + LINES - 1) / LINES : 0)
                                      : (rows > 0 ? (depth + DEPTHS - 1) / DEPTHS : 0);
        const FLAG_Dim stride = along_depth ? LINES * from.rs : DEPTHS * from.cs;
        const int pitch = along_depth ? LINES : DEPTHS * PITCH;
        const T *next = &from(i, first + k);
#pragma unroll
        for (int s = 0; s < SIDE * SLAB / THREADS; s++, next += stride)
            copy_async<sizeof(T)>(data + i + k * PITCH + s * pitch, next, s < steps);
    }

    /* The same for rows from `top` on of a matrix that is stored in its lower triangle. What needs
       more than a copy passes through registers. */
    FLAG_DEVICE void fetch_mirrored(const Window<T> &from, int top, int first, bool hermitian)
    {
        const Window<T> turned = {&from(-top, top), from.cs, from.rs, from.m, from.n};
        const bool is_stored = first + SLAB <= top, is_turned = first >= top + SIDE;
        if (is_stored || (is_turned && !hermitian))
            return fetch(is_stored ? from : turned, first);
        constexpr int EACH = SIDE * SLAB / THREADS;
        const bool along_depth = (is_turned ? turned : from).runs_along_rows();
        T held[EACH];
        const auto for_each = [&](auto f) {
#pragma unroll
            for (int s = 0, e = threadIdx.x; s < EACH; s++, e += THREADS)
                f(held[s], along_depth ? e / SLAB : e % SIDE, along_depth ? e % SLAB : e / SIDE);
        };
        for_each([&](T &x, int i, int k) {
            k += first;
            x = !from.holds(i, k) ? T{} : *(top + i < k ? &turned(i, k) : &from(i, k));
        });
        for_each([&](T &x, int i, int k) {
            const int below = top + i - first - k;
            data[i + k * PITCH] =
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
template <class T>
__global__ void __launch_bounds__(THREADS, sizeof(T) < sizeof(Z) ? 4 : 3)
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
    const int slabs = (depth + SLAB - 1) / SLAB, steps = op.kind == OP_SYR2K ? 2 * slabs : slabs;
    Window<T> a = window_of<T>(op.a, member, top, 0, ROWS, depth);
    Window<T> b = window_of<T>(op.b, member, left, 0, COLUMNS<T>, depth);
#pragma unroll 1
    for (int next = 0; next < steps + STAGES<T> - 1; next++) {
        const int now = next - (STAGES<T> - 1);
        const auto depth_of = [&](int step) { return (step < slabs ? step : step - slabs) * SLAB; };
        if (now >= 0)
            await_copies<STAGES<T> - 2>();
        if (next == slabs && next < steps) {
            a = window_of<T>(op.b, member, top, 0, ROWS, depth);
            b = window_of<T>(op.a, member, left, 0, COLUMNS<T>, depth);
        }
        if (Buffer<T> &vacant = buffers[unsigned(next) % STAGES<T>]; next < steps) {
            if (op.kind == OP_SYMM)
                vacant.a.fetch_mirrored(a, int(top), depth_of(next), is_complex<T> && op.hermitian);
            else
                vacant.a.fetch(a, depth_of(next));
            vacant.b.fetch(b, depth_of(next));
        }
        commit_copies();
#pragma unroll 1
        for (int k = 0; works && now >= 0 && k < min(SLAB, depth - depth_of(now)); k += MMA_K)
            sums.add(buffers[unsigned(now) % STAGES<T>], k, op.a.conj != op.b.conj, across);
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
                        is_complex<T> && op.hermitian && op.kind != OP_SYMM && own_skew + i == j);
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
        const Grid grid = {tiles * op->c.count, THREADS, STAGES<T> * sizeof(Buffer<T>), 0, true};
        return launch_grid(device, tile_kernel<T>, grid, turned, unsigned(down), unsigned(tiles),
                           interleaved, Coefficient<T>(op->alpha), Coefficient<T>(op->beta));
    });
}
