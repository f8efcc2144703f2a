/* The steps of ldl_blocks.h, for the thread group of one column of c. A block of order 2 belongs to
   the thread of its first row. */
#ifndef FLAG_ACCURACY_BLOCKS_H
#define FLAG_ACCURACY_BLOCKS_H

#include "backend/ldl_blocks.h"
#include "elements.h"

FLAG_GROUP parts conjugate_if(bool is_wanted, parts x)
{
    return parts_of(x.re, is_wanted ? -x.im : x.im);
}

FLAG_GROUP parts minus(parts x, parts y)
{
    return parts_of(x.re - y.re, x.im - y.im);
}

FLAG_GROUP parts times(parts x, parts y)
{
    return parts_of(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}

/* It forms no square, so it stays in range as long as the quotient does. */
FLAG_GROUP parts over(parts x, parts y)
{
    if (y.im == 0.0)
        return parts_of(x.re / y.re, x.im == 0.0 ? 0.0 : x.im / y.re);
    const double size = fmax(fabs(y.re), fabs(y.im));
    const parts unit = parts_of(y.re / size, -y.im / size);
    const double square = unit.re * unit.re + unit.im * unit.im;
    return times(parts_of(x.re / size, x.im / size), parts_of(unit.re / square, unit.im / square));
}

FLAG_GROUP parts element_of(const flag_view *column, FLAG_Dim k, FLAG_Dim i)
{
    return conjugate_if(column->conj, get(column, k, i, 0));
}

FLAG_GROUP bool starts_block(const flag_op *op, FLAG_Dim k, FLAG_Dim i)
{
    if (i < 0 || i >= op->a.m - 1)
        return false;
    const parts below = get(&op->b, k, i, 0);
    return below.re != 0.0 || below.im != 0.0;
}

/* A block of order 2 is diag(above, below) [first 1; 1 second]. The pivoting has made the
   determinant of the second factor about -1. */
typedef struct block_of_two {
    parts above, below, first, second, determinant;
} block_of_two;

FLAG_GROUP block_of_two block_at(const flag_op *op, FLAG_Dim k, FLAG_Dim i)
{
    block_of_two d;
    d.below = element_of(&op->b, k, i);
    d.above = conjugate_if(op->hermitian, d.below);
    d.first = over(element_of(&op->a, k, i), d.above);
    d.second = over(element_of(&op->a, k, i + 1), d.below);
    d.determinant = minus(times(d.first, d.second), parts_of(1.0, 0.0));
    return d;
}

FLAG_GROUP void solve_with_block(const flag_op *op, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j)
{
    const block_of_two d = block_at(op, k, i);
    const parts x = over(get(&op->c, k, i, j), d.above);
    const parts y = over(get(&op->c, k, i + 1, j), d.below);
    put(&op->c, k, i, j, over(minus(times(d.second, x), y), d.determinant));
    put(&op->c, k, i + 1, j, over(minus(times(d.first, y), x), d.determinant));
}

/* One eigenvalue of a Hermitian block has the sign of its first element. */
FLAG_GROUP void put_pivots_of_block(const flag_op *op, FLAG_Dim k, FLAG_Dim i)
{
    block_of_two d = block_at(op, k, i);
    if (op->hermitian || !flag_type_is_complex(op->a.type)) {
        d.below = parts_of(copysign(size_of(d.below), get(&op->a, k, i, 0).re), 0.0);
        d.determinant.im = 0.0;
    }
    put(&op->c, k, i, 0, d.below);
    put(&op->c, k, i + 1, 0, times(d.below, d.determinant));
}

FLAG_GROUP void count_signs(const flag_op *op, FLAG_Dim k)
{
    double counts[INERTIA_COUNTS] = {0.0};
    FOR_SHARE (i, op->a.m) {
        const double pivot = get(&op->a, k, i, 0).re;
        counts[0] += pivot > 0.0 && isfinite(pivot);
        counts[1] += pivot < 0.0 && isfinite(pivot);
        counts[2] += pivot == 0.0;
    }
    for (int i = 0; i < INERTIA_COUNTS; i++) {
        const double count = group_sum(counts[i]);
        if (group_rank() == 0)
            put(&op->c, k, i, 0, parts_of(count, 0.0));
    }
}

/* Blocks that overlap, which no factorization gives, leave a NaN. */
FLAG_GROUP void take_row(const flag_op *op, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j)
{
    const bool solves = op->block == BLOCKS_SOLVE;
    if (starts_block(op, k, i - 1)) {
        if (starts_block(op, k, i - 2))
            put(&op->c, k, i, j, parts_of(NAN, 0.0));
    } else if (!starts_block(op, k, i)) {
        const parts pivot = element_of(&op->a, k, i);
        put(&op->c, k, i, j, solves ? over(get(&op->c, k, i, j), pivot) : pivot);
    } else if (solves) {
        solve_with_block(op, k, i, j);
    } else {
        put_pivots_of_block(op, k, i);
    }
}

/* For column j of member k. */
FLAG_GROUP void flag_blocks_take(const flag_op *op, FLAG_Dim k, FLAG_Dim j)
{
    if (op->block == BLOCKS_INERTIA) {
        count_signs(op, k);
        return;
    }
    FOR_SHARE (i, op->a.m)
        take_row(op, k, i, j);
}

#endif
