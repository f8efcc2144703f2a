/* The picture of eigenvalues or singular values against their numbers. */
#ifndef DRIVERS_PLOT_VALUES_H
#define DRIVERS_PLOT_VALUES_H

#include <flag.h>

typedef struct Values {
    const char *noun, *source; /* for one value, and the file that they are of */
    const double *value;       /* in rising or falling order */
    FLAG_Dim first, count;     /* among all of them, from 0 */
} Values;

/* If there are none, it only warns. */
void values_plot(const Values *values, const char *path);

#endif
