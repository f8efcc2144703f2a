/* The logarithm and the phase of a determinant, from the diagonal of its factors. */
#ifndef FLAG_ACCURACY_DETERMINANT_H
#define FLAG_ACCURACY_DETERMINANT_H

#include "elements.h"

/* Each exchange of two different rows turns the sign. Pivots without data make none. If the
   logarithm has no place, the phase takes the magnitude too. */
FLAG_GROUP void find_phase(const flag_determinant *d, FLAG_Dim k, double logarithm)
{
    const FLAG_Dim n = d->diagonal.m;
    double turns = 0.0, angle = 0.0;
    flag_bid stray = bid_of(0.0, -1);
    FOR_SHARE (j, n) {
        const parts pivot = get(&d->diagonal, k, j, 0);
        const FLAG_Dim distance =
            d->pivots.data != NULL ? (FLAG_Dim)get(&d->pivots, k, j, 0).re : 0;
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
    const double factor = d->logarithm.data != NULL ? sign : sign * exp(logarithm);
    if (angle == 0.0)
        give(&d->phase, k, factor, isnan(factor) ? factor : 0.0);
    else
        give(&d->phase, k, factor * cos(angle), factor * sin(angle));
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

#endif
