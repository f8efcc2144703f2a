/* LU and Cholesky of a very narrow stretch, in place, as by LAPACK's gbtf2 and pbtf2. One warp
   takes the steps, so no barrier of the block lies between them. The elements that a step updates
   are dealt among the lanes, SHARE to each. They pass from step to step through shared memory, but
   what decides the next pivot stays in registers. */
#pragma once

#include "cuda/common/launch.cuh"
#include "panel.cuh"

namespace flag
{

/* With more to a lane, the panels of elimination.cuh are as fast. */
template <class T>
__host__ __device__ constexpr int most_share(flag_op_kind kind)
{
    return kind == OP_CHOL || sizeof(T) == sizeof(Z) ? 4 : 8;
}

/* In LU the lanes form groups, with a lane for each row of a step. */
__host__ __device__ inline int lane_groups(const Extent &extent)
{
    return WARP / (extent.below + 1);
}

__host__ __device__ inline int share_of(flag_op_kind kind, const Extent &extent)
{
    return kind == OP_CHOL ? (extent.below * extent.height() / 2 + WARP - 1) / WARP
                           : (extent.beside + lane_groups(extent) - 1) / lane_groups(extent);
}

/* Whether an OP_CHOL, OP_LU or OP_SOLVE is for this file. */
template <class T>
__host__ __device__ bool is_narrow(const flag_op &op)
{
    const Extent extent(op);
    return op.kind != OP_QR && op.kl > 0 && op.kl < WARP && extent.beside > 0 &&
           share_of(op.kind, extent) <= most_share<T>(op.kind) &&
           (op.kind != OP_SOLVE || op.c.n <= lane_groups(extent));
}

/* Spare lanes of LU work on so many elements, which is cheaper than to hold them back. */
constexpr int SPARE_ROOM = 2 * WARP;

/* The elements for a stretch, which end with those. Its steps take no heed of the end of the
   matrix, and what they find or leave beyond it is never used. */
__host__ __device__ inline FLAG_Dim narrow_room(const Extent &extent, FLAG_Dim steps)
{
    return (steps + extent.beside + 1) * extent.pitch() + SPARE_ROOM;
}

/* A pointer that moves through shared memory. The compiler is kept from working it out anew in each
   step. */
template <class T>
struct Cursor {
    int offset, stride; /* in bytes */

    Cursor() = default;

    FLAG_DEVICE Cursor(T *pointer, int stride)
        : offset(reinterpret_cast<char *>(pointer) - &shared_as<char>()), stride(stride * sizeof(T))
    {
        asm volatile("" : "+r"(offset));
    }

    FLAG_DEVICE void advance()
    {
        offset += stride;
    }

    FLAG_DEVICE T &operator[](int i) const
    {
        return *reinterpret_cast<T *>(&shared_as<char>() + (offset + i * int(sizeof(T))));
    }
};

/* The groups take the later columns in turn, and one right-hand side each if the warp SOLVES. Lane
   r of a group updates row r + 1, and the last one writes the row of U. So the first group holds
   the next candidates, but for the row that enters. */
template <class T, int SHARE, bool SOLVES>
struct NarrowLU {
    static constexpr int HELD = SHARE + SOLVES;

    const Stretch<T> &a;
    const flag_view &beside;
    const int group = lane() / (a.below + 1), row = (lane() + 1) % (a.below + 1);

    /* From the step's row on: its column, that for the first group alone, and the lane's own */
    Cursor<T> column, multipliers, tops[HELD];
    int32_t *pivot;
    T candidate;

    FLAG_DEVICE NarrowLU(const Stretch<T> &a, const flag_view &beside) : a(a), beside(beside)
    {
    }

