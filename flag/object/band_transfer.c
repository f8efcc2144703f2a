/* Copies between host memory and bands. */
#include <inttypes.h>

#include "band.h"
#include "core/context.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "handle.h"
#include "schedule/move.h"
#include "schedule/run.h"
#include "workspace.h"

/* A band travels in packed strips of columns, of about this many bytes. Those that the CPU must
   pack are the smaller, to stay in its cache. */
enum { STRIP_BYTES = 16 << 20, PACKED_STRIP_BYTES = 1 << 20 };

/* In a band of this many diagonals, the CPU packs only blocks of at most this side. */
enum { WIDE = 512, PACKED_SIDE = 128 };

/* The packed strip in host memory and on the device. */
typedef struct packed_strip {
    flag_view host, device;
} packed_strip;

static void copy_on_host(flag_call *call, flag_view from, flag_view to, FLAG_Dim kl, FLAG_Dim ku)
{
    flag_run(call, &call->context->cpu,
             &(flag_op){.kind = OP_COPY, .a = from, .c = to, .banded = true, .kl = kl, .ku = ku});
}

/* Moves b columns from column j on. Their rows start where the band does. */
static void move_strip(flag_call *call, flag_direction direction, packed_strip strip,
                       flag_view host, flag_band a, FLAG_Dim j, FLAG_Dim b)
{
    const FLAG_Dim i = flag_max(j - a.ku, 0), m = flag_min(a.whole.m, j + b + a.kl) - i;
    const FLAG_Dim kl = a.kl + (j - i), ku = a.ku - (j - i);
    const flag_view outside = flag_block(host, i, j, m, b);
    const flag_view inside = flag_block(a.whole, i, j, m, b);
    const flag_view near = flag_band_in(strip.host, m, b, ku),
                    far = flag_band_in(strip.device, m, b, ku);

    const bool packs = near.data != outside.data;
    strip.host.n = strip.device.n = b;
    if (direction == UPLOAD) {
        if (packs)
            copy_on_host(call, outside, near, kl, ku);
        flag_move(call, UPLOAD, strip.host, strip.device);
        flag_submit_on_band(call, (flag_op){.kind = OP_COPY, .a = far, .c = inside}, kl, ku);
    } else {
        flag_submit_on_band(call, (flag_op){.kind = OP_COPY, .a = inside, .c = far}, kl, ku);
        flag_move(call, DOWNLOAD, strip.host, strip.device);
        if (packs)
            copy_on_host(call, near, outside, kl, ku);
    }
}

/* Moves what the band has of rows top to end - 1 and columns left to right - 1, by halves. */
static void move_block(flag_call *call, flag_direction direction, packed_strip strip,
                       flag_view host, flag_band a, FLAG_Dim top, FLAG_Dim end, FLAG_Dim left,
                       FLAG_Dim right)
{
    const FLAG_Dim i = flag_max(top, left - a.ku), m = flag_min(end, right + a.kl) - i;
    const FLAG_Dim j = flag_max(left, i - a.kl), n = flag_min(right, i + m + a.ku) - j;
    if (m <= 0 || n <= 0 || !flag_ok(call))
        return;
    const flag_view outside = flag_block(host, i, j, m, n);
    const flag_band inside = {.whole = flag_block(a.whole, i, j, m, n),
                              .kl = flag_min(a.kl + (j - i), m - 1),
                              .ku = flag_min(a.ku - (j - i), n - 1)};
    if (flag_band_is_full(inside)) {
        flag_move(call, direction, outside, inside.whole);
    } else if (flag_max(m, n) <= PACKED_SIDE) {
        strip.host.m = strip.host.cs = strip.device.m = strip.device.cs = inside.kl + inside.ku + 1;
        move_strip(call, direction, strip, outside, inside, 0, n);
    } else if (m > n) {
        move_block(call, direction, strip, host, a, i, i + m / 2, j, j + n);
        move_block(call, direction, strip, host, a, i + m / 2, i + m, j, j + n);
    } else {
        move_block(call, direction, strip, host, a, i, i + m, j, j + n / 2);
        move_block(call, direction, strip, host, a, i, i + m, j + n / 2, j + n);
    }
}

