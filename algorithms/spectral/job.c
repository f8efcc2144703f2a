#include "job.h"

#include <math.h>

#include "core/operand.h"
#include "core/settings.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "schedule/submit.h"

/* The stages are long chains of small steps, so only many members keep a device busy. */
static const double BATCHES_OF_WORKSPACE = 8.0;

flag_job flag_first_job(flag_call *call, FLAG_Obj keeper, double elements)
{
    flag_clear_failures(call, keeper);
    const double room = flag_ok(call) ? (double)flag_advise(call).batch_bytes : 0.0;
    const double bytes = fmax(elements, 1.0) * (double)flag_type_size(call->type);
    return (flag_job){.chunk = flag_first_chunk_of(call, BATCHES_OF_WORKSPACE * room / bytes),
                      .work = FLAG_Workspace_begin(),
                      .keeper = keeper};
}

void flag_next_job(flag_job *job)
{
    FLAG_Workspace_end(&job->work);
    job->chunk.call.first_member += job->chunk.call.members;
    flag_next_chunk(&job->chunk);
}

static FLAG_Obj take(flag_job *job, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj W = flag_member_workspace(flag_call_of(job), type, m, n);
    flag_borrow_failures(W, job->keeper, job->chunk.first);
    return flag_workspace_add(&job->work, W);
}

FLAG_Obj flag_job_matrix(flag_job *job, FLAG_Dim m, FLAG_Dim n)
{
    return take(job, flag_call_of(job)->type, m, n);
}

FLAG_Obj flag_job_reals(flag_job *job, FLAG_Dim m, FLAG_Dim n)
{
    return take(job, flag_type_real(flag_call_of(job)->type), m, n);
}

FLAG_Workspace flag_job_mark(flag_job *job)
{
    const FLAG_Workspace mark = job->work;
    job->work = FLAG_Workspace_begin();
    return mark;
}

void flag_job_release(flag_job *job, FLAG_Workspace mark)
{
    FLAG_Workspace_end(&job->work);
    job->work = mark;
}

flag_view flag_check_values(flag_call *call, const char *name, FLAG_Obj values)
{
    const flag_view v = flag_object(call, name, values);
    if (flag_ok(call) && v.type != flag_type_real(call->type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must be %s, but is %s", name,
                       flag_type_name(flag_type_real(call->type)), flag_type_name(v.type));
    flag_check_shapes(call, v.n == 1, "the values must be a column");
    flag_check_members(call, v);
    return v;
}

flag_view flag_check_vectors(flag_call *call, const char *name, FLAG_Obj X, FLAG_Dim m, FLAG_Dim n,
                             const char *rule)
{
    const flag_view x = flag_matrix(call, name, X);
    flag_check_shapes(call, x.m == m && x.n == n, rule);
    flag_check_members(call, x);
    return x;
}

bool flag_suits_stages(flag_view v)
{
    return !v.foreign && v.rs == 1 && flag_is_by_columns(v);
}

FLAG_Obj flag_job_copy(flag_job *job, FLAG_Trans trans, FLAG_Obj A, flag_region region)
{
    flag_call *call = flag_call_of(job);
    const flag_view a = flag_op_of(trans, flag_resolve(call, "A", A));
    const FLAG_Obj W = flag_job_matrix(job, a.m, a.n);
    flag_submit(call, (flag_op){.kind = OP_COPY,
                                .a = a,
                                .c = flag_resolve(call, "workspace", W),
                                .region = region});
    return W;
}

FLAG_Obj flag_place_for_values(flag_job *job, FLAG_Obj values)
{
    const flag_view v = flag_resolve(flag_call_of(job), "the values", values);
    return flag_is_batch(v) || v.foreign ? flag_job_reals(job, v.m, 1) : values;
}

FLAG_Obj flag_place_for_vectors(flag_job *job, FLAG_Obj X)
{
    const flag_view x = flag_resolve(flag_call_of(job), "the vectors", X);
    if (flag_suits_stages(x))
        return X;
    if (x.m == x.n && flag_suits_stages(flag_transposed(x)))
        return FLAG_Obj_transposed(X);
    return flag_job_matrix(job, x.m, x.n);
}

void flag_deliver_vectors(flag_job *job, FLAG_Obj place, FLAG_Obj X)
{
    flag_call *call = flag_call_of(job);
    const flag_view from = flag_resolve(call, "workspace", place);
    const flag_view to = flag_resolve(call, "the vectors", X);
    if (!flag_ok(call) || flag_is_same(from, to))
        return;
    call->error = from.data == to.data ? FLAG_Transpose(X) : FLAG_Copy(place, X);
}

void flag_copy_vectors(flag_call *call, FLAG_Obj X, FLAG_Obj Y)
{
    const flag_view x = flag_resolve(call, "workspace", X), y = flag_resolve(call, "workspace", Y);
    if (flag_is_same(x, y))
        return;
    const bool widens = x.type != y.type;
    if (widens)
        flag_submit_update(call, OP_FILL, flag_value(0.0), y, REGION_ALL);
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = x, .c = widens ? flag_real_parts(y) : y});
}
