/* Narrow band systems by elimination with partial pivoting, as LAPACK's gtsv and gbsv, with a
   thread for each. The block loads a tile, its first threads each take one member through it, and a
   barrier ends that.

   The rows of U overwrite the tile and are kept nowhere else. So on the way down a thread leaves in
   global memory the rows that it carries into each tile, and on the way back it eliminates that
   tile again from those. */
#include "cuda/common/exponent.cuh"
#include "equations.cuh"
#include "stretch.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 128, FEWEST_MEMBERS = 8, FEWEST_ROWS = 32, WIDEST = 4;
static_assert(LONGEST_PIVOTED < FEWEST_ROWS);

/* x / d, or NaN for a d that is zero or infinite. It has no branch, so the part that depends on d
   alone can run ahead. The correction makes an exact quotient come out so. */
template <class T>
FLAG_DEVICE T quick_quotient(T x, T d)
{
    const Real<T> scale = Exponent<T>().with(d).scale() * Real<T>(0.25);
    x = x * scale;
    d = d * scale;
    const T inverse =
        is_complex<T> ? conj_if(true, d) * reciprocal(square(d)) : make<T>(reciprocal(real(d)));
    const T rough = x * inverse;
    return plus_multiple(rough, less_multiple(x, rough, d), inverse);
}

template <class T, int N>
FLAG_DEVICE void exchange_if(bool is_due, T (&p)[N], T (&q)[N])
{
#pragma unroll
    for (int j = 0; j < N; j++) {
        const T first = p[j];
        p[j] = is_due ? q[j] : first;
        q[j] = is_due ? first : q[j];
    }
}

/* Step i takes in equation i and eliminates unknown i - K. The K unknowns before the first have
   equations of the identity, as those after the last do. */
template <class T, int K>
struct Solver {
    static constexpr int TERMS = Tile<K>::TERMS, SIDE = Tile<K>::SIDE;

    T carried[K][TERMS] = {}; /* from the next unknown on; the last term is 0 */
    T later[2 * K] = {};      /* the unknowns after the one in hand */
    FLAG_Dim fault = 0;       /* the first column, from 1, whose pivot is zero or NaN */
    Exponent<T> largest;

    FLAG_DEVICE Solver()
    {
#pragma unroll
        for (int r = 0; r < K; r++)
            carried[r][r] = make<T>(1);
    }

    /* Each equation gives way to a row of U, from its diagonal on, with its right-hand side. */
    FLAG_DEVICE void eliminate(const Tile<K> &tile, T *rows, int steps)
    {
        int sound = steps;
#pragma unroll(K == 1 ? 2 : 1)
        for (int i = 0; i < steps; i++, rows += TERMS) {
            T a[K + 1][TERMS];
#pragma unroll
            for (int q = 0; q < TERMS; q++) {
#pragma unroll
                for (int r = 0; r < K; r++)
                    a[r][q] = q == 2 * K ? T{} : carried[r][q];
                a[K][q] = tile.term(rows, q);
            }
#pragma unroll
            for (int r = 1; r <= K; r++)
                exchange_if(size_of(a[r][0]) > size_of(a[0][0]), a[0], a[r]);
#pragma unroll
            for (int r = 1; r <= K; r++) {
                const T multiplier = quick_quotient(a[r][0], a[0][0]);
#pragma unroll
                for (int q = 1; q < TERMS; q++)
                    carried[r - 1][q - (q != SIDE)] = less_multiple(a[r][q], multiplier, a[0][q]);
            }
#pragma unroll
            for (int q = 0; q < TERMS; q++)
                rows[q] = a[0][q];
            sound = is_bad_pivot(a[0][0]) ? min(sound, i) : sound;
        }
        if (sound < steps && fault == 0)
            fault = tile.chunk * tile.all.rows + sound - K + 1;
    }

    /* Unknown i replaces the start of row i. */
    FLAG_DEVICE void substitute(T *rows, int steps)
    {
#pragma unroll 2
        for (int i = steps - 1; i >= 0; i--) {
            T *row = rows + i * TERMS, sum = row[SIDE];
#pragma unroll
            for (int q = 2 * K; q > 0; q--)
                sum = less_multiple(sum, row[q], later[q - 1]);
            const T x = quick_quotient(sum, row[0]);
            row[0] = later[K - 1];
#pragma unroll
            for (int q = 2 * K - 1; q > 0; q--)
                later[q] = later[q - 1];
            largest.with(later[0] = x);
        }
    }

    /* To or from global memory, where the elements are `stride` apart. */
    template <bool SAVES>
    FLAG_DEVICE void move_carried(T *saved, int stride)
    {
#pragma unroll
        for (int e = 0; e < K * (TERMS - 1); e++, saved += stride) {
            const int q = e % (TERMS - 1);
            T &own = carried[e / (TERMS - 1)][q + (q == 2 * K)];
            SAVES ? *saved = own : own = *saved;
        }
    }
};

/* An odd pitch keeps the threads in different banks. */
__host__ __device__ int pitch_for(int rows, int terms)
{
    return rows * terms + 1;
}

