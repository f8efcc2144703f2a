/* The steps of simplex.h, for one thread group: here the ratio test and the move. Its first thread
   writes the decision, after a barrier that follows all reading of it. */
#ifndef FLAG_SIMPLEX_STEPS_H
#define FLAG_SIMPLEX_STEPS_H

#include "simplex_pricing.h"

/* Sizes of an element of alpha beside the length of its edge: a poor pivot, what may be a rounding
   error, and what is taken for one. */
#define SIMPLEX_POOR 1e-5
#define SIMPLEX_DOUBT 1e-11
#define SIMPLEX_NOISE 1e-15

/* A step of phase 1 passes so many bounds at most, while this share of its slope is left. */
#define SIMPLEX_MOST_PASSED 32
#define SIMPLEX_SLOPE_LEFT 0.1

/* ---- Harris's ratio test, on the listed positions ---- */

FLAG_GROUP bool rises(const flag_simplex_op *op, FLAG_Dim i)
{
    return op->decision->direction * op->alpha[i] < 0.0;
}

/* The bound that the variable in position i meets next, from side[i] of its bounds. One that moves
   further from them meets none. */
FLAG_GROUP double bound_ahead(const flag_simplex_op *op, FLAG_Dim i)
{
    const double way = rises(op, i) ? 1.0 : -1.0, side = op->side[i];
    if (side == way)
        return way * (double)INFINITY;
    return ((side == 0.0 ? way : side) > 0.0 ? op->upper : op->lower)[op->basis[i]];
}

FLAG_GROUP void look_ahead(const flag_simplex_op *op, FLAG_Dim i, double side)
{
    op->side[i] = side;
    op->room[i] = (rises(op, i) ? 1.0 : -1.0) * (bound_ahead(op, i) - op->value[op->basis[i]]);
}

/* The step at which it is `excess` beyond that bound. One that is there already still has a little
   room, or the least element of alpha could stop it. */
FLAG_GROUP double step_to_bound(const flag_simplex_op *op, FLAG_Dim i, double excess)
{
    return larger(excess / 64, op->room[i] + excess) / fabs(op->alpha[i]);
}

FLAG_GROUP double longest_step(const flag_simplex_op *op, FLAG_Dim end, double noise)
{
    double nearest = -(double)INFINITY;
    FOR_SHARE (k, end) {
        const FLAG_Dim i = op->listed[k];
        const double step = step_to_bound(op, i, op->primal_tolerance / 2);
        if (-step > nearest && fabs(op->alpha[i]) > noise)
            nearest = -step;
    }
    return -group_largest(nearest);
}

/* The first pass finds the longest step that keeps within the tolerance, and the second the largest
   pivot among the bounds that it passes. Elements in doubt shorten a step, but end no ray until
   that has failed its proof. `room` is the entering variable's. */
FLAG_GROUP FLAG_Dim find_leaving(const flag_simplex_op *op, FLAG_Dim end, double room, double noise,
                                 double doubt)
{
    const double longest = longest_step(op, end, noise);
    if (!(longest < room))
        return SIMPLEX_NONE;
    flag_bid largest = bid_of(noise, SIMPLEX_NONE);
    FOR_SHARE (k, end) {
        const FLAG_Dim i = op->listed[k];
        if (step_to_bound(op, i, 0.0) <= longest)
            largest = better_bid(largest, bid_of(fabs(op->alpha[i]), i));
    }
    largest = group_best(largest);
    const bool is_ray = largest.merit <= doubt && isinf(room) && !op->heeds_doubt &&
                        isinf(longest_step(op, end, doubt));
    return is_ray ? SIMPLEX_NONE : largest.index;
}

/* Phase 1 passes over poor pivots if the violations that they cause cannot undo its gain. */
FLAG_GROUP double negligible(const flag_simplex_op *op, double edge, double slope)
{
    const double harmless = in_phase_1(op) ? fabs(slope) / (2.0 * (double)op->A.m) : 0.0;
    return fmax(SIMPLEX_NOISE * edge, fmin(SIMPLEX_POOR * edge, harmless));
}

/* A variable that comes within its bounds need not leave the basis. It takes its speed off the
   slope of phase 1, and the step goes on. */
FLAG_GROUP FLAG_Dim follow_edge(const flag_simplex_op *op, FLAG_Dim end, double room, double edge,
                                double slope)
{
    const double noise = negligible(op, edge, slope);
    double left = slope;
    for (int passed = 0;; passed++) {
        const FLAG_Dim p = find_leaving(op, end, room, noise, SIMPLEX_DOUBT * edge);
        if (p == SIMPLEX_NONE || op->side[p] == 0.0 || passed == SIMPLEX_MOST_PASSED)
            return p;
        left += fabs(op->alpha[p]);
        if (!(left < SIMPLEX_SLOPE_LEFT * slope))
            return p;
        group_meet();
        if (group_rank() == 0)
            look_ahead(op, p, 0.0);
        group_meet();
    }
}

