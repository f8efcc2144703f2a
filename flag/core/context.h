/* The inside of a context. */
#ifndef FLAG_INTERNAL_CONTEXT_H
#define FLAG_INTERNAL_CONTEXT_H

#include "backend/backend.h"
#include "backend/cg.h"
#include "schedule/plan.h"
#include "schedule/recorder.h"
#include "schedule/stage.h"
#include "status.h"
#include "tuning/tuning.h"

enum { FLAG_COUNTERS = FLAG_COUNT_BYTES_DOWN - FLAG_COUNT_UPLOADS + 1 };

struct FLAG_Context {
    flag_device device;
    flag_device cpu; /* the host backend, for the leaves of imp1 and imp2 */
    char reason[256];

    FLAG_Strategy strategy;
    bool strategy_is_set, lookahead_is_set; /* by the user, who wins over the tuning table */
    bool async;
    flag_cg_kernels cg_kernels; /* zeros until they are set */
    flag_stage_options stages;
    uint64_t seed, random_matrices;
    int64_t counts[FLAG_COUNTERS];

    flag_status status;
    flag_history history;
    const char *scope;     /* the name of the outermost running algorithm, or NULL */
    const char *last_leaf; /* the call to name for a numerical failure; NULL if in doubt */
    bool unchecked;        /* whether a leaf has been queued since the last wait */
    bool applied_pivots;   /* whether FLAG_Apply_pivots has since been called outside any scope */
    bool has_equations;    /* whether a Sylvester or Lyapunov equation has since been queued */
    bool has_other_leaves; /* whether any other leaf has */
    bool uses_exposed;     /* whether a call has had an exposed object since FLAG_Sync_exposed */

    flag_plan plan;
    struct flag_transit *transit; /* or NULL */
    flag_trace trace;
    flag_tuning tuning;

    void *staging;
    size_t staging_bytes;
};

#endif
