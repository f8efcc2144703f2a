/* The steps of accuracy.h, for the thread group of one job. Its first thread writes the job's state
   and results, after a barrier that follows all reading of them. */
#ifndef FLAG_ACCURACY_STEPS_H
#define FLAG_ACCURACY_STEPS_H

#include "determinant.h"
#include "estimate.h"
#include "refine.h"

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
        give(&op->screen.signalled, job, signals, 0.0);
        break;
    default:
        signals = estimate_condition(op, job);
    }
    if (signals && op->signal != NULL && *op->signal == 0)
        *op->signal = 1;
}

#endif
