/* The LU factors of members, as LAPACK's getf2. A block holds one in a Sheet. For each column, the
   warp that has it picks the pivot and lays the multipliers in shared memory. After the column's
   one barrier each warp takes its part of the pivot row from its own lanes, and updates the columns
   beyond. Two buffers take turns, so that no second barrier is needed.

   Rows do not move. A thread tracks the positions that LAPACK's exchanges would have given its
   rows, and writes them there at the end. Columns do: after each group of them the registers
   rotate, so that one short stretch of code serves all groups. */
#include "cuda/common/candidate.cuh"
#include "held.cuh"

namespace flag
{
namespace
{

/* Those of eight warps fill half of a multiprocessor's registers. */
template <class W>
using Sizes =
    Sheets<Sheet<W, 1, 1, 8>, Sheet<W, 1, 1, 32>, Sheet<W, 2, 4, 16>, Sheet<W, 4, 8, 16 / PARTS<W>>,
           Sheet<W, 8, 8, 8 / PARTS<W>>, Sheet<W, 16, 8, 4 / PARTS<W>>,
           Sheet<W, TALLEST_MEMBER / WARP, 8, 2 / PARTS<W>>>;

/* wanted ? x : y, by words. The compiler would turn a chain of plain choices into an index, and
   move the registers to memory for it. */
FLAG_DEVICE double either(bool wanted, double x, double y)
{
    return __hiloint2double(wanted ? __double2hiint(x) : __double2hiint(y),
                            wanted ? __double2loint(x) : __double2loint(y));
}

FLAG_DEVICE Z either(bool wanted, Z x, Z y)
{
    return {either(wanted, x.re, y.re), either(wanted, x.im, y.im)};
}

/* What a column's warp tells the others. */
template <class S>
struct Step {
    typename S::W multipliers[S::M];
    int row, position; /* of the pivot */
};

template <class S>
struct Elimination {
    using W = typename S::W;

    static constexpr int GROUP = S::WARPS == 1 ? 4 : S::COLUMNS > 1 ? 2 : 1;

    S s;
    int positions[S::ROWS]; /* negative beyond the matrix */

    /* Returns the pivot. A zero one leaves the column as it is. */
    FLAG_DEVICE W choose(int q, int j, bool pivoting, Step<S> &step)
    {
        Candidate best;
        W pivot = {};
        int row = 0;
#pragma unroll
        for (int p = 0; p < S::ROWS; p++) {
            const bool stands = pivoting ? positions[p] >= j : positions[p] == j;
            const Candidate next(s.a[p][q], stands ? positions[p] : NOWHERE);
            if (p == 0 || next.beats(best)) {
                best = next;
                pivot = s.a[p][q];
                row = S::row(p);
            }
        }
        const int winner = best.best_lane();
        if (lane() == winner) {
            step.row = row;
            step.position = best.position;
        }
        pivot = from_lane(pivot, winner);
        row = __shfl_sync(~0U, row, winner);

        const double shift = range_shift<W>(pivot);
        const W inverse = make<W>(1.0) / (is_zero(pivot) ? make<W>(shift) : pivot * shift);
#pragma unroll
        for (int p = 0; p < S::ROWS; p++) {
            if (positions[p] >= j && S::row(p) != row)
                s.a[p][q] = s.a[p][q] * shift * inverse;
            step.multipliers[S::row(p)] = s.a[p][q];
        }
        return pivot;
    }

    /* The first `live` registers hold columns from this group on. `is_beyond` is whether register q
       holds a column after j. */
    FLAG_DEVICE void update(int q, int j, bool is_beyond, int live, const Step<S> &step)
    {
        const int row = step.row, position = step.position;
#pragma unroll
        for (int p = 0; p < S::ROWS; p++)
            positions[p] = S::row(p) == row ? j : positions[p] == j ? position : positions[p];
#pragma unroll
        for (int group = 0; group < S::COLUMNS; group += GROUP) {
            if (group >= live)
                break;
            W above[GROUP];
#pragma unroll
            for (int r = 0; r < GROUP; r++)
                if (group + r > q || (group + r == q && S::WARPS > 1))
                    above[r] = in_row(row, group + r);
#pragma unroll
            for (int p = 0; p < S::ROWS; p++) {
                const W multiplier = step.multipliers[S::row(p)];
#pragma unroll
                for (int r = 0; r < GROUP; r++)
                    if (positions[p] > j && (group + r > q || (group + r == q && is_beyond)))
                        s.a[p][group + r] = less_multiple(s.a[p][group + r], multiplier, above[r]);
            }
        }
    }