/* Of a member, for a width k: the elements that its tiles but the last start from. */
__host__ __device__ FLAG_Dim saved_elements(FLAG_Dim n, int k, int rows)
{
    return (pieces(n + k, rows) - 1) * k * (2 * k + 1);
}

template <class T, int K>
__global__ void __launch_bounds__(THREADS)
    pivoted_kernel(const __grid_constant__ Tiles<K> tiles, FLAG_Dim more_tiles, T *saved)
{
    constexpr int TERMS = Tile<K>::TERMS;
    Tile<K> tile(tiles);
    const int own = threadIdx.x;
    const FLAG_Dim last = K == 1 ? 0 : more_tiles; /* a long tridiagonal system goes elsewhere */
    const auto place = [&](int g, int i) {
        return &shared_as<T>() + g * pitch_for(tiles.rows, TERMS) + i * TERMS;
    };
    Solver<T, K> solver;
    for (FLAG_Dim turn = -last; turn <= last; turn++) {
        tile.chunk = last - llabs(turn);
        tile.template load<T>(place);
        if (own < tile.members) {
            const int steps = flag_min(tiles.rows, tiles.x.m + K - tile.chunk * tiles.rows);
            const FLAG_Dim start = (blockIdx.x * last + tile.chunk) * (K * (TERMS - 1));
            if (turn < 0)
                solver.template move_carried<true>(saved + start * tiles.members + own,
                                                   tiles.members);
            else if (turn > 0)
                solver.template move_carried<false>(saved + start * tiles.members + own,
                                                    tiles.members);
            solver.eliminate(tile, place(own, 0), steps);
            if (turn >= 0)
                solver.substitute(place(own, 0), steps);
        }
        __syncthreads();
        if (turn >= 0)
            tile.template store<T>(place);
        if (turn >= 0 && turn < last)
            __syncthreads();
    }
    if (own < tile.members)
        tile.report(own, solver.fault != 0 || !solver.largest.is_finite(), solver.fault);
}

/* Few members are spread over the multiprocessors, and have the longer tiles for it. A block
   takes a warp of them at most, so that all its threads have few elements to move. */
template <class T, int K>
FLAG_Error solve(flag_device *device, const flag_op &op)
{
    constexpr int TERMS = Tile<K>::TERMS, ROOM = USUAL_TILE_BYTES / sizeof(T);
    const FLAG_Dim share = pieces(op.c.count, flag_gpu_of(device)->has.multiprocessors);
    const int wanted = flag_min(share + FEWEST_MEMBERS, THREADS) / FEWEST_MEMBERS * FEWEST_MEMBERS;
    const int rows = flag_min(op.c.m + K, flag_max((ROOM / wanted - 1) / TERMS, FEWEST_ROWS));
    const int fitting = ROOM / pitch_for(rows, TERMS) / FEWEST_MEMBERS * FEWEST_MEMBERS;
    Tiles<K> tiles(device, op, flag_min(flag_min(wanted, fitting), WARP), rows, 1);

    const size_t bytes =
        tiles.blocks() * tiles.members * saved_elements(op.c.m, K, rows) * sizeof(T);
    void *saved = bytes > 0 ? flag_gpu_allocate(device, MEMORY_SCRATCH, bytes) : nullptr;
    FLAG_Error error = bytes > 0 && saved == nullptr ? FLAG_ERROR_MEMORY : tiles.restart(device);
    const Grid grid = {tiles.blocks(), THREADS, tiles.members * pitch_for(rows, TERMS) * sizeof(T),
                       0, true};
    if (error == FLAG_SUCCESS)
        error = launch_grid(device, pivoted_kernel<T, K>, grid, tiles, pieces(op.c.m + K, rows) - 1,
                            static_cast<T *>(saved));
    if (saved != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, saved);
    return error;
}

int width_for(const flag_op &op)
{
    return op.kind == OP_TRIDIAGONAL ? 1 : flag_max(op.kl, op.ku) <= 2 ? 2 : WIDEST;
}

} // namespace
} // namespace flag

using namespace flag;

/* Each right-hand side has an elimination of its own, and its own saved rows. */
bool flag_gpu_pivoted_solve_fits(const flag_op *op)
{
    constexpr FLAG_Dim MOST_SIDES = 8;
    constexpr double FREE_BYTES = 128 << 20, SHARE_OF_OPERANDS = 0.15;
    if (flag_max(op->kl, op->ku) > WIDEST || op->c.n > MOST_SIDES)
        return false;
    const double saved = saved_elements(op->c.m, width_for(*op), FEWEST_ROWS) * op->c.n;
    const double operands = op->c.m * (op->kl + op->ku + 1 + op->c.n);
    return (saved - SHARE_OF_OPERANDS * operands) * op->c.count * flag_type_size(op->c.type) <=
           FREE_BYTES;
}

FLAG_Error flag_gpu_pivoted_solve(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const int k = width_for(*op);
        return (k == 1 ? solve<T, 1> : k == 2 ? solve<T, 2> : solve<T, WIDEST>)(device, *op);
    });
}
