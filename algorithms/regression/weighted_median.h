/* Selection among weighted numbers in host memory. */
#ifndef FLAG_ALGORITHMS_WEIGHTED_MEDIAN_H
#define FLAG_ALGORITHMS_WEIGHTED_MEDIAN_H

#include <flag/types.h>

typedef struct flag_weighted {
    double value, weight;
    FLAG_Dim row;
} flag_weighted;

/* The place, in increasing order of value, of the first of count > 0 items at which the weights add
   up to `wanted`, or else of the last. Moves that item there, with the lesser ones before it. Takes
   linear time on average. */
FLAG_Dim flag_weighted_median(flag_weighted *items, FLAG_Dim count, double wanted);

#endif
