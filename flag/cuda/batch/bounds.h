/* Where the products, solves and reflectors of batches change their method, as measured on an
   H100. */
#ifndef FLAG_GPU_BATCH_BOUNDS_H
#define FLAG_GPU_BATCH_BOUNDS_H

enum {
    /* The shared memory that a block fills with small members */
    SHELVED_BYTES = 28 << 10,

    /* Products: of one member's three operands in shared memory */
    MOST_SHELVED_PRODUCT_BYTES = 28 << 10,

    /* A product this much deeper than it has members needs its depth shared out. */
    DEPTH_PER_MEMBER = 4096,

    /* Triangles: in shared memory for a few columns, for many, and for their own inverse */
    MOST_NARROW_ORDER = 32,
    MOST_WIDE_BYTES = 32 << 10,
    MOST_INVERTED_ORDER = 128,

    /* Up to so many columns, a larger triangle passes by. Beyond that order, only with enough
       members for the multiprocessors. */
    MOST_STREAMED_COLUMNS = 8,
    MOST_SPARSELY_STREAMED_ORDER = 512,
    STREAMING_WARPS_PER_MULTIPROCESSOR = 16,

    /* Row swaps go through shared memory up to so many rows. */
    MOST_SHELVED_SWAP_ROWS = 32,

    /* Reflectors act as blocks on so many elements of a member, in so many columns. */
    LEAST_BLOCKED_ELEMENTS = 4096,
    LEAST_BLOCKED_COLUMNS = 16,
};

#endif