    FLAG_DEVICE void go_to(int j)
    {
        T *const end = &a.at(-a.above, 0) + narrow_room(a, a.steps);
        const auto cursor = [&](bool is_own, T *top, int stride) {
            is_own &= group < lane_groups(a);
            return Cursor<T>(is_own ? top : end - SPARE_ROOM + group * (a.below + 1),
                             is_own ? stride : 0);
        };
        column = Cursor<T>(&a.at(j, j), a.pitch());
        multipliers = cursor(group == 0, &a.at(j, j), a.pitch());
        candidate = a.get(j + lane(), j);
#pragma unroll
        for (int c = 0; c < SHARE; c++) {
            const int k = 1 + group + c * lane_groups(a);
            tops[c] = cursor(k <= a.beside, &a.at(j, j + k), a.pitch());
        }
        if constexpr (SOLVES)
            tops[SHARE] = cursor(group < beside.n, &element<T>(beside, j, group), 1);
        else
            pivot = &element<int32_t>(beside, a.left + j, 0);
    }

    FLAG_DEVICE bool quick_step(bool stores)
    {
        QuickSteps<T, 1> steps;
        return step(steps, lane() <= a.below, [&] { return stores & steps.were_right(); });
    }

    FLAG_DEVICE bool careful_step(int j)
    {
        CarefulSteps<T, 1> steps;
        step(steps, lane() <= a.below && j + lane() < a.rows, [] { return true; });
        return steps.bad == 0;
    }

    template <class Steps, class F>
    FLAG_DEVICE bool step(Steps &steps, bool stands, F may_store)
    {
        const int p = steps.search({candidate}, {stands}, {lane()}, 0, true);
        const int from = row == p ? 0 : row;
        const T head = column[from];
        T x[HELD], u[HELD];
#pragma unroll
        for (int c = 0; c < HELD; c++) {
            u[c] = tops[c][p];
            x[c] = tops[c][from];
        }
        const T entering = column[a.pitch() + a.below], diagonal = column[p];
        __syncwarp();

        const bool stores = may_store();
        const T l = steps.multiplier(head);
        const auto store = [&](Cursor<T> &to, T of_u, T below) {
            const T value = row == 0 ? of_u : below;
            if (stores)
                to[row] = value;
            to.advance();
        };
        candidate = row == 0 ? entering : steps.updated(x[0], l, u[0]);
#pragma unroll
        for (int c = 0; c < HELD; c++)
            store(tops[c], u[c], steps.updated(x[c], l, u[c]));
        store(multipliers, diagonal, l);
        column.advance();
        if constexpr (!SOLVES) {
            if (stores)
                *pivot = p;
            pivot += beside.rs;
        }
        __syncwarp();
        return stores;
    }
};

/* It leaves the D and L D of L D L^H. The lanes have the elements of a triangle, and every one
   works out the next pivot for itself. A reciprocal is quicker than that of a root, but has less
   range. */
template <class T, int SHARE>
struct NarrowCholesky {
    const Stretch<T> &a;
    Cursor<T> column;                /* from the step's diagonal on */
    int rows[SHARE], columns[SHARE]; /* of the lane's elements, or 0 */
    Real<T> pivot;

    FLAG_DEVICE explicit NarrowCholesky(const Stretch<T> &a) : a(a)
    {
        int i = lane() + 1, j = 1;
#pragma unroll
        for (int c = 0; c < SHARE; c++, i += WARP) {
            for (; i > a.below && j <= a.below; j++)
                i -= a.below - j;
            rows[c] = j <= a.below ? i : 0;
            columns[c] = j <= a.below ? j : 0;
        }
    }

    FLAG_DEVICE void go_to(int j)
    {
        column = Cursor<T>(&a.at(j, j), a.pitch());
        pivot = real(column[0]);
    }

    FLAG_DEVICE bool quick_step(bool stores)
    {
        using Keys = QuickSteps<T, 1>;
        stores &= leading_bits(pivot) - Keys::LEAST < Keys::MOST - Keys::LEAST;
        step(reciprocal(pivot), 1, stores);
        return stores;
    }

