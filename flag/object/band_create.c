/* Making bands. LAPACK's band storage is a matrix by columns whose column stride is 1 less than the
   number of stored diagonals, so that each column starts where the one before it ends. */
#include <inttypes.h>
#include <math.h>

#include "band.h"
#include "core/constant.h"
#include "core/context.h"
#include "object.h"
#include "schedule/submit.h"

enum { USUAL_BLOCK = 128, WIDE_BLOCK = 256, LEAST_WIDTH_FOR_WIDE = 2048 };

/* Up to this kl + ku the algorithms take a batch without blocks, and its members have the least
 * room. */
enum { WIDEST_LEAN_MEMBER = 20 };

enum { LONE = -1 };

typedef struct layout {
    FLAG_Dim kl, ku, block, below, above;
    FLAG_Dim cs;
    FLAG_Dim last_column, last_row; /* of the last element with memory */
} layout;

/* The diagonals that blocks touch when they cover a band of this width. */
static FLAG_Dim with_corners(FLAG_Dim width, FLAG_Dim block)
{
    return (width + block - 1) / block * block + block - 1;
}

/* Blocks are about as wide as the band at most, which keeps their corners in proportion to it. The
   lower half holds the wider of kl and ku, which a Hermitian update takes as a square. */
static layout lay_out(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku,
                      bool is_batch)
{
    layout l = {.kl = flag_min(kl, flag_max(m - 1, 0)), .ku = flag_min(ku, flag_max(n - 1, 0))};
    const FLAG_Dim width = l.kl + l.ku;
    l.block = width < LEAST_WIDTH_FOR_WIDE ? USUAL_BLOCK : WIDE_BLOCK;
    while (l.block > 2 && (l.block / 2 >= width || (is_batch && width <= WIDEST_LEAN_MEMBER)))
        l.block /= 2;
    l.below = with_corners(flag_max(l.kl, l.ku), l.block);
    l.above = with_corners(width, l.block);
    l.cs = flag_padded_length(flag_min(l.below + l.above, m), n, type);
    l.last_column = flag_min(n - 1, m - 1 + l.above);
    l.last_row = flag_min(m - 1, l.last_column + l.below);
    return l;
}

double flag_band_bytes(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    if (m == 0 || n == 0)
        return 0.0;
    const layout l = lay_out(type, flag_min(m, MOST_BYTES), flag_min(n, MOST_BYTES), kl, ku, false);
    return ((double)l.last_column * (double)l.cs + (double)l.last_row + 1.0) *
           (double)flag_type_size(type);
}

flag_band flag_band_model(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    const layout l = lay_out(type, m, n, kl, ku, false);
    static char nowhere;
    return (flag_band){flag_dense(&nowhere, type, m, n), l.kl, l.ku, flag_min(l.below, m - 1),
                       flag_min(l.above, n - 1)};
}

static bool check_request(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                          FLAG_Dim ku, FLAG_Dim count)
{
    if (type == FLAG_INT)
        flag_call_fail(call, FLAG_ERROR_TYPE, "a band must be of a floating type, not FLAG_INT");
    if (flag_check_size(call, type, m, n) && flag_check_widths(call, kl, ku) &&
        flag_check_count(call, count) &&
        (flag_max(m, n) > MOST_BYTES ||
         flag_band_bytes(type, m, n, kl, ku) * (double)flag_max(count, 1) > (double)MOST_BYTES))
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "a band of %" PRId64 " x %" PRId64 " with kl = %" PRId64 " and ku = %" PRId64
                       " overflows the address space",
                       m, n, kl, ku);
    return flag_ok(call);
}

/* The band, or nothing if the call has failed since it was made. */
static flag_handle keep_if_sound(const flag_call *call, flag_handle band)
{
    if (flag_ok(call) || band.base == NULL)
        return band;
    FLAG_Obj object = flag_wrap(band);
    FLAG_Obj_free(&object);
    return (flag_handle){0};
}

static flag_handle describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, layout l)
{
    flag_handle band = flag_describe(call, type, m, n);
    if (band.base != NULL) {
        band.is_band = true;
        band.band[ROWS] = l.kl;
        band.band[COLS] = l.ku;
        band.base->stored[ROWS] = l.below;
        band.base->stored[COLS] = l.above;
        band.base->most_block = l.block;
        band.base->whole.cs = l.cs;
    }
    return band;
}

/* `members` is the count of a batch, or LONE. */
static flag_handle create(flag_call *call, flag_memory memory, FLAG_Datatype type, FLAG_Dim m,
                          FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku, FLAG_Dim members)
{
    const bool is_batch = members != LONE;
    const FLAG_Dim count = is_batch ? members : 1;
    if (!check_request(call, type, m, n, kl, ku, count))
        return (flag_handle){0};
    const layout l = lay_out(type, m, n, kl, ku, is_batch);
    const FLAG_Dim size = m > 0 && n > 0 ? l.last_column * l.cs + l.last_row + 1 : 0;
    flag_handle band = describe(call, type, m, n, l);
    if (is_batch)
        band = flag_with_members(band, count, size);
    if (band.base != NULL && size * count > 0)
        band = flag_allocate(call, memory, band, size * count);
    if (band.base != NULL) {
        flag_call lone = flag_without_batches(call);
        call->error = flag_submit_update(&lone, OP_FILL, flag_value(0.0),
                                         flag_dense(band.base->whole.data, type, size * count, 1),
                                         REGION_ALL);
    }
    band = keep_if_sound(call, band);
    return is_batch && memory == MEMORY_OBJECT ? flag_add_failures(call, band) : band;
}

