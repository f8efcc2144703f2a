/* OP_LDL_BLOCKS: the steps with the block diagonal D of an LDL' factorization. The column a is its
   diagonal. The column b lies below that, and is nonzero just where a block of order 2 starts. */
#ifndef FLAG_BACKEND_LDL_BLOCKS_H
#define FLAG_BACKEND_LDL_BLOCKS_H

#include "op.h"

/* The values of `block` */
typedef enum flag_blocks_step {
    BLOCKS_SOLVE, /* c := inv(D) c */

    /* A column c := the diagonal of a diagonal matrix with the determinant of each block of D and,
       if D is Hermitian, its inertia. */
    BLOCKS_PIVOTS,

    /* A column c of any type := how many of those, in a, are positive, negative and zero. One that
       is not finite counts nowhere. There is no b. */
    BLOCKS_INERTIA
} flag_blocks_step;

enum { INERTIA_COUNTS = 3 };

#endif
