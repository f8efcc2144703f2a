/* What becomes of each member of a batch that is solved in one call. */
#ifndef FLAG_ALGORITHMS_OUTCOMES_H
#define FLAG_ALGORITHMS_OUTCOMES_H

#include "common/chunk.h"
#include "report.h"

typedef struct flag_outcome {
    FLAG_Error code;
    FLAG_Dim column;
    const char *cause; /* if the code does not say it all */
    flag_findings found;
} flag_outcome;

/* Starts as zeros, but for the first three. */
typedef struct flag_outcomes {
    FLAG_Obj keeper;
    FLAG_Report *each, *worst; /* either may be NULL */

    flag_status gravest; /* of the lowest member with an error, or else with a warning */
    bool has_worst;
    flag_failure *failures; /* of the present chunk; NULL until one of its members fails */
} flag_outcomes;

static inline bool flag_wants_reports(const flag_outcomes *all)
{
    return all->each != NULL || all->worst != NULL;
}

/* For member k of the chunk. */
void flag_note_outcome(flag_outcomes *all, flag_chunk *chunk, FLAG_Dim k,
                       const flag_outcome *outcome);

/* Hands the chunk's failures to the keeper, whose status must be clear. */
void flag_keep_outcomes(flag_outcomes *all, flag_chunk *chunk);

#endif