FLAG_Error FLAG_Obj_create_band(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                                FLAG_Dim ku, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return flag_deliver(&call, create(&call, MEMORY_OBJECT, type, m, n, kl, ku, LONE), A);
}

FLAG_Error FLAG_Obj_create_band_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                                      FLAG_Dim ku, FLAG_Dim count, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    flag_check_count(&call, count);
    return flag_deliver(&call, create(&call, MEMORY_OBJECT, type, m, n, kl, ku, count), A);
}

/* `array` has the diagonals from -ku on as its rows. */
static void attach(flag_call *call, flag_base *base, flag_view array, FLAG_Dim ku)
{
    if (!flag_check_batch_buffer(call, &array, &base->device))
        return;
    if (base->device != call->context->device.number)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "buffer is not in the backend's memory; see FLAG_Copy_buffer_to_band");
    if (array.m == 1)
        array.rs = array.cs;
    else if (array.n == 1)
        array.cs = array.m * array.rs;
    else if (array.cs < array.rs)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "rs = %" PRId64 " exceeds cs = %" PRId64 ", but a band is stored by columns",
                       array.rs, array.cs);
    base->whole = flag_band_in(array, base->whole.m, base->whole.n, ku);
}

flag_handle flag_attach_band(flag_call *call, flag_view array, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                             FLAG_Dim ku)
{
    if (!flag_ok(call))
        return (flag_handle){0};
    layout l = lay_out(array.type, m, n, kl, ku, true);
    l.below = l.kl, l.above = l.ku, l.block = 1;
    const flag_handle band = flag_with_members(describe(call, array.type, m, n, l), array.count, 1);
    if (band.base != NULL && !flag_is_empty(band.base->whole))
        attach(call, band.base, array, ku);
    return band;
}

FLAG_Error FLAG_Obj_attach_band_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                                      FLAG_Dim ku, FLAG_Dim count, void *buffer, FLAG_Dim rs,
                                      FLAG_Dim cs, FLAG_Dim ms, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    if (check_request(&call, type, m, n, kl, ku, count) && flag_max(kl, ku) > MOST_BYTES)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "the widths overflow the address space");
    if (!flag_ok(&call))
        return flag_deliver(&call, (flag_handle){0}, A);

    const flag_view array = {buffer, kl + ku + 1, flag_min(n, m + ku), rs,
                             cs,     type,        .count = count,      .ms = ms};
    const flag_handle band = flag_attach_band(&call, array, m, n, kl, ku);
    return flag_deliver(&call, flag_add_failures(&call, band), A);
}

static FLAG_Obj workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                          FLAG_Dim ku, FLAG_Dim members)
{
    if (flag_ok(call))
        flag_plan_settle(call->context); /* or the critical lane could get ahead of the memory */
    return flag_wrap(create(call, MEMORY_SCRATCH, type, m, n, kl, ku, members));
}

FLAG_Obj flag_band_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                             FLAG_Dim kl, FLAG_Dim ku)
{
    return workspace(call, type, m, n, kl, ku, LONE);
}

FLAG_Obj flag_band_workspace_like(flag_call *call, flag_band a)
{
    return workspace(call, a.whole.type, a.whole.m, a.whole.n, a.kl, a.ku,
                     call->batch_source != NULL ? call->members : LONE);
}

FLAG_Dim flag_band_elements(flag_band a)
{
    const double bytes = flag_band_bytes(a.whole.type, a.whole.m, a.whole.n, a.kl, a.ku);
    return (FLAG_Dim)fmin(bytes, (double)MOST_BYTES) / flag_type_size(a.whole.type);
}

flag_handle flag_create_band_like(flag_call *call, FLAG_Trans trans, FLAG_Obj A, bool copy)
{
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_band_op_of(trans, flag_band_matrix(call, "A", A));
    const flag_handle band = create(call, MEMORY_OBJECT, a.whole.type, a.whole.m, a.whole.n, a.kl,
                                    a.ku, FLAG_Obj_is_batch(A) ? call->members : LONE);
    if (band.base != NULL && copy) {
        const FLAG_Dim ku = flag_transposes(trans) ? a.ku : flag_min(a.kl + a.ku, a.above);
        flag_submit_on_band(call, (flag_op){.kind = OP_COPY, .a = a.whole, .c = band.base->whole},
                            a.kl, ku);
    }
    return keep_if_sound(call, band);
}
