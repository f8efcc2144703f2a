/* What the products share that do little work for each element of their largest matrix. A block
   takes one tile of C. Slabs of both operands pass through a ring in shared memory. The sums then
   pass through that memory too, so that C is read and written along its lines.

   SYMM needs each stored tile twice. Tile row i takes tile column s - i at step s, so the two uses
   come at the same time, and one of them finds the tile in the L2 cache. */
#pragma once

#include "cuda/tile/chain.cuh"
#include "cuda/tile/stream.cuh"
#include "streamed.h"

namespace flag
{

/* The warps form a grid on the tile, and any further such grids share the depth of each slab. A
   thin product has two, and as many warps again that only fetch. RESIDENT blocks share a
   multiprocessor. */
template <class Element, int ROWS_, int COLUMNS_, int ROW_WARPS_, int COLUMN_WARPS, int STAGES_,
          int RESIDENT_>
struct Blocking {
    using T = Element;
    using W = Wide<T>;
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_, STAGES = STAGES_, RESIDENT = RESIDENT_;
    static constexpr int ROW_WARPS = ROW_WARPS_, GRID = ROW_WARPS * COLUMN_WARPS;
    static constexpr int SHARES = TILE_WARPS / GRID, SHARE_DEPTH = SLAB_DEPTH / SHARES;
    static constexpr bool IS_THIN = SHARES > 1;
    static constexpr int THREADS = IS_THIN ? 2 * TILE_THREADS : TILE_THREADS;
    static constexpr int M_STEPS = ROWS / ROW_WARPS / MMA_M;
    static constexpr int N_STEPS = COLUMNS / COLUMN_WARPS / MMA_N;
};

/* c := alpha left right^T + beta c. SYR2K adds a second such term. SYMM takes its slabs above the
   diagonal from the second, which is the mirror image. */
struct Work {
    Lines left[2], right[2];
    flag_view c;
    flag_scalar alpha, beta;
    bool is_mirrored, is_triangle, hermitian;
    int slabs;        /* in the depth of a term */
    int steps, slice; /* slabs in all, and for one block */
    FLAG_Dim apart;   /* the elements between the c of one slice and the next */
};

template <class T>
FLAG_DEVICE Window<T> window_at(const flag_view &v, int i, int j)
{
    return {&element<T>(v, i, j), v.rs, v.cs, int(v.m) - i, int(v.n) - j};
}

template <class B>
union Shared {
    struct {
        AnySlab<typename B::T, B::ROWS> left;
        AnySlab<typename B::T, B::COLUMNS> right;
    } ring[B::STAGES];
    typename B::W sums[B::SHARES][B::COLUMNS][B::ROWS + 2];
};

/* A thread's part in the tile whose corner is (top, left). */
template <class B>
class TileProduct
{
    using T = typename B::T;
    using W = typename B::W;

    const Work &work;
    const int top, left;
    Shared<B> &shared = shared_as<Shared<B>>();
    const int row = warp() % B::ROW_WARPS * B::M_STEPS * MMA_M;
    const int column = warp() % B::GRID / B::ROW_WARPS * B::N_STEPS * MMA_N;
    const int share = B::SHARES > 1 ? warp() / B::GRID : 0;
    W sums[B::M_STEPS][B::N_STEPS][4] = {};

    struct Step {
        int term, k;
        bool crosses_diagonal;
    };

    FLAG_DEVICE Step step_at(int s) const
    {
        if (!B::IS_THIN || !work.is_mirrored)
            return {s >= work.slabs, (s >= work.slabs ? s - work.slabs : s) * SLAB_DEPTH, false};
        s -= top / SLAB_DEPTH;
        const int k = (s < 0 ? s + work.slabs : s) * SLAB_DEPTH;
        return {k >= top + B::ROWS, k, k >= top && k < top + B::ROWS};
    }

