/* What flag eig and flag svd share: the choice of values, the failures, and the output. */
#ifndef DRIVERS_SPECTRUM_SPECTRUM_H
#define DRIVERS_SPECTRUM_SPECTRUM_H

#include "core/command.h"

/* The first options of both commands. Those that follow name files for vectors. */
enum { LARGEST, SMALLEST, PLOT, FIRST_VECTORS, MOST_VECTORS = 2 };

/* clang-format off */
#define SPECTRUM_OPTIONS \
    [LARGEST]  = {"largest", 0, "K", "only the K largest values"}, \
    [SMALLEST] = {"smallest", 0, "K", "only the K smallest values"}, \
    [PLOT]     = {"plot", 0, "F.svg", "draw the values with gnuplot"}
/* clang-format on */

typedef struct Spectrum {
    const Arguments *arguments;
    const char *path; /* of A */
    const char *noun; /* for one value */
    bool descends, has_vectors, is_piped;
    FLAG_Dim first, count; /* of the chosen values, in their order */
    json_t *record;

    const char *status;
    ExitCode code;

    /* The results, for the chosen values alone. */
    double *values; /* for free() */
    FLAG_Obj vectors[MOST_VECTORS];
    double residual;
} Spectrum;

/* Checks the options and the outputs, and starts the library. `options` names those of the files
   for vectors, as they are typed, up to a NULL. */
Spectrum spectrum_begin(const Arguments *arguments, const char *noun, bool descends,
                        const char *const *options);

/* Notes the shape of A, and chooses among its values. */
void spectrum_choose(Spectrum *spectrum, FLAG_Obj A);

/* Refuses unless the memory has room for that many more elements of A's type. */
void spectrum_require_room(const Spectrum *spectrum, FLAG_Obj A, double elements);

/* For a failure that has been told. Returns false. */
bool spectrum_fail(Spectrum *spectrum, const char *status, ExitCode code);

/* Whether a call of eig.h or svd.h succeeded. If not, says why. */
bool spectrum_succeeds(Spectrum *spectrum, FLAG_Error error);

/* Takes the values from a column that has the chosen ones, or all. Returns the place in it of the
   first. */
FLAG_Dim spectrum_take(Spectrum *spectrum, FLAG_Obj values);

/* Judges the residual, writes the files and prints the results. */
ExitCode spectrum_end(Spectrum *spectrum);

#endif
