/* The steps of the reductions in one stage, which loops and kernels share out. */
#ifndef FLAG_REDUCTION_H
#define FLAG_REDUCTION_H

#include "op.h"

/* What is left after so many steps, for a lower triangle or a matrix with m >= n. Only a
   Hessenberg form keeps its rows. */
static inline flag_op flag_rest_of_reduction(flag_op op, FLAG_Dim steps)
{
    const FLAG_Dim top = op.kind == OP_TO_HESSENBERG ? 0 : steps;
    op.c = flag_block(op.c, top, steps, op.c.m - top, op.c.n - steps);
    op.a = flag_block(op.a, steps, 0, op.a.m - steps, 1);
    if (op.kind == OP_TO_BIDIAGONAL)
        op.b = flag_block(op.b, steps, 0, op.b.m - steps, 1);
    return op;
}

#endif
