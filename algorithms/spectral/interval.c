#include "interval.h"

#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "ops/members.h"
#include "schedule/submit.h"

/* A NaN is above every bound. */
static FLAG_Dim count_up_to(flag_view ascending, double bound)
{
    FLAG_Dim count = 0;
    while (count < ascending.m && creal(flag_load(ascending, count, 0)) <= bound)
        count++;
    return count;
}

static flag_view upload(flag_job *job, const int32_t *numbers)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Obj labels =
        flag_workspace_add(&job->work, flag_member_workspace(call, FLAG_INT, 1, 1));
    flag_put_labels(call, numbers, labels);
    return flag_resolve(call, "workspace", labels);
}

/* Where the values of each member start, counted through the whole workspace, and how many of them
   it gets. */
typedef struct windows {
    flag_view starts, lengths;
    FLAG_Dim longest;
} windows;

/* Each member of `to` := its window of the rows of `from`, and then zeros. */
static void pick_rows(flag_call *call, const windows *w, flag_view from, flag_view to)
{
    const flag_view some = flag_block(to, 0, 0, w->longest, to.n);
    flag_submit_update(call, OP_FILL, flag_value(0.0), to, REGION_ALL);
    flag_submit(call, (flag_op){.kind = OP_PICK,
                                .a = flag_block(flag_member(from, 0), 0, 0, some.m, some.n),
                                .b = w->starts,
                                .c = from.type == to.type ? some : flag_real_parts(some),
                                .block = from.rs});
    flag_submit(call,
                (flag_op){.kind = OP_PAD, .alpha = flag_value(0.0), .b = w->lengths, .c = some});
}

FLAG_Dim flag_take_interval(flag_job *job, const flag_interval *interval, FLAG_Dim n,
                            FLAG_Obj values, const FLAG_Obj *X, FLAG_Obj l, const FLAG_Obj *Z)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim members = flag_members_in(call);
    const flag_view all = flag_resolve(call, "workspace", values), host = flag_fetch(call, all);
    int32_t *starts = flag_host_array(call, 2 * members, sizeof *starts);
    windows w = {.longest = 0};
    for (FLAG_Dim k = 0; k < members && flag_ok(call); k++) {
        const flag_view own = flag_block(flag_member(host, k), 0, 0, n, 1);
        const FLAG_Dim first = count_up_to(own, interval->low);
        const FLAG_Dim count = count_up_to(own, interval->high) - first;
        interval->counts[job->chunk.first + k] = count;
        starts[k] = (int32_t)(k * all.m + first);
        starts[members + k] = (int32_t)flag_min(count, FLAG_Obj_length(l));
        w.longest = flag_max(w.longest, starts[members + k]);
    }
    if (flag_ok(call)) {
        w.starts = upload(job, starts);
        w.lengths = upload(job, starts + members);
    }
    flag_heap_release(starts);
    flag_heap_release(host.data);

    pick_rows(call, &w, all, flag_resolve(call, "l", l));
    if (Z != NULL)
        pick_rows(call, &w, flag_transposed(flag_resolve(call, "workspace", *X)),
                  flag_transposed(flag_resolve(call, "Z", *Z)));
    return w.longest;
}
