/* Where views and operations get in each other's way. */
#ifndef FLAG_HAZARD_H
#define FLAG_HAZARD_H

#include "backend/op.h"

/* Whether two views may share an element. It is exact for blocks of one matrix or batch, in any
   layout whose strides nest. Beside a block of a matrix, a diagonal counts as the square around it.
   In doubt, other views overlap. */
bool flag_overlap(flag_view p, flag_view q);

bool flag_may_write(const flag_op *op, flag_view v);

/* Whether one operation may write what the other reads or writes. */
bool flag_conflict(const flag_op *p, const flag_op *q);

/* The column of v, or beyond its last, in which `block` starts if it lies in the same matrix, and
   neither above v nor to its left. Otherwise, any number. */
FLAG_Dim flag_column_within(flag_view v, flag_view block);

#endif
