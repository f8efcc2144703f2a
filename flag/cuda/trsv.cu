/* A triangular solve with one right-hand side, in one launch.

   A block takes ROWS rows of the lower triangle, four threads to a row. It streams the tiles left
   of the diagonal through registers, one ahead of the part of x that each needs. That part comes by
   mail into one of two shared buffers, with a barrier after each. The block's first warp then
   solves the diagonal tile, which waits in shared memory, and posts the result. */
#include "launch.cuh"
#include "mailbox.cuh"

namespace flag
{
namespace
{

constexpr int ROWS = 2 * WARP, SHARERS = 4, THREADS = ROWS * SHARERS, HELD = ROWS / SHARERS;

template <class T>
struct Shared {
    Wide<T> diagonal[ROWS][ROWS + 1]; /* by columns; zero on and above the diagonal */
    Wide<T> reciprocals[ROWS], rest[ROWS];
    double shifts[ROWS];
    union {
        Wide<T> at[ROWS];
        double parts[ROWS * PARTS<T>];
    } x[2];
};

/* Substitution by one warp, two rows to a lane. */
template <bool IS_SHIFTED, class T>
FLAG_DEVICE void solve_diagonal(const Shared<T> &shared, const flag_view &x, FLAG_Dim top,
                                Letter *mail)
{
    using W = Wide<T>;
    W rest[2] = {shared.rest[lane()], shared.rest[WARP + lane()]};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int row = half * WARP + lane();
        const W reciprocal = shared.reciprocals[row];
        const double shift = IS_SHIFTED ? shared.shifts[row] : 1.0;
        const auto divided = [&](W y) { return (IS_SHIFTED ? y * shift : y) * reciprocal; };
#pragma unroll
        for (int k = 0; k < WARP; k++) {
            const W solved = conj_if(true, from_lane(divided(rest[half]), k));
            const W *column = shared.diagonal[half * WARP + k];
            if (lane() > k)
                rest[half] = less_product(rest[half], column[row], solved);
            if (half == 0)
                rest[1] = less_product(rest[1], column[WARP + lane()], solved);
        }
        const W solution = divided(rest[half]);
        Letter *box = mail + (top + row) * PARTS<T>;
        post(box, {real(solution), 0, 1});
        if (is_complex<T>)
            post(box + 1, {imag(solution), 0, 1});
        if (top + row < x.m)
            store<T>(x, top + row, 0, solution);
    }
}

template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    trsv_kernel(const flag_view l, const flag_view x, bool unit, const flag_scalar alpha,
                Letter *mail)
{
    using W = Wide<T>;
    Shared<T> &shared = shared_as<Shared<T>>();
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
        W sum = row < l.m && share == 0 ? scaled(value_of<W>(alpha), load<T>(x, row, 0)) : W{};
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
            if (threadIdx.x < ROWS * PARTS<T>)
                known.parts[threadIdx.x] = collect(mail + left * PARTS<T> + threadIdx.x, 1).value;
            __syncthreads();
#pragma unroll
            for (int k = 0; k < HELD; k++)
                sum = less_product(sum, held[k], conj_if(true, known.at[k * SHARERS + share]));
        }

        sum = sum + from_lane(sum, lane() ^ 1);
        sum = sum + from_lane(sum, lane() ^ 2);
        if (share == 0)
            shared.rest[i] = sum;
        const bool is_shifted = __syncthreads_or(shift != 1.0);
        if (warp() == 0 && is_shifted)
            solve_diagonal<true>(shared, x, top, mail);
        else if (warp() == 0)
            solve_diagonal<false>(shared, x, top, mail);
        __syncthreads();
    }
}

} // namespace
} // namespace flag

bool flag_gpu_trsv_fits(const flag_op *op)
{
    return op->c.n == 1 &&
           op->c.m * (flag_type_is_complex(op->c.type) ? 2 : 1) <= flag::MOST_LETTERS;
}

FLAG_Error flag_gpu_trsv(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const flag_op lower = as_lower_solve(*op);
    const FLAG_Dim tiles = pieces(op->c.m, ROWS);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Grid grid = {flag_min(tiles, gpu->has.multiprocessors), THREADS, sizeof(Shared<T>),
                           tiles * ROWS * PARTS<T> * sizeof(Letter)};
        return launch_grid(device, trsv_kernel<T>, grid, lower.a, lower.c, op->unit_diagonal,
                           op->alpha, static_cast<Letter *>(gpu->workspace));
    });
}
