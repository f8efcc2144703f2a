#include "plan.h"

#include "backend/expanding.h"
#include "backend/merged_swaps.h"
#include "backend/split.h"
#include "core/context.h"
#include "hazard.h"

/* A narrower leaf is over before a second lane would start, so its loop forks only for the sake of
   another call. A wider one fills the GPU by itself. */
enum { NARROWEST_LEAF = 16, WIDEST_LEAF = 2048 };

/* A smaller step of row swaps, in swaps times the order of the matrix, hides behind the next
   leaf. */
enum { LEAST_MERGED = 1 << 19 };

/* A shallower SYRK runs at a fraction of the speed. One of a lower order hides behind the next leaf
   all the same. */
enum { FULL_DEPTH = 256, LEAST_HELD = 2560 };

/* With fewer columns before the latest leaf, a second lane saves less than the added launches cost.
 */
enum { LEAST_EARLY = 512 };

/* Wider steps gain little by taking turns, and would hold scratch memory on both lanes. */
enum { WIDEST_IN_TURNS = 128 };

void flag_plan_open(flag_plan *plan)
{
    plan->enabled = true;
    plan->narrowest = NARROWEST_LEAF;
    plan->widest = WIDEST_LEAF;
    plan->least_merged = LEAST_MERGED;
    plan->full_depth = FULL_DEPTH;
    plan->least_held = LEAST_HELD;
    plan->least_early = LEAST_EARLY;
}

void flag_plan_close(flag_plan *plan)
{
    if (plan->critical.state != NULL)
        plan->critical.backend->close(&plan->critical);
}

/* The bulk pieces of a release. They stand back for the critical ones that they do not conflict
   with, which are short, and much slower if they must share the GPU. */
typedef struct backlog {
    flag_task pieces[4 * MOST_WAITING];
    int count;
    uint64_t critical; /* how many pieces of that lane they let go first */
} backlog;

static void clear(FLAG_Context *context, backlog *bulk)
{
    if (bulk->count > 0)
        flag_lane_follow(&(flag_call){.name = "look-ahead", .context = context}, LANE_BULK,
                         bulk->critical);
    for (int k = 0; k < bulk->count; k++)
        flag_lane_issue(context, LANE_BULK, &bulk->pieces[k]);
    bulk->count = 0;
}

static void dispatch(FLAG_Context *context, backlog *bulk, flag_lane_name lane,
                     const flag_task *piece)
{
    if (flag_is_empty(piece->op.c))
        return;
    if (lane == LANE_BULK) {
        bulk->pieces[bulk->count++] = *piece;
        return;
    }
    for (int k = 0; k < bulk->count; k++)
        if (flag_conflict(&bulk->pieces[k].op, &piece->op))
            clear(context, bulk);
    flag_lane_issue(context, LANE_CRITICAL, piece);
    bulk->critical = flag_lane_of(context, LANE_CRITICAL)->issued;
}

/* Dispatches the part of a task that writes columns `first` to `last` - 1. */
static void dispatch_columns(FLAG_Context *context, backlog *bulk, flag_lane_name lane,
                             const flag_task *task, FLAG_Dim first, FLAG_Dim last)
{
    const flag_op *op = &task->op;
    const FLAG_Dim width = last - first;
    flag_task part = *task;
    flag_op *piece = &part.op;
    const flag_split_rule rule = flag_kinds[op->kind].split;
    if (rule == SPLITS_TRIANGLE) {
        piece->a = flag_block(op->a, first, 0, width, op->a.n);
        piece->c = flag_block(op->c, first, first, width, width);
        dispatch(context, bulk, lane, &part);
        piece->kind = OP_GEMM;
        piece->b = flag_conj_if(op->hermitian, flag_transposed(piece->a));
        piece->a = flag_block(op->a, last, 0, op->a.m - last, op->a.n);
        piece->c = flag_block(op->c, last, first, op->c.m - last, width);
        piece->hermitian = false;
    } else {
        piece->c = flag_block(op->c, 0, first, op->c.m, width);
        if (rule == SPLITS_C_AND_B)
            piece->b = flag_block(op->b, 0, first, op->b.m, width);
    }
    dispatch(context, bulk, lane, &part);
}

static FLAG_Dim clamp(FLAG_Dim x, FLAG_Dim most)
{
    return flag_max(0, flag_min(x, most));
}

/* Nothing that came after it conflicts with it, so it may go at any time. */
static void release_held(FLAG_Context *context)
{
    flag_task *held = &context->plan.held;
    if (!flag_is_empty(held->op.c))
        flag_lane_issue(context, LANE_BULK, held);
    *held = (flag_task){0};
}

/* Whether this is a shallow SYRK with many columns from `first` on. */
static bool is_worth_holding(const flag_plan *plan, const flag_op *op, FLAG_Dim first)
{
    return op->kind == OP_SYRK && op->a.n < plan->full_depth && op->c.n - first >= plan->least_held;
}

