/* How a reduction in one stage spreads a matrix over the chip.

   A warp keeps a tile of 32 R rows and a panel of a few columns in its registers. A group of warps
   has all rows of a panel, and a block has some such groups. The blocks that have the whole matrix
   between them are a block group. If the registers do not suffice, each group of warps keeps a
   second panel in shared memory. */
#pragma once

#include "cuda/common/kernel.cuh"

namespace flag::one_stage
{

constexpr int MOST_WARPS = 16, MOST_BLOCKS = 128;

/* Each form has a kernel. The first two take a matrix with the rows of one tile in one block, and
   the tiles of the first have half the rows. */
enum Form { SMALL, SINGLE, BLOCK_GROUP };

/* A thread has 64 registers for its part of a full tile. */
template <class Element, Form FORM>
struct Shape {
    using T = Element;
    static constexpr bool IS_BLOCK_GROUP = FORM == BLOCK_GROUP;
    static constexpr int W = sizeof(T) == 4 ? 16 : 8;
    static constexpr int R = (sizeof(T) == 16 ? 2 : 4) / (FORM == SMALL ? 2 : 1);
    static constexpr int TILE_ROWS = R * WARP;

    /* The most in a block */
    static constexpr int WARPS = IS_BLOCK_GROUP ? MOST_WARPS : TILE_ROWS / W;
    static constexpr int THREADS = WARPS * WARP;
    static constexpr int ROWS = IS_BLOCK_GROUP ? WARPS * TILE_ROWS : TILE_ROWS;
    static constexpr int COLUMNS = (IS_BLOCK_GROUP ? 2 : 1) * WARPS * W;

    static constexpr int ROWS_PER_THREAD = IS_BLOCK_GROUP ? R : 1; /* of a vector */
    static constexpr int BLOCKS_PER_MULTIPROCESSOR = (FORM == SMALL ? 768 : 512) / THREADS;
};

struct Layout {
    Form form;
    int row_warps, groups, blocks; /* in a group of warps, a block and a block group */
    int panels;                    /* of a group */
    int rows, columns;             /* that a block has room for */
    int threads;
};

/* What a launch does: so many steps on each member of a. */
struct Job {
    flag_view a, tu, tv;
    Layout layout;
    int steps;
    char *mail;
    int mail_bytes; /* of a block group */
};

/* A number that is the same in the whole warp. The compiler then knows that, and keeps it. */
FLAG_DEVICE int uniform(int x)
{
    return __shfl_sync(~0U, x, 0);
}

/* The place of a thread. Blocks take the columns in turn, a panel for each of their groups. */
template <class S>
struct Place {
    const Layout &layout;
    const int thread = threadIdx.x, warp = uniform(flag::warp());
    const int member = S::IS_BLOCK_GROUP ? blockIdx.x / layout.blocks : blockIdx.x;
    const int rank = S::IS_BLOCK_GROUP ? uniform(blockIdx.x % layout.blocks) : 0;
    const int group = S::IS_BLOCK_GROUP ? uniform(warp / layout.row_warps) : warp;
    const int row_warp = warp - group * row_warps();

    /* clang-format off */
    FLAG_DEVICE int row_warps() const { return S::IS_BLOCK_GROUP ? layout.row_warps : 1; }
    FLAG_DEVICE int rows() const { return S::IS_BLOCK_GROUP ? layout.rows : S::ROWS; }
    FLAG_DEVICE bool is_alone() const { return !S::IS_BLOCK_GROUP || layout.blocks == 1; }
    FLAG_DEVICE bool has_two_panels() const { return S::IS_BLOCK_GROUP && layout.panels == 2; }
    /* clang-format on */

    /* The row of the matrix in row r of the thread's tile */
    FLAG_DEVICE int row(int r) const
    {
        return (row_warp * S::R + r) * WARP + thread % WARP;
    }

    /* The threads also share out the rows of a vector, of which this is one's k-th. */
    FLAG_DEVICE int vector_row(int k) const
    {
        return thread + k * layout.threads;
    }

    FLAG_DEVICE int vector_warps() const
    {
        return min(rows(), layout.threads) / WARP;
    }

    /* The column of the matrix that is column l of the block */
    FLAG_DEVICE int column(int l) const
    {
        const int turn = layout.groups * S::W;
        return S::IS_BLOCK_GROUP ? l + turn * (l < turn ? rank : rank + layout.blocks - 1) : l;
    }

    /* The end of the block's columns, in a matrix with n */
    FLAG_DEVICE int end_of_columns(int n) const
    {
        const int turn = layout.groups * S::W, last = column(layout.columns - turn);
        return min(n, (last < n ? last : column(0)) + turn);
    }

    FLAG_DEVICE typename S::T &element_of(const flag_view &v, int i, int j) const
    {
        return static_cast<typename S::T *>(v.data)[member * v.ms + i * v.rs + j * v.cs];
    }
};

} // namespace flag::one_stage
