#include "move.h"

#include "backend/layout.h"
#include "core/context.h"
#include "core/heap.h"
#include "run.h"

/* A matrix or a batch that has to be rearranged passes through a buffer of about this size. */
enum { REPACK_BYTES = 32 << 20 };

static void count(FLAG_Context *context, flag_direction direction, flag_view v)
{
    const FLAG_Counter moves = direction == UPLOAD ? FLAG_COUNT_UPLOADS : FLAG_COUNT_DOWNLOADS;
    const FLAG_Counter bytes = direction == UPLOAD ? FLAG_COUNT_BYTES_UP : FLAG_COUNT_BYTES_DOWN;
    context->counts[moves - FLAG_COUNT_UPLOADS] += 1;
    context->counts[bytes - FLAG_COUNT_UPLOADS] += (int64_t)flag_dense_bytes(v);
}

static void queue(flag_call *call, flag_device *device, flag_direction direction, flag_view host,
                  flag_view resident)
{
    if (!flag_ok(call))
        return;
    const FLAG_Event_kind kind = direction == UPLOAD ? FLAG_EVENT_UPLOAD : FLAG_EVENT_DOWNLOAD;
    const size_t span = flag_trace_begin(call, device, kind, host);
    flag_check_backend(call, device, device->backend->move(device, direction, host, resident));
    flag_trace_end(call->context, device, span);
}

static bool wait_for_device(flag_call *call)
{
    if (flag_ok(call))
        call->error = flag_wait(call->context, call->name);
    return flag_ok(call);
}

static void run(flag_call *call, const flag_op *op)
{
    flag_run(call, &call->context->cpu, op);
}

static void move_repacked(flag_call *call, flag_direction direction, flag_view host,
                          flag_view resident)
{
    const FLAG_Dim column_bytes = host.m * flag_type_size(host.type);
    const FLAG_Dim step = flag_min(host.n, flag_max(1, REPACK_BYTES / column_bytes));
    void *buffer = flag_heap_allocate((size_t)(step * column_bytes));
    if (buffer == NULL)
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory to rearrange the buffer");

    for (FLAG_Dim j = 0; j < host.n && flag_ok(call); j += step) {
        const FLAG_Dim width = flag_min(step, host.n - j);
        const flag_view packed = flag_dense(buffer, host.type, host.m, width);
        const flag_view strip = flag_block(host, 0, j, host.m, width);
        if (direction == UPLOAD)
            run(call, &(flag_op){.kind = OP_COPY, .a = strip, .c = packed});
        queue(call, &call->context->device, direction, packed,
              flag_block(resident, 0, j, host.m, width));
        wait_for_device(call);
        if (direction == DOWNLOAD)
            run(call, &(flag_op){.kind = OP_COPY,
                                 .a = flag_conj_if(strip.conj, packed),
                                 .c = flag_conj_if(strip.conj, strip)});
    }
    flag_heap_release(buffer);
}

/* Whether the elements of a row lie closer together than those of a column. */
static bool runs_along_rows(flag_view v)
{
    return v.m == 1 ? v.cs == 1 : v.n > 1 && v.cs < v.rs;
}

static bool folds_by_columns(flag_view v, flag_fold fold)
{
    return flag_can_fold(v, fold) && flag_is_by_columns(flag_folded(v, fold));
}

/* to := from as stored, unless they are one. */
static void repack(flag_call *call, flag_device *device, flag_view from, flag_view to)
{
    from.conj = to.conj = false;
    if (from.data != to.data)
        flag_run(call, device, &(flag_op){.kind = OP_COPY, .a = from, .c = to});
}