/* Holds back those columns, if so. Returns whether it did. */
static bool hold(FLAG_Context *context, const flag_task *task, FLAG_Dim first)
{
    flag_plan *plan = &context->plan;
    const flag_op *op = &task->op;
    const FLAG_Dim order = op->c.n - first;
    if (!is_worth_holding(plan, op, first))
        return false;
    release_held(context);
    plan->held = *task;
    plan->held.op.a = flag_block(op->a, first, 0, order, op->a.n);
    plan->held.op.c = flag_block(op->c, first, first, order, order);
    return true;
}

/* Whether two SYRKs are one, with the columns of the later a behind those of the earlier. */
static bool deepens(const flag_op *earlier, const flag_op *later)
{
    flag_view next = earlier->a;
    next.n = later->a.n;
    next.data = next.data != NULL ? flag_address(next, 0, earlier->a.n) : NULL;
    return later->kind == OP_SYRK && flag_is_same(later->c, earlier->c) &&
           flag_is_same(later->a, next) && later->a.conj == next.conj &&
           later->hermitian == earlier->hermitian && flag_scalar_is(later->beta, 1.0) &&
           flag_scalar_is(later->alpha, earlier->alpha.re) &&
           flag_scalar_is(earlier->alpha, later->alpha.re);
}

/* Empties the queue. The columns of `panel`, which may be empty, go to the critical lane. */
static void release_waiting(FLAG_Context *context, flag_view panel)
{
    flag_plan *plan = &context->plan;
    backlog bulk;
    bulk.count = 0;
    bulk.critical = 0;
    for (int k = 0; k < plan->waiting_count; k++) {
        const flag_task *task = &plan->waiting[k];
        const flag_view c = task->op.c;
        const FLAG_Dim start = flag_column_within(c, panel);
        const FLAG_Dim first = clamp(start, c.n);
        const FLAG_Dim last = clamp(start + panel.n, c.n);
        dispatch_columns(context, &bulk, LANE_CRITICAL, task, first, last);
        dispatch_columns(context, &bulk, LANE_BULK, task, 0, first);
        FLAG_Dim next = last;
        if (task->op.kind == OP_SYRK && first == 0 && last > 0) {
            if (k == plan->waiting_count - 1 && hold(context, task, last))
                break;
            if (task->op.a.n > last) /* so that the next steps need not wait for all of it */
                next = flag_min(last + task->op.a.n, c.n);
        }
        dispatch_columns(context, &bulk, LANE_BULK, task, last, next);
        dispatch_columns(context, &bulk, LANE_BULK, task, next, c.n);
    }
    clear(context, &bulk);
    plan->waiting_count = 0;
}

/* Whether these are exchanges left of the panel, and worth putting off. Rows that are contiguous
   move quickly at any time. */
static bool is_mergeable(const flag_plan *plan, const flag_op *op)
{
    const flag_view c = op->c, panel = plan->panel;
    return op->kind == OP_PERMUTE && !op->reversed && c.rs == 1 && c.cs == panel.cs &&
           c.m == panel.m && flag_address(c, 0, c.n) == panel.data &&
           op->a.m * (c.m + c.n) >= plan->least_merged;
}

/* No merged swap conflicts with the work that came after it, so they may all run last. */
static void release_merged(FLAG_Context *context)
{
    flag_task *merged = &context->plan.merged;
    if (flag_is_empty(merged->op.c))
        return;
    release_waiting(context, (flag_view){0});
    flag_lane_issue(context, LANE_BULK, merged);
    *merged = (flag_task){0};
}

static void put_off(const flag_call *call, const flag_op *op)
{
    flag_task *merged = &call->context->plan.merged;
    if (flag_merge_swaps(&merged->op, op))
        return;
    release_merged(call->context);
    *merged = (flag_task){*op, call->name, call->range};
    merged->op.block = op->a.m;
}

/* Whether an update's columns are independent, and run the way of the panel's. A solve from the
   right has its view turned, and is work on the panel. */
static bool can_wait(const flag_op *op, flag_view panel)
{
    return flag_kinds[op->kind].split != WHOLE && !op->banded && op->c.rs == panel.rs &&
           op->c.cs == panel.cs;
}

/* Puts an update in the queue, together with the held one if it `merges`. */
static void enqueue(const flag_call *call, const flag_op *op, bool merges)
{
    flag_plan *plan = &call->context->plan;
    if (plan->waiting_count == MOST_WAITING)
        release_waiting(call->context, (flag_view){0});
    flag_task *task = &plan->waiting[plan->waiting_count++];
    *task = (flag_task){merges ? plan->held.op : *op, call->name, call->range};
    task->op.below_r = op->kind == OP_REFLECT && op->a.data == plan->panel.data;
    if (merges) {
        task->op.a.n += op->a.n;
        plan->held = (flag_task){0};
    }
}

/* If `op` applies factors that end with the latest leaf's to a few columns, as a left-looking loop
   does: how many come before that leaf. Otherwise 0. */
