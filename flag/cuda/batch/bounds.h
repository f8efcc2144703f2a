/* Where the products, solves and reflectors of batches change their method, as measured on an
   H100. */
#ifndef FLAG_GPU_BATCH_BOUNDS_H
#define FLAG_GPU_BATCH_BOUNDS_H

enum {
    /* The shared memory that a block fills with small members. Double complex ones need so many
       registers that fewer blocks share a multiprocessor. */
    STAGED_BYTES = 28 << 10,
    WIDE_STAGED_BYTES = 44 << 10,

    BRIEF_BLOCKS_PER_MULTIPROCESSOR = 2,

    /* Of one member's operands in shared memory */
    MOST_STAGED_PRODUCT_BYTES = 28 << 10,
    MOST_STAGED_MULTIPLICATIONS = 100000,

    /* For each multiprocessor: so few squares of 16 x 16 all run at once with a warp each, and so
       many make up for the slow start of whole members in shared memory. */
    FEW_WARP_SQUARES = 22,
    MANY_STAGED_SQUARES = 40,

    /* Not of speed, but of the kernels' indices and shared memory */
    MOST_SMALL_SQUARES = 1 << 13,
    MOST_TILED_STRIDE = 1 << 24,
    MOST_FAR_SIZE = 16,

    /* The columns of a warp's thinnest tile, and of a block's narrow one */
    THIN_SIDE = 8,
    NARROW_COLUMNS = 16,

    /* Up to this depth, a tile asks for c at its start. */
    MOST_PREFETCHING_DEPTH = 100,

    /* Interleaved members of a product are copied from this order on. */
    LEAST_REPACKED_ORDER = 28,

    /* A product takes turns if it is so deep for each member. One tile in single precision, which
       has no tensor cores, does so sooner. */
    DEPTH_PER_MEMBER = 4096,
    SINGLE_DEPTH_PER_MEMBER = 512,

    /* In double precision, a rank update takes turns from this order and depth on. */
    LEAST_LONE_UPDATE_SIZE = 1000,

    /* In single precision, a SYR2K is one GEMM from this order and depth on. */
    LEAST_FOLDED_SIZE = 640,

    /* There a SYMM takes turns if it has so many rows for each member, and more columns than a
       narrow tile, up to a bound. */
    SYMMETRIC_ROWS_PER_MEMBER = 300,
    MOST_LONE_SYMM_COLUMNS = 128,

    /* Triangles in registers: always, and for two passes through so few columns in all */
    MOST_HELD_ORDER = 4,
    HELD_COLUMNS_PER_MULTIPROCESSOR = 256,

    /* Triangles in shared memory: for one pass, where that saves launches, and for each column if
       there are few */
    MOST_STAGED_ORDER = 32,
    MOST_FUSED_ORDER = 64,
    MOST_NARROW_BYTES = 4 << 10,

    /* A larger triangle passes by a few columns: by so many, by so many bytes of a row if the
       tensor cores could take them, and by more while multiprocessors idle. Beyond some order, that
       needs enough members for those. */
    MOST_STREAMED_COLUMNS = 8,
    MOST_STREAMED_ROW_BYTES = 32,
    COLUMNS_PER_IDLE_MULTIPROCESSOR = 8,
    MOST_SPARSELY_STREAMED_ORDER = 512,
    STREAMING_WARPS_PER_MULTIPROCESSOR = 8,

    /* The tensor cores take a TRSM between these orders, or a larger one with few columns in all.
       What is fused starts later, above all in single precision, which they widen. */
    LEAST_WIDE_ORDER = 28,
    MOST_WIDE_ORDER = 128,
    TALL_COLUMNS_PER_MULTIPROCESSOR = 32,
    LEAST_FUSED_WIDE_ORDER = 33,
    LEAST_FUSED_WIDENED_ORDER = 49,

    /* Row swaps go through shared memory up to so many rows. */
    MOST_STAGED_SWAP_ROWS = 32,

    /* Reflectors act as blocks on so many elements of a member, in so many columns. */
    LEAST_BLOCKED_ELEMENTS = 8192,
    LEAST_BLOCKED_COLUMNS = 16,
};

#endif
