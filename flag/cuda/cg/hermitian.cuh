/* The product of a Hermitian matrix or band with a vector, the BLAS's hemv or hbmv, which reads one
   triangle once.

   A warp takes a tile at a time, two rows to a lane, and a chunk of its columns in registers. Each
   element serves both its row and its column. A tile's two results go to columns of Q of their own,
   chosen by its distance from the diagonal, so that they can be added in a fixed order. */
#pragma once

#include "backend/cg.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

static_assert(CG_TILE == 2 * WARP);

/* The tiles on and below the diagonal that a band reaches, down one column after another. */
struct Tiling {
    FLAG_Dim order, depth;

    __host__ __device__ explicit Tiling(const flag_cg_op &op)
        : order(pieces(op.r.m, CG_TILE)), depth(flag_min(flag_cg_depth(op.width), order - 1))
    {
    }

    __host__ __device__ FLAG_Dim count() const
    {
        return order * (depth + 1) - depth * (depth + 1) / 2;
    }

    /* The last `depth` columns form a triangle, which is counted from its tip. */
    FLAG_DEVICE void locate(FLAG_Dim tile, FLAG_Dim &column, int &distance) const
    {
        if (tile < (order - depth) * (depth + 1)) {
            column = tile / (depth + 1);
            distance = tile - column * (depth + 1);
        } else {
            const FLAG_Dim back = count() - 1 - tile;
            const FLAG_Dim shorter = FLAG_Dim(sqrt(double(8 * back + 1)) - 1) / 2;
            column = order - 1 - shorter;
            distance = shorter - (back - shorter * (shorter + 1) / 2);
        }
    }
};

/* The real numbers in a row of a chunk. */
constexpr int CHUNK_PARTS = WARP / 2;

/* Lanes k and 16 + k get the sum of part k over the warp. Each round halves what a lane holds. */
FLAG_DEVICE double sum_each_part(double (&parts)[CHUNK_PARTS])
{
#pragma unroll
    for (int half = CHUNK_PARTS / 2; half > 0; half /= 2) {
        const bool upper = lane() & half;
#pragma unroll
        for (int k = 0; k < CHUNK_PARTS / 2; k++)
            if (k < half)
                parts[k] = (upper ? parts[k + half] : parts[k]) +
                           from_lane(upper ? parts[k] : parts[k + half], lane() ^ half);
    }
    return parts[0] + from_lane(parts[0], lane() ^ CHUNK_PARTS);
}

template <class T>
class HermitianProduct
{
    using W = Wide<T>;
    using Real = std::conditional_t<sizeof(T) == PARTS<T> * sizeof(float), float, double>;
    static constexpr int CHUNK = CHUNK_PARTS / PARTS<T>;

    const flag_cg_op &op;
    const Tiling tiling;

    FLAG_DEVICE T *partial(bool of_column, int distance) const
    {
        return &element<T>(op.Q, 0, of_column * (tiling.depth + 1) + distance);
    }

    /* Takes the tile at (top, left) of the stored triangle `a`, whose elements lie from `least` to
       `most` rows below the diagonal. Gives this lane's share of half of its term in v^H A v. */
    FLAG_DEVICE double take(const flag_view &a, FLAG_Dim top, FLAG_Dim left, int least, int most,
                            const T *v, T *for_rows, T *for_columns) const
    {
        const int rows = flag_min(a.m - top, CG_TILE), columns = flag_min(a.n - left, CG_TILE);
        W by_row[2], by_column[2], sums[2] = {};
#pragma unroll
        for (int h = 0, i = lane(); h < 2; h++, i += WARP) {
            by_row[h] = i < rows ? widen(v[top + i]) : W{};
            by_column[h] = i < columns ? widen(v[left + i]) : W{};
        }
        const T *next = &element<T>(a, top + lane(), left);
        const int below = int(top - left) + lane();

#pragma unroll 1
        for (int first = 0; first < columns; first += CHUNK) {
            T held[CHUNK][2];
#pragma unroll
            for (int c = 0; c < CHUNK; c++, next += a.cs) {
#pragma unroll
                for (int h = 0; h < 2; h++) {
                    const int offset = below + h * WARP - first - c;
                    const bool exists = lane() + h * WARP < rows && first + c < columns &&
                                        offset >= least && offset <= most;
                    held[c][h] = exists ? next[h * WARP * a.rs] : T{};
                }
            }
            const W across = first < WARP ? by_column[0] : by_column[1];
            double parts[CHUNK_PARTS];
#pragma unroll
            for (int c = 0; c < CHUNK; c++) {
                const W factor = from_lane(across, (first + c) % WARP);
                W sum = {};
#pragma unroll
                for (int h = 0; h < 2; h++) {
                    W x = conj_if(a.conj, widen(held[c][h]));
                    if (below + h * WARP == first + c) /* the diagonal is in both results */
                        x = make<W>(0.5 * real(x));
                    sums[h] = plus_dot(sums[h], conj_if(true, x), factor);
                    sum = plus_dot(sum, x, by_row[h]);
                }
                parts[c * PARTS<T> + PARTS<T> - 1] = imag(sum);
                parts[c * PARTS<T>] = real(sum);
            }
            const double part = sum_each_part(parts);
            if (lane() < min(CHUNK, columns - first) * PARTS<T>)
                reinterpret_cast<Real *>(for_columns + left + first)[lane()] = part;
        }
#pragma unroll
        for (int h = 0, i = lane(); h < 2; h++, i += WARP)
            if (i < rows)
                for_rows[top + i] = narrow<T>(sums[h]);
        return real(plus_dot(plus_dot(W{}, by_row[0], sums[0]), by_row[1], sums[1]));
    }

public:
    FLAG_DEVICE explicit HermitianProduct(const flag_cg_op &op) : op(op), tiling(op)
    {
    }

    /* By the whole grid. Gives this thread's share of v^H A v. A lower triangle that is stored by
       rows is read as the upper one, so that the lanes always go along memory. */
    FLAG_DEVICE double multiply(const T *v) const
    {
        const bool upper = runs_along_rows(op.A);
        const flag_view a = upper ? flag_conj_if(true, flag_transposed(op.A)) : op.A;
        const int width = flag_min(op.width, INT_MAX);
        double share = 0.0;
        for (FLAG_Dim tile = warp() * gridDim.x + blockIdx.x; tile < tiling.count();
             tile += gridDim.x * (blockDim.x / WARP)) {
            FLAG_Dim column;
            int distance;
            tiling.locate(tile, column, distance);
            const FLAG_Dim near = column * CG_TILE, far = near + FLAG_Dim(distance) * CG_TILE;
            share +=
                take(a, upper ? near : far, upper ? far : near, upper ? -width : 0,
                     upper ? 0 : width, v, partial(upper, distance), partial(!upper, distance));
        }
        return 2 * share;
    }

    /* After a barrier: the sum of every `stride`-th partial result for row i, from `first` on. */
    FLAG_DEVICE W gather(FLAG_Dim i, int first, int stride) const
    {
        const FLAG_Dim tile = i / CG_TILE;
        const int before = flag_min(tile, tiling.depth) + 1;
        const int count = before + flag_min(tiling.order - 1 - tile, tiling.depth) + 1;
        W sum = {};
#pragma unroll 4
        for (int k = first; k < count; k += stride)
            sum = sum + widen(partial(k >= before, k >= before ? k - before : k)[i]);
        return sum;
    }
};

} // namespace flag
