/* The arithmetic of the guards, for both backends. A guard sums a penalty over the elements that it
   looks at, and passes if the sum is within its allowance, which NaN never is. */
#ifndef FLAG_GUARD_H
#define FLAG_GUARD_H

#include <math.h>

#include "op.h"

/* Row i counts from the diagonal up to this column, which does not. */
FLAG_INLINE FLAG_Dim flag_guard_row_end(const flag_op *op, FLAG_Dim i)
{
    return op->kind == OP_DIAGONAL_IN_RANGE ? i + 1 : op->a.n;
}

FLAG_INLINE double flag_guard_penalty(const flag_op *op, bool on_diagonal, double re, double im)
{
    if (op->kind == OP_DIAGONAL_IN_RANGE)
        return re >= op->alpha.re && re < HUGE_VAL ? 0.0 : 1.0;
    const double excess = on_diagonal ? re - 1.0 : re;
    return excess * excess + im * im;
}

FLAG_INLINE bool flag_guard_passes(const flag_op *op, double penalties)
{
    return penalties <= (op->kind == OP_DIAGONAL_IN_RANGE ? 0.0 : op->alpha.re * op->alpha.re);
}

#endif
