/* LU and Cholesky of a stretch by a block, a panel at a time. A barrier ends each of three phases.
   The first warp factors the panel. Then a thread for each later column solves for its part of U,
   while the last ones put the panel back. Then the warps update those columns, a row to a lane. */
#pragma once

#include "panel.cuh"

namespace flag
{

constexpr int UPDATED_AT_ONCE = 4;

/* The most warps of a block that leave the panel enough registers */
template <class T>
constexpr int MOST_ELIMINATING_WARPS = sizeof(T) < sizeof(Z) ? 16 : 8;

/* The warps for a member. A lone band has more than have work, to move it. */
template <class T>
int eliminating_warps(const flag_op &op)
{
    const int helpful = 1 + pieces(Extent(op).beside, UPDATED_AT_ONCE);
    return flag_is_batch(op.c) ? flag_min(helpful, MOST_ELIMINATING_WARPS<T>)
                               : MOST_ELIMINATING_WARPS<T>;
}

/* The shared memory of an Elimination, for so many later columns */
template <class T, int ROWS>
__host__ __device__ size_t elimination_bytes(int columns)
{
    return sizeof(Posted<T, ROWS>) + (columns + UPDATED_AT_ONCE) * BAND_PANEL * sizeof(T);
}

template <class T, flag_op_kind KIND, int ROWS>
struct Elimination {
    Posted<T, ROWS> &posted; /* at the start of that memory */
    const flag_view &pivots;

    /* The block calls these. The first warp gets the first bad pivot's column from 1, or 0. */
    FLAG_DEVICE int factor(const Stretch<T> &whole) const
    {
        int fault = 0;
        for (Stretch<T> a = whole; a.steps > 0; a = a.after(BAND_PANEL)) {
            const int bad = factor_panel(a);
            fault = fault == 0 && bad != 0 ? whole.steps - a.steps + bad : fault;
            update(a, BAND_PANEL);
        }
        return fault;
    }

    FLAG_DEVICE int factor_panel(const Stretch<T> &a) const
    {
        unsigned bad = 0;
        if (__shfl_sync(~0U, warp(), 0) == 0) {
            BandPanel<T, ROWS> panel(a, posted);
            if constexpr (KIND == OP_CHOL) {
                bad = panel.take_roots();
            } else {
                QuickSteps<T, ROWS> steps;
                panel.eliminate(steps);
                if (!steps.were_right())
                    bad = eliminate_with_care(a, posted);
            }
        }
        __syncthreads();
        put_back(a);
        return __ffs(bad) <= a.steps ? __ffs(bad) : 0;
    }

    /* Applies what is posted to the columns from `first` on. */
    FLAG_DEVICE void update(const Stretch<T> &a, int first) const
    {
        const int end = min(a.columns, BAND_PANEL + a.beside);
        Column *const u = reinterpret_cast<Column *>(&posted + 1) - first;
        if constexpr (KIND == OP_LU) {
            for (int j = first + threadIdx.x; j < end; j += blockDim.x)
                u[j] = solved(a, j);
            __syncthreads();
        }
        for (int left = first + warp() * UPDATED_AT_ONCE; left < end;
             left += blockDim.x / WARP * UPDATED_AT_ONCE)
            subtract(a, left, end, u);
        __syncthreads();
    }

private:
    struct alignas(16) Column {
        T rows[BAND_PANEL];
    };

    static FLAG_PHASE unsigned eliminate_with_care(const Stretch<T> a, Posted<T, ROWS> &posted)
    {
        CarefulSteps<T, ROWS> steps;
        __syncwarp();
        BandPanel<T, ROWS>(a, posted).eliminate(steps);
        return steps.bad;
    }

    /* By the last threads. Cholesky has posted its pivots, whose roots nothing waits for. */
    FLAG_DEVICE void put_back(const Stretch<T> &a) const
    {
        for (int e = blockDim.x - 1 - threadIdx.x; e < BAND_PANEL * ROWS * WARP; e += blockDim.x) {
            const int s = e / (ROWS * WARP), from = e % (ROWS * WARP);
            const T l = posted.multipliers[s][from];
            if constexpr (KIND == OP_CHOL) {
                a.put(from, s, from == s ? make<T>(sqrt(real(l))) : l);
            } else {
                const int i = posted.places[s][from];
                const int before = s > 0 ? posted.places[s - 1][from] : from;
                a.put(i, s, i > s ? l : posted.upper[i][s]);
                if (i == s && s < a.steps)
                    element<int32_t>(pivots, a.left + s, 0) = before - s;
            }
        }
    }

    FLAG_DEVICE Column solved(const Stretch<T> &a, int j) const
    {
        Column u;
#pragma unroll
        for (int s = 0; s < BAND_PANEL; s++) {
            const int p = posted.pivot_slots[s];
            u.rows[s] = a.get(p, j);
#pragma unroll
            for (int t = 0; t < s; t++)
                u.rows[s] = less_multiple(u.rows[s], posted.multipliers[t][p], u.rows[t]);
        }
        return u;
    }

    FLAG_DEVICE void subtract(const Stretch<T> &a, int left, int end, const Column *u) const
    {
        T x[UPDATED_AT_ONCE][ROWS];
        int places[ROWS];
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            places[q] = KIND == OP_LU ? posted.places[BAND_PANEL - 1][slot(q)] : slot(q);
#pragma unroll
        for (int c = 0; c < UPDATED_AT_ONCE; c++)
#pragma unroll
            for (int q = 0; q < ROWS; q++)
                x[c][q] = a.get(slot(q), left + c);
#pragma unroll
        for (int s = 0; s < BAND_PANEL; s++)
#pragma unroll
            for (int q = 0; q < ROWS; q++) {
                const T l = posted.multipliers[s][slot(q)];
#pragma unroll
                for (int c = 0; c < UPDATED_AT_ONCE; c++)
                    x[c][q] = KIND == OP_LU
                                  ? less_multiple(x[c][q], l, u[left + c].rows[s])
                                  : less_product(x[c][q], l, posted.multipliers[s][left + c]);
            }
        __syncwarp();
#pragma unroll
        for (int q = 0; q < ROWS; q++)
#pragma unroll
            for (int c = 0; c < UPDATED_AT_ONCE; c++)
                if ((slot(q) < min(a.rows, BAND_PANEL + a.below)) & (left + c < end))
                    a.put(places[q], left + c, x[c][q]);
    }
};

} // namespace flag
