/* One case of a user's variant, held against the reference. */
#ifndef DRIVERS_TRIAL_H
#define DRIVERS_TRIAL_H

#include "reference.h"
#include "try/candidate.h"

/* Runs the variant on views amid numbers, which shows what it writes, and on views amid NaNs, which
   shows what it reads. After FAULT_ERROR the device may be unusable. */
Finding trial_result(const Candidate *candidate, Reference *reference, const Case *where);

/* The finding for a kept error that is not numerical. Clears the status. */
Finding trial_error(const Case *where);

/* An adapter for timed calls. It is candidate_call, but ends the child with that finding. */
FLAG_Error trial_call(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb);

/* Adds a line about the objects that a call left behind. */
void trial_tell_leak(const Ending *ending, Finding *finding);

#endif
