/* One call of a user's variant on framed operands, and all that it left behind. */
#ifndef DRIVERS_OBSERVATION_H
#define DRIVERS_OBSERVATION_H

#include "reference.h"
#include "try/candidate.h"

typedef struct Observation {
    Ending ending;
    bool is_finished; /* otherwise a call was refused, and nothing more is known */
    Snapshot before[FLAG_MAX_OPERANDS], after[FLAG_MAX_OPERANDS];
    bool has_residual;
    double residual; /* otherwise 0 */
} Observation;

typedef enum Extra { NOTHING_MORE, WITH_RESIDUAL, WITH_TRACE } Extra;

/* An error that is not numerical stays in the status. A trace is of the reference's problem. */
Observation observation_of(const Candidate *candidate, const Reference *reference,
                           const Case *where, Poison poison, Extra extra);

void observation_free(Observation *observation);

#endif
