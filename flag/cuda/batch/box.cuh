/* The elements of a batch, cut into boxes of rows, columns and members. A box holds long runs of
   memory in each of two layouts, so a block can go through it in the order of either. The rows of a
   narrow band are counted from its upper edge. */
#pragma once

#include "backend/band_shape.h"
#include "backend/layout.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

/* Divides a number below 2^15 by another. */
struct Divisor {
    unsigned reciprocal;

    Divisor() = default;
    explicit Divisor(unsigned d) : reciprocal(((1U << 31) + d - 1) / d)
    {
    }

    FLAG_DEVICE int into(int x) const
    {
        return __umulhi(2 * x, reciprocal);
    }
};

/* A numbering of the elements of a box. */
struct Walk {
    int step[AXES];
    Divisor by_step[AXES], by_lap[AXES];
};

struct Boxes {
    int side[AXES], elements;
    unsigned along[AXES]; /* how many boxes there are */
    FLAG_Dim size[AXES];
    FLAG_Dim m;
    flag_widths widths;
    bool follow_band;
    Walk of_a, of_c;

    FLAG_Dim count() const
    {
        return FLAG_Dim(along[0]) * along[1] * along[2];
    }
};

/* An element, by its place in a box. */
struct Spot {
    int x[AXES];

    FLAG_DEVICE Spot(const Boxes &boxes, const Walk &walk, int e)
    {
#pragma unroll
        for (int d = 0; d < AXES; d++)
            x[d] = walk.by_step[d].into(e) - walk.by_lap[d].into(e) * boxes.side[d];
    }

    FLAG_DEVICE int number_in(const Walk &walk) const
    {
        return x[0] * walk.step[0] + x[1] * walk.step[1] + x[2] * walk.step[2];
    }
};

/* This block's. */
struct Box {
    FLAG_Dim i, j, k; /* of its first element */
    int side[AXES];

    /* The rows of the matrix, and the diagonals that count, from that element */
    int top, bottom, kl, ku;
    int shear;

    FLAG_DEVICE explicit Box(const Boxes &boxes) : shear(boxes.follow_band)
    {
        const unsigned rest = blockIdx.x / boxes.along[0], last = rest / boxes.along[1];
        const unsigned number[AXES] = {blockIdx.x - rest * boxes.along[0],
                                       rest - last * boxes.along[1], last};
        FLAG_Dim first[AXES];
#pragma unroll
        for (int d = 0; d < AXES; d++) {
            first[d] = FLAG_Dim(number[d]) * boxes.side[d];
            side[d] = flag_min(boxes.side[d], boxes.size[d] - first[d]);
        }
        j = first[1], k = first[2];
        i = shear ? first[0] + j - boxes.widths.ku : first[0];
        const auto near = [](FLAG_Dim x) { return int(flag_max(-INT_MAX, flag_min(x, INT_MAX))); };
        top = near(-i), bottom = near(boxes.m - i);
        kl = near(boxes.widths.kl - (i - j)), ku = near(boxes.widths.ku + (i - j));
    }

    FLAG_DEVICE int row_of(const Spot &s) const
    {
        return s.x[0] + shear * s.x[1];
    }

    FLAG_DEVICE bool holds(const Spot &s) const
    {
        const int row = row_of(s);
        return s.x[0] < side[0] && s.x[1] < side[1] && s.x[2] < side[2] && row >= top &&
               row < bottom && row - s.x[1] <= kl && s.x[1] - row <= ku;
    }

    template <class T>
    FLAG_DEVICE T *corner_in(const flag_view &v) const
    {
        return static_cast<T *>(v.data) + (i * v.rs + j * v.cs + k * v.ms);
    }

    FLAG_DEVICE FLAG_Dim offset_in(const flag_view &v, const Spot &s) const
    {
        return v.rs * unsigned(row_of(s)) + v.cs * unsigned(s.x[1]) + v.ms * unsigned(s.x[2]);
    }
};

/* Lengthens the box along these axes in turn, until it has runs of `run` elements in their order,
   or `most` elements in all. A run that is cut ends on a sector. */
inline void lengthen(Boxes &boxes, flag_order order, int run, int most)
{
    constexpr int SECTOR = 8;
    for (const int d : order.axis) {
        const int others = boxes.elements / boxes.side[d];
        FLAG_Dim side = flag_min(most / others, run);
        if (side > SECTOR && side < boxes.size[d])
            side -= side % SECTOR;
        boxes.side[d] = flag_max(boxes.side[d], flag_min(side, boxes.size[d]));
        boxes.elements = others * boxes.side[d];
        run = pieces(run, boxes.side[d]);
    }
}

inline Walk walk_in(const Boxes &boxes, flag_order order)
{
    Walk walk = {};
    int step = 1;
    for (const int d : order.axis) {
        walk.step[d] = step;
        walk.by_step[d] = Divisor(step);
        step *= boxes.side[d];
        walk.by_lap[d] = Divisor(step);
    }
    return walk;
}

/* For an element-wise operation, with at most `most` elements in a box. */
inline Boxes boxes_for(const flag_op &op, int most)
{
    Boxes boxes = {};
    boxes.m = op.c.m;
    boxes.widths = flag_mapped_widths(&op);
    const FLAG_Dim diagonals = flag_max(boxes.widths.kl + boxes.widths.ku + 1, 1);
    boxes.follow_band = op.banded && diagonals < op.c.m;

    const auto order_of = [&](const flag_view &v) {
        flag_axes axes = flag_axes_of(v);
        axes.stride[1] += boxes.follow_band ? v.rs : 0;
        return flag_order_of(axes);
    };
    const flag_order of_c = order_of(op.c), of_a = op.a.data != nullptr ? order_of(op.a) : of_c;
    boxes.size[0] = boxes.follow_band ? diagonals : op.c.m;
    boxes.size[1] = op.c.n;
    boxes.size[2] = op.c.count;
    boxes.side[0] = boxes.side[1] = boxes.side[2] = boxes.elements = 1;
    lengthen(boxes, of_c, WARP, most);
    lengthen(boxes, of_a, WARP, most);
    lengthen(boxes, of_c, most, most);
    for (int d = 0; d < AXES; d++)
        boxes.along[d] = pieces(boxes.size[d], boxes.side[d]);
    boxes.of_a = walk_in(boxes, of_a);
    boxes.of_c = walk_in(boxes, of_c);
    return boxes;
}

} // namespace flag