    /* Register r of that row, in every lane. */
    FLAG_DEVICE W in_row(int row, int r) const
    {
        W x = s.a[0][r];
#pragma unroll
        for (int p = 1; p < S::ROWS; p++)
            x = either(row / WARP == p, s.a[p][r], x);
        return from_lane(x, row % WARP);
    }

    FLAG_DEVICE void rotate()
    {
        const S before = s;
#pragma unroll
        for (int p = 0; p < S::ROWS; p++)
#pragma unroll
            for (int r = 0; r < S::COLUMNS; r++)
                s.a[p][r] = before.a[p][(r + GROUP) % S::COLUMNS];
    }
};

/* Small members wait for their pivots, so a multiprocessor should hold many. */
template <class S>
constexpr int RESIDENT = S::WARPS < 8 ? 16 / S::WARPS / PARTS<typename S::W> : 1;

template <class S>
__global__ void __launch_bounds__(S::THREADS, RESIDENT<S>) lu_kernel(const flag_op op)
{
    using W = typename S::W;
    __shared__ Step<S> steps[2];
    __shared__ W pivots[S::N];
    __shared__ int offsets[S::N];
    const flag_view c = flag_member(op.c, blockIdx.x);
    const int count = flag_min(c.m, c.n);

    const auto all = [](int, int) { return true; };
    Elimination<S> e;
    S::number(e.positions, c.m);
    e.s.transfer(c, e.positions, all, Read{});

#pragma unroll 1
    for (int done = 0; done < S::COLUMNS; done += e.GROUP) {
#pragma unroll
        for (int q = 0; q < e.GROUP; q++) {
            const int first = (done + q) * S::WARPS, own = S::column(done + q);
#pragma unroll 1
            for (int j = first; j < min(first + S::WARPS, count); j++) {
                if (S::WARPS == 1 || own == j) {
                    const W pivot = e.choose(q, j, op.pivoting, steps[j % 2]);
                    if (lane() == 0)
                        pivots[j] = pivot;
                }
                __syncthreads();
                if (threadIdx.x == 0)
                    offsets[j] = steps[j % 2].position - j;
                e.update(q, j, S::WARPS > 1 && own > j, S::COLUMNS - done, steps[j % 2]);
            }
        }
        e.rotate();
    }
    e.s.transfer(c, e.positions, all, Write{});

    /* A pivot is judged as it is stored. */
    __syncthreads();
    if (warp() > 0)
        return;
    int bad = NOWHERE;
    for (int j = lane(); j < count; j += WARP) {
        if (op.pivoting)
            element<int32_t>(flag_member(op.a, blockIdx.x), j, 0) = offsets[j];
        with_precision<W>(c.type, [&](auto t) {
            bad = is_bad_pivot(widen(narrow<decltype(t)>(pivots[j]))) ? min(bad, j) : bad;
        });
    }
    bad = __reduce_min_sync(~0U, bad);
    if (bad != NOWHERE && lane() == 0)
        record(&op.failures[blockIdx.x], FLAG_ERROR_SINGULAR, op.first_column + bad + 1);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Dim flag_gpu_widest_batch_lu(flag_view c)
{
    return with_wide_type(c.type, [&](auto w) { return Sizes<decltype(w)>::widest(c.m); });
}

FLAG_Error flag_gpu_batch_lu(flag_device *device, const flag_op *op)
{
    return with_wide_type(op->c.type, [&](auto w) {
        return Sizes<decltype(w)>::with_first(op->c, [&](auto s) {
            return launch_kernel(device, lu_kernel<decltype(s)>, op->c.count, s.THREADS, *op);
        });
    });
}