/* A side that does not fold is packed first. */
static void move_folded(flag_call *call, flag_direction direction, flag_view host,
                        flag_view resident, flag_fold fold)
{
    flag_device *devices[] = {&call->context->cpu, &call->context->device};
    const flag_view given[] = {host, resident};
    const int from = direction == DOWNLOAD, to = !from;
    flag_view ends[] = {host, resident};
    for (int k = 0; k < 2; k++) {
        if (!folds_by_columns(given[k], fold)) {
            const size_t bytes = flag_dense_bytes(host);
            void *data = devices[k]->backend->allocate(devices[k], MEMORY_SCRATCH, bytes);
            ends[k] = flag_conj_if(given[k].conj, flag_packed(data, host));
            if (data == NULL)
                flag_call_fail(call, FLAG_ERROR_MEMORY, "no %zu bytes to pack a batch", bytes);
        }
    }
    repack(call, devices[from], given[from], ends[from]);
    if (flag_ok(call))
        flag_move(call, direction, flag_folded(ends[0], fold), flag_folded(ends[1], fold));
    repack(call, devices[to], ends[to], given[to]);
    for (int k = 0; k < 2; k++)
        if (ends[k].data != given[k].data && ends[k].data != NULL)
            devices[k]->backend->release(devices[k], MEMORY_SCRATCH, ends[k].data);
}

/* The m x n x count elements from (i, j) of member k on, as far as v has them. */
static flag_view piece_of(flag_view v, FLAG_Dim i, FLAG_Dim j, FLAG_Dim k, FLAG_Dim m, FLAG_Dim n,
                          FLAG_Dim count)
{
    return flag_block(flag_members(v, k, flag_min(count, v.count - k)), i, j, flag_min(m, v.m - i),
                      flag_min(n, v.n - j));
}

/* A batch crosses the bus as one matrix, in the order of the host's memory, since a GPU rearranges
   far faster. If either side must be packed, it goes in pieces. */
static void move_members(flag_call *call, flag_direction direction, flag_view host,
                         flag_view resident)
{
    const flag_order order = flag_order_of(flag_axes_of(host));
    host = flag_reordered(host, order);
    resident = flag_reordered(resident, order);
    for (flag_fold fold = MEMBERS_AS_COLUMNS; fold <= MEMBERS_SIDE_BY_SIDE; fold++) {
        if (folds_by_columns(host, fold) && folds_by_columns(resident, fold)) {
            move_folded(call, direction, host, resident, fold);
            return;
        }
    }

    const flag_fold fold =
        folds_by_columns(host, MEMBERS_AS_COLUMNS) ? MEMBERS_AS_COLUMNS : MEMBERS_SIDE_BY_SIDE;
    const FLAG_Dim room = REPACK_BYTES / flag_type_size(host.type);
    const FLAG_Dim m = flag_min(host.m, room), n = flag_min(host.n, room / m);
    const FLAG_Dim count = room / (m * n);
    for (FLAG_Dim k = 0; k < host.count; k += count)
        for (FLAG_Dim j = 0; j < host.n; j += n)
            for (FLAG_Dim i = 0; i < host.m && flag_ok(call); i += m)
                move_folded(call, direction, piece_of(host, i, j, k, m, n, count),
                            piece_of(resident, i, j, k, m, n, count), fold);
}

void flag_move(flag_call *call, flag_direction direction, flag_view host, flag_view resident)
{
    if (!flag_check_writable(call, direction == UPLOAD ? resident : host) || flag_is_empty(host))
        return;
    flag_plan_settle(call->context);
    host = flag_conj_if(resident.conj, host);
    resident.conj = false;
    if (resident.foreign) {
        const flag_view to = direction == UPLOAD ? resident : flag_conj_if(host.conj, host);
        const flag_view from = direction == UPLOAD ? host : flag_conj_if(host.conj, resident);
        run(call, &(flag_op){.kind = OP_COPY, .a = from, .c = to});
        return;
    }
    if (flag_is_batch(resident)) {
        move_members(call, direction, host, resident);
        return;
    }

    if (runs_along_rows(resident)) {
        host = flag_transposed(host);
        resident = flag_transposed(resident);
    }
    count(call->context, direction, host);
    if (host.conj || !flag_is_by_columns(host)) {
        move_repacked(call, direction, host, resident);
    } else {
        queue(call, &call->context->device, direction, host, resident);
        wait_for_device(call);
    }
}

bool flag_moves_triangle(const flag_call *call, flag_view host, flag_view resident,
                         flag_region region)
{
    if (runs_along_rows(resident)) {
        host = flag_transposed(host);
        resident = flag_transposed(resident);
    }
    const bool is_plain = flag_is_by_columns(host) && flag_is_by_columns(resident) && !host.conj &&
                          !resident.conj && !resident.foreign && host.count == 0 &&
                          resident.count == 0;
    return flag_ok(call) && is_plain && flag_dense_bytes(host) >= LARGE_MOVE_BYTES &&
           (region == REGION_LOWER || region == REGION_UPPER) && host.m == host.n &&
           call->context->device.backend->move_triangle != NULL;
}

