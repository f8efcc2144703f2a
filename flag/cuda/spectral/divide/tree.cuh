/* The tree of divide and conquer, for all members of a batch. Each level halves the parts of the
   one above, down to leaves that a warp can solve. The vectors of each part are a diagonal block of
   the result. */
#pragma once

#include "merge.cuh"

namespace flag::divide
{

constexpr int LEAF = WARP;

/* The threads of a block whose lanes share columns. With more such blocks on a multiprocessor, they
   would lack the registers to work ahead. */
constexpr int COLUMN_THREADS = 128, COLUMN_BLOCKS = 8;

/* Element (i, j) of member k of a real view. */
FLAG_DEVICE double load_real(const flag_view &v, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j = 0)
{
    const FLAG_Dim at = k * v.ms + i * v.rs + j * v.cs;
    return v.type == FLAG_FLOAT ? static_cast<float *>(v.data)[at]
                                : static_cast<double *>(v.data)[at];
}

FLAG_DEVICE void store_real(const flag_view &v, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j, double x)
{
    const FLAG_Dim at = k * v.ms + i * v.rs + j * v.cs;
    if (v.type == FLAG_FLOAT)
        static_cast<float *>(v.data)[at] = float(x);
    else
        static_cast<double *>(v.data)[at] = x;
}

/* Some neighbouring columns of a member. A merge has `left` of them from its first half. */
struct Part {
    FLAG_Dim member;
    int first, size, left;
};

/* One level of the tree, whose root has the depth 0. Its parts are numbered member by member. */
struct Level {
    flag_view d, e, vectors[2]; /* by Side */
    int sides;                  /* 2 for a bidiagonal matrix */
    int n, depth;
    Columns columns;
    Tally *tallies;
    double *scales; /* of the members, or 0 for one that is not finite and so solved as zeros */

    __host__ __device__ FLAG_Dim parts() const
    {
        return flag_member_count(d) << depth;
    }

    __host__ __device__ int largest_part() const
    {
        return ((n - 1) >> depth) + 1;
    }

    FLAG_DEVICE Part part(FLAG_Dim number) const
    {
        const FLAG_Dim k = number & ((1 << depth) - 1);
        const int first = k * n >> depth;
        return {number >> depth, first, int((k + 1) * n >> depth) - first,
                int((2 * k + 1) * n >> (depth + 1)) - first};
    }

    FLAG_DEVICE Merge merge(Part p, Tally tally) const
    {
        return {columns.from(p.member * n + p.first), tally, p.size, p.left};
    }

    FLAG_DEVICE Merge merge(FLAG_Dim number) const
    {
        return merge(part(number), tallies[number]);
    }

    FLAG_DEVICE double epsilon() const
    {
        return d.type == FLAG_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    }

    /* Where the result has the column that is number `place` in a part. Singular values descend. */
    FLAG_DEVICE int column_at(Part p, int place) const
    {
        return sides == 2 && depth == 0 ? n - 1 - place : p.first + place;
    }

    /* Element i of d or e times the member's scale, or 0 beyond its ends. */
    FLAG_DEVICE static double scaled(const flag_view &v, FLAG_Dim member, int i, double scale)
    {
        return scale != 0 && i >= 0 && i < v.m ? load_real(v, member, i) * scale : 0.0;
    }

    /* How many share a column: enough to fill a GPU and to keep their loops short. */
    Lanes lanes(int least) const
    {
        constexpr int FILLING_THREADS = 1 << 17, SHORTEST_LOOP = 8, LONGEST_LOOP = 32;
        const FLAG_Dim columns = flag_member_count(d) * n;
        int count = least;
        while (count < WARP && count * SHORTEST_LOOP < largest_part() &&
               (count * columns < FILLING_THREADS || count * LONGEST_LOOP < largest_part()))
            count *= 2;
        return {count};
    }
};

/* How a launch deals out columns: to some lanes each, in `blocks` for each of its items. */
struct Deal {
    Lanes lanes;
    unsigned blocks;

    Deal(Lanes lanes, int columns)
        : lanes(lanes), blocks(pieces(columns, COLUMN_THREADS / lanes.count))
    {
    }

    FLAG_DEVICE unsigned item() const
    {
        return blockIdx.x / blocks;
    }

    FLAG_DEVICE int column() const
    {
        return (blockIdx.x % blocks * COLUMN_THREADS + threadIdx.x) / lanes.count;
    }
};

/* Calls f with whether the poles are squared, as a type. */
template <class F>
FLAG_Error with_poles(const Level &level, F f)
{
    return level.sides == 2 ? f(std::true_type{}) : f(std::false_type{});
}

/* leaves.cu: the values and vectors of the lowest level */
FLAG_Error solve_leaves(flag_device *device, const Level &level);

/* values.cu: the members' scales; the steps of merge.cuh; d := the values, with the status */
FLAG_Error find_scales(flag_device *device, const Level &root);
FLAG_Error merge_values(flag_device *device, const Level &level);
FLAG_Error deliver_values(flag_device *device, const Level &root, const flag_op &op);

/* vectors.cu: the products with the mixers, in the room that the second asks for */
FLAG_Error merge_vectors(flag_device *device, const Level &level, void *room);
size_t room_for_vectors(const Level &level);

} // namespace flag::divide