    FLAG_DEVICE bool careful_step(int)
    {
        const bool is_good = pivot > 0;
        const Real<T> scale = reciprocal_root(pivot);
        step(scale, scale, true);
        return is_good;
    }

    /* Subtracts the step's column times its adjoint, after those are multiplied by these. */
    FLAG_DEVICE void step(Real<T> left, Real<T> right, bool stores)
    {
        const auto updated = [&](T x, int i, int j) {
            return less_product(x, column[i] * left, column[j] * right);
        };
        const auto own = [&](int c) -> T & {
            return column[rows[c] + columns[c] * (a.pitch() - 1)];
        };
        pivot = real(updated(column[a.pitch()], 1, 1));
        T x[SHARE];
#pragma unroll
        for (int c = 0; c < SHARE; c++)
            x[c] = updated(own(c), rows[c], columns[c]);
        __syncwarp();
#pragma unroll
        for (int c = 0; c < SHARE; c++)
            if (stores & (rows[c] > 0))
                own(c) = x[c];
        column.advance();
        __syncwarp();
    }
};

/* Quick steps have no branch. From one that needs care on they store nothing, and say so. A careful
   step tells whether its pivot is good. */
template <class Narrow>
FLAG_DEVICE int take_steps(Narrow narrow)
{
    constexpr int QUICK_STEPS = 4, CAREFUL_STEPS = 8;
    const int end = narrow.a.steps;
    int bad = 0;
    for (int done = 0; done < end;) {
        narrow.go_to(done);
        for (bool goes = true; goes & (done + QUICK_STEPS <= end);)
#pragma unroll
            for (int s = 0; s < QUICK_STEPS; s++) {
                goes = narrow.quick_step(goes);
                done += goes;
            }
        narrow.go_to(done);
#pragma unroll 1
        for (int s = 0; s < CAREFUL_STEPS && done < end; s++, done++)
            if (!narrow.careful_step(done) && bad == 0)
                bad = done + 1;
    }
    return bad;
}

template <class T, flag_op_kind KIND, int SHARE = 1>
FLAG_DEVICE int by_least_share(const Stretch<T> &a, const flag_view &beside)
{
    if constexpr (SHARE < most_share<T>(KIND))
        if (share_of(KIND, a) > SHARE)
            return by_least_share<T, KIND, 2 * SHARE>(a, beside);
    if constexpr (KIND == OP_CHOL)
        return take_steps(NarrowCholesky<T, SHARE>(a));
    else
        return take_steps(NarrowLU<T, SHARE, KIND == OP_SOLVE>(a, beside));
}

/* Makes Cholesky's factor of what NarrowCholesky leaves. */
template <class T>
FLAG_DEVICE void take_roots(const Stretch<T> &a)
{
    const int across = blockDim.x / a.below, i = 1 + threadIdx.x % a.below;
    for (int j = threadIdx.x / a.below; j < a.steps && threadIdx.x < across * a.below; j += across)
        a.at(j + i, j) = a.at(j + i, j) * reciprocal_root(real(a.at(j, j)));
    __syncthreads();
    for (int j = threadIdx.x; j < a.steps; j += blockDim.x)
        a.at(j, j) = make<T>(sqrt(real(a.at(j, j))));
    __syncthreads();
}

/* The block calls this. Its first warp gets the first bad pivot's column from 1, or 0. For OP_LU
   `beside` takes the pivots. For OP_SOLVE it is the right-hand sides, which lie in shared memory
   with `below` spare rows, and are eliminated too. */
template <class T, flag_op_kind KIND>
FLAG_DEVICE int factor_narrow(const Stretch<T> &a, const flag_view &beside)
{
    const int bad = __shfl_sync(~0U, warp(), 0) == 0 ? by_least_share<T, KIND>(a, beside) : 0;
    __syncthreads();
    if constexpr (KIND == OP_CHOL)
        take_roots(a);
    return bad;
}

} // namespace flag
