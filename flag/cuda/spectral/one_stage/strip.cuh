/* A block's strip of rows of a matrix in memory, and its products with vectors.

   A group has a thread for each row, and the groups take the columns in turn, from the last. The
   first turns stay in shared memory. Products go through the others down and up alternately, and so
   start with what the L2 cache still has.

   If the matrix is Hermitian, the part right of the diagonal comes from the transpose. The threads
   take other places for it, so that a warp again reads adjacent elements. */
#pragma once

#include "cuda/common/kernel.cuh"

namespace flag::one_stage
{

constexpr int STRIP_THREADS = 1024;

struct Strips {
    int rows, groups;
    int sides; /* 2 for a Hermitian matrix in its lower triangle, and otherwise 1 */
    int kept;  /* turns */

    /* It is odd, to keep the banks apart. */
    __host__ __device__ int parts_stride() const
    {
        return sides * groups | 1;
    }

    FLAG_DEVICE int top() const
    {
        return blockIdx.x * rows;
    }

    /* The block's, in a matrix with m */
    FLAG_DEVICE int rows_of(int m) const
    {
        return max(min(rows, m - top()), 0);
    }

    __host__ __device__ int shared_elements() const
    {
        return rows * parts_stride() + kept * STRIP_THREADS;
    }
};

template <class T>
struct Strip {
    const flag_view &a;
    const Strips &strips;
    T *const parts; /* of the product, from each thread; the kept elements follow */
    const int n = a.n, top = strips.top(), rows = strips.rows_of(a.m);

    FLAG_DEVICE T *end() const
    {
        return parts + strips.shared_elements();
    }

    FLAG_DEVICE bool is_hermitian() const
    {
        return strips.sides == 2;
    }

    FLAG_DEVICE T given(int i, int j) const
    {
        const bool is_mirrored = is_hermitian() && j > i;
        const T x = is_mirrored ? element<T>(a, j, i) : element<T>(a, i, j);
        return is_hermitian() && i == j ? make<T>(real(x)) : conj_if(is_mirrored, x);
    }

    FLAG_DEVICE void load() const
    {
        const Seat seat = seat_on(0);
        if (is_taken(seat))
#pragma unroll 4
            for (int k = 0; k < strips.kept; k++)
                kept(k) = given(top + seat.row, column(seat, k));
    }

    /* The product of the columns after j with those elements of x, in the rows from `from` on.
       A barrier must follow. */
    FLAG_DEVICE void multiply(int j, const T *x, int from = 0) const
    {
        const bool is_down = j % 2 == 0;
        for (int turn = 0; turn < strips.sides; turn++) {
            const int side = is_down ? strips.sides - 1 - turn : turn;
            const Seat seat = seat_on(side);
            if (is_taken(seat) && top + seat.row >= from)
                parts[seat.row * strips.parts_stride() + side * strips.groups + seat.group] =
                    part_on(side, seat, is_down, j, x);
        }
    }

    /* The sum of this over a warp is that product in row i of the strip. */
    FLAG_DEVICE T lanes_part(int i) const
    {
        T sum = {};
        for (int g = lane(); g < strips.sides * strips.groups; g += WARP)
            sum = sum + parts[i * strips.parts_stride() + g];
        return sum;
    }

private:
    struct Seat {
        int row, group;
    };

    FLAG_DEVICE Seat seat_on(int side) const
    {
        const int thread = threadIdx.x;
        return runs_along_rows(a) == (side == 0)
                   ? Seat{thread / strips.groups, thread % strips.groups}
                   : Seat{thread % strips.rows, thread / strips.rows};
    }

    FLAG_DEVICE bool is_taken(Seat seat) const
    {
        return seat.row < rows && seat.group < strips.groups;
    }

    FLAG_DEVICE int column(Seat seat, int turn) const
    {
        return n - 1 - seat.group - turn * strips.groups;
    }

    /* The first turn that is neither kept nor after column j */
    FLAG_DEVICE int turn_at(Seat seat, int j) const
    {
        return max((column(seat, 0) - j + strips.groups - 1) / strips.groups, strips.kept);
    }

    FLAG_DEVICE T &kept(int turn) const
    {
        return parts[strips.rows * strips.parts_stride() + turn * STRIP_THREADS + threadIdx.x];
    }

    /* The last loads are under way while the kept elements take their turns. */
    FLAG_DEVICE T part_on(int side, Seat seat, bool is_down, int j, const T *x) const
    {
        constexpr int IN_FLIGHT = 64 / sizeof(T);
        const int i = top + seat.row;
        const int from = is_hermitian() && side == 0 ? turn_at(seat, i) : strips.kept;
        const int end = turn_at(seat, side == 0 ? j : max(i, j));
        const int hop = is_down ? -strips.groups : strips.groups;
        const FLAG_Dim leap = hop * (side == 0 ? a.cs : a.rs);
        int c = column(seat, is_down ? from : end - 1), left = end - from;
        const T *next = side == 0 ? &element<T>(a, i, c) : &element<T>(a, c, i);

        T sum = {}, elements[IN_FLIGHT];
        const auto add = [&](T element) {
            if (is_hermitian() && c == i)
                element = make<T>(real(element));
            sum = plus_multiple(sum, conj_if(side == 1, element), x[c]);
            c += hop;
        };
        for (; left > IN_FLIGHT; left -= IN_FLIGHT) {
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++, next += leap)
                elements[k] = *next;
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++)
                add(elements[k]);
        }
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++, next += leap)
            elements[k] = k < left ? *next : T{};
        if (side == 0)
#pragma unroll 4
            for (int k = 0; k < strips.kept; k++)
                sum = plus_multiple(sum, kept(k), x[column(seat, k)]);
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            if (k < left)
                add(elements[k]);
        return sum;
    }
};

} // namespace flag::one_stage
