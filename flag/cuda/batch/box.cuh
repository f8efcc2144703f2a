/* The elements of a batch, cut into boxes of rows, columns and members. A box holds long runs of
   memory in each of two layouts, so a block can go through it in the order of either. The rows of a
   narrow band are counted from its upper edge. */
#pragma once

#include "backend/band_shape.h"
#include "backend/layout.h"
#include "cuda/common/divisor.cuh"
#include "cuda/common/kernel.cuh"

namespace flag
{

/* A box is cut for so many threads. Where its sides do not divide evenly, it takes up to twice
 * that. */
constexpr int BOX_THREADS = 128;

/* A way through a box. The threads take a slab of it in some order of the axes, and then move on
   together along one of them. */
struct Walk {
    int side[AXES], threads; /* of the slab */
    int move[AXES];
    Divisor by_step[AXES], by_lap[AXES], by_move;
};

struct Boxes {
    int side[AXES];
    unsigned along[AXES]; /* how many boxes there are */
    FLAG_Dim size[AXES];
    FLAG_Dim m;
    flag_widths widths;
    bool follow_band, are_whole; /* the second if every element of a member counts */
    Walk of_a, of_c;

    int elements() const
    {
        return side[0] * side[1] * side[2];
    }

    FLAG_Dim count() const
    {
        return FLAG_Dim(along[0]) * along[1] * along[2];
    }

    int threads() const
    {
        return pieces(flag_max(of_a.threads, of_c.threads), WARP) * WARP;
    }
};

/* This block's: its first element, as a place on each axis. */
struct Box {
    FLAG_Dim first[AXES];

    FLAG_DEVICE explicit Box(const Boxes &boxes)
    {
        const unsigned rest = blockIdx.x / boxes.along[0], last = rest / boxes.along[1];
        const unsigned number[AXES] = {blockIdx.x - rest * boxes.along[0],
                                       rest - last * boxes.along[1], last};
#pragma unroll
        for (int d = 0; d < AXES; d++)
            first[d] = uint64_t(number[d]) * unsigned(boxes.side[d]);
    }
};

/* This thread's elements on a walk. Element q is (i + q di, j + q dj) of member k + q dk. */
template <int MOVES>
struct Path {
    int x[AXES]; /* where it starts in the box */
    FLAG_Dim i, j, k;
    int di, dj, dk;
    unsigned counts = 0; /* a bit for each element that the operation covers */

    FLAG_DEVICE Path(const Boxes &boxes, const Box &box, const Walk &walk)
    {
        const int t = threadIdx.x;
        int left[AXES];
#pragma unroll
        for (int d = 0; d < AXES; d++) {
            x[d] = walk.by_step[d].into(t) - walk.by_lap[d].into(t) * walk.side[d];
            left[d] = int(flag_min(boxes.side[d], boxes.size[d] - box.first[d])) - x[d];
        }
        j = box.first[1] + x[1], k = box.first[2] + x[2];
        i = box.first[0] + x[0] + (boxes.follow_band ? j - boxes.widths.ku : 0);
        dj = walk.move[1], dk = walk.move[2];
        di = walk.move[0] + (boxes.follow_band ? dj : 0);
        if (t >= walk.threads || min(left[0], min(left[1], left[2])) <= 0)
            return;

        /* The elements lie on a straight line, so all count if the two at its ends do. */
        const int move = walk.move[0] + dj + dk;
        const int end = dj != 0 ? left[1] : dk != 0 ? left[2] : left[0];
        const auto is_covered = [&](int q) {
            const FLAG_Dim row = i + q * di, below = row - (j + q * dj);
            return row >= 0 && row < boxes.m && below <= boxes.widths.kl &&
                   -below <= boxes.widths.ku;
        };
        const int moves = min(MOVES, walk.by_move.into(end + move - 1));
        if (boxes.are_whole || (is_covered(0) && is_covered(moves - 1))) {
            counts = (1U << moves) - 1;
            return;
        }
#pragma unroll 1
        for (int q = 0; q < moves; q++)
            counts |= is_covered(q) << q;
    }

    FLAG_DEVICE bool has(int q) const
    {
        return counts >> q & 1;
    }

    /* In elements of v: where the path starts, and its stride. */
    FLAG_DEVICE FLAG_Dim start_in(const flag_view &v) const
    {
        return i * v.rs + j * v.cs + k * v.ms;
    }

    FLAG_DEVICE FLAG_Dim stride_in(const flag_view &v) const
    {
        return unsigned(di) * v.rs + unsigned(dj) * v.cs + unsigned(dk) * v.ms;
    }
};

/* Lengthens the box along these axes in turn, until it has runs of `run` elements in their order,
   or `most` elements in all. A run that is cut ends on a sector. */
inline void lengthen(Boxes &boxes, flag_order order, int run, int most)
{
    constexpr int SECTOR = 8;
    for (const int d : order.axis) {
        const int others = boxes.elements() / boxes.side[d];
        FLAG_Dim side = flag_min(most / others, run);
        if (side > SECTOR && side < boxes.size[d])
            side -= side % SECTOR;
        boxes.side[d] = flag_max(boxes.side[d], flag_min(side, boxes.size[d]));
        run = pieces(run, boxes.side[d]);
    }
}

/* It moves along the outermost axis that is long enough, or else along the longest. */
inline Walk walk_in(const Boxes &boxes, flag_order order, int moves)
{
    int axis = order.axis[0];
    for (const int d : order.axis)
        if (boxes.side[d] >= flag_min(moves, boxes.side[axis]))
            axis = d;
    Walk walk = {};
    walk.move[axis] = pieces(boxes.side[axis], moves);
    walk.by_move = Divisor(walk.move[axis]);
    walk.threads = 1;
    for (const int d : order.axis) {
        walk.side[d] = d == axis ? walk.move[d] : boxes.side[d];
        walk.by_step[d] = Divisor(walk.threads);
        walk.threads *= walk.side[d];
        walk.by_lap[d] = Divisor(walk.threads);
    }
    return walk;
}

/* For an element-wise operation, whose threads take up to so many elements each. */
inline Boxes boxes_for(const flag_op &op, int moves)
{
    const int most = moves * BOX_THREADS;
    Boxes boxes = {};
    boxes.m = op.c.m;
    boxes.are_whole = !op.banded && op.region == REGION_ALL;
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
    boxes.side[0] = boxes.side[1] = boxes.side[2] = 1;
    lengthen(boxes, of_c, WARP, most);
    lengthen(boxes, of_a, WARP, most);
    lengthen(boxes, of_c, most, most);
    for (int d = 0; d < AXES; d++)
        boxes.along[d] = pieces(boxes.size[d], boxes.side[d]);
    boxes.of_a = walk_in(boxes, of_a, moves);
    boxes.of_c = walk_in(boxes, of_c, moves);
    return boxes;
}

} // namespace flag
