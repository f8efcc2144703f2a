/* Test matrices as bands. The objects last until the end of the case. */
#ifndef TEST_BAND_H
#define TEST_BAND_H

#include "support/dense.h"

typedef enum band_storage {
    BAND_STORAGE, /* from FLAG_Obj_create_band */
    FULL_STORAGE  /* a view inside a dense object, with NaN beyond the band and around the view */
} band_storage;

#define FOR_EACH_STORAGE(storage)                                                                  \
    for (band_storage storage = BAND_STORAGE; (storage) <= FULL_STORAGE; (storage)++)

const char *storage_name(band_storage storage);

/* Diagonals -ku to kl of A, with `outside` or zeros beyond. */
dense band_within(FLAG_Dim kl, FLAG_Dim ku, dense A, double complex outside);
dense band_of(FLAG_Dim kl, FLAG_Dim ku, dense A);

/* A band of zeros in band storage. */
FLAG_Obj scratch_band(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku);

/* A band that holds these diagonals of `value`. */
FLAG_Obj place_band(FLAG_Datatype type, band_storage storage, FLAG_Dim kl, FLAG_Dim ku,
                    dense value);

/* What a band holds, with zeros beyond it. For fill as well, pass a wider FLAG_Obj_as_band. */
dense band_contents(FLAG_Obj A);

#endif
