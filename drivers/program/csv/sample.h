/* The numbers of a CSV file that a model is fitted to. A failure ends the program. */
#ifndef DRIVERS_SAMPLE_H
#define DRIVERS_SAMPLE_H

#include "numbers.h"
#include "numeral.h"

typedef struct SampleOptions {
    const char *response;
    const char *ignore; /* the text of --ignore, or NULL */
    Mark decimal;       /* from --decimal */
    bool intercept;     /* the fit adds a term of that name */
    int extra_copies;   /* of the numbers, for which the fit needs host memory */
} SampleOptions;

typedef struct Sample {
    const char *path;
    Numbers numbers; /* the predictors in the file's order, and then the response */
    char **names;    /* of those columns */
    size_t left_out; /* rows with a missing value */
} Sample;

#define INTERCEPT_NAME "intercept"

/* There is a row at least, and every value is finite. The library must have started. */
Sample sample_read(const char *path, SampleOptions options);
void sample_free(Sample *sample);

#endif
