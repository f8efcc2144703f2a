#include "members.h"

#include <string.h>

#include "conditional.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/batch.h"
#include "object/watched.h"
#include "object/workspace.h"
#include "schedule/move.h"
#include "schedule/submit.h"

void flag_fill_random(flag_call *call, uint64_t seed, FLAG_Obj A)
{
    const flag_view a = flag_resolve(call, "workspace", A), first = flag_member(a, 0);
    if (!flag_ok(call) || flag_is_empty(a))
        return;
    flag_call lone = flag_call_alone(call);
    call->error = flag_submit(&lone, (flag_op){.kind = OP_RANDOM, .c = first, .seed = seed});
    if (flag_ok(call) && flag_is_batch(a))
        FLAG_Copy(FLAG_Obj_member(A, 0), FLAG_Obj_members(A, 1, a.count - 1));
}

void flag_pad(flag_call *call, FLAG_Obj first, double alpha, FLAG_Obj A)
{
    flag_submit(call, (flag_op){.kind = OP_PAD,
                                .alpha = flag_value(alpha),
                                .b = flag_resolve(call, "workspace", first),
                                .c = flag_resolve(call, "A", A)});
}

void flag_copy_members_unless(flag_call *call, FLAG_Obj label, FLAG_Obj A, FLAG_Obj B)
{
    flag_submit_unless(call, label,
                       (flag_op){.kind = OP_COPY,
                                 .a = flag_resolve(call, "workspace", A),
                                 .c = flag_resolve(call, "workspace", B)});
}

void flag_guard_sizes(flag_call *call, flag_sizes sizes, FLAG_Obj A, FLAG_Obj passed)
{
    flag_submit(call, (flag_op){.kind = OP_WITHIN,
                                .alpha = flag_value(sizes.least),
                                .beta = flag_value(sizes.most),
                                .quiet = sizes.or_zero,
                                .a = flag_resolve(call, "A", A),
                                .c = flag_resolve(call, "workspace", passed)});
}

static void move_labels(flag_call *call, flag_direction direction, int32_t *values, FLAG_Obj labels)
{
    const flag_view resident = flag_resolve(call, "workspace", labels);
    flag_move(call, direction, flag_packed(values, resident), resident);
}

void flag_get_labels(flag_call *call, FLAG_Obj labels, int32_t *values)
{
    FLAG_Obj packed = {{0}};
    if (FLAG_Obj_member_stride(labels) > 1) {
        packed = flag_member_workspace(call, FLAG_INT, 1, 1);
        FLAG_Copy(labels, packed);
        labels = packed;
    }
    move_labels(call, DOWNLOAD, values, labels);
    flag_workspace_free(&packed);
    if (flag_ok(call))
        call->error = FLAG_Status();
}

void flag_put_labels(flag_call *call, const int32_t *values, FLAG_Obj labels)
{
    move_labels(call, UPLOAD, (int32_t *)values, labels);
}

/* ---- Subsets ---- */

static FLAG_Dim members_of(const flag_call *call)
{
    return call->batch_source != NULL ? call->members : 1;
}

/* NULL if the call fails. */
static void *for_each_member(flag_call *call, size_t size)
{
    void *memory = flag_ok(call) ? flag_heap_allocate((size_t)members_of(call) * size) : NULL;
    if (memory == NULL)
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for the members of a batch");
    return memory;
}

bool flag_sub_batch_open(flag_call *call, const int32_t *labels, int32_t wanted,
                         flag_sub_batch *subset)
{
    int32_t count = 0;
    for (FLAG_Dim k = 0, all = flag_ok(call) ? call->members : 0; k < all; k++)
        count += labels[k] == wanted;
    int32_t *places = count > 0 ? for_each_member(call, 2 * sizeof *places) : NULL;
    if (places == NULL)
        return false;
    int32_t *sources = places + call->members;
    for (int32_t k = 0, place = 0; k < call->members; k++) {
        sources[place] = k;
        places[k] = labels[k] == wanted ? place++ : -1;
    }

    *subset = (flag_sub_batch){.whole = call, .space = FLAG_Workspace_begin()};
    subset->places = flag_member_workspace(call, FLAG_INT, 1, 1);
    flag_put_labels(call, places, subset->places);
    subset->call = *call;
    subset->call.members = count;
    subset->sources = flag_member_workspace(&subset->call, FLAG_INT, 1, 1);
    flag_put_labels(&subset->call, sources, subset->sources);
    flag_heap_release(places);
    return true;
}

