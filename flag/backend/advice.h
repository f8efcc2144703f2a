/* What a device tells the algorithms, so that they can choose sizes and methods without knowing
   which device it is. */
#ifndef FLAG_ADVICE_H
#define FLAG_ADVICE_H

#include <flag.h>

typedef struct flag_advice {
    FLAG_Dim leaf_size;   /* the block size at which a loop around the leaves does best */
    FLAG_Dim panel_rows;  /* the most that a fused LU or QR panel takes; 0 if there is none */
    FLAG_Dim band_block;  /* the block size of a band's factorization */
    FLAG_Dim update_size; /* the least order of the orthogonal matrices that update a factor */
    FLAG_Dim wy_bytes;    /* of a column in a block of compact_wy.h, at 8 or 16 an element */
    FLAG_Dim givens_rank; /* up to this rank, plane rotations update it faster */

    /* Enough work to fill a GPU, and on the host what the cache holds. */
    FLAG_Dim strip_bytes; /* of the rows of a tall matrix */
    FLAG_Dim batch_bytes; /* of the members of a batch */

    bool partitions_bands; /* the partitioned solver beats LU on a long, narrow band */
    bool has_slow_double;

    FLAG_Dim roll_rows;   /* up to this order, plane rotations win even if rows must then move */
    FLAG_Dim sketch_size; /* from this order on, pivots from a sketch are faster */

    /* The reductions for eigenvalues and the SVD */
    FLAG_Dim two_stage_order; /* from this order on, the way through a band is the faster */
    FLAG_Dim stage_bandwidth; /* of that band */
} flag_advice;

#endif
