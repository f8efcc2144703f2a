/* The arithmetic of the guards, for both backends. A guard sums a penalty over the elements that it
   looks at, and passes if the sum is within its allowance, which NaN never is. */
#ifndef FLAG_GUARD_H
#define FLAG_GUARD_H

#include <math.h>

#include "op.h"

/* Row i counts from the first of these columns up to the second, which does not. */
FLAG_INLINE FLAG_Dim flag_guard_row_start(const flag_op *op, FLAG_Dim i)
{
    return op->kind == OP_WITHIN ? 0 : i;
}

FLAG_INLINE FLAG_Dim flag_guard_row_end(const flag_op *op, FLAG_Dim i)
{
    return op->kind == OP_DIAGONAL_IN_RANGE ? i + 1 : op->a.n;
}

FLAG_INLINE double flag_guard_penalty(const flag_op *op, bool on_diagonal, double re, double im)
{
    if (op->kind == OP_DIAGONAL_IN_RANGE)
        return re >= op->alpha.re && re < HUGE_VAL ? 0.0 : 1.0;
    if (op->kind == OP_WITHIN) {
        const double size = fmax(fabs(re), fabs(im));
        const bool is_below = size < op->alpha.re && !(op->quiet && size == 0.0);
        return !is_below && fabs(re) <= op->beta.re && fabs(im) <= op->beta.re ? 0.0 : 1.0;
    }
    const double excess = on_diagonal ? re - 1.0 : re;
    return excess * excess + im * im;
}

FLAG_INLINE bool flag_guard_passes(const flag_op *op, double penalties)
{
    return penalties <= (op->kind == OP_NEAR_IDENTITY ? op->alpha.re * op->alpha.re : 0.0);
}

#endif