    /* The layouts are constants here, and so are the addresses of the operands. */
    template <bool A_BY_ROWS, bool B_BY_ROWS, bool CROSSES_DIAGONAL = false>
    FLAG_DEVICE void multiply(Step step, int stage)
    {
        const int first = share * B::SHARE_DEPTH;
        const auto from_a = shared.ring[stage].left.reader(A_BY_ROWS, row, first);
        const auto from_b = shared.ring[stage].right.reader(B_BY_ROWS, column, first);
        const auto element_of_a = [&](int i, int k) {
            const W x = from_a(i, k);
            if (!CROSSES_DIAGONAL)
                return conj_if(work.left[step.term].conj, x);
            const int below = top + row + lane() / 4 + i - (step.k + first + lane() % 4 + k);
            const bool conj = work.left[0].conj != (work.hermitian && below < 0);
            return below == 0 && work.hermitian ? make<W>(real(x)) : conj_if(conj, x);
        };
#pragma unroll
        for (int k = 0; k < B::SHARE_DEPTH; k += MMA_K) {
#pragma unroll
            for (int m = 0; m < B::M_STEPS; m++) {
                W x[4];
#pragma unroll
                for (int e = 0; e < 4; e++)
                    x[e] = element_of_a(m * MMA_M + e % 2 * 8, k + e / 2 * 4);
#pragma unroll
                for (int n = 0; n < B::N_STEPS; n++) {
                    const bool conj = work.right[step.term].conj;
                    const W y[2] = {conj_if(conj, from_b(n * MMA_N, k)),
                                    conj_if(conj, from_b(n * MMA_N, k + 4))};
                    mma<true>(sums[m][n], x, y);
                }
            }
        }
    }

    template <bool B_BY_ROWS>
    FLAG_DEVICE void multiply(Step step, int stage)
    {
        if (is_complex<T> && B::IS_THIN && step.crosses_diagonal)
            multiply<false, B_BY_ROWS, is_complex<T> && B::IS_THIN>(step, stage);
        else if (work.left[step.term].are_rows && !step.crosses_diagonal)
            multiply<true, B_BY_ROWS>(step, stage);
        else
            multiply<false, B_BY_ROWS>(step, stage);
    }

    /* c := alpha sums + beta c, along the lines of c. The usual case IS_PLAIN: a whole tile off the
       diagonal, with real scalars. */
    template <bool IS_PLAIN>
    FLAG_DEVICE void blend_into(const Window<T> &c, W alpha, W beta) const
    {
        constexpr int ELEMENTS = B::ROWS * B::COLUMNS / B::THREADS;
        const bool by_rows = c.runs_along_rows();
        const int down = by_rows ? B::THREADS / B::COLUMNS : 0;
        const int across = by_rows ? 0 : B::THREADS / B::ROWS;
        const int i = by_rows ? threadIdx.x / B::COLUMNS : threadIdx.x % B::ROWS;
        const int j = by_rows ? threadIdx.x % B::COLUMNS : threadIdx.x / B::ROWS;
        const auto below = [&](int n) {
            return work.is_triangle ? top + i - left - j + n * (down - across) : 1;
        };
        const auto is_written = [&](int n) {
            return IS_PLAIN || (c.holds(i + n * down, j + n * across) && below(n) >= 0);
        };
        T *const first = &c(i, j), old[ELEMENTS] = {};
        const FLAG_Dim stride = down * c.rs + across * c.cs;
        if (!is_zero(beta)) {
#pragma unroll
            for (int n = 0; n < ELEMENTS; n++)
                if (is_written(n))
                    old[n] = first[n * stride];
        }
        __syncthreads();
#pragma unroll
        for (int n = 0; n < ELEMENTS; n++) {
            W sum = shared.sums[0][j + n * across][i + n * down];
            if constexpr (B::SHARES > 1)
                sum = sum + shared.sums[1][j + n * across][i + n * down];
            if (IS_PLAIN)
                first[n * stride] = narrow<T>(sum * real(alpha) + widen(old[n]) * real(beta));
            else if (is_written(n))
                first[n * stride] = narrow<T>(
                    blend(alpha, sum, beta, widen(old[n]), work.hermitian && below(n) == 0));
        }
    }

public:
    FLAG_DEVICE TileProduct(const Work &work, int top, int left) : work(work), top(top), left(left)
    {
    }

