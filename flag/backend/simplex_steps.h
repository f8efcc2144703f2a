/* The steps of simplex.h, for one thread group. Its first thread writes the decision, after a
   barrier that follows all reading of it. */
#ifndef FLAG_SIMPLEX_STEPS_H
#define FLAG_SIMPLEX_STEPS_H

#include <math.h>

#include "core/random.h"
#include "simplex.h"
#include "thread_group.h"

/* Sizes of an element of alpha beside the length of its edge: a poor pivot, what may be a rounding
   error, and what is taken for one. */
#define SIMPLEX_POOR 1e-5
#define SIMPLEX_DOUBT 1e-11
#define SIMPLEX_NOISE 1e-15

FLAG_GROUP FLAG_Dim variables(const flag_simplex_op *op)
{
    return op->A.n + op->A.m;
}

FLAG_GROUP bool in_phase_1(const flag_simplex_op *op)
{
    return op->decision->violation > op->primal_tolerance;
}

/* -1 below the bounds of variable j, 1 above them, and otherwise 0: its cost in phase 1. */
FLAG_GROUP double side_of_bounds(const flag_simplex_op *op, FLAG_Dim j)
{
    if (op->lower[j] - op->value[j] > op->primal_tolerance)
        return -1.0;
    return op->value[j] - op->upper[j] > op->primal_tolerance ? 1.0 : 0.0;
}

FLAG_GROUP double resting_cost(const flag_simplex_op *op, FLAG_Dim j)
{
    return in_phase_1(op) ? 0.0 : op->cost[j];
}

/* ---- Bounds and values ---- */

FLAG_GROUP void simplex_start(const flag_simplex_op *op)
{
    FOR_SHARE (j, op->A.n) {
        op->role[j] = ROLE_RESTING;
        op->weight[j] = 1.0 + op->weight[j] * op->weight[j];
    }
    FOR_SHARE (i, op->A.m) {
        op->basis[i] = (int32_t)(op->A.n + i);
        op->role[op->A.n + i] = ROLE_BASIC;
        op->weight[op->A.n + i] = 1.0;
    }
}

/* A fixed variable leaves the basis for good, and so is in no cycle. */
FLAG_GROUP void simplex_widen(const flag_simplex_op *op)
{
    FOR_SHARE (i, op->A.m) {
        const FLAG_Dim j = op->basis[i];
        const double chance = (double)(flag_random_bits(op->seed, (uint64_t)j) >> 11) * 0x1p-53;
        const double amount = op->widening * (1.0 + chance) * (1.0 + fabs(op->value[j]));
        if (op->lower[j] < op->upper[j]) {
            op->lower[j] -= amount;
            op->upper[j] += amount;
        }
    }
}

FLAG_GROUP double raised(double bound, double margin)
{
    return margin > 0.0 ? bound + margin * (1.0 + fabs(bound)) : bound;
}

FLAG_GROUP void simplex_restore(const flag_simplex_op *op)
{
    FOR_SHARE (j, variables(op)) {
        op->lower[j] = -raised(-op->true_lower[j], op->margin);
        op->upper[j] = raised(op->true_upper[j], op->margin);
        const double within = fmin(fmax(op->value[j], op->lower[j]), op->upper[j]);
        if (op->role[j] != ROLE_BASIC && fabs(op->value[j] - within) > op->leeway)
            op->value[j] = within;
    }
}

FLAG_GROUP void simplex_correct(const flag_simplex_op *op)
{
    FOR_SHARE (i, op->A.m)
        op->value[op->basis[i]] -= op->alpha[i];
}

FLAG_GROUP void simplex_cost(const flag_simplex_op *op)
{
    flag_bid worst = bid_of(0.0, SIMPLEX_NONE);
    FOR_SHARE (i, op->A.m) {
        const FLAG_Dim j = op->basis[i];
        const double violation = fmax(op->lower[j] - op->value[j], op->value[j] - op->upper[j]);
        worst = better_bid(worst, bid_of(violation, i));
    }
    const double violation = group_best(worst).merit;
    FOR_SHARE (i, op->A.m) {
        const FLAG_Dim j = op->basis[i];
        op->sides[SIDE_COST][i] =
            violation > op->primal_tolerance ? side_of_bounds(op, j) : op->cost[j];
    }
    if (group_rank() == 0)
        op->decision->violation = violation;
}

/* ---- Pricing by steepest edge ---- */

