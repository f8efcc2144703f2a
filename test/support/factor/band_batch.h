/* Batches of bands and of tridiagonal systems, with every member checked. */
#ifndef TEST_BAND_BATCH_H
#define TEST_BAND_BATCH_H

#include "band_factor.h"
#include "support/operand.h"

/* An object, or LAPACK's arrays among NaN: one after the other, or interleaved. */
typedef enum band_home { CREATED_BANDS, ATTACHED_BANDS, INTERLEAVED_BANDS } band_home;

#define FOR_EACH_BAND_HOME(home)                                                                   \
    for (band_home home = CREATED_BANDS; (home) <= INTERLEAVED_BANDS; (home)++)

/* A batch of the bands A, with room for `fill` more diagonals. Rounds them to the type. */
FLAG_Obj place_bands(FLAG_Datatype type, band_home home, const diagonals *A, FLAG_Dim count,
                     FLAG_Dim fill);

/* A random batch, whose members are interleaved or not. */
FLAG_Obj random_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count, bool interleaved);

/* Factors, and solves if there are enough rows. */
void try_band_batch(factorization kind, FLAG_Datatype type, band_home home, band_size size,
                    FLAG_Dim count);

typedef struct tridiagonals {
    FLAG_Obj dl, d, du, B, X;
} tridiagonals;

/* Uniform, so that most steps need a pivot. The spare elements of dl and du are NaN. */
tridiagonals random_tridiagonals(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim sides, FLAG_Dim count,
                                 bool interleaved);

FLAG_Error solve_tridiagonals(tridiagonals s);

/* Member k of X satisfies each equation to within rounding errors. */
void check_tridiagonal(tridiagonals s, FLAG_Dim k);

#endif
