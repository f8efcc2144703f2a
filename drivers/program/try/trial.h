/* One case of a user's variant, held against the library's own result. */
#ifndef DRIVERS_TRIAL_H
#define DRIVERS_TRIAL_H

#include "candidate.h"
#include "reference.h"

/* Runs the variant on a view amid numbers, which shows what it writes, and on one amid NaNs, which
   shows what it reads. A band is in band storage the first time, and in full storage the second.
   After FAULT_ERROR the device may be unusable. */
Finding trial_result(const Candidate *candidate, const Reference *reference, const Case *where);

/* The finding for a kept error that is not numerical. Clears the status. */
Finding trial_error(const Case *where);

#endif
