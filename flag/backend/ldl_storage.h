/* Between FLAG's storage of L D L' and that of LAPACK's sytrf, for both backends.

   There the subdiagonal of D lies in A, and a column of L has none of the later exchanges. A pivot
   is a row number from 1, and is negative in both columns of a block of order 2. Bunch and Kaufman
   exchange only the second row of such a block, and give that pivot twice.

   A conversion has a few phases, which follow each other. Within one the columns are independent.
 */
#ifndef FLAG_LDL_STORAGE_H
#define FLAG_LDL_STORAGE_H

#include <string.h>

#include "ldl.h"

typedef enum flag_ldl_phase {
    PHASE_CHECK, /* of the pivots in FLAG's form, by flag_ldl_first_bad_pivot */
    PHASE_UNDO_EXCHANGES,
    PHASE_WRITE_PIVOTS,
    PHASE_FLIP,
    PHASE_TAKE_SUBDIAGONAL,
    PHASE_READ_PIVOTS,
    PHASE_REDO_EXCHANGES,
    PHASE_NONE
} flag_ldl_phase;

/* The phases of an operation, for k from 0 until there is none. */
static inline flag_ldl_phase flag_ldl_phase_of(const flag_op *op, int k)
{
    static const flag_ldl_phase flip[] = {PHASE_FLIP, PHASE_NONE};
    static const flag_ldl_phase from[] = {PHASE_FLIP,  PHASE_TAKE_SUBDIAGONAL, PHASE_READ_PIVOTS,
                                          PHASE_CHECK, PHASE_REDO_EXCHANGES,   PHASE_NONE};
    static const flag_ldl_phase to[] = {PHASE_CHECK, PHASE_UNDO_EXCHANGES, PHASE_WRITE_PIVOTS,
                                        PHASE_FLIP, PHASE_NONE};
    if (op->block == LDL_TO_LAPACK)
        return to[k] == PHASE_FLIP && !op->reversed ? PHASE_NONE : to[k];
    return op->block == LDL_FLIP ? flip[k] : from[k + !op->reversed];
}

FLAG_INLINE int32_t *ldl_pivot(const flag_op *op, FLAG_Dim j)
{
    return (int32_t *)flag_address(op->a, j, 0);
}

FLAG_INLINE bool ldl_starts_block(const flag_op *op, FLAG_Dim j)
{
    if (j < 0 || j + 1 >= op->c.n)
        return false;
    const void *e = flag_address(op->b, j, 0);
    const bool last = flag_type_is_complex(op->b.type);
    if (flag_type_real(op->b.type) == FLAG_FLOAT)
        return ((const float *)e)[0] != 0.0F || ((const float *)e)[last] != 0.0F;
    return ((const double *)e)[0] != 0.0 || ((const double *)e)[last] != 0.0;
}

/* The element at `to` := the one at `from`, which gets the old one if they `trade`. */
FLAG_INLINE void ldl_move(FLAG_Datatype type, void *from, void *to, bool trade)
{
    const bool is_single = flag_type_real(type) == FLAG_FLOAT;
    for (int k = 0; k <= flag_type_is_complex(type); k++) {
        if (is_single) {
            const float old = ((float *)to)[k];
            ((float *)to)[k] = ((float *)from)[k];
            ((float *)from)[k] = trade ? old : ((float *)to)[k];
        } else {
            const double old = ((double *)to)[k];
            ((double *)to)[k] = ((double *)from)[k];
            ((double *)from)[k] = trade ? old : ((double *)to)[k];
        }
    }
}

FLAG_INLINE bool ldl_is_in_range(const flag_op *op, FLAG_Dim j)
{
    return *ldl_pivot(op, j) >= 0 && *ldl_pivot(op, j) < op->c.n - j;
}

/* Its column from 1, or 0 if all are good. */
FLAG_INLINE FLAG_Dim flag_ldl_first_bad_pivot(const flag_op *op)
{
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const bool is_rook_move = !op->pivoting && *ldl_pivot(op, j) != 0;
        if (!ldl_is_in_range(op, j) ||
            (ldl_starts_block(op, j) && (is_rook_move || ldl_starts_block(op, j - 1))))
            return j + 1;
    }
    return 0;
}

