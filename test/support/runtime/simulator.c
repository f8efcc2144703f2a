#include "simulator.h"

#include <stdlib.h>

#include "core/context.h"
#include "support/harness.h"

/* A kernel with its operation, or else an await. */
typedef struct job {
    struct job *next;
    flag_kernel *kernel;
    flag_op op;
    uint64_t behind; /* how many jobs the other lane must have done */
} job;

typedef struct queue {
    job *first, *last;
    uint64_t queued, done;
    uint64_t signals[MOST_SIGNALS]; /* the value of `queued` at the latest of each */
} queue;

static queue queues[LANES];
static int64_t awaits, dropped = NO_AWAIT;
static unsigned short dice[3] = {1, 2, 3}; /* its own, so that a test's choices do not shift */

static queue *queue_of(const flag_device *device)
{
    return &queues[device->parent != NULL ? LANE_CRITICAL : LANE_BULK];
}

static queue *rival_of(const queue *lane)
{
    return &queues[lane == &queues[LANE_BULK] ? LANE_CRITICAL : LANE_BULK];
}

static FLAG_Error enqueue(const flag_device *device, job work)
{
    queue *lane = queue_of(device);
    job *added = malloc(sizeof *added);
    assert_that(added != NULL);
    *added = work;
    *(lane->first != NULL ? &lane->last->next : &lane->first) = added;
    lane->last = added;
    lane->queued++;
    return FLAG_SUCCESS;
}

/* Does a lane's next job if it may. The lanes share their state, so either device serves. */
static bool advance(flag_device *device, queue *lane)
{
    job *next = lane->first;
    if (next == NULL || next->behind > rival_of(lane)->done)
        return false;
    if (next->kernel != NULL)
        assert_that(next->kernel(device, &next->op) == FLAG_SUCCESS);
    lane->first = next->next;
    lane->done++;
    free(next);
    return true;
}

/* Most races show when one lane is far ahead, so the odds change from wait to wait. */
static void drain(flag_device *device, queue *lane)
{
    static const double odds[] = {0.0, 0.1, 0.5, 0.9, 1.0};
    const double own_turn = odds[(size_t)nrand48(dice) % COUNT(odds)];
    while (lane->first != NULL) {
        queue *favourite = erand48(dice) < own_turn ? lane : rival_of(lane);
        if (!advance(device, favourite) && !advance(device, rival_of(favourite)))
            fail_case("the lanes wait for each other");
    }
}

static FLAG_Error wait_for_lane(flag_device *device, flag_failure *failure)
{
    drain(device, queue_of(device));
    return flag_host_backend.wait(device, failure);
}

static FLAG_Error queue_signal(flag_device *device, int signal)
{
    queue *lane = queue_of(device);
    lane->signals[signal] = lane->queued;
    return FLAG_SUCCESS;
}

static FLAG_Error queue_await(flag_device *device, const flag_device *other, int signal)
{
    if (awaits++ == dropped)
        return FLAG_SUCCESS;
    return enqueue(device, (job){.behind = queue_of(other)->signals[signal]});
}

/* With the host's own table, so that the steps of the operation are not queued in turn. */
static FLAG_Error run_at_once(flag_device *device, const flag_op *op)
{
    flag_device direct = *device;
    direct.backend = &flag_host_backend;
    return flag_dispatch(&direct, op);
}

static FLAG_Error queue_op(flag_device *device, const flag_op *op)
{
    return enqueue(device, (job){.kernel = run_at_once, .op = *op});
}

static FLAG_Error queue_list(flag_device *device, const flag_op *ops, int count)
{
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; k < count && error == FLAG_SUCCESS; k++)
        error = flag_dispatch(device, &ops[k]);
    return error;
}

static FLAG_Error queue_move(flag_device *device, flag_direction direction, flag_view host,
                             flag_view resident)
{
    const flag_view ends[] = {[UPLOAD] = host, [DOWNLOAD] = resident};
    return queue_op(device,
                    &(flag_op){.kind = OP_COPY, .a = ends[direction], .c = ends[!direction]});
}

static FLAG_Error release_scratch(flag_device *device, const flag_op *op)
{
    flag_host_backend.release(device, MEMORY_SCRATCH, op->c.data);
    return FLAG_SUCCESS;
}

/* Scratch memory goes in the order of its lane. For any other the whole device finishes. */
static void release(flag_device *device, flag_memory memory, void *data)
{
    if (memory == MEMORY_SCRATCH) {
        enqueue(device, (job){.kernel = release_scratch, .op.c.data = data});
        return;
    }
    for (flag_lane_name lane = LANE_BULK; lane < LANES; lane++)
        drain(device, &queues[lane]);
    flag_host_backend.release(device, memory, data);
}

void simulator_install(void)
{
    static flag_backend simulator;
    simulator = flag_host_backend;
    simulator.wait = wait_for_lane;
    simulator.signal = queue_signal;
    simulator.await = queue_await;
    simulator.move = queue_move;
    simulator.list = queue_list;
    simulator.release = release;
    simulator.batch = simulator.dense.elementwise = simulator.banded.elementwise = queue_op;
    for (flag_op_kind kind = 0; kind < OP_KINDS; kind++)
        simulator.dense.of[kind] = simulator.banded.of[kind] = queue_op;
    simulator.dense.of[OP_REFLECT] = flag_host_backend.dense.of[OP_REFLECT]; /* queues its steps */
    FLAG_Get_context()->device.backend = &simulator;
}

void simulator_drop_await(int64_t number)
{
    awaits = 0;
    dropped = number;
}

int64_t simulator_awaits(void)
{
    return awaits;
}
