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

    /* Of one member's operands in shared memory, and of all members', if cuBLAS's cost for a call
       is to matter more than its speed */
    MOST_STAGED_PRODUCT_BYTES = 28 << 10,
    MOST_LIGHT_BYTES = 8 << 20,
    MOST_STAGED_MULTIPLICATIONS = 100000,

    /* Of brief products, shared memory wins up to one depth, and the tiles up to another. */
    MOST_BRIEF_STAGED_DEPTH = 12,
    MOST_BRIEF_TILED_DEPTH = 100,

    /* Up to so many, the tiles are narrow. One that a triangle may leave out counts as a half. */
    NARROW_HALF_TILES_PER_MULTIPROCESSOR = 6,

    /* With so many real columns, it pays to copy a symmetric matrix in full for cuBLAS. */
    LEAST_UNFOLDED_COLUMNS = 256,

    /* A brief one shares out its depth if it has so few columns, at least so many rows, and at most
       so many elements in all members. */
    MOST_THIN_SYMM_COLUMNS = 16,
    LEAST_THIN_SYMM_ORDER = 24,
    MOST_THIN_SYMM_ELEMENTS = 80000,

    /* Interleaved members of a product are copied from this order on. */
    LEAST_REPACKED_ORDER = 28,

    /* A product takes turns if it is so deep for each member. One tile in single precision, which
       has no tensor cores, does so sooner. */
    DEPTH_PER_MEMBER = 4096,
    SINGLE_DEPTH_PER_MEMBER = 512,

    /* In single precision, a SYRK takes turns from this order and depth on. */
    LEAST_LONE_SYRK_SIZE = 900,

    /* There a SYR2K is one GEMM of cuBLAS from this order and depth on. */
    LEAST_FOLDED_SIZE = 640,

    /* A SYMM takes turns if it has so many rows for each member: with one column, and with more
       than a thin one has, up to a bound. */
    SYMMETRIC_ROWS_PER_MEMBER = 160,
    WIDE_SYMMETRIC_ROWS_PER_MEMBER = 300,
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