static flag_view zeros_on_host(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    flag_view v = flag_dense(NULL, type, m, n);
    const double bytes = (double)m * (double)n * (double)flag_type_size(type);
    if (flag_ok(call) && bytes <= (double)flag_heap_total())
        v.data = flag_heap_allocate(flag_dense_bytes(v));
    if (v.data == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no %.0f bytes of host memory for a band", bytes);
        return flag_dense(NULL, type, 0, 0);
    }
    memset(v.data, 0, flag_dense_bytes(v));
    return v;
}

static FLAG_Dim columns_reached(flag_band a)
{
    return flag_is_empty(a.whole) ? 0 : flag_band_reach(a.whole, a.kl, a.ku).n;
}

flag_view flag_band_on_host(flag_call *call, flag_band a)
{
    return zeros_on_host(call, a.whole.type, a.kl + a.ku + 1, columns_reached(a));
}

static void move_one(flag_call *call, flag_direction direction, flag_view host, flag_band a)
{
    const FLAG_Dim rows = a.kl + a.ku + 1, n = columns_reached(a);
    const FLAG_Datatype type = a.whole.type;
    const FLAG_Dim column = rows * flag_type_size(type);
    const FLAG_Dim step = flag_min(n, STRIP_BYTES / column + 1);
    FLAG_Obj W = flag_workspace(call, type, rows * step, 1);
    if (!flag_ok(call))
        return;
    const packed_strip strip = {
        zeros_on_host(call, type, rows, flag_min(n, PACKED_STRIP_BYTES / column + 1)),
        flag_dense(flag_resolve(call, "W", W).data, type, rows, step)};

    /* Whole columns need no packing if they have no gaps between them, or are long. */
    const bool is_plain = host.rs == 1 && !host.conj, is_wide = is_plain && rows >= WIDE;
    const bool is_packed = is_wide || (is_plain && host.cs == rows - 1);
    const FLAG_Dim whole_end = is_packed ? flag_min(n, a.whole.m - a.kl) : 0;
    for (FLAG_Dim j = 0, b = 0; j < n && flag_ok(call); j += b) {
        packed_strip own = strip;
        b = flag_min(strip.host.n, n - j);
        if (j >= a.ku && j < whole_end) {
            own.host.data = flag_address(host, j - a.ku, j);
            own.host.cs = host.cs + 1;
            b = flag_min(step, whole_end - j);
        } else if (is_wide) {
            b = (j < a.ku && a.ku < whole_end ? a.ku : n) - j;
            move_block(call, direction, strip, host, a, 0, a.whole.m, j, j + b);
            continue;
        }
        move_strip(call, direction, own, host, a, j, b);
    }
    flag_heap_release(strip.host.data);
    FLAG_Obj_free(&W);
}

/* A strip holds `step` whole members. */
static void move_members(flag_call *call, flag_direction direction, flag_view host, flag_band a,
                         FLAG_Dim step)
{
    const FLAG_Dim rows = a.kl + a.ku + 1, n = columns_reached(a);
    FLAG_Obj W = flag_batch_workspace(call, a.whole.type, rows, n, step);
    const flag_view far = flag_resolve(call, "W", W);
    void *near = zeros_on_host(call, a.whole.type, rows, n * step).data;
    for (FLAG_Dim k = 0; k < host.count && flag_ok(call); k += step) {
        const FLAG_Dim count = flag_min(step, host.count - k);
        const flag_view device = flag_members(far, 0, count);
        flag_band some = a;
        some.whole = flag_members(a.whole, k, count);
        move_strip(call, direction, (packed_strip){flag_packed(near, device), device},
                   flag_members(host, k, count), some, 0, n);
    }
    flag_heap_release(near);
    flag_workspace_free(&W);
}

void flag_band_move(flag_call *call, flag_direction direction, flag_view host, flag_band a)
{
    if (direction == UPLOAD)
        flag_check_writable(call, a.whole);
    if (!flag_ok(call) || flag_is_empty(a.whole))
        return;
    const FLAG_Dim bytes = (a.kl + a.ku + 1) * columns_reached(a) * flag_type_size(a.whole.type);
    const FLAG_Dim step = flag_min(host.count, PACKED_STRIP_BYTES / bytes);
    flag_call part = flag_without_batches(call);
    if (step > 1)
        move_members(&part, direction, host, a, step);
    for (FLAG_Dim k = 0; step <= 1 && k < flag_member_count(host) && flag_ok(&part); k++) {
        flag_band member = a;
        member.whole = flag_member(a.whole, k);
        move_one(&part, direction, flag_member(host, k), member);
    }
    call->error = part.error;
    if (direction == UPLOAD && flag_ok(call))
        call->error = flag_wait(call->context, call->name);
}

