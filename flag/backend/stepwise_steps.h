/* The step of stepwise.h, for any number of thread groups that never synchronize. Each makes the
   same choice from the state before, and then works on its own columns. The chosen column is only
   read, and its group records the step instead. */
#ifndef FLAG_STEPWISE_STEPS_H
#define FLAG_STEPWISE_STEPS_H

#include <math.h>

#include "stepwise.h"
#include "thread_group.h"

/* Merits below and above all scores. */
#define STEPWISE_RETIRED (-(double)INFINITY)
#define STEPWISE_LEADING 1024.0

FLAG_GROUP double *column_of(const flag_stepwise_op *op, FLAG_Dim j)
{
    return (double *)op->W.data + j * op->W.cs;
}

/* ---- Rating and choosing ---- */

/* Takes each thread's share of w^T w, w^T c and z^T z. */
FLAG_GROUP void rate(const flag_stepwise_op *op, FLAG_Dim j, double ww, double wc, double zz)
{
    const double length = sqrt(group_sum(ww)), product = group_sum(wc);
    double merit = -fabs(product) / length;
    if (op->forward) {
        const bool is_free = length > op->tolerance * sqrt(1.0 + group_sum(zz));
        merit = !is_free ? STEPWISE_RETIRED : j < op->leading ? STEPWISE_LEADING : -merit;
    }
    if (group_rank() == 0) {
        op->after.merit[j] = merit;
        op->after.length[j] = length;
        op->after.product[j] = product;
    }
}

FLAG_GROUP void rate_at_first(const flag_stepwise_op *op, FLAG_Dim j)
{
    const double *w = column_of(op, j);
    double ww = 0.0, wc = 0.0;
    FOR_SHARE (i, op->W.m) {
        ww += w[i] * w[i];
        wc += w[i] * op->after.c[i];
    }
    rate(op, j, ww, wc, 0.0);
    if (group_rank() == 0)
        op->first_length[j] = op->after.length[j];
}

FLAG_GROUP double best_merit_but(const flag_stepwise_op *op, FLAG_Dim left_out)
{
    flag_bid best = bid_of(STEPWISE_RETIRED, STEPWISE_NONE);
    FOR_SHARE (j, op->W.n)
        if (j != left_out)
            best = better_bid(best, bid_of(op->before.merit[j], j));
    return group_best(best).merit;
}

/* Some column must be left. */
FLAG_GROUP FLAG_Dim choose(const flag_stepwise_op *op)
{
    const double best = best_merit_but(op, STEPWISE_NONE);
    const double tied = best - flag_stepwise_tie(fabs(best), op->noise);
    flag_bid choice = bid_of(STEPWISE_RETIRED, STEPWISE_NONE);
    FOR_SHARE (j, op->W.n)
        if (op->before.merit[j] >= tied)
            choice = better_bid(choice, bid_of((double)(op->forward ? -j : j), j));
    return group_best(choice).index;
}

/* ---- Reflecting ---- */

/* Above its last row, the reflection of a vector a is a - multiple x, for the chosen column x. */
typedef struct reflection {
    const double *x;
    FLAG_Dim last;
    double length; /* of x, with the sign of its last element */
    double c_multiple;
} reflection;

FLAG_GROUP double multiple_for(const reflection *h, double xa, double last_of_a)
{
    return (xa / h->length + last_of_a) / (h->length + h->x[h->last]);
}

FLAG_GROUP reflection reflection_of(const flag_stepwise_op *op, FLAG_Dim p)
{
    reflection h = {column_of(op, p), op->W.m - 1 - op->step, 0.0, 0.0};
    h.length = copysign(op->before.length[p], h.x[h.last]);
    h.c_multiple = multiple_for(&h, op->before.product[p], op->before.c[h.last]);
    return h;
}

/* Every thread reads the last row before the first barrier, and one writes it afterwards. */
FLAG_GROUP void reflect_column(const flag_stepwise_op *op, const reflection *h, FLAG_Dim j)
{
    double *__restrict__ w = column_of(op, j);
    const double *__restrict__ x = h->x, *__restrict__ c = op->before.c;
    const double last_of_w = w[h->last];
    double xw = 0.0, ww = 0.0, wc = 0.0, zz = 0.0;
    FOR_SHARE (i, h->last)
        xw += x[i] * w[i];
    xw = group_sum(xw) + x[h->last] * last_of_w;

    const double multiple = multiple_for(h, xw, last_of_w);
    FOR_SHARE (i, h->last) {
        const double reflected = w[i] - multiple * x[i];
        w[i] = reflected;
        ww += reflected * reflected;
        wc += reflected * (c[i] - h->c_multiple * x[i]);
    }

    const double coefficient = xw / h->length / h->length;
    FOR_SHARE (k, op->forward ? op->W.m - h->last : 0) {
        const FLAG_Dim i = h->last + k;
        w[i] = k == 0 ? coefficient : w[i] - coefficient * x[i];
        zz += w[i] * w[i];
    }
    rate(op, j, ww, wc, zz);
}

FLAG_GROUP void keep_books(const flag_stepwise_op *op, const reflection *h, FLAG_Dim p)
{
    FOR_SHARE (i, h->last)
        op->after.c[i] = op->before.c[i] - h->c_multiple * h->x[i];

    flag_bid most = bid_of(1.0, STEPWISE_NONE);
    FOR_SHARE (j, op->W.n)
        if (op->before.merit[j] > STEPWISE_RETIRED)
            most = better_bid(most, bid_of(op->first_length[j] / op->before.length[j], j));
    const double shrink = group_best(most).merit, runner_up = best_merit_but(op, p);
    if (group_rank() == 0) {
        op->after.merit[p] = STEPWISE_RETIRED;
        op->chosen[op->step] = (double)p;
        op->lead[op->step] = op->before.merit[p] - runner_up;
        op->shrink[op->step] = shrink;
    }
}

/* The share of one thread group among `groups`. One whose columns have all retired need not
   choose. */
FLAG_GROUP void flag_stepwise_take(const flag_stepwise_op *op, FLAG_Dim group, FLAG_Dim groups)
{
    FLAG_Dim p = STEPWISE_NONE;
    for (FLAG_Dim j = group; j < op->W.n; j += groups) {
        if (op->step == STEPWISE_NONE) {
            rate_at_first(op, j);
        } else if (op->before.merit[j] > STEPWISE_RETIRED) {
            p = p == STEPWISE_NONE ? choose(op) : p;
            const reflection h = reflection_of(op, p);
            if (j == p)
                keep_books(op, &h, p);
            else
                reflect_column(op, &h, j);
        } else if (group_rank() == 0) {
            op->after.merit[j] = STEPWISE_RETIRED;
        }
    }
}

#endif
