/* The steps of OP_TO_TRIDIAGONAL and OP_TO_BIDIAGONAL, which loops and kernels share out. */
#ifndef FLAG_REDUCTION_H
#define FLAG_REDUCTION_H

#include "op.h"

/* What is left after so many steps, for a lower triangle or a matrix with m >= n. */
static inline flag_op flag_rest_of_reduction(flag_op op, FLAG_Dim steps)
{
    op.c = flag_block(op.c, steps, steps, op.c.m - steps, op.c.n - steps);
    op.a = flag_block(op.a, steps, 0, op.a.m - steps, 1);
    if (op.kind == OP_TO_BIDIAGONAL)
        op.b = flag_block(op.b, steps, 0, op.b.m - steps, 1);
    return op;
}

#endif