FLAG_GROUP void simplex_misfit(const flag_simplex_op *op)
{
    FOR_SHARE (i, op->A.m)
        op->alpha[i] = op->sides[SIDE_COST][i] - op->products[SIDE_COST][op->basis[i]];
}

FLAG_GROUP double reduced_cost(const flag_simplex_op *op, FLAG_Dim j)
{
    return resting_cost(op, j) - op->products[SIDE_COST][j];
}

/* Goldfarb and Reid's recurrence. The move has set the weight of the variable that left. */
FLAG_GROUP void update_weight(const flag_simplex_op *op, FLAG_Dim j)
{
    const double ratio = op->products[SIDE_ROW][j];
    op->weight[j] = fmax(op->weight[j] + ratio * op->products[SIDE_EDGE][j], 1.0 + ratio * ratio);
}

FLAG_GROUP void simplex_price(const flag_simplex_op *op)
{
    flag_bid steepest = bid_of(-1.0, SIMPLEX_NONE);
    FOR_SHARE (j, variables(op)) {
        if (op->role[j] != ROLE_RESTING)
            continue;
        if (op->pivoted && j != op->decision->leaving)
            update_weight(op, j);
        const double d = reduced_cost(op, j);
        const bool has_room = d < 0.0 ? op->value[j] < op->upper[j] : op->value[j] > op->lower[j];
        if (has_room && fabs(d) > op->dual_tolerance)
            steepest = better_bid(steepest, bid_of(d * d / op->weight[j], j));
    }
    const FLAG_Dim q = group_best(steepest).index;

    const double *A = (const double *)op->A.data;
    FOR_SHARE (i, op->A.m) {
        const double unit = q == op->A.n + i ? 1.0 : 0.0;
        op->column[i] = op->alpha[i] = q >= 0 && q < op->A.n ? A[i + q * op->A.cs] : unit;
    }
    if (group_rank() == 0) {
        op->decision->entering = q;
        op->decision->direction = q != SIMPLEX_NONE && reduced_cost(op, q) > 0.0 ? -1.0 : 1.0;
    }
}

/* ---- Harris's ratio test ---- */

/* The bound that basic variable j meets first as it rises or falls. One that moves further from
   its bounds meets none. */
FLAG_GROUP double bound_ahead(const flag_simplex_op *op, FLAG_Dim j, bool rises)
{
    const double side = side_of_bounds(op, j);
    if (side == (rises ? 1.0 : -1.0))
        return side * (double)INFINITY;
    return rises == (side == 0.0) ? op->upper[j] : op->lower[j];
}

/* The step at which the variable in position i is `excess` beyond that bound. One that is there
   already still has a little room, or the least element of alpha could stop it. */
FLAG_GROUP double step_to_bound(const flag_simplex_op *op, FLAG_Dim i, double excess, double noise)
{
    const FLAG_Dim j = op->basis[i];
    const double rate = -op->decision->direction * op->alpha[i];
    if (!(fabs(rate) > noise))
        return (double)INFINITY;
    const double gap = bound_ahead(op, j, rate > 0.0) - op->value[j];
    return fmax((rate > 0.0 ? gap : -gap) + excess, excess / 64) / fabs(rate);
}

FLAG_GROUP double longest_step(const flag_simplex_op *op, double noise)
{
    flag_bid nearest = bid_of(-(double)INFINITY, SIMPLEX_NONE);
    FOR_SHARE (i, op->A.m)
        nearest =
            better_bid(nearest, bid_of(-step_to_bound(op, i, op->primal_tolerance / 2, noise), i));
    return -group_best(nearest).merit;
}

/* Phase 1 passes over poor pivots if the violations that they cause cannot undo its gain. */
FLAG_GROUP double negligible(const flag_simplex_op *op, double edge, double slope)
{
    const double harmless = in_phase_1(op) ? fabs(slope) / (2.0 * (double)op->A.m) : 0.0;
    return fmax(SIMPLEX_NOISE * edge, fmin(SIMPLEX_POOR * edge, harmless));
}

/* The first pass finds the longest step that keeps within the tolerance, and the second the largest
   pivot among the bounds that it passes. Elements in doubt shorten a step, but end no ray
   until that has failed its proof. */