FLAG_GROUP void simplex_ratio(const flag_simplex_op *op)
{
    flag_simplex_decision *decision = op->decision;
    const FLAG_Dim q = decision->entering;
    if (q == SIMPLEX_NONE)
        return;

    const bool is_feasible = !in_phase_1(op);
    const FLAG_Dim end = list_nonzeros(op, op->alpha, op->A.m);
    double squares = 0.0, counted = 0.0, price = 0.0, scale = 0.0;
    FOR_SHARE (k, end) {
        const FLAG_Dim i = op->listed[k];
        const double alpha = op->alpha[i], cost = op->basic_cost[i];
        squares += alpha * alpha;
        counted += op->reference[op->basis[i]] * alpha * alpha;
        price += cost * alpha;
        scale += fabs(cost * alpha);
        look_ahead(op, i, is_feasible ? 0.0 : cost);
    }
    const double edge = sqrt(1.0 + group_sum(squares));
    const double weight = op->reference[q] + group_sum(counted);
    const double slope =
        decision->direction * ((is_feasible ? op->cost[q] : 0.0) - group_sum(price));
    const double least_slope = op->dual_tolerance * fmax(group_sum(scale) / 100, 0.5);
    const double room =
        decision->direction > 0.0 ? op->upper[q] - op->value[q] : op->value[q] - op->lower[q];
    const FLAG_Dim p = follow_edge(op, end, room, edge, slope);

    if (group_rank() == 0) {
        decision->slope = -slope > least_slope ? slope : 0.0;
        decision->edge = edge;
        decision->weight = weight;
        decision->expected_slope = -fabs(op->reduced[q]);
        decision->expected_weight = op->weight[q];
        decision->position = p;
        decision->bound = p != SIMPLEX_NONE ? bound_ahead(op, p) : 0.0;
        decision->length = p != SIMPLEX_NONE ? step_to_bound(op, p, 0.0) : room;
        decision->pivot = p != SIMPLEX_NONE ? op->alpha[p] : 0.0;
    }
}

/* ---- The move ---- */

/* A step that has a length puts the leaving variable on its bound exactly. After one without, that
   variable rests where it is, which may be just outside. Its reduced cost and its weight become
   those from which the recurrences give the right ones. */
FLAG_GROUP void exchange(const flag_simplex_op *op, const flag_simplex_decision *d)
{
    const FLAG_Dim q = d->entering, p = d->position, leaving = op->basis[p];
    const double cost = in_phase_1(op) ? 0.0 : op->cost[leaving];
    if (d->length != 0.0)
        op->value[leaving] = d->bound;
    op->value[q] += d->direction * d->length;
    op->basis[p] = (int32_t)q;
    op->is_basic[q] = true;
    op->is_basic[leaving] = false;
    op->reduced[leaving] = cost - op->basic_cost[p];
    op->weight[leaving] = 2.0 * op->reference[leaving];
    op->basic_cost[p] = in_phase_1(op) ? 0.0 : op->cost[q];
    op->sides[SIDE_ROW][p] = 1.0;
    op->sides[SIDE_EDGE][p] = 2.0 * op->reference[q] - d->weight;
}

/* Follows the listed variables across their bounds. Gives the largest violation of all. */
FLAG_GROUP double change_costs(const flag_simplex_op *op, FLAG_Dim end)
{
    double worst = 0.0, changes = 0.0;
    FOR_SHARE (i, op->A.m)
        op->sides[SIDE_COST][i] = 0.0;
    FOR_SHARE (k, end) {
        const FLAG_Dim i = op->listed[k];
        const double cost = side_of_bounds(op, op->basis[i]);
        op->sides[SIDE_COST][i] = cost - op->basic_cost[i];
        op->basic_cost[i] = cost;
        changes += fabs(op->sides[SIDE_COST][i]);
    }
    changes = group_sum(changes);
    if (group_rank() == 0)
        op->decision->changed_costs = changes;
    const FLAG_Dim violated = list_nonzeros(op, op->basic_cost, op->A.m);
    FOR_SHARE (k, violated)
        worst = larger(worst, violation_of(op, op->basis[op->listed[k]]));
    return worst;
}

FLAG_GROUP void simplex_move(const flag_simplex_op *op)
{
    const flag_simplex_decision d = *op->decision;
    const FLAG_Dim end = list_nonzeros(op, op->alpha, op->A.m);
    FOR_SHARE (i, op->A.m)
        op->sides[SIDE_ROW][i] = op->sides[SIDE_EDGE][i] = 0.0;
    double worst = 0.0;
    FOR_SHARE (k, end) {
        const FLAG_Dim i = op->listed[k], j = op->basis[i];
        op->value[j] -= d.direction * d.length * op->alpha[i];
        op->sides[SIDE_EDGE][i] = -2.0 * op->reference[j] * op->alpha[i];
        if (i != d.position)
            worst = larger(worst, violation_of(op, j));
    }
    group_meet();

    if (group_rank() == 0 && d.position != SIMPLEX_NONE) {
        exchange(op, &d);
    } else if (group_rank() == 0) {
        op->value[d.entering] = (d.direction > 0.0 ? op->upper : op->lower)[d.entering];
        op->rating[d.entering] = 0.0;
    }
    group_meet();

    const double violation = group_largest(in_phase_1(op) ? change_costs(op, end) : worst);
    if (group_rank() == 0)
        op->decision->violation = violation;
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
    case SIMPLEX_REDUCE:
        simplex_reduce(op);
        break;
    case SIMPLEX_RATE:
        simplex_rate(op);
        break;
    case SIMPLEX_PRICE:
        simplex_price(op);
        break;
    case SIMPLEX_RATIO:
        simplex_ratio(op);
        break;
    case SIMPLEX_BAR:
        if (group_rank() == 0)
            op->rating[op->decision->entering] = 0.0;
        break;
    case SIMPLEX_MOVE:
        simplex_move(op);
        break;
    case SIMPLEX_SIFT:
        simplex_sift(op);
        break;
    case SIMPLEX_UPDATE:
        simplex_update(op);
        break;
    }
}

#endif
