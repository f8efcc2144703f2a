/* OP_LDL, and what both backends share of it. c is the whole matrix, of which the lower triangle
   counts, a holds the pivots p, and b the subdiagonal e of D. `pivoting` asks for rook pivoting,
   and `block` is the task. */
#ifndef FLAG_BACKEND_LDL_H
#define FLAG_BACKEND_LDL_H

#include <float.h>
#include <math.h>

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum flag_ldl_task {
    LDL_WHOLE, /* the factorization */
    LDL_PANEL, /* FLAG_LDL_panel, which writes L and W to the stored alpha and beta */

    /* With `reversed`, LAPACK's storage is flipped, as that of an upper triangle is. */
    LDL_TO_LAPACK,
    LDL_FROM_LAPACK,
    LDL_FLIP
} flag_ldl_task;

/* The first column of a panel, and the one after its last. */
FLAG_INLINE FLAG_Dim flag_ldl_first(const flag_op *op)
{
    return op->c.n - op->beta.stored.m;
}

FLAG_INLINE FLAG_Dim flag_ldl_end(const flag_op *op)
{
    return flag_min(flag_ldl_first(op) + op->beta.stored.n - 1, op->c.n);
}

/* LDL_WHOLE by panels of up to nb columns, with scratch memory for L and W. */
FLAG_Error flag_ldl_by_panels(flag_device *device, const flag_op *op, FLAG_Dim nb);

/* ---- The search for a pivot. It starts with the next column of the Schur complement, and may go
   on to a second: that of the row in which the first has its largest element. ---- */

/* |re| + |im|, which is infinite just if a part is not finite. */
FLAG_INLINE double flag_ldl_size(double re, double im)
{
    const double sum = fabs(re) + fabs(im);
    return sum <= DBL_MAX ? sum : isfinite(re) && isfinite(im) ? DBL_MAX : (double)INFINITY;
}

/* The sizes of a column's diagonal element, and of the largest of the others */
typedef struct flag_ldl_sizes {
    double diagonal, largest;
} flag_ldl_sizes;

typedef enum flag_ldl_choice {
    TAKE_FIRST, /* its diagonal element, as a pivot of order 1 */
    TAKE_SECOND,
    TAKE_BOTH,
    SEARCH_ON /* with the second column as the first */
} flag_ldl_choice;

/* (1 + sqrt(17)) / 8, with which elements grow alike in two steps of order 1 and one of order 2 */
#define LDL_THRESHOLD 0.6403882032022076

/* Whether a column needs no other. If it is not finite, no search would help. */
FLAG_INLINE bool flag_ldl_suffices(flag_ldl_sizes column)
{
    return column.diagonal >= LDL_THRESHOLD * column.largest || column.largest > DBL_MAX;
}

FLAG_INLINE bool flag_ldl_fails(flag_ldl_sizes pivot)
{
    return pivot.diagonal == 0.0 || pivot.diagonal > DBL_MAX || pivot.largest > DBL_MAX;
}

/* The test of Bunch and Kaufman. Products are quicker than a quotient, where they are safe. */
FLAG_INLINE bool flag_ldl_suffices_after_all(flag_ldl_sizes first, flag_ldl_sizes second)
{
    const double bound = LDL_THRESHOLD * first.largest;
    if (first.largest > 0x1p-500 && second.largest < 0x1p500)
        return first.diagonal * second.largest >= bound * first.largest;
    return first.diagonal > 0.0 && first.diagonal >= bound * (first.largest / second.largest);
}

/* The two columns must agree on the element that they share. Then a rook's search ends, since the
   largest element grows with each turn. */
FLAG_INLINE flag_ldl_choice flag_ldl_choose(bool is_rook, flag_ldl_sizes first,
                                            flag_ldl_sizes second)
{
    if (!is_rook && flag_ldl_suffices_after_all(first, second))
        return TAKE_FIRST;
    if (flag_ldl_suffices(second))
        return TAKE_SECOND;
    return is_rook && second.largest > first.largest ? SEARCH_ON : TAKE_BOTH;
}

#ifdef __cplusplus
}
#endif

#endif
