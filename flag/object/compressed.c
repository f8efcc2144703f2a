#include "compressed.h"

#include <inttypes.h>

#include "core/heap.h"
#include "core/nonzeros.h"
#include "handle.h"

flag_compressed flag_compressed_create(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                       FLAG_Dim capacity)
{
    enum { MOST_BYTES_EACH = 32 };
    const bool is_addressable = flag_max(n, capacity) <= MOST_BYTES / MOST_BYTES_EACH;
    const FLAG_Dim indices =
        is_addressable ? (2 * n + capacity + 2) / 2 * 2 : 0; /* aligns values */
    const size_t bytes =
        (size_t)indices * sizeof(FLAG_Dim) + (size_t)capacity * (size_t)flag_type_size(type);
    FLAG_Dim *memory = flag_ok(call) && is_addressable && flag_heap_can_hold(bytes)
                           ? flag_heap_allocate(bytes)
                           : NULL;
    if (memory == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "no host memory to index %" PRId64 " rows or columns with %" PRId64
                       " nonzeros",
                       n, capacity);
        return (flag_compressed){.type = type};
    }
    memset(memory, 0, (size_t)(2 * n + 1) * sizeof *memory);
    return (flag_compressed){.type = type,
                             .m = m,
                             .n = n,
                             .capacity = capacity,
                             .starts = memory,
                             .ends = memory + n + 1,
                             .rows = memory + 2 * n + 1,
                             .values = memory + indices};
}

void flag_compressed_free(flag_compressed *a)
{
    flag_heap_release(a->starts);
    *a = (flag_compressed){.type = a->type};
}

FLAG_Dim flag_compressed_count(const flag_compressed *a, FLAG_Dim first, FLAG_Dim columns)
{
    FLAG_Dim count = 0;
    for (FLAG_Dim j = first; j < first + columns; j++)
        count += a->ends[j] - a->starts[j];
    return count;
}

/* Appends element k of `values`, in row i, to column j. */
static inline void append(flag_compressed *a, FLAG_Dim i, FLAG_Dim j, const flag_view *values,
                          FLAG_Dim k)
{
    const FLAG_Dim at = a->ends[j]++;
    a->rows[at] = i;
    if (a->type == FLAG_DOUBLE)
        ((double *)a->values)[at] = ((const double *)values->data)[k * values->rs];
    else
        flag_store(flag_values_of(a), at, 0, flag_load(*values, k, 0));
}

/* ---- Sorting by counts ---- */

void flag_compressed_lay_out(flag_compressed *a)
{
    for (FLAG_Dim j = 0; j < a->n; j++) {
        a->starts[j + 1] = a->starts[j] + a->ends[j];
        a->ends[j] = a->starts[j];
    }
}

flag_compressed flag_compressed_transpose(flag_call *call, const flag_compressed *a)
{
    flag_compressed t =
        flag_compressed_create(call, a->type, a->n, a->m, flag_compressed_count(a, 0, a->n));
    if (t.starts == NULL)
        return t;
    const flag_view values = flag_values_of(a);
    for (FLAG_Dim j = 0; j < a->n; j++)
        for (FLAG_Dim k = a->starts[j]; k < a->ends[j]; k++)
            t.ends[a->rows[k]]++;
    flag_compressed_lay_out(&t);
    for (FLAG_Dim j = 0; j < a->n; j++)
        for (FLAG_Dim k = a->starts[j]; k < a->ends[j]; k++)
            append(&t, j, a->rows[k], &values, k);
    return t;
}

bool flag_compressed_merge(flag_compressed *a, FLAG_Dim *row, FLAG_Dim *column)
{
    const flag_view values = flag_values_of(a);
    FLAG_Dim kept = 0;
    for (FLAG_Dim j = 0; j < a->n; j++) {
        FLAG_Dim k = a->starts[j];
        for (a->starts[j] = kept; k < a->ends[j];) {
            const FLAG_Dim i = a->rows[k];
            double complex sum = 0.0;
            for (; k < a->ends[j] && a->rows[k] == i; k++)
                sum += flag_load(values, k, 0);
            a->rows[kept] = i;
            flag_store(values, kept, 0, sum);
            sum = flag_load(values, kept, 0);
            if (!isfinite(creal(sum)) || !isfinite(cimag(sum))) {
                *row = i;
                *column = j;
                return false;
            }
            kept += sum != 0.0;
        }
        a->starts[a->n] = a->ends[j] = kept;
    }
    return true;
}

/* ---- Replacing columns. The new one goes behind all others, and the old one leaves a gap. ---- */

static void copy_behind(const flag_compressed *from, FLAG_Dim k, flag_compressed *a, FLAG_Dim j)
{
    const flag_view values = flag_values_of(from);
    const FLAG_Dim first = from->starts[k], end = from->ends[k];
    a->starts[j] = a->ends[j] = a->starts[a->n];
    for (FLAG_Dim at = first; at < end; at++)
        append(a, from->rows[at], j, &values, at);
    a->starts[a->n] = a->ends[j];
}

bool flag_compressed_pack(flag_call *call, flag_compressed *a, FLAG_Dim room)
{
    flag_compressed packed =
        flag_compressed_create(call, a->type, a->m, a->n, flag_compressed_count(a, 0, a->n) + room);
    if (packed.starts == NULL)
        return false;
    for (FLAG_Dim j = 0; j < a->n; j++)
        copy_behind(a, j, &packed, j);
    flag_compressed_free(a);
    *a = packed;
    return true;
}

/* The room is enough to pay for the next packing. */
static bool make_room(flag_call *call, flag_compressed *a, FLAG_Dim length)
{
    return flag_ok(call) &&
           (length <= a->capacity - a->starts[a->n] ||
            flag_compressed_pack(call, a, 2 * length + a->n + flag_compressed_count(a, 0, a->n)));
}

void flag_compressed_copy_column(flag_call *call, const flag_compressed *from, FLAG_Dim k,
                                 flag_compressed *a, FLAG_Dim j)
{
    if (make_room(call, a, from->ends[k] - from->starts[k]))
        copy_behind(from, k, a, j);
}

void flag_compressed_set_column(flag_call *call, flag_view x, flag_compressed *a, FLAG_Dim j)
{
    if (!make_room(call, a, a->m))
        return;
    const FLAG_Dim first = a->starts[j] = a->ends[j] = a->starts[a->n];
    const FLAG_Dim end = a->starts[a->n] = first + flag_list_nonzeros(x, 0, a->m, a->rows + first);
    for (FLAG_Dim k = first; k < end; k++)
        append(a, a->rows[k], j, &x, a->rows[k]);
}
