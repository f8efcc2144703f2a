/* TRSV with up to eight right-hand sides, in one launch.

   A block takes ROWS rows of the lower triangle, four threads to a row. It streams the tiles left
   of the diagonal through registers, one ahead of the part of x that each needs. That part comes as
   messages into one of two shared buffers, with a barrier after each. A warp for each right-hand
   side then solves the diagonal tile, which waits in shared memory, and posts the result. */
#include "cuda/common/launch.cuh"
#include "cuda/common/mailbox.cuh"

namespace flag
{
namespace
{

constexpr int ROWS = 2 * WARP, SHARERS = 4, THREADS = ROWS * SHARERS, HELD = ROWS / SHARERS;

constexpr int MOST_SIDES = THREADS / WARP;

template <class T, int SIDES>
struct Shared {
    /* By columns; zero on and above the diagonal. */
    alignas(16) Wide<T> diagonal[ROWS][ROWS + 2];
    Wide<T> reciprocals[ROWS], rest[SIDES][ROWS];
    double shifts[ROWS];
    union {
        Wide<T> at[SIDES][ROWS];
        double parts[SIDES * ROWS * PARTS<T>];
    } x[2];
};

/* Substitution by one warp, two rows to a lane. A shuffle is the slowest link in the chain from
   row to row, so all lanes take a group of rows at once, and each solves their small triangle.
   `mail` holds the messages of the tile. */
template <bool IS_SHIFTED, class T, int SIDES>
FLAG_DEVICE void solve_diagonal(const Shared<T, SIDES> &shared, const flag_view &x, FLAG_Dim top,
                                Message *mail)
{
    using W = Wide<T>;
    constexpr int GROUP = IS_SHIFTED ? 1 : is_complex<T> || SIDES == MOST_SIDES ? 2 : 4;
    const int side = SIDES > 1 ? warp() : 0;
    const auto divided = [&](W y, int row) {
        return (IS_SHIFTED ? y * shared.shifts[row] : y) * shared.reciprocals[row];
    };
    W rest[2] = {shared.rest[side][lane()], shared.rest[side][WARP + lane()]};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int row = half * WARP + lane();
#pragma unroll
        for (int first = half * WARP; first < (half + 1) * WARP; first += GROUP) {
            W group[GROUP];
#pragma unroll
            for (int g = 0; g < GROUP; g++)
                group[g] = from_lane(rest[half], (first + g) % WARP);
#pragma unroll
            for (int g = 0; g < GROUP; g++) {
                const W solved = divided(group[g], first + g), *column = shared.diagonal[first + g];
#pragma unroll
                for (int h = g + 1; h < GROUP; h++)
                    group[h] = less_multiple(group[h], column[first + h], solved);
                if (row > first + g)
                    rest[half] = less_multiple(rest[half], column[row], solved);
                if (half == 0)
                    rest[1] = less_multiple(rest[1], column[WARP + lane()], solved);
            }
        }
        const W solution = divided(rest[half], row);
        Message *box = mail + (side * ROWS + row) * PARTS<T>;
        post(box, {real(solution), 0, 1});
        if (is_complex<T>)
            post(box + 1, {imag(solution), 0, 1});
        if (top + row < x.m && side < x.n)
            store<T>(x, top + row, side, solution);
    }
}

/* Right-hand sides beyond the last of x are zeros. */
template <class T, int SIDES>
__global__ void __launch_bounds__(THREADS, 1)
    trsv_kernel(const flag_view l, const flag_view x, bool unit, const flag_scalar alpha,
                Message *mail)
{
    using W = Wide<T>;
    constexpr int MESSAGES_PER_ROW = SIDES * PARTS<T>;
    auto &shared = shared_as<Shared<T, SIDES>>();
    const int i = warp() * (WARP / SHARERS) + lane() / SHARERS, share = lane() % SHARERS;

    for (FLAG_Dim top = blockIdx.x * ROWS; top < l.m; top += gridDim.x * ROWS) {
        const FLAG_Dim row = top + i;
        T ahead[HELD];
        const auto fetch = [&](FLAG_Dim left) {
#pragma unroll
            for (int k = 0; k < HELD; k++) {
                const FLAG_Dim column = left + k * SHARERS + share;
                ahead[k] = row < l.m && column < row ? element<T>(l, row, column) : T{};
            }
        };

        fetch(top);
        W sums[SIDES];
#pragma unroll
        for (int s = 0; s < SIDES; s++)
            sums[s] = row < l.m && s < x.n && share == 0
                          ? scaled(value_of<W>(alpha), load<T>(x, row, s))
                          : W{};
        const W diagonal = row < l.m && !unit ? load<T>(l, row, row) : make<W>(1.0);
        const double shift = range_shift<T>(diagonal);
        if (share == 0) {
            shared.reciprocals[i] = make<W>(1.0) / (diagonal * shift);
            shared.shifts[i] = shift;
        }
#pragma unroll
        for (int k = 0; k < HELD; k++)
            shared.diagonal[k * SHARERS + share][i] = conj_if(l.conj, widen(ahead[k]));

        fetch(0);
        for (FLAG_Dim left = 0; left < top; left += ROWS) {
            W held[HELD];
#pragma unroll
            for (int k = 0; k < HELD; k++)
                held[k] = conj_if(l.conj, widen(ahead[k]));
            if (left + ROWS < top)
                fetch(left + ROWS);
            auto &known = shared.x[left / ROWS % 2];
            for (int e = threadIdx.x; e < ROWS * MESSAGES_PER_ROW; e += THREADS)
                known.parts[e] = collect(mail + left * MESSAGES_PER_ROW + e, 1).value;
            __syncthreads();
#pragma unroll
            for (int k = 0; k < HELD; k++)
#pragma unroll
                for (int s = 0; s < SIDES; s++)
                    sums[s] = less_multiple(sums[s], held[k], known.at[s][k * SHARERS + share]);
        }

#pragma unroll
        for (int s = 0; s < SIDES; s++) {
            W sum = sums[s] + from_lane(sums[s], lane() ^ 1);
            sum = sum + from_lane(sum, lane() ^ 2);
            if (share == 0)
                shared.rest[s][i] = sum;
        }
        const bool is_shifted = __syncthreads_or(shift != 1.0);
        if (warp() < SIDES && is_shifted)
            solve_diagonal<true>(shared, x, top, mail + top * MESSAGES_PER_ROW);
        else if (warp() < SIDES)
            solve_diagonal<false>(shared, x, top, mail + top * MESSAGES_PER_ROW);
        __syncthreads();
    }
}

/* SIDES of the kernel that takes x. */
int sides_for(flag_view x)
{
    return x.n <= 2 ? x.n : MOST_SIDES;
}

FLAG_Dim messages_of(flag_view x)
{
    return pieces(x.m, ROWS) * ROWS * sides_for(x) * (flag_type_is_complex(x.type) ? 2 : 1);
}

template <class T, int SIDES>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const Grid grid = {flag_min(pieces(op.c.m, ROWS), gpu->has.multiprocessors), THREADS,
                       sizeof(Shared<T, SIDES>), messages_of(op.c) * sizeof(Message)};
    return launch_grid(device, trsv_kernel<T, SIDES>, grid, op.a, op.c, op.unit_diagonal, op.alpha,
                       static_cast<Message *>(gpu->workspace));
}

} // namespace
} // namespace flag

bool flag_gpu_trsv_fits(const flag_op *op)
{
    return op->c.n <= flag::MOST_SIDES && flag::messages_of(op->c) <= flag::MOST_MESSAGES;
}

FLAG_Error flag_gpu_trsv(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const auto run = op->c.n == 1   ? launch<T, 1>
                         : op->c.n == 2 ? launch<T, 2>
                                        : launch<T, MOST_SIDES>;
        return run(device, as_lower_solve(*op));
    });
}
