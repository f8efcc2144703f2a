/* The steps of accuracy.h, for the thread group of one job. Its first thread writes the job's state
   and results, after a barrier that follows all reading of them. */
#ifndef FLAG_ACCURACY_STEPS_H
#define FLAG_ACCURACY_STEPS_H

#include <math.h>

#include "accuracy.h"
#include "thread_group.h"

/* ---- Elements of any type, in member k ---- */

typedef struct parts {
    double re, im;
} parts;

FLAG_GROUP parts parts_of(double re, double im)
{
    const parts x = {re, im};
    return x;
}

FLAG_GROUP parts get(const flag_view *v, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j)
{
    const FLAG_Dim e = k * v->ms + i * v->rs + j * v->cs;
    const float *single = (const float *)v->data;
    const double *twice = (const double *)v->data;
    switch (v->type) {
    case FLAG_FLOAT:
        return parts_of(single[e], 0.0);
    case FLAG_DOUBLE:
        return parts_of(twice[e], 0.0);
    case FLAG_COMPLEX:
        return parts_of(single[2 * e], single[2 * e + 1]);
    case FLAG_DOUBLE_COMPLEX:
        return parts_of(twice[2 * e], twice[2 * e + 1]);
    default:
        return parts_of(((const int32_t *)v->data)[e], 0.0);
    }
}

FLAG_GROUP void put(const flag_view *v, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j, parts x)
{
    const FLAG_Dim e = k * v->ms + i * v->rs + j * v->cs;
    float *single = (float *)v->data;
    double *twice = (double *)v->data;
    switch (v->type) {
    case FLAG_FLOAT:
        single[e] = (float)x.re;
        break;
    case FLAG_DOUBLE:
        twice[e] = x.re;
        break;
    case FLAG_COMPLEX:
        single[2 * e] = (float)x.re;
        single[2 * e + 1] = (float)x.im;
        break;
    case FLAG_DOUBLE_COMPLEX:
        twice[2 * e] = x.re;
        twice[2 * e + 1] = x.im;
        break;
    default:
        ((int32_t *)v->data)[e] = (int32_t)x.re;
    }
}

FLAG_GROUP double size_of(parts x)
{
    return x.im == 0.0 ? fabs(x.re) : hypot(x.re, x.im);
}

FLAG_GROUP double scalar_in(const flag_view *v, FLAG_Dim k)
{
    return get(v, k, 0, 0).re;
}

FLAG_GROUP void give(const flag_view *result, FLAG_Dim k, double re, double im)
{
    if (group_rank() == 0 && result->data != NULL)
        put(result, k, 0, 0, parts_of(re, im));
}

/* The largest magnitude in column j, and its row. A NaN counts as infinite. */
FLAG_GROUP flag_bid largest_in(const flag_view *v, FLAG_Dim k, FLAG_Dim j)
{
    flag_bid largest = bid_of(0.0, 0);
    FOR_SHARE (i, v->m) {
        const double size = size_of(get(v, k, i, j));
        largest = better_bid(largest, bid_of(isnan(size) ? INFINITY : size, i));
    }
    return group_best(largest);
}

FLAG_GROUP bool has_no_factor(const flag_accuracy_op *op, FLAG_Dim k)
{
    return op->failures != NULL && op->failures[k].code == FLAG_ERROR_NOT_POSITIVE_DEFINITE;
}

/* ---- Determinants ---- */

/* Each exchange of two different rows turns the sign. */
FLAG_GROUP void find_phase(const flag_determinant *d, FLAG_Dim k, double logarithm)
{
    const FLAG_Dim n = d->diagonal.m;
    double turns = 0.0, angle = 0.0;
    flag_bid stray = bid_of(0.0, -1);
    FOR_SHARE (j, n) {
        const parts pivot = get(&d->diagonal, k, j, 0);
        const FLAG_Dim distance = (FLAG_Dim)get(&d->pivots, k, j, 0).re;
        turns += (pivot.re < 0.0) + (distance != 0);
        if (pivot.im != 0.0)
            angle += atan2(pivot.re < 0.0 ? -pivot.im : pivot.im, fabs(pivot.re));
        if (distance < 0 || j + distance >= n)
            stray = better_bid(stray, bid_of(1.0, j));
    }
    double sign = (FLAG_Dim)group_sum(turns) % 2 == 0 ? 1.0 : -1.0;
    angle = group_sum(angle);
    stray = group_best(stray);
    if (isnan(logarithm) || stray.index >= 0)
        sign = NAN;
    else if (isinf(logarithm))
        sign = 0.0;
    give(&d->stray, k, (double)(stray.index + 1), 0.0);
    if (angle == 0.0)
        give(&d->phase, k, sign, isnan(sign) ? sign : 0.0);
    else
        give(&d->phase, k, sign * cos(angle), sign * sin(angle));
}

