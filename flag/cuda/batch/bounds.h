/* Where the products, solves and reflectors of batches change their method, as measured on an
   H100. */
#ifndef FLAG_GPU_BATCH_BOUNDS_H
#define FLAG_GPU_BATCH_BOUNDS_H

enum {
    /* The shared memory that a block fills with small members. Double complex ones need so many
       registers that fewer blocks share a multiprocessor. */
    SHELVED_BYTES = 28 << 10,
    WIDE_SHELVED_BYTES = 44 << 10,

    /* Of one member's three operands in shared memory: beside the tiles, and beside cuBLAS */
    MOST_SHELVED_PRODUCT_BYTES = 20 << 10,
    MOST_TINY_PRODUCT_BYTES = 7 << 10,

    /* Interleaved members of a product are copied from this order on. */
    LEAST_REPACKED_ORDER = 48,

    /* A product this much deeper than it has members needs its depth shared out. */
    DEPTH_PER_MEMBER = 4096,

    /* Triangles in shared memory: for one pass, for two, for their own inverse, and for each column
       if there are few */
    MOST_SHELVED_ORDER = 32,
    MOST_FUSED_ORDER = 64,
    MOST_INVERTED_ORDER = 128,
    MOST_NARROW_BYTES = 5 << 10,

    /* A larger triangle passes by a few columns. Beyond some order, that needs enough members for
       the multiprocessors. */
    MOST_STREAMED_COLUMNS = 8,
    COLUMNS_PER_IDLE_MULTIPROCESSOR = 8,
    MOST_SPARSELY_STREAMED_ORDER = 512,
    STREAMING_WARPS_PER_MULTIPROCESSOR = 8,

    /* With more columns, it goes to the tensor cores. */
    MOST_TENSOR_ORDER = 256,

    /* Row swaps go through shared memory up to so many rows. */
    MOST_SHELVED_SWAP_ROWS = 32,

    /* Reflectors act as blocks on so many elements of a member, in so many columns. */
    LEAST_BLOCKED_ELEMENTS = 8192,
    LEAST_BLOCKED_COLUMNS = 16,
};

#endif
