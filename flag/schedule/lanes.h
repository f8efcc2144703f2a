/* The two lanes of look-ahead. Each piece waits for the last one on the other lane that it
   conflicts with. So if pieces that conflict are issued in program order, the result is that of the
   sequential program. */
#ifndef FLAG_LANES_H
#define FLAG_LANES_H

#include "backend/backend.h"
#include "recorder.h"

struct flag_call;

typedef enum flag_lane_name { LANE_BULK, LANE_CRITICAL, LANES } flag_lane_name;

/* An operation, with the names under which it appears in messages and traces. */
typedef struct flag_task {
    flag_op op;
    const char *call;
    flag_range range;
} flag_task;

/* Piece k is pieces[k % MOST_SIGNALS], and its end is the signal of that number. */
typedef struct flag_lane {
    flag_op pieces[MOST_SIGNALS];
    uint64_t issued;
    uint64_t awaited; /* how many of them the other lane is behind */
} flag_lane;

/* The bulk lane is the context's device, unless the plan has exchanged the two. */
flag_device *flag_lane_device(FLAG_Context *context, flag_lane_name lane);
flag_lane *flag_lane_of(FLAG_Context *context, flag_lane_name lane);

/* Starts the critical lane behind all that is on the bulk lane. Returns whether it could. */
bool flag_lanes_fork(struct flag_call *call);

/* Puts the bulk lane behind all that is on the critical lane. */
void flag_lanes_join(FLAG_Context *context);

/* Puts a lane behind the first `count` pieces of the other one. */
void flag_lane_follow(struct flag_call *call, flag_lane_name lane, uint64_t count);

/* Queues a piece. Its errors go to the kept status, under the name of the call that it came from.
 */
void flag_lane_issue(FLAG_Context *context, flag_lane_name lane, const flag_task *piece);

/* The same in two halves, for a caller that queues the work itself between them. */
void flag_lane_make_way(struct flag_call *call, flag_lane_name lane, const flag_op *op);
void flag_lane_note(struct flag_call *call, flag_lane_name lane, const flag_op *op);

#endif