/* Whether neither call has failed, nor any that the scope has seen. */
static bool is_sound(flag_sub_batch *subset)
{
    if (flag_ok(subset->whole))
        subset->whole->error = flag_ok(&subset->call) ? FLAG_Status() : subset->call.error;
    subset->call.error = subset->whole->error;
    return flag_ok(subset->whole);
}

void flag_sub_batch_close(flag_sub_batch *subset)
{
    is_sound(subset);
    FLAG_Workspace_end(&subset->space);
    flag_workspace_free(&subset->sources);
    flag_workspace_free(&subset->places);
}

static void pick(flag_call *call, flag_view from, FLAG_Obj numbers, FLAG_Obj to, flag_region region)
{
    flag_submit(call, (flag_op){.kind = OP_PICK,
                                .a = flag_member(from, 0),
                                .b = flag_resolve(call, "workspace", numbers),
                                .c = flag_resolve(call, "workspace", to),
                                .region = region,
                                .block = from.ms});
}

void flag_gather_into(flag_sub_batch *subset, FLAG_Obj A, FLAG_Obj part)
{
    flag_view a = flag_resolve(subset->whole, "A", A);
    FLAG_Obj resident = {{0}};
    if (a.foreign) {
        resident = flag_member_workspace(subset->whole, a.type, a.m, a.n);
        FLAG_Copy(A, resident);
        a = flag_resolve(subset->whole, "workspace", resident);
    }
    if (is_sound(subset))
        pick(&subset->call, a, subset->sources, part, REGION_ALL);
    flag_workspace_free(&resident);
}

FLAG_Obj flag_gather(flag_sub_batch *subset, FLAG_Obj A)
{
    if (!FLAG_Obj_is_batch(A) || !is_sound(subset))
        return A;
    const FLAG_Obj part = FLAG_Workspace_batch(&subset->space, A, FLAG_Obj_length(A),
                                               FLAG_Obj_width(A), subset->call.members);
    flag_gather_into(subset, A, part);
    return part;
}

void flag_scatter(flag_sub_batch *subset, FLAG_Obj part, FLAG_Obj A, flag_region region)
{
    if (is_sound(subset))
        pick(subset->whole, flag_resolve(&subset->call, "workspace", part), subset->places, A,
             region);
}

/* ---- Failures ---- */

void flag_fail_member(flag_failures *failures, FLAG_Dim k, FLAG_Error code, FLAG_Dim column)
{
    if (failures->of == NULL) {
        failures->of = for_each_member(failures->call, sizeof *failures->of);
        if (failures->of == NULL)
            return;
        memset(failures->of, 0, (size_t)members_of(failures->call) * sizeof *failures->of);
    }
    failures->of[k] = (flag_failure){.code = code, .column = column};
}

static void report(flag_call *call, flag_failure *failures, FLAG_Obj keeper, const char *what)
{
    const flag_view kept = flag_failures_view(flag_failures_of(keeper), call->members);
    if (kept.data != NULL)
        flag_move(call, UPLOAD, flag_packed(failures, kept), kept);
    if (!flag_ok(call))
        return;
    int32_t k = 0;
    while (failures[k].code == FLAG_SUCCESS)
        k++;
    if (failures[k].column > 0)
        flag_call_fail_at(call, failures[k].code, failures[k].column, what);
    else
        flag_call_fail(call, failures[k].code, "%s", what);
    if (call->batch_source != NULL)
        flag_blame_member(k + 1);
}

void flag_report_failures(flag_failures *failures, FLAG_Obj keeper, const char *what)
{
    if (failures->of != NULL)
        report(failures->call, failures->of, keeper, what);
    flag_heap_release(failures->of);
    failures->of = NULL;
}