static FLAG_Error move_diagonals(const char *name, flag_direction direction, FLAG_Dim kl,
                                 FLAG_Dim ku, void *buffer, FLAG_Dim ld, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    flag_band a = flag_band_matrix(&call, "A", A);
    if (flag_check_widths(&call, kl, ku) && (ld <= kl || ld - kl <= ku))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "ld is %" PRId64 ", but must be more than kl + ku = %" PRId64 " + %" PRId64,
                       ld, kl, ku);
    if (!flag_ok(&call) || flag_is_empty(a.whole))
        return call.error;

    a.kl = flag_min(kl, a.whole.m - 1);
    a.ku = flag_min(ku, a.whole.n - 1);
    if (a.kl > a.below || a.ku > a.above)
        flag_call_fail(&call, FLAG_ERROR_SHAPE,
                       "the widths %" PRId64 " and %" PRId64 " go beyond the %" PRId64
                       " and %" PRId64 " diagonals that A stores",
                       kl, ku, a.below, a.above);
    flag_view storage = flag_dense(buffer, call.type, ld, columns_reached(a));
    if (!flag_check_pointer(&call, "buffer", buffer) || !flag_check_strides(&call, &storage))
        return call.error;
    if (FLAG_Obj_is_batch(A)) {
        if (ld > MOST_BYTES / a.whole.n / a.whole.count)
            flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "ld = %" PRId64 " cannot hold the members",
                           ld);
        storage.count = a.whole.count;
        storage.ms = flag_ok(&call) ? ld * a.whole.n : 0;
    }
    flag_band_move(&call, direction, flag_band_in(storage, a.whole.m, storage.n, ku), a);
    return call.error;
}

FLAG_Error FLAG_Copy_buffer_to_band(FLAG_Dim kl, FLAG_Dim ku, const void *buffer, FLAG_Dim ld,
                                    FLAG_Obj A)
{
    return move_diagonals(__func__, UPLOAD, kl, ku, (void *)buffer, ld, A);
}

FLAG_Error FLAG_Copy_band_to_buffer(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku, void *buffer, FLAG_Dim ld)
{
    return move_diagonals(__func__, DOWNLOAD, kl, ku, buffer, ld, A);
}

static bool check_entry(flag_call *call, flag_band a, FLAG_Dim k, FLAG_Dim i, FLAG_Dim j)
{
    if (i < 0 || i >= a.whole.m || j < 0 || j >= a.whole.n || i - j > a.kl || j - i > a.ku)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "entry %" PRId64 ", at (%" PRId64 ", %" PRId64 "), is outside A, a band of "
                       "%" PRId64 " x %" PRId64 " with kl = %" PRId64 " and ku = %" PRId64,
                       k, i, j, a.whole.m, a.whole.n, a.kl, a.ku);
    return flag_ok(call);
}

FLAG_Error FLAG_Copy_entries_to_band(FLAG_Dim count, const FLAG_Dim *rows, const FLAG_Dim *columns,
                                     const void *values, FLAG_Obj A)
{
    flag_call call = flag_call_begin(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    if (count < 0)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "count is %" PRId64 "; the least is 0", count);
    if (count > 0 && !(flag_check_pointer(&call, "rows", rows) &&
                       flag_check_pointer(&call, "columns", columns) &&
                       flag_check_pointer(&call, "values", values)))
        return call.error;

    const flag_view given = flag_dense((void *)values, call.type, count, 1);
    const flag_view storage = flag_band_on_host(&call, a);
    const flag_view sums = flag_band_in(storage, a.whole.m, storage.n, a.ku);
    for (FLAG_Dim k = 0; k < count && check_entry(&call, a, k, rows[k], columns[k]); k++)
        flag_store(sums, rows[k], columns[k],
                   flag_load(sums, rows[k], columns[k]) + flag_load(given, k, 0));
    flag_band_move(&call, UPLOAD, sums, a);
    flag_heap_release(storage.data);
    return call.error;
}
