/* The steps of simplex.h that price by steepest edge. Lengths are measured in the variables of a
   reference, as Forrest and Goldfarb do, so that any basis can start with weights of 1. */
#ifndef FLAG_SIMPLEX_PRICING_H
#define FLAG_SIMPLEX_PRICING_H

#include "simplex_values.h"

/* An edge may be nearly square to the reference. */
#define SIMPLEX_LEAST_WEIGHT 1e-6

/* Rounding errors can fill most of the zeros in the pivot's row, where the entering variable has
 * a 1. The recurrences leave out elements up to this size, since no verdict rests on them. */
#define SIMPLEX_ROW_NOISE 1e-13

FLAG_GROUP void rate(const flag_simplex_op *op, FLAG_Dim j)
{
    const double d = op->reduced[j], tolerance = op->dual_tolerance;
    const bool up = (d < -tolerance) & (op->value[j] < op->upper[j]);
    const bool down = (d > tolerance) & (op->value[j] > op->lower[j]);
    op->rating[j] = (double)((up | down) & !op->is_basic[j]) * d * d / op->weight[j];
}

FLAG_GROUP void simplex_rate(const flag_simplex_op *op)
{
    FOR_SHARE (j, variables(op))
        rate(op, j);
}

FLAG_GROUP void simplex_reduce(const flag_simplex_op *op)
{
    FOR_SHARE (j, variables(op))
        op->reduced[j] -= op->products[SIDE_COST][j];
}

/* Each thread lists the indices of its share at which |v| is above `least`, without a branch that a
   CPU would mispredict. FOR_SHARE up to the result gives the places of its own in `listed`. */
FLAG_GROUP FLAG_Dim list_above(const flag_simplex_op *op, const double *v, double least,
                               FLAG_Dim count)
{
    FLAG_Dim end = group_rank();
    FOR_SHARE (i, count) {
        op->listed[end] = (int32_t)i;
        end += fabs(v[i]) > least ? group_size() : 0;
    }
    return end;
}

FLAG_GROUP FLAG_Dim list_nonzeros(const flag_simplex_op *op, const double *v, FLAG_Dim count)
{
    return list_above(op, v, 0.0, count);
}

FLAG_GROUP void simplex_sift(const flag_simplex_op *op)
{
    double *row = op->products[SIDE_ROW] + op->A.n;
    FOR_SHARE (i, op->A.m)
        row[i] *= (double)(fabs(row[i]) > SIMPLEX_ROW_NOISE);
}

/* Only the variables in the pivot's row need this one. So with a sparse A it is formed here, from
 * the slacks'. */
FLAG_GROUP double edge_product(const flag_simplex_op *op, FLAG_Dim j)
{
    const double *products = op->products[SIDE_EDGE], *A = (const double *)op->A.data;
    if (!op->starts || j >= op->A.n)
        return products[j];
    double sum = 0.0;
    for (FLAG_Dim k = op->starts[j]; k < op->starts[j + 1]; k++)
        sum += A[k] * products[op->A.n + op->rows[k]];
    return sum;
}

FLAG_GROUP void follow_costs(const flag_simplex_op *op)
{
    const double *changes = op->products[SIDE_COST];
    const FLAG_Dim end = list_nonzeros(op, changes, variables(op));
    FOR_SHARE (k, end) {
        const FLAG_Dim j = op->listed[k];
        op->reduced[j] -= changes[j];
        rate(op, j);
    }
}

/* Goldfarb and Reid's recurrence. The move has prepared the variable that left for it. */
FLAG_GROUP void simplex_update(const flag_simplex_op *op)
{
    const flag_simplex_decision *d = op->decision;
    const double *ratios = op->products[SIDE_ROW];
    const double cost = d->direction * d->slope, counted = op->reference[d->entering];
    if (op->has_cost_change)
        follow_costs(op);
    const FLAG_Dim end = list_above(op, ratios, SIMPLEX_ROW_NOISE, variables(op));
    FOR_SHARE (k, end) {
        const FLAG_Dim j = op->listed[k];
        const double ratio = ratios[j], least = op->reference[j] + counted * ratio * ratio;
        op->reduced[j] -= cost * ratio;
        op->weight[j] = larger(larger(SIMPLEX_LEAST_WEIGHT, least),
                               op->weight[j] + ratio * edge_product(op, j));
        rate(op, j);
    }
}

FLAG_GROUP void load_column(const flag_simplex_op *op, FLAG_Dim q)
{
    const double *A = (const double *)op->A.data;
    const bool is_of_A = q != SIMPLEX_NONE && q < op->A.n, is_dense = is_of_A && !op->starts;
    FOR_SHARE (i, op->A.m)
        op->column[i] = is_dense ? A[i + q * op->A.cs] : q == op->A.n + i ? 1.0 : 0.0;
    if (is_of_A && !is_dense) {
        group_meet();
        FOR_SHARE (k, op->starts[q + 1] - op->starts[q])
            op->column[op->rows[op->starts[q] + k]] = A[op->starts[q] + k];
    }
}

FLAG_GROUP void simplex_price(const flag_simplex_op *op)
{
    flag_bid steepest = bid_of(0.0, SIMPLEX_NONE);
    FOR_SHARE (j, variables(op))
        if (op->rating[j] > steepest.merit)
            steepest = bid_of(op->rating[j], j);
    const FLAG_Dim q = group_best(steepest).index;
    load_column(op, q);
    if (group_rank() == 0) {
        op->decision->entering = q;
        op->decision->direction = q != SIMPLEX_NONE && op->reduced[q] > 0.0 ? -1.0 : 1.0;
    }
}

#endif
