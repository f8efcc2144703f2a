/* The steps of simplex.h that set bounds, values and costs. */
#ifndef FLAG_SIMPLEX_VALUES_H
#define FLAG_SIMPLEX_VALUES_H

#include <math.h>

#include "core/random.h"
#include "simplex.h"
#include "thread_group.h"

/* Unlike fmax, this is one instruction on a CPU. A NaN q loses. */
FLAG_GROUP double larger(double p, double q)
{
    return q > p ? q : p;
}

FLAG_GROUP double group_largest(double value)
{
    return group_best(bid_of(value, 0)).merit;
}

FLAG_GROUP FLAG_Dim variables(const flag_simplex_op *op)
{
    return op->A.n + op->A.m;
}

FLAG_GROUP bool in_phase_1(const flag_simplex_op *op)
{
    return op->decision->violation > op->primal_tolerance;
}

FLAG_GROUP double violation_of(const flag_simplex_op *op, FLAG_Dim j)
{
    return larger(op->lower[j] - op->value[j], op->value[j] - op->upper[j]);
}

/* -1 below the bounds of variable j, 1 above them, and otherwise 0: its cost in phase 1. */
FLAG_GROUP double side_of_bounds(const flag_simplex_op *op, FLAG_Dim j)
{
    if (op->lower[j] - op->value[j] > op->primal_tolerance)
        return -1.0;
    return op->value[j] - op->upper[j] > op->primal_tolerance ? 1.0 : 0.0;
}

FLAG_GROUP void simplex_start(const flag_simplex_op *op)
{
    FOR_SHARE (j, variables(op)) {
        op->is_basic[j] = false;
        op->reference[j] = op->weight[j] = 1.0;
    }
    group_meet();
    FOR_SHARE (i, op->A.m) {
        op->is_basic[op->basis[i]] = true;
        op->reference[op->basis[i]] = 0.0;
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
        if (!op->is_basic[j] && fabs(op->value[j] - within) > op->leeway)
            op->value[j] = within;
    }
}

FLAG_GROUP void simplex_correct(const flag_simplex_op *op)
{
    FOR_SHARE (i, op->A.m)
        op->value[op->basis[i]] -= op->alpha[i];
}

FLAG_GROUP void simplex_misfit(const flag_simplex_op *op)
{
    FOR_SHARE (i, op->A.m)
        op->sides[SIDE_COST][i] = op->reduced[op->basis[i]];
}

FLAG_GROUP void simplex_cost(const flag_simplex_op *op)
{
    double worst = 0.0;
    FOR_SHARE (i, op->A.m)
        worst = larger(worst, violation_of(op, op->basis[i]));
    const double violation = group_largest(worst);
    const bool is_feasible = violation <= op->primal_tolerance;
    FOR_SHARE (j, variables(op))
        op->reduced[j] = is_feasible ? op->cost[j] : op->is_basic[j] ? side_of_bounds(op, j) : 0.0;
    group_meet();
    FOR_SHARE (i, op->A.m)
        op->basic_cost[i] = op->sides[SIDE_COST][i] = op->reduced[op->basis[i]];
    if (group_rank() == 0)
        op->decision->violation = violation;
}

#endif
