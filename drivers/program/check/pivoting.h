/* The pivots of a user's variant, and the multipliers that they lead to. Where two candidates are
   equal to rounding either is right, so the pivots need not be the library's own. */
#ifndef DRIVERS_PIVOTING_H
#define DRIVERS_PIVOTING_H

#include "reference.h"

/* What one call of an LU or a QR left behind, in one member of a batch or in the only matrix. */
typedef struct Factors {
    const Case *where;
    const Snapshot *A;
    const Reference *reference;
    FLAG_Dim member;
    const int32_t *pivots; /* of an LU */
    const void *scalars;   /* of a QR's reflectors */
} Factors;

/* Whether each pivot is in range, and each multiplier within the bound of partial pivoting. */
bool pivoting_is_sound(const Factors *factors);

/* The rows that got their places before the first pivot that is not the reference's. Only those can
   be held against the expected factors. All rows, if no pivot differs. */
FLAG_Dim pivoting_shared_rows(const Factors *factors);

/* Adds lines about the first such pivot, and about the first multiplier above the bound. */
void pivoting_tell(const Factors *factors, Finding *finding);

/* Adds a line that says what pivots are. */
void pivoting_tell_convention(Finding *finding);

#endif