FLAG_GROUP void simplex_ratio(const flag_simplex_op *op)
{
    flag_simplex_decision *decision = op->decision;
    const FLAG_Dim q = decision->entering;
    if (q == SIMPLEX_NONE)
        return;

    double squares = 0.0, price = 0.0, scale = 0.0;
    FOR_SHARE (i, op->A.m) {
        const double term = op->sides[SIDE_COST][i] * op->alpha[i];
        squares += op->alpha[i] * op->alpha[i];
        price += term;
        scale += fabs(term);
    }
    const double weight = 1.0 + group_sum(squares), edge = sqrt(weight);
    const double slope = decision->direction * (resting_cost(op, q) - group_sum(price));
    const double least_slope = op->dual_tolerance * fmax(group_sum(scale) / 100, 0.5);

    const double noise = negligible(op, edge, slope);
    const double room =
        decision->direction > 0.0 ? op->upper[q] - op->value[q] : op->value[q] - op->lower[q];
    const double certain = fmin(room, longest_step(op, SIMPLEX_DOUBT * edge));
    const double longest =
        certain < (double)INFINITY || op->heeds_doubt ? longest_step(op, noise) : certain;

    flag_bid largest = bid_of(0.0, SIMPLEX_NONE);
    FOR_SHARE (i, op->A.m)
        if (longest < room && step_to_bound(op, i, 0.0, noise) <= longest)
            largest = better_bid(largest, bid_of(fabs(op->alpha[i]), i));
    const FLAG_Dim p = group_best(largest).index;

    if (group_rank() == 0) {
        decision->slope = -slope > least_slope ? slope : 0.0;
        decision->weight = weight;
        decision->position = p;
        decision->leaving = p != SIMPLEX_NONE ? op->basis[p] : q;
        decision->length = p != SIMPLEX_NONE ? step_to_bound(op, p, 0.0, noise) : room;
        decision->pivot = p != SIMPLEX_NONE ? op->alpha[p] : 0.0;
    }
}

/* ---- The move ---- */

FLAG_GROUP void simplex_unbar(const flag_simplex_op *op)
{
    FOR_SHARE (j, variables(op))
        if (op->role[j] == ROLE_BARRED)
            op->role[j] = ROLE_RESTING;
}

/* A step that has a length puts the leaving variable on its bound exactly. After one without, that
   variable rests where it is, which may be just outside. */
FLAG_GROUP void simplex_move(const flag_simplex_op *op)
{
    const flag_simplex_decision d = *op->decision;
    const FLAG_Dim q = d.entering;
    simplex_unbar(op);
    FOR_SHARE (i, op->A.m) {
        const FLAG_Dim j = op->basis[i];
        const double change = -d.direction * d.length * op->alpha[i];
        const bool leaves = i == d.position;
        op->value[j] =
            leaves && change != 0.0 ? bound_ahead(op, j, change > 0.0) : op->value[j] + change;
        op->sides[SIDE_ROW][i] = leaves ? 1.0 : 0.0;
        op->sides[SIDE_EDGE][i] = leaves ? 2.0 - d.weight : -2.0 * op->alpha[i];
    }
    group_meet();

    if (group_rank() == 0 && d.position == SIMPLEX_NONE) {
        op->value[q] = d.direction > 0.0 ? op->upper[q] : op->lower[q];
    } else if (group_rank() == 0) {
        op->value[q] += d.direction * d.length;
        op->basis[d.position] = (int32_t)q;
        op->role[q] = ROLE_BASIC;
        op->role[d.leaving] = ROLE_RESTING;
        op->weight[d.leaving] = d.weight / (d.pivot * d.pivot);
    }
    group_meet();
    simplex_cost(op);
}

FLAG_GROUP void flag_simplex_take(const flag_simplex_op *op)
{
    switch (op->step) {
    case SIMPLEX_START:
        simplex_start(op);
        break;
    case SIMPLEX_WIDEN:
        simplex_widen(op);
        break;
    case SIMPLEX_RESTORE:
        simplex_restore(op);
        break;
    case SIMPLEX_CORRECT:
        simplex_correct(op);
        break;
    case SIMPLEX_COST:
        simplex_cost(op);
        break;
    case SIMPLEX_MISFIT:
        simplex_misfit(op);
        break;
    case SIMPLEX_PRICE:
        simplex_price(op);
        break;
    case SIMPLEX_RATIO:
        simplex_ratio(op);
        break;
    case SIMPLEX_BAR:
        if (group_rank() == 0)
            op->role[op->decision->entering] = ROLE_BARRED;
        break;
    case SIMPLEX_UNBAR:
        simplex_unbar(op);
        break;
    case SIMPLEX_MOVE:
        simplex_move(op);
        break;
    }
}

#endif
