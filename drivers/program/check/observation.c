#include "observation.h"

#include <stdlib.h>

#include "trace/naming.h"

Observation observation_of(const Candidate *candidate, const Reference *reference,
                           const Case *where, Poison poison, Extra extra)
{
    const int count = operation_operand_count(where->operation);
    Observation observation = {0};
    Problem problem = reference->problem;
    FLAG_Obj frame[FLAG_MAX_OPERANDS];
    problem.nb = where->nb;
    for (int k = 0; k < count; k++) {
        frame[k] = frame_operand(&problem, k, where, poison);
        observation.before[k] = snapshot_of_frame(frame[k], k, where);
    }

    require(FLAG_Set_strategy(where->strategy));
    if (extra == WITH_TRACE)
        naming_start_trace(&problem);
    observation.ending = candidate_run(candidate, where, &problem);
    if (extra == WITH_TRACE)
        FLAG_Trace_stop(); /* if it fails, the finding has fewer details */

    const FLAG_Error error = observation.ending.kept;
    observation.is_finished = !error || is_numerical(error);
    if (observation.is_finished) {
        FLAG_Status_clear();
        for (int k = 0; k < count; k++)
            observation.after[k] = snapshot_of_frame(frame[k], k, where);
        observation.has_residual = extra == WITH_RESIDUAL;
        if (observation.has_residual)
            observation.residual = problem_residual(&problem);
        FLAG_Status_clear(); /* a residual may stumble over a wrong result */
    }
    for (int k = 0; k < count; k++)
        FLAG_Obj_free(&frame[k]);
    return observation;
}

void observation_free(Observation *observation)
{
    for (int k = 0; k < FLAG_MAX_OPERANDS; k++) {
        free(observation->before[k].bytes);
        free(observation->after[k].bytes);
    }
}
