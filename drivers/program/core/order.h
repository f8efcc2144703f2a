/* Measured values in order. */
#ifndef DRIVERS_ORDER_H
#define DRIVERS_ORDER_H

#include <stddef.h>

void sort_ascending(double *values, size_t count);

/* Sorts the values. It is NaN if one of them is. */
double median(double *values, int count);

#endif