FLAG_GROUP void find_determinant(const flag_accuracy_op *op, FLAG_Dim k)
{
    const flag_determinant *d = &op->determinant;
    double logarithm = 0.0;
    FOR_SHARE (j, d->diagonal.m)
        logarithm += log(size_of(get(&d->diagonal, k, j, 0)));
    logarithm = group_sum(logarithm);
    if (!(logarithm < INFINITY) || has_no_factor(op, k))
        logarithm = NAN;
    give(&d->logarithm, k, d->power * logarithm, 0.0);
    if (d->phase.data != NULL)
        find_phase(d, k, logarithm);
}

/* ---- Condition ---- */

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

/* ---- Refinement ---- */

/* r / (norm y + b), also where the product is out of range. */
FLAG_GROUP double backward_error_of(double r, double norm, double y, double b)
{
    if (r == 0.0)
        return 0.0;
    if (!(isfinite(r) && isfinite(norm) && isfinite(y) && isfinite(b)))
        return NAN;
    const double size = norm * y + b;
    const bool is_tiny = size < 0x1p-1000 && fmax(norm, y) < 0x1p500;
    const double shift = isinf(size) ? 0x1p-520 : is_tiny ? 0x1p500 : 1.0;
    return r * shift * shift / (norm * shift * (y * shift) + b * shift * shift);
}

FLAG_GROUP bool judge_column(const flag_refinement *s, FLAG_Dim job)
{
    if (s->round > 0 && s->columns[job].is_finished)
        return false;
    const FLAG_Dim k = s->x.n == 1 ? job : job / s->x.n, j = job - k * s->x.n;
    const double before = s->round > 0 ? s->columns[job].error : INFINITY;
    const double norm = scalar_in(&s->norm, k), r = largest_in(&s->r, k, j).merit;
    const double y = largest_in(&s->y, k, j).merit, b = largest_in(&s->b, k, j).merit;

    const double error = backward_error_of(r, norm, y, b);
    const bool goes_on = error > s->goal && error <= before / 2;
    if (s->round > 0 && error < before) {
        FOR_SHARE (i, s->x.m)
            put(&s->x, k, i, j, get(&s->y, k, i, j));
    }
    if (group_rank() == 0) {
        const double excess = backward_error_of(r, norm, y + s->least_normal, b + s->least_normal);
        const flag_accuracy reached = {error, excess, s->round, !goes_on};
        if (s->round == 0 || error < before)
            s->columns[job] = reached;
        else
            s->columns[job].is_finished = true;
    }
    return goes_on;
}

FLAG_GROUP double worse(double error, double other)
{
    return isnan(error) || error > other ? error : other;
}

FLAG_GROUP double so_far(const flag_refinement *s, const flag_view *result, FLAG_Dim k)
{
    return s->continues && result->data != NULL ? scalar_in(result, k) : 0.0;
}

FLAG_GROUP void sum_up(const flag_refinement *s, FLAG_Dim k)
{
    double steps = so_far(s, &s->steps, k);
    double error = so_far(s, &s->error, k), excess = so_far(s, &s->excess, k);
    for (FLAG_Dim j = 0; j < s->x.n; j++) {
        const flag_accuracy column = s->columns[k * s->x.n + j];
        steps = fmax(steps, (double)column.steps);
        error = worse(column.error, error);
        excess = worse(column.excess, excess);
    }
    give(&s->steps, k, steps, 0.0);
    give(&s->error, k, error, 0.0);
    give(&s->excess, k, excess, 0.0);
}

FLAG_GROUP bool is_within_bounds(const flag_screen *s, FLAG_Dim k)
{
    bool is_within = true;
    for (FLAG_Dim i = 0; i < s->figures.m; i++) {
        const double figure = get(&s->figures, k, i, 0).re;
        is_within = is_within && figure >= s->least[i] && figure <= s->most[i];
    }
    return is_within;
}

FLAG_GROUP void flag_accuracy_take(const flag_accuracy_op *op, FLAG_Dim job)
{
    const flag_estimate *e = &op->estimate;
    bool signals = false;
    switch (op->step) {
    case DETERMINANT:
        find_determinant(op, job);
        break;
    case ESTIMATE_DOUBT:
        if (scalar_in(&e->rcond, job) == 0.0 && !isfinite(scalar_in(&e->largest, job)))
            give(&e->rcond, job, NAN, 0.0);
        break;
    case REFINE_JUDGE:
        signals = judge_column(&op->refinement, job);
        break;
    case REFINE_SUM_UP:
        sum_up(&op->refinement, job);
        break;
    case SCREEN:
        signals = is_within_bounds(&op->screen, job) == op->screen.seeks_within;
        break;
    default:
        signals = estimate_condition(op, job);
    }
    if (signals && op->signal != NULL && *op->signal == 0)
        *op->signal = 1;
}

#endif
