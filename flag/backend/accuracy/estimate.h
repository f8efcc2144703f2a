/* The steps of Hager's method between its solves. */
#ifndef FLAG_ACCURACY_ESTIMATE_H
#define FLAG_ACCURACY_ESTIMATE_H

#include "elements.h"

FLAG_GROUP bool has_regular_pivots(const flag_estimate *e, FLAG_Dim k)
{
    double bad = 0.0;
    FOR_SHARE (i, e->pivots.m) {
        const double size = size_of(get(&e->pivots, k, i, 0));
        bad += size == 0.0 || !isfinite(size);
    }
    return group_sum(bad) == 0.0;
}

/* The greatest 1-norm of a column of x. A NaN counts as infinite. */
FLAG_GROUP double longest_solution(const flag_estimate *e, FLAG_Dim k)
{
    double longest = 0.0;
    for (FLAG_Dim j = 0; j < e->x.n; j++) {
        double length = 0.0;
        FOR_SHARE (i, e->x.m)
            length += size_of(get(&e->x, k, i, j));
        length = group_sum(length);
        longest = isnan(length) ? INFINITY : fmax(longest, length);
    }
    return longest;
}

/* What a step learns from the solutions in x, whose right-hand sides were `unit` times those that
   accuracy.h names. `gain` is the norm over that unit. */
FLAG_GROUP flag_climb climbed(const flag_accuracy_op *op, FLAG_Dim k, double gain)
{
    const flag_estimate *e = &op->estimate;
    const double n = (double)e->x.m;
    flag_climb c = e->climbs[k];
    if (isinf(c.best) || op->step == ESTIMATE_ALTERNATE || (!c.goes_on && op->step != ESTIMATE_END))
        return c;
    if (op->step == ESTIMATE_COLUMN) {
        const flag_bid next = largest_in(&e->x, k, 0);
        c.best = isinf(next.merit) ? INFINITY : c.best;
        c.goes_on = c.column < 0 || next.merit != size_of(get(&e->x, k, c.column, 0));
        c.column = next.index;
    } else {
        const double given = e->x.n == e->x.m           ? 1.0
                             : op->step == ESTIMATE_END ? 1.5 * n
                             : c.column < 0             ? n
                                                        : 1.0;
        const double found = longest_solution(e, k) * (gain / given);
        c.goes_on = found > c.best;
        c.best = fmax(c.best, found);
    }
    c.goes_on = c.goes_on && !isinf(c.best);
    return c;
}

FLAG_GROUP parts next_side(const flag_accuracy_op *op, flag_climb c, FLAG_Dim k, FLAG_Dim i,
                           FLAG_Dim j)
{
    const flag_view *x = &op->estimate.x;
    if (op->step == ESTIMATE_BEGIN)
        return parts_of(x->n == 1 || i == j, 0.0);
    if (op->step == ESTIMATE_ALTERNATE)
        return parts_of((i % 2 == 0 ? 1.0 : -1.0) * (1.0 + (double)i / (double)(x->m - 1)), 0.0);
    if (op->step == ESTIMATE_COLUMN || !c.goes_on)
        return parts_of(c.goes_on && i == c.column, 0.0);
    const parts old = get(x, k, i, 0);
    if (old.im == 0.0)
        return parts_of(old.re < 0.0 ? -1.0 : 1.0, 0.0);
    const double size = size_of(old);
    return parts_of(old.re / size, old.im / size);
}

/* Right-hand sides of the size sqrt(norm) keep themselves, the solutions and the terms between far
   from both ends of the range, however the matrix is scaled. */
FLAG_GROUP bool estimate_condition(const flag_accuracy_op *op, FLAG_Dim k)
{
    const flag_estimate *e = &op->estimate;
    const double norm = e->norm.stored.data != NULL ? scalar_in(&e->norm.stored, k) : e->norm.re;
    const bool has_norm = norm >= 0.0 && isfinite(norm);
    const int exponent = has_norm && norm > 0.0 ? ilogb(norm) / 2 : 0;

    flag_climb c = {0.0, -1, true};
    if (op->step != ESTIMATE_BEGIN) {
        c = climbed(op, k, ldexp(norm, -exponent));
    } else if (!has_norm || norm == 0.0 || !has_regular_pivots(e, k)) {
        c.best = INFINITY;
        c.goes_on = false;
    }
    group_meet();
    if (op->step == ESTIMATE_END) {
        const double rcond = has_norm && !has_no_factor(op, k) ? fmin(1.0, 1.0 / c.best) : NAN;
        give(&e->rcond, k, rcond, 0.0);
        return rcond == 0.0;
    }
    if (group_rank() == 0)
        e->climbs[k] = c;
    const double unit = ldexp(1.0, exponent);
    for (FLAG_Dim j = 0; j < e->x.n; j++) {
        FOR_SHARE (i, e->x.m) {
            const parts side = next_side(op, c, k, i, j);
            put(&e->x, k, i, j, parts_of(unit * side.re, unit * side.im));
        }
    }
    return c.goes_on;
}

#endif