void flag_queue_trapezoid(flag_call *call, flag_device *lane, flag_direction direction,
                          flag_view host, flag_view resident, flag_region region)
{
    const flag_view moved =
        flag_dense(NULL, host.type, host.m * host.n - host.n * (host.n - 1) / 2, 1);
    if (runs_along_rows(resident)) {
        host = flag_transposed(host);
        resident = flag_transposed(resident);
        region = flag_region_transposed(region);
    }
    count(call->context, direction, moved);
    const FLAG_Event_kind kind = direction == UPLOAD ? FLAG_EVENT_UPLOAD : FLAG_EVENT_DOWNLOAD;
    const size_t span = flag_trace_begin(call, lane, kind, moved);
    flag_check_backend(call, lane,
                       lane->backend->move_triangle(lane, direction, host, resident, region));
    flag_trace_end(call->context, lane, span);
}

void flag_move_region(flag_call *call, flag_direction direction, flag_view host, flag_view resident,
                      flag_region region)
{
    if (!flag_moves_triangle(call, host, resident, region)) {
        flag_move(call, direction, host, resident);
        return;
    }
    flag_plan_settle(call->context);
    flag_queue_trapezoid(call, &call->context->device, direction, host, resident, region);
    wait_for_device(call);
}

/* Grows the staging buffer to at least `bytes`, once no queued copy uses the old one. */
static void *staging(flag_call *call, size_t bytes)
{
    FLAG_Context *context = call->context;
    flag_device *device = &context->device;
    if (bytes > context->staging_bytes && wait_for_device(call)) {
        if (context->staging != NULL)
            device->backend->release(device, MEMORY_STAGING, context->staging);
        context->staging = device->backend->allocate(device, MEMORY_STAGING, bytes);
        context->staging_bytes = context->staging != NULL ? bytes : 0;
        if (context->staging == NULL)
            flag_call_fail(call, FLAG_ERROR_MEMORY, "no %zu bytes of host memory for a block",
                           bytes);
    }
    return context->staging;
}

/* A view's place in the staging buffer, in the order in which it is stored. */
static flag_view staged_at(char *place, flag_view v)
{
    if (v.foreign || v.data == NULL)
        return v;
    return runs_along_rows(v) ? flag_transposed(flag_dense(place, v.type, v.n, v.m))
                              : flag_dense(place, v.type, v.m, v.n);
}

static void move_staged(flag_call *call, flag_device *lane, flag_direction direction,
                        flag_view staged, flag_view resident)
{
    if (resident.foreign || resident.data == NULL)
        return;
    const bool flipped = runs_along_rows(resident);
    queue(call, lane, direction, flipped ? flag_transposed(staged) : staged,
          flipped ? flag_transposed(resident) : resident);
    if (flag_ok(call))
        count(call->context, direction, staged);
}

void flag_run_on_cpu(flag_call *call, flag_op op)
{
    flag_check_members(call, op.c);
    const size_t block_bytes = op.c.foreign ? 0 : flag_dense_bytes(op.c);
    char *buffer = staging(call, block_bytes + flag_dense_bytes(op.a));
    if (!flag_ok(call))
        return;
    flag_op staged = op;
    staged.c = staged_at(buffer, op.c);
    staged.a = staged_at(buffer != NULL ? buffer + block_bytes : NULL, op.a);

    /* The CPU waits for the block's lane alone, so it works while the other does. The uploads need
       no wait: the next use of the buffer queues behind them. */
    flag_device *lane = flag_plan_admit(call, &op);
    call->context->plan.list.in_step = false; /* an idle GPU starts plain kernels sooner */
    move_staged(call, lane, DOWNLOAD, staged.c, op.c);
    if (flag_ok(call))
        call->error = flag_wait_for(call->context, lane, call->name);
    run(call, &staged);
    move_staged(call, lane, UPLOAD, staged.c, op.c);
    move_staged(call, lane, UPLOAD, staged.a, op.a);
    flag_plan_issued(call, &op);
}
