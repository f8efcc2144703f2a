/* Look-ahead for any loop over partitions.

   From a loop's first leaf on, work runs on two lanes: the bulk lane, which is the context's
   stream, and a critical one of high priority. Updates that split by column wait in a short queue.
   The next leaf cuts them at its own columns. That strip goes to the critical lane, with the leaf
   behind it, and the rest to the bulk lane, so the leaf overlaps the rest.

   The rest of a shallow SYRK is held back, and merges with those of the next steps into a deep one.

   A left-looking step applies all earlier factors to the next panel, and only the last of them
   depend on the latest leaf. So the others go to the bulk lane, where they overlap that leaf. A
   narrow solve is a chain that leaves most of a GPU idle, so the rest of its step follows it there
   and the lanes change roles. The solves of two steps then overlap as well.

   Exchanges left of the panel wait until something needs their columns, which in a right-looking LU
   is the end of the loop. Those of all steps are then made in one pass (merged_swaps.h).

   The lanes keep the result right wherever the cuts fall (lanes.h). The cuts depend on shapes
   alone, so the bits repeat. */
#ifndef FLAG_PLAN_H
#define FLAG_PLAN_H

#include "backend/compact_wy.h"
#include "collect.h"
#include "lanes.h"

enum { MOST_WAITING = 8 };

typedef struct flag_plan {
    bool enabled;
    FLAG_Dim narrowest, widest;                                 /* the leaves that are worth it */
    FLAG_Dim least_merged, full_depth, least_held, least_early; /* see plan.c */

    bool in_loop;
    bool forked;      /* whether the critical lane is in use */
    bool exchanged;   /* whether the two devices have each other's lane */
    bool takes_turns; /* whether each step stays on one lane, and so nothing waits */
    flag_view panel;  /* the latest leaf's */
    flag_device critical;
    flag_lane lanes[LANES];
    flag_task waiting[MOST_WAITING];
    int waiting_count;
    flag_task merged; /* the exchanges that are put off; empty if there are none */
    flag_task held;   /* a SYRK that waits for the next, to deepen it; likewise */
    flag_wy wy;       /* on the bulk lane; forgotten when the lanes join */
    flag_list list;   /* empty while the lanes are forked */
} flag_plan;

void flag_plan_open(flag_plan *plan);
void flag_plan_close(flag_plan *plan);

/* Gives the device that must run `op` now, or NULL if the plan keeps it for later. Once the work is
   queued, tell the plan. */
flag_device *flag_plan_admit(struct flag_call *call, const flag_op *op);
void flag_plan_issued(struct flag_call *call, const flag_op *op);

/* Issues what waits and joins the lanes, so that all work so far is on the context's stream. It
   does not wait for that work. */
void flag_plan_settle(FLAG_Context *context);

/* The same where a loop is over, or may have been left early. Later calls are not its own. */
void flag_plan_end_loop(FLAG_Context *context);

#endif
