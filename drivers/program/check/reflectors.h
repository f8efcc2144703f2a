/* The reflectors of a user's variant. Each step may give R's diagonal either sign, or any phase, so
   they need not be the library's own. */
#ifndef DRIVERS_REFLECTORS_H
#define DRIVERS_REFLECTORS_H

#include "pivoting.h"

/* The steps before the first that gives R's diagonal the expected magnitude with another sign.
   After those, only the magnitudes in R can be held against the reference. */
FLAG_Dim reflectors_shared_steps(const Factors *factors);

/* Adds lines about the first scalar that is unwritten, or that does not suit its column. */
void reflectors_tell(const Factors *factors, Finding *finding);

/* Adds a line about the first sign that differs, if one does. */
void reflectors_tell_sign(const Factors *factors, Finding *finding);

#endif
