/* The judging of the columns in a refinement. */
#ifndef FLAG_ACCURACY_REFINE_H
#define FLAG_ACCURACY_REFINE_H

#include "elements.h"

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

#endif