/* Those of the steps after the block of column j */
FLAG_INLINE void ldl_exchange_later_rows(const flag_op *op, FLAG_Dim j, bool backward)
{
    const FLAG_Dim first = j + 1 + ldl_starts_block(op, j), n = op->c.n;
    for (FLAG_Dim step = first; step < n; step++) {
        const FLAG_Dim i = backward ? n - 1 - (step - first) : step;
        if (*ldl_pivot(op, i) != 0 && ldl_is_in_range(op, i))
            ldl_move(op->c.type, flag_address(op->c, i, j),
                     flag_address(op->c, i + *ldl_pivot(op, i), j), true);
    }
}

/* The first column of a block serves both. Bad pivots wrap around, and do no harm. */
FLAG_INLINE void ldl_write_pivots(const flag_op *op, FLAG_Dim j)
{
    if (ldl_starts_block(op, j - 1))
        return;
    int32_t *first = ldl_pivot(op, j);
    *first = (int32_t)(j + 1 + *first);
    if (ldl_starts_block(op, j)) {
        int32_t *second = ldl_pivot(op, j + 1);
        *second = (int32_t) - (j + 2 + *second);
        *first = op->pivoting ? (int32_t) - (FLAG_Dim)*first : *second;
        ldl_move(op->c.type, flag_address(op->b, j, 0), flag_address(op->c, j + 1, j), false);
    }
}

/* Negative pivots come in pairs. */
FLAG_INLINE void ldl_take_subdiagonal(const flag_op *op, FLAG_Dim j)
{
    FLAG_Dim run = 0;
    while (run <= j && *ldl_pivot(op, j - run) < 0)
        run++;
    memset(flag_address(op->b, j, 0), 0, (size_t)flag_type_size(op->b.type));
    if (run % 2 == 1 && j + 1 < op->c.n)
        ldl_move(op->c.type, flag_address(op->c, j + 1, j), flag_address(op->b, j, 0), true);
}

/* A pivot with the wrong sign comes out of range. */
FLAG_INLINE void ldl_read_pivot(const flag_op *op, FLAG_Dim j)
{
    const bool starts = ldl_starts_block(op, j), is_paired = starts || ldl_starts_block(op, j - 1);
    int32_t *pivot = ldl_pivot(op, j);
    const FLAG_Dim row = is_paired ? -(FLAG_Dim)*pivot : *pivot;
    *pivot = starts && !op->pivoting ? 0 : (int32_t)flag_max(row - 1 - j, -1);
}

/* One that is out of range becomes 0, which is too. */
FLAG_INLINE int32_t ldl_flipped_pivot(const flag_op *op, FLAG_Dim pivot)
{
    if (pivot == 0 || pivot > op->c.n || pivot < -op->c.n)
        return 0;
    return (int32_t)((pivot < 0 ? -1 : 1) * (op->c.n + 1) - pivot);
}

/* The elements of column j above the antidiagonal, and the pivots in LAPACK's form if there are any
 */
FLAG_INLINE void ldl_flip(const flag_op *op, FLAG_Dim j)
{
    const FLAG_Dim last = op->c.n - 1;
    for (FLAG_Dim i = j; i + j < last; i++)
        ldl_move(op->c.type, flag_address(op->c, i, j), flag_address(op->c, last - j, last - i),
                 true);
    if (op->a.data != NULL && j <= last - j) {
        const int32_t own = *ldl_pivot(op, j), opposite = *ldl_pivot(op, last - j);
        *ldl_pivot(op, j) = ldl_flipped_pivot(op, opposite);
        *ldl_pivot(op, last - j) = ldl_flipped_pivot(op, own);
    }
}

FLAG_INLINE void flag_ldl_convert(const flag_op *op, flag_ldl_phase phase, FLAG_Dim j)
{
    if (phase == PHASE_UNDO_EXCHANGES || phase == PHASE_REDO_EXCHANGES)
        ldl_exchange_later_rows(op, j, phase == PHASE_UNDO_EXCHANGES);
    else if (phase == PHASE_WRITE_PIVOTS)
        ldl_write_pivots(op, j);
    else if (phase == PHASE_TAKE_SUBDIAGONAL)
        ldl_take_subdiagonal(op, j);
    else if (phase == PHASE_READ_PIVOTS)
        ldl_read_pivot(op, j);
    else if (phase == PHASE_FLIP)
        ldl_flip(op, j);
}

#endif
