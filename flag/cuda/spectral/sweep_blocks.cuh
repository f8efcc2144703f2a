/* The reflectors of a chase with 32 diagonals, as blocks for the tensor cores.

   Those at one place in 8 consecutive sweeps form a parallelogram V within 40 rows, or 5 tiles of
   8 x 8. Their product is I - Y V^H, and Y has the same tiles. A pass is 12 such groups of sweeps,
   and its step p is their blocks at place p. These lie a tile apart, in a window of 16 tiles.

   For Q the passes run backwards, each slides its window down the rows, and a step takes its blocks
   from the bottom up. Q^H has the opposite order, which is the same with the rows upside down. */
#pragma once

#include "cuda/common/kernel.cuh"

namespace flag::sweeps
{

constexpr int SIDE = 8; /* of a tile */
constexpr int BANDWIDTH = 32, SLIDE = BANDWIDTH / SIDE, BLOCK_TILES = SLIDE + 1;
constexpr int GROUPS = 12, PASS = GROUPS * SIDE, WINDOW = GROUPS + SLIDE;

/* A tile is a right operand of held.cuh for each part of the numbers. Place 2 q + h of a held tile
   is its row q + 4 h. */
template <int PARTS>
struct Block {
    double2 v[BLOCK_TILES][PARTS][WARP]; /* conj(V) */
    double2 y[BLOCK_TILES][PARTS][WARP]; /* -Y^T */
};

/* Passes count from the first sweep, and their steps in the order of their use. */
struct Plan {
    int rows, passes;
    bool is_adjoint;

    __host__ __device__ int steps(int pass) const
    {
        return int(pieces(rows - 1 - pass * PASS, BANDWIDTH));
    }
    __host__ __device__ FLAG_Dim steps_before(int pass) const
    {
        return FLAG_Dim(pass) * (steps(0) + steps(pass - 1)) / 2;
    }
    FLAG_DEVICE int direction() const
    {
        return is_adjoint ? -1 : 1;
    }

    /* The row of the matrix at which a step's window starts */
    FLAG_DEVICE int origin(int pass, int step) const
    {
        return pass * PASS + (is_adjoint ? (steps(pass) - 1 - step) * BANDWIDTH + WINDOW * SIDE - 1
                                         : step * BANDWIDTH);
    }
};

/* Fills `blocks` for one member of h after the other. */
FLAG_Error make_blocks(flag_device *device, flag_view h, Plan plan, void *blocks);

/* OP_CHASE_APPLY for that bandwidth */
FLAG_Error apply_in_blocks(flag_device *device, const flag_op *op);

} // namespace flag::sweeps
