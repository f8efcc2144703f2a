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

    /* A thread of that kernel has the whole depth before it. With few members, the launch that ends
       soonest is that kernel's up to one depth, and that of the tiles up to another. */
    MOST_TINY_DEPTH = 64,
    MOST_BRIEF_SHELVED_DEPTH = 8,
    MOST_BRIEF_TILED_DEPTH = 48,

    /* Interleaved members of a product are copied from this order on. */
    LEAST_REPACKED_ORDER = 48,

    /* A product this much deeper than it has members needs its depth shared out. */
    DEPTH_PER_MEMBER = 4096,

    /* The smallest triangles stay in registers for so many columns. */
    MOST_TINY_COLUMNS = 4,

    /* Triangles in shared memory: for one pass, where that saves launches, and for each column if
       there are few */
    MOST_SHELVED_ORDER = 32,
    MOST_FUSED_ORDER = 64,
    MOST_NARROW_BYTES = 5 << 10,

    /* A larger triangle passes by a few columns. Beyond some order, that needs enough members for
       the multiprocessors. */
    MOST_STREAMED_COLUMNS = 8,
    COLUMNS_PER_IDLE_MULTIPROCESSOR = 8,
    MOST_SPARSELY_STREAMED_ORDER = 512,
    STREAMING_WARPS_PER_MULTIPROCESSOR = 8,

    /* With more columns, it goes to the tensor cores. */
    LEAST_WIDE_ORDER = 24,
    MOST_WIDE_ORDER = 256,

    /* Row swaps go through shared memory up to so many rows. */
    MOST_SHELVED_SWAP_ROWS = 32,

    /* Reflectors act as blocks on so many elements of a member, in so many columns. */
    LEAST_BLOCKED_ELEMENTS = 8192,
    LEAST_BLOCKED_COLUMNS = 16,
};

#endif
