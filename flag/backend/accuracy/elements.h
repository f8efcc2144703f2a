/* What the steps share: elements of any type in member k, in C that both backends compile. */
#ifndef FLAG_ACCURACY_ELEMENTS_H
#define FLAG_ACCURACY_ELEMENTS_H

#include <math.h>

#include "backend/accuracy.h"
#include "backend/thread_group.h"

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

#endif
