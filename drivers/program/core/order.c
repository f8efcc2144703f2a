#include "order.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_ascending(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
}

double median(double *values, int count)
{
    for (int k = 0; k < count; k++)
        if (isnan(values[k]))
            return NAN;
    sort_ascending(values, (size_t)count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
