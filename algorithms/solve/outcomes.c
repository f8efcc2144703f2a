#include "outcomes.h"

#include <inttypes.h>

#include "common/readback.h"
#include "core/heap.h"
#include "object/batch.h"
#include "object/watched.h"
#include "schedule/move.h"

static int gravity(FLAG_Error code)
{
    return code == FLAG_SUCCESS ? 0 : code == FLAG_WARNING_ILL_CONDITIONED ? 1 : 2;
}

static bool is_graver(const flag_outcomes *all, FLAG_Dim member, FLAG_Error code)
{
    const int own = gravity(code), other = gravity(all->gravest.code);
    return own > other || (own == other && member + 1 < all->gravest.member);
}

static flag_status status_of(const char *name, FLAG_Dim member, const flag_outcome *outcome)
{
    const char *cause = outcome->cause != NULL ? outcome->cause : FLAG_Error_string(outcome->code);
    flag_status status = flag_status_at(outcome->code, name, cause, outcome->column);
    flag_name_member(&status, (int32_t)(member + 1));
    return status;
}

static bool has_lower_rcond(const flag_outcomes *all, const flag_outcome *outcome)
{
    return all->worst != NULL && all->gravest.code == FLAG_SUCCESS &&
           (!all->has_worst || outcome->found.rcond < flag_report_findings(all->worst).rcond);
}

void flag_note_outcome(flag_outcomes *all, flag_chunk *chunk, FLAG_Dim k,
                       const flag_outcome *outcome)
{
    const FLAG_Dim member = chunk->first + k;
    const bool is_gravest = is_graver(all, member, outcome->code);
    if (is_gravest || has_lower_rcond(all, outcome)) {
        flag_report_fill(all->worst, outcome->found);
        all->has_worst = true;
    }
    if (is_gravest)
        all->gravest = status_of(chunk->call.name, member, outcome);
    if (all->each != NULL)
        flag_report_fill(&all->each[member], outcome->found);

    if (outcome->code != FLAG_SUCCESS && all->failures == NULL)
        all->failures = flag_host_array(&chunk->call, chunk->call.members, sizeof *all->failures);
    if (all->failures != NULL)
        all->failures[k] = (flag_failure){.code = outcome->code, .column = outcome->column};
}

void flag_keep_outcomes(flag_outcomes *all, flag_chunk *chunk)
{
    flag_failure *kept = flag_failures_of(flag_chunk_of(chunk, all->keeper));
    const FLAG_Dim count = chunk->call.members;
    if (all->failures != NULL && kept != NULL)
        flag_move(&chunk->call, UPLOAD, flag_failures_view(all->failures, count),
                  flag_failures_view(kept, count));
    flag_heap_release(all->failures);
    all->failures = NULL;
}
