/* Test matrices for eigenvalues and singular values, after the kinds that LAPACK's tests use. */
#ifndef TEST_SPECTRA_H
#define TEST_SPECTRA_H

#include "support/dense.h"

/* How the values lie. Unless a kind says otherwise the largest is 1, and the vectors are random. */
typedef enum spectrum {
    SPECTRUM_RANDOM,       /* random elements */
    SPECTRUM_EVEN,         /* evenly spaced, down to epsilon */
    SPECTRUM_GEOMETRIC,    /* by a constant ratio, down to epsilon */
    SPECTRUM_CLUSTERED,    /* one is 1, and all others are epsilon */
    SPECTRUM_CLOSE,        /* all within n epsilons of 1 */
    SPECTRUM_LOW_RANK,     /* all but a quarter are 0 */
    SPECTRUM_GRADED,       /* random elements, whose rows and columns shrink down to epsilon */
    SPECTRUM_HUGE,         /* random elements times 1e300, or 1e36 / n in single precision */
    SPECTRUM_TINY,         /* times 1e-300, or 1e-36 */
    SPECTRUM_ZERO,         /* the zero matrix */
    SPECTRUM_IDENTITY,     /* the identity */
    SPECTRUM_ONES,         /* a matrix of ones */
    SPECTRUM_THREE_VALUES, /* a diagonal that repeats 1, -2, 3 */
    SPECTRUM_WILKINSON,    /* wilkinson */
    SPECTRUM_GLUED,        /* glued_wilkinson */
    SPECTRA
} spectrum;

#define FOR_EACH_SPECTRUM(kind) for (spectrum kind = 0; (kind) < SPECTRA; (kind)++)

/* The kinds whose norm is moderate, which are all that a stage must take. */
#define FOR_EACH_MODERATE_SPECTRUM(kind)                                                           \
    FOR_EACH_SPECTRUM (kind)                                                                       \
        if ((kind) != SPECTRUM_HUGE && (kind) != SPECTRUM_TINY)

const char *spectrum_name(spectrum kind);

/* Both triangles of a Hermitian matrix, whose eigenvalues have random signs; and any matrix. They
   are real for a real type, and cost a few passes over their elements. */
dense hermitian_of(spectrum kind, FLAG_Datatype type, FLAG_Dim n);
dense general_of(spectrum kind, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* The same with the values in a real column, which for the second has min(m, n) elements. */
dense with_eigenvalues(FLAG_Datatype type, dense values);
dense with_singular_values(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, dense values);

/* A column from 1 down to `last`, by a constant ratio. */
dense geometric_values(FLAG_Dim n, double last);

/* Tridiagonal, with |i - (n - 1) / 2| on the diagonal and ones beside it. */
dense wilkinson(FLAG_Dim n);

/* Copies of that of order 21 joined by 1e-10, of which the last may be cut short. */
dense glued_wilkinson(FLAG_Dim n);

/* The matrices with the column d on the diagonal, and e on both sides of it, or above it alone. */
dense diagonal_matrix(FLAG_Dim m, FLAG_Dim n, dense d);
dense tridiagonal_matrix(dense d, dense e);
dense bidiagonal_matrix(dense d, dense e);

#endif
