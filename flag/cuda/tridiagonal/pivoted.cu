/* Short tridiagonal systems by elimination with partial pivoting, as LAPACK's gtsv. A block loads a
   tile, each of its first threads solves one member there, and after a barrier all store X. */
#include "cuda/common/exponent.cuh"
#include "tile.cuh"
#include "tridiagonal.h"

namespace flag
{
namespace
{

constexpr int THREADS = 128;

/* Of a real type. Beyond it, one thread takes longer than the partitioned solver. */
constexpr int LONGEST = 32;

template <class T>
FLAG_DEVICE Real<T> size_of(T x)
{
    return is_complex<T> ? fabs(real(x)) + fabs(imag(x)) : fabs(real(x));
}

/* x / d, or NaN for a d that is zero or infinite. It has no branch, so the part that depends on d
   alone can run ahead. The correction makes an exact quotient come out so. */
template <class T>
FLAG_DEVICE T quotient(T x, T d)
{
    const Real<T> scale = Exponent<T>().with(d).scale() * Real<T>(0.25);
    x = x * scale;
    d = d * scale;
    const T inverse =
        is_complex<T> ? conj_if(true, d) * reciprocal(square(d)) : make<T>(reciprocal(real(d)));
    const T rough = x * inverse;
    return plus_multiple(rough, less_multiple(x, rough, d), inverse);
}

/* Each equation becomes a row of U, from its diagonal on, with its right-hand side. Gives the first
   column, from 1, whose pivot is zero or NaN, or else 0. */
template <class T>
FLAG_DEVICE int eliminate(const Tile &tile, T *rows, int n)
{
    T kept[TERMS] = {tile.term(rows, DIAGONAL), tile.term(rows, UPPER), T{}, rows[SIDE]};
    int fault = 0;
#pragma unroll 2
    for (int j = 1; j < n; j++, rows += TERMS) {
        T top[TERMS], other[TERMS];
        const bool swaps = size_of(rows[TERMS + LOWER]) > size_of(kept[0]);
#pragma unroll
        for (int q = 0; q < TERMS; q++) {
            const T next = tile.term(rows + TERMS, q);
            rows[q] = top[q] = swaps ? next : kept[q];
            other[q] = swaps ? kept[q] : next;
        }
        const T multiplier = quotient(other[0], top[0]);
        kept[0] = less_multiple(other[1], multiplier, top[1]);
        kept[1] = less_multiple(other[2], multiplier, top[2]);
        kept[SIDE] = less_multiple(other[SIDE], multiplier, top[SIDE]);
        fault = fault == 0 && is_bad_pivot(top[0]) ? j : fault;
    }
#pragma unroll
    for (int q = 0; q < TERMS; q++)
        rows[q] = kept[q];
    return fault == 0 && is_bad_pivot(kept[0]) ? n : fault;
}

/* The unknowns replace the pivots. Returns whether they are finite. */
template <class T>
FLAG_DEVICE bool substitute(T *rows, int n)
{
    T next = {}, after = {};
    Exponent<T> largest;
#pragma unroll 4
    for (int j = n - 1; j >= 0; j--) {
        T *row = rows + j * TERMS;
        const T x =
            quotient(less_multiple(less_multiple(row[SIDE], row[2], after), row[1], next), row[0]);
        largest.with(x);
        after = next;
        row[0] = next = x;
    }
    return largest.is_finite();
}

/* An odd pitch keeps the threads in different banks. */
__host__ __device__ int pitch_for(int n)
{
    return n * TERMS + 1;
}

template <class T>
__global__ void __launch_bounds__(THREADS) pivoted_kernel(const __grid_constant__ Tiles tiles)
{
    const Tile tile(tiles);
    const int n = tiles.rows, own = threadIdx.x;
    const auto place = [=](int g, int i) { return &shared_as<T>() + g * pitch_for(n) + i * TERMS; };
    tile.load<T>(place);
    if (own < tile.members) {
        const int fault = eliminate(tile, place(own, 0), n);
        const bool is_finite = substitute(place(own, 0), n);
        tile.report(own, fault != 0 || !is_finite, fault);
    }
    __syncthreads();
    tile.store<T>(place);
}

/* Few members are spread over the multiprocessors. */
FLAG_Error solve(flag_device *device, const flag_op *op)
{
    constexpr int FEWEST_MEMBERS = 8;
    const size_t bytes = pitch_for(op->c.m) * flag_type_size(op->c.type);
    const FLAG_Dim share = pieces(op->c.count, flag_gpu_of(device)->has.multiprocessors);
    const FLAG_Dim members =
        flag_min(flag_min(THREADS, USUAL_TILE_BYTES / bytes), share + FEWEST_MEMBERS);
    Tiles tiles;
    const FLAG_Error error =
        cut_into_tiles(device, *op, members / FEWEST_MEMBERS * FEWEST_MEMBERS, op->c.m, tiles);
    if (error != FLAG_SUCCESS)
        return error;
    const Grid grid = {tiles.blocks(), THREADS, tiles.members * bytes, 0, true};
    return with_type(op->c.type, [&](auto t) {
        return launch_grid(device, pivoted_kernel<decltype(t)>, grid, tiles);
    });
}

} // namespace
} // namespace flag

/* The choice depends on the order alone, so a member's bits do not depend on the count. */
FLAG_Error flag_gpu_tridiagonal(flag_device *device, const flag_op *op)
{
    const FLAG_Dim longest = flag::LONGEST / (flag_type_is_complex(op->c.type) ? 2 : 1);
    return (op->c.m <= longest ? flag::solve : flag_gpu_partitioned_tridiagonal)(device, op);
}
