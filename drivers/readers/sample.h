/* The numbers of a CSV file that a model is fitted to. A failure ends the program. */
#ifndef DRIVERS_SAMPLE_H
#define DRIVERS_SAMPLE_H

#include <stddef.h>

typedef struct Sample {
    const char *path;
    int columns; /* the predictors in the file's order, and then the response */
    char **names;
    size_t rows;
    size_t left_out; /* rows with a missing value */
    double *values;  /* by rows, in host memory */
} Sample;

/* `ignore` is the text of --ignore, or NULL. There is a row at least, and every value is finite.
   The library must have started. */
Sample sample_read(const char *path, const char *response, const char *ignore);
void sample_free(Sample *sample);

#endif