static FLAG_Dim count_early(const flag_plan *plan, const flag_op *op)
{
    const FLAG_Dim k = op->a.n - plan->panel.n;
    const bool runs_forward =
        op->kind == OP_TRSM ? op->region == REGION_LOWER : op->kind == OP_REFLECT && !op->reversed;
    const bool ends_with_leaf =
        runs_forward && k >= plan->least_early && flag_address(op->a, k, k) == plan->panel.data;
    return ends_with_leaf && !op->banded && op->c.n <= plan->widest ? k : 0;
}

/* Issues what is put off, as far as it must go before `op`. */
static void release_before(FLAG_Context *context, const flag_op *op)
{
    const flag_plan *plan = &context->plan;
    if (flag_conflict(&plan->held.op, op))
        release_held(context);
    if (flag_conflict(&plan->merged.op, op))
        release_merged(context);
    for (int k = 0; k < plan->waiting_count; k++)
        if (flag_conflict(&plan->waiting[k].op, op))
            release_waiting(context, (flag_view){0});
}

/* The first k factors need not wait for the leaf, so they go to the other lane. Leaves on the CPU
   share a buffer, and so they keep their lane. */
static void start_early(const flag_call *call, const flag_op *op, FLAG_Dim k)
{
    FLAG_Context *context = call->context;
    flag_plan *plan = &context->plan;
    flag_steps steps = flag_steps_of(op, k);
    steps.op[0].wy = op->kind == OP_REFLECT ? &plan->wy : NULL;
    plan->takes_turns = op->kind == OP_TRSM && op->c.n <= WIDEST_IN_TURNS &&
                        context->strategy == FLAG_STRATEGY_DEVICE;
    plan->exchanged = plan->takes_turns && !plan->exchanged;
    for (int s = 0; s < MOST_STEPS && !flag_is_empty(steps.op[s].c); s++) {
        release_before(context, &steps.op[s]);
        flag_lane_issue(context, s == 0 && !plan->takes_turns ? LANE_BULK : LANE_CRITICAL,
                        &(flag_task){steps.op[s], call->name, call->range});
    }
}

/* An expanding leaf is over about as soon as a second lane would start. */
static bool is_a_panel(const flag_plan *plan, const flag_op *op)
{
    return plan->in_loop && flag_is_leaf(op->kind) && !op->banded && op->c.n > 1 &&
           op->c.n <= plan->widest && !flag_is_expanding(op);
}

static bool is_worth_a_fork(const flag_plan *plan, const flag_op *op)
{
    if (is_a_panel(plan, op))
        return op->c.n >= plan->narrowest;
    return plan->panel.data != NULL && (count_early(plan, op) > 0 || is_worth_holding(plan, op, 0));
}

flag_device *flag_plan_admit(flag_call *call, const flag_op *op)
{
    FLAG_Context *context = call->context;
    flag_plan *plan = &context->plan;
    flag_flush(context);
    if (flag_is_batch(op->c)) { /* its leaves fill the device by themselves */
        flag_plan_settle(context);
        return &context->device;
    }
    const bool is_panel = is_a_panel(plan, op);
    if (!plan->forked && plan->enabled && is_worth_a_fork(plan, op))
        plan->forked = flag_lanes_fork(call);
    if (!plan->forked) {
        plan->panel = is_panel ? op->c : plan->panel;
        return &context->device;
    }

    const FLAG_Dim early = count_early(plan, op);
    if (early > 0) {
        start_early(call, op, early);
        return NULL;
    }
    const bool waits = !plan->takes_turns && can_wait(op, plan->panel);
    const bool merges = waits && deepens(&plan->held.op, op);
    if (!merges && flag_conflict(&plan->held.op, op))
        release_held(context);
    if (is_mergeable(plan, op)) {
        put_off(call, op);
        return NULL;
    }
    if (flag_conflict(&plan->merged.op, op))
        release_merged(context);
    if (waits) {
        enqueue(call, op, merges);
        return NULL;
    }
    if (is_panel)
        plan->panel = op->c;
    release_waiting(context, is_panel ? op->c : (flag_view){0});
    release_before(context, op); /* what that has just held back */
    flag_lane_make_way(call, LANE_CRITICAL, op);
    return flag_lane_device(context, LANE_CRITICAL);
}

void flag_plan_issued(flag_call *call, const flag_op *op)
{
    if (call->context->plan.forked)
        flag_lane_note(call, LANE_CRITICAL, op);
}

void flag_plan_settle(FLAG_Context *context)
{
    flag_plan *plan = &context->plan;
    flag_flush(context);
    plan->panel = (flag_view){0};
    if (!plan->forked)
        return;
    context->device.backend->activate(&context->device);
    release_held(context);
    release_waiting(context, (flag_view){0});
    release_merged(context);
    flag_wy_forget(&context->device, &plan->wy);
    flag_lanes_join(context);
    plan->forked = plan->takes_turns = false;
}

void flag_plan_end_loop(FLAG_Context *context)
{
    flag_plan_settle(context);
    context->plan.in_loop = context->plan.list.in_step = false;
}
