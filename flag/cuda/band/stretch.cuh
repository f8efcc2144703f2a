/* A stretch of a band's columns in shared memory, in band storage. */
#pragma once

#include "cuda/common/async_copy.cuh"

namespace flag
{

/* The diagonals of the factors, and the columns beyond its own that a step reaches. */
struct Extent {
    int below, above, beside;

    /* Of a factorization, a whole solve, or a sweep with a lower band */
    __host__ __device__ explicit Extent(const flag_op &op) : below(op.kl), above(0)
    {
        if (op.kind == OP_LU || op.kind == OP_QR)
            above = flag_min(op.kl + op.ku, op.c.n - 1);
        else if (op.kind == OP_SOLVE)
            above = op.kl + op.ku;
        beside = op.kind == OP_CHOL ? below : above;
    }

    __host__ __device__ int height() const
    {
        return below + 1 + above;
    }

    /* The room of a column. It is even, so that a row meets every bank. */
    __host__ __device__ int pitch() const
    {
        return (height() + 1) & ~1;
    }
};

/* It has the columns of `steps` steps from `left` on, and those that they reach. Indices count from
   its first diagonal element, and run backwards in memory if WAY is -1. Rows below the matrix hold
   zeros. */
template <class T, int WAY = 1>
struct Stretch : Extent {
    T *data;
    FLAG_Dim left;
    int steps, rows, columns;
    int first_row = 0; /* those above belong to earlier stretches */

    FLAG_DEVICE Stretch(Extent extent, const flag_view &a, T *room, FLAG_Dim left, int most_steps)
        : Extent(extent), data(room + above), left(left),
          steps(flag_max(flag_min(most_steps, flag_min(a.m, a.n) - left), 0)),
          rows(flag_min(steps + below, a.m - left)), columns(flag_min(steps + beside, a.n - left))
    {
    }

    /* A whole square matrix */
    FLAG_DEVICE Stretch(Extent extent, T *first, int n)
        : Extent(extent), data(first), left(0), steps(n), rows(n), columns(n)
    {
    }

    FLAG_DEVICE T &at(int i, int j) const
    {
        return data[WAY * (i + j * (pitch() - 1))];
    }

    FLAG_DEVICE bool holds(int i, int j) const
    {
        return (unsigned(i - j + above) < unsigned(height())) & (j < columns);
    }

    FLAG_DEVICE T get(int i, int j) const
    {
        return holds(i, j) ? at(i, j) : T{};
    }

    FLAG_DEVICE void put(int i, int j, T x) const
    {
        if (holds(i, j))
            at(i, j) = x;
    }

    /* What is left after some steps. */
    FLAG_DEVICE Stretch after(int done) const
    {
        Stretch rest = *this;
        rest.data += WAY * done * pitch();
        rest.left += done;
        rest.steps -= done;
        rest.rows -= done;
        rest.columns -= done;
        return rest;
    }

    /* A whole square matrix read backwards, so that its upper triangle is the lower. */
    FLAG_DEVICE Stretch<T, -WAY> reversed() const
    {
        Stretch<T, -WAY> other(*this, &at(steps - 1, steps - 1), steps);
        other.below = above;
        other.above = below;
        return other;
    }

    /* The block calls these together. Each ends with a barrier. From column `fresh` on, the
       diagonals above `ku` start as zeros. */
    FLAG_DEVICE void load(const flag_view &a, int ku = 0, int fresh = 0) const
    {
        T *const corner = &element<T>(a, left, left);
        for_each([&](int i, int j) {
            const bool exists = i >= first_row && i < rows && (j - i <= ku || j < fresh);
            copy_async<sizeof(T)>(&at(i, j), exists ? corner + i * a.rs + j * a.cs : corner,
                                  exists);
        });
        commit_copies();
        await_copies<0>();
    }

    /* The rows and columns of the steps, and `with_rest` their Schur complement too. */
    FLAG_DEVICE void store(const flag_view &a, bool with_rest) const
    {
        T *const corner = &element<T>(a, left, left);
        for_each([&](int i, int j) {
            if (i >= first_row && i < rows && (with_rest || min(i, j) < steps))
                corner[i * a.rs + j * a.cs] = at(i, j);
        });
        __syncthreads();
    }

private:
    /* Deals out the elements in the order of their storage. */
    template <class F>
    FLAG_DEVICE void for_each(F f) const
    {
        const int across = blockDim.x / height(), down = blockDim.x % height();
        int j = threadIdx.x / height(), place = threadIdx.x % height();
#pragma unroll 4
        for (int e = threadIdx.x; e < columns * height(); e += blockDim.x) {
            f(j + place - above, j);
            const bool wraps = place + down >= height();
            place += wraps ? down - height() : down;
            j += across + wraps;
        }
    }
};

/* The size by which LAPACK chooses pivots */
template <class T>
FLAG_DEVICE Real<T> size_of(T x)
{
    return is_complex<T> ? fabs(real(x)) + fabs(imag(x)) : fabs(real(x));
}

/* A warp holds some rows of a stretch in registers. This is the number of a lane's qth. */
FLAG_DEVICE int slot(int q)
{
    return q * WARP + lane();
}

/* The element in that slot, in every lane. */
template <class V, int ROWS>
FLAG_DEVICE V from_slot(const V (&column)[ROWS], int from)
{
    V own = column[0];
#pragma unroll
    for (int q = 1; q < ROWS; q++)
        own = from >= q * WARP ? column[q] : own;
    if constexpr (std::is_same_v<V, int>)
        return __shfl_sync(~0U, own, from);
    else
        return from_lane(own, from);
}

/* The same sweep with a lower band. */
inline flag_op as_lower_sweep(const flag_op &op)
{
    flag_op sweep = op.kind == OP_TRSM ? as_lower_solve(op) : op;
    sweep.kl = op.kl + op.ku;
    return sweep;
}

inline size_t most_shared_bytes(const flag_device *device)
{
    return flag_gpu_runs_as_hopper(device) ? size_t(HOPPER_SHARED_BYTES)
                                           : size_t(PORTABLE_SHARED_BYTES);
}

} // namespace flag