    /* Asks for the cache lines of c, so that they are in L2 when the product is done. */
    FLAG_DEVICE void prefetch() const
    {
        constexpr int LINE = 128 / sizeof(T);
        const Window<T> c = window_at<T>(work.c, top, left);
        const bool by_rows = c.runs_along_rows();
        const int e = threadIdx.x * LINE;
        const int i = by_rows ? e / B::COLUMNS : e % B::ROWS,
                  j = by_rows ? e % B::COLUMNS : e / B::ROWS;
        if (e < B::ROWS * B::COLUMNS && c.holds(i, j))
            asm volatile("prefetch.global.L2 [%0];" ::"l"(&c(i, j)));
    }

    FLAG_DEVICE void fetch(int s, int stage)
    {
        const auto [term, k, crosses_diagonal] = step_at(s);
        if (crosses_diagonal)
            shared.ring[stage].left.fetch_symmetric(work.left[0], top, k);
        else
            shared.ring[stage].left.fetch(work.left[term], top, k);
        shared.ring[stage].right.fetch(work.right[term], left, k);
    }

    FLAG_DEVICE void multiply(int s, int stage)
    {
        const Step step = step_at(s);
        if (work.right[step.term].are_rows)
            multiply<true>(step, stage);
        else
            multiply<false>(step, stage);
    }

    /* By the warps that have multiplied, once all are done with the ring. */
    FLAG_DEVICE void put_sums() const
    {
#pragma unroll
        for (int m = 0; m < B::M_STEPS; m++)
#pragma unroll
            for (int n = 0; n < B::N_STEPS; n++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    shared.sums[share][column + n * MMA_N + sum_column(e)]
                               [row + m * MMA_M + sum_row(e)] = sums[m][n][e];
    }

    /* By the whole block. */
    FLAG_DEVICE void write(int slice) const
    {
        Window<T> c = window_at<T>(work.c, top, left);
        c.data += slice * work.apart;
        const W alpha = value_of<W>(work.alpha), beta = value_of<W>(work.beta);
        const bool is_whole =
            c.holds(B::ROWS - 1, B::COLUMNS - 1) && (!work.is_triangle || top >= left + B::COLUMNS);
        if (is_whole && imag(alpha) == 0.0 && real(alpha) != 0.0 && imag(beta) == 0.0)
            blend_into<true>(c, alpha, beta);
        else
            blend_into<false>(c, alpha, beta);
    }
};

inline Work work_of(const flag_op &op)
{
    Work work = {};
    work.left[0] = Lines(op.a);
    work.right[0] = Lines(flag_transposed(op.b));
    work.c = op.c;
    work.alpha = op.alpha;
    work.beta = op.beta;
    work.is_mirrored = op.kind == OP_SYMM;
    work.is_triangle = op.kind == OP_GEMMT || op.kind == OP_SYR2K;
    work.hermitian = op.hermitian;
    work.steps = work.slabs = pieces(op.a.n, SLAB_DEPTH);
    if (op.kind == OP_SYMM) {
        work.left[1] = Lines(flag_conj_if(op.hermitian, flag_transposed(op.a)));
        work.right[1] = work.right[0];
    } else if (op.kind == OP_SYR2K) {
        work.left[1] = Lines(op.b);
        work.right[0] = Lines(flag_conj_if(op.hermitian, op.b));
        work.right[1] = Lines(flag_conj_if(op.hermitian, op.a));
        work.steps *= 2;
    }
    return work;
}

} // namespace flag
