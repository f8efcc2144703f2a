/* The numbers of a CSV file that a model is fitted to. A failure ends the program. */
#ifndef DRIVERS_SAMPLE_H
#define DRIVERS_SAMPLE_H

#include "numbers.h"
#include "roles.h"
#include "variable.h"

typedef struct SampleOptions {
    ColumnOptions columns;
    Mark decimal;     /* from --decimal */
    bool intercept;   /* the fit adds a term of that name */
    bool labels_rows; /* for an output */
    int extra_copies; /* of the numbers, for which the fit needs host memory */
} SampleOptions;

typedef struct Sample {
    const char *path;
    Numbers numbers; /* of every row of data: the predictors, the response, and any weights */
    FitVariable *variables; /* for those columns */
    int predictors;
    bool has_weights;

    size_t rows;  /* in the fit, which takes none with a missing value or a weight of 0 */
    size_t *used; /* their places among the numbers, or NULL if that is all */

    /* If asked for: each row's line and then its first cell, each with a NUL. The cells are empty,
       and `label_name` is NULL, if the first column is in use. */
    Text labels;
    char *label_name;
} Sample;

#define INTERCEPT_NAME "intercept"

/* The fit has a row at least, and their values are finite. The library must have started. */
Sample sample_read(const char *path, SampleOptions options);
void sample_free(Sample *sample);

/* The numbers of row i of the fit. */
static inline const double *sample_row(const Sample *sample, size_t i)
{
    const size_t place = sample->used ? sample->used[i] : i;
    return sample->numbers.values + place * (size_t)sample->numbers.columns;
}

#endif
