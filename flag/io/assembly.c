#include "assembly.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/band_shape.h"
#include "core/heap.h"
#include "narrow.h"
#include "object/band.h"
#include "object/object.h"
#include "sparse_assembly.h"

/* Entries wait in a list until the file has ended, or has shown one for this many bytes of the
   matrix. */
enum { BYTES_PER_ENTRY = 512 };

typedef struct entry_list {
    flag_entry *entries;
    size_t count, capacity;
} entry_list;

typedef struct assembly {
    flag_storage storage;
    size_t device_free, host_free; /* bytes, at the start */
    FLAG_Dim entries, kl, ku;      /* so far */
    entry_list waiting;
    bool has_room;         /* the sums can take every entry so far */
    flag_view sums;        /* in host memory: the matrix, or the columns that its band reaches */
    void *memory;          /* that holds them, unless the object does */
    FLAG_Dim below, above; /* the diagonals that a band has memory for */
    FLAG_Obj object;       /* made with the sums if dense, and at the end for a band */
} assembly;

static bool on_host(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_HOST;
}

/* ---- Sizes. Bytes are doubles, because a header may ask for more than any integer holds. ---- */

/* Room for `width` diagonals on one side, of `most`. It grows by half at least, so that a file
   which widens with every line is still copied only a few times. */
static FLAG_Dim grown(FLAG_Dim room, FLAG_Dim width, FLAG_Dim most)
{
    return width <= room ? room : flag_min(flag_max(width, room + room / 2), most);
}

typedef struct band_room {
    FLAG_Dim below, above, columns;
} band_room;

static band_room next_room(const flag_market *market, const assembly *a)
{
    const FLAG_Dim m = market->m, n = market->n, above = grown(a->above, a->ku, n - 1);
    const FLAG_Dim columns = m == 0 ? 0 : n - above > m ? m + above : n;
    return (band_room){grown(a->below, a->kl, m - 1), above, columns};
}

/* Of the sums that the entries so far need. */
static double sum_bytes(const flag_market *market, const assembly *a)
{
    const double element = (double)flag_type_size(flag_market_type(market));
    if (a->storage == STORAGE_DENSE)
        return (double)market->m * (double)market->n * element;
    const band_room room = next_room(market, a);
    return ((double)room.below + (double)room.above + 1.0) * (double)room.columns * element;
}

static FLAG_Error check_fit(const flag_market *market, const assembly *a, double needed,
                            size_t free_bytes, const char *memory)
{
    if (needed <= (double)free_bytes)
        return FLAG_SUCCESS;
    const long long m = market->m, n = market->n;
    char what[160];
    if (a->storage == STORAGE_DENSE)
        snprintf(what, sizeof what, "dense %lld x %lld matrix", m, n);
    else
        snprintf(what, sizeof what, "band of %lld x %lld with kl = %lld and ku = %lld", m, n,
                 (long long)a->kl, (long long)a->ku);
    return flag_fail(FLAG_ERROR_MEMORY, market->words.call,
                     "%s:%lld: a %s needs %.0f bytes of %s memory, and %zu bytes are free",
                     market->words.name, (long long)market->words.line, what, needed, memory,
                     free_bytes);
}

/* That the object fits, and with it the sums. On the host backend a dense object is its sums. */
static FLAG_Error check_room(const flag_market *market, const assembly *a)
{
    const bool dense = a->storage == STORAGE_DENSE;
    const double sums = sum_bytes(market, a);
    const double object =
        dense ? sums
              : flag_band_bytes(flag_market_type(market), market->m, market->n, a->kl, a->ku);
    if (on_host())
        return check_fit(market, a, dense ? object : object + sums, a->host_free, "host");
    const FLAG_Error error = check_fit(market, a, object, a->device_free, "device");
    return error ? error : check_fit(market, a, sums, a->host_free, "host");
}

static bool stays_a_band(const flag_market *market, const assembly *a)
{
    return a->storage == STORAGE_BAND ||
           (a->storage == STORAGE_COMPACT && market->format == FLAG_COORDINATE &&
            flag_is_narrow(market->m, market->n, a->kl, a->ku));
}

/* Takes note of an entry that lies so many diagonals below the main one. It allocates nothing. */
static FLAG_Error widen(const flag_market *market, assembly *a, FLAG_Dim diagonal)
{
    a->kl = flag_max(a->kl, diagonal);
    a->ku = flag_max(a->ku, -diagonal);
    if (!stays_a_band(market, a))
        a->storage = STORAGE_DENSE;
    a->has_room &= a->storage != STORAGE_DENSE && a->kl <= a->below && a->ku <= a->above;
    return a->has_room ? FLAG_SUCCESS : check_room(market, a);
}

/* ---- Memory ---- */

static FLAG_Error fail_to_allocate(const flag_market *market, size_t bytes)
{
    return flag_fail(FLAG_ERROR_MEMORY, market->words.call,
                     "%s: cannot allocate %zu bytes of host memory", market->words.name, bytes);
}

static FLAG_Error allocate(const flag_market *market, flag_view *v)
{
    v->data = flag_heap_allocate(flag_dense_bytes(*v));
    return v->data ? FLAG_SUCCESS : fail_to_allocate(market, flag_dense_bytes(*v));
}

/* Sets a matrix by columns to zero, with the gaps between them. Its whole pages go back to the
   system, which supplies zeros when they are next touched. */
static void clear(flag_view v)
{
    if (flag_is_empty(v))
        return;
    char *const start = v.data;
    const size_t bytes = (size_t)((v.n - 1) * v.cs + v.m) * (size_t)flag_type_size(v.type);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), head = -(uintptr_t)start % page;
    const size_t whole = bytes > head ? (bytes - head) / page * page : 0;
    if (whole == 0 || madvise(start + head, whole, MADV_DONTNEED) != 0) {
        memset(start, 0, bytes);
        return;
    }
    memset(start, 0, head);
    memset(start + head + whole, 0, bytes - head - whole);
}

/* Takes the band so far into new sums, which are zeros. */
static void move_to(assembly *a, flag_view sums, void *memory)
{
    for (FLAG_Dim j = 0; j < a->sums.n; j++) {
        const flag_span rows = flag_band_span(sums.m, a->below, a->above, j);
        const flag_view part = flag_part_of_column(a->sums, rows, j);
        if (part.data != NULL)
            memcpy(flag_address(sums, rows.first, j), part.data, flag_dense_bytes(part));
    }
    flag_heap_release(a->memory);
    a->memory = memory;
    a->sums = sums;
}

static FLAG_Error make_dense_sums(const flag_market *market, assembly *a)
{
    FLAG_Error error = FLAG_Obj_create(flag_market_type(market), market->m, market->n, &a->object);
    if (error)
        return error;

    flag_view sums = flag_dense(NULL, flag_market_type(market), market->m, market->n);
    if (on_host()) {
        sums.data = FLAG_Obj_buffer_at_view(a->object);
        sums.cs = FLAG_Obj_col_stride(a->object);
    } else if ((error = allocate(market, &sums))) {
        return error;
    }
    clear(sums);
    move_to(a, sums, on_host() ? NULL : sums.data);
    return FLAG_SUCCESS;
}

static FLAG_Error make_band_sums(const flag_market *market, assembly *a)
{
    const band_room room = next_room(market, a);
    flag_view storage =
        flag_dense(NULL, flag_market_type(market), room.below + room.above + 1, room.columns);
    const FLAG_Error error = allocate(market, &storage);
    if (error)
        return error;
    clear(storage);
    move_to(a, flag_band_in(storage, market->m, room.columns, room.above), storage.data);
    a->below = room.below;
    a->above = room.above;
    return FLAG_SUCCESS;
}

/* ---- Reading ---- */

static FLAG_Error add(const flag_market *market, flag_view sums, flag_entry entry)
{
    const double value[2] = {entry.re, entry.im};
    double *element = flag_address(sums, entry.i, entry.j);
    for (int k = 0; k < (sums.type == FLAG_DOUBLE ? 1 : 2); k++) {
        element[k] += value[k];
        if (!isfinite(element[k]))
            return flag_fail(FLAG_ERROR_FILE, market->words.call,
                             "%s:%lld: the sum of the repeated entries overflows",
                             market->words.name, (long long)entry.line);
    }
    return FLAG_SUCCESS;
}

static FLAG_Error postpone(const flag_market *market, entry_list *list, flag_entry entry)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 1;
        flag_entry *const larger = flag_heap_allocate(capacity * sizeof entry);
        if (!larger)
            return fail_to_allocate(market, capacity * sizeof entry);
        if (list->count > 0)
            memcpy(larger, list->entries, list->count * sizeof entry);
        flag_heap_release(list->entries);
        *list = (entry_list){larger, list->count, capacity};
    }
    list->entries[list->count++] = entry;
    return FLAG_SUCCESS;
}

/* Makes sums that have room for the waiting entries, and adds those in their order. */
static FLAG_Error add_waiting(const flag_market *market, assembly *a)
{
    FLAG_Error error =
        a->storage == STORAGE_DENSE ? make_dense_sums(market, a) : make_band_sums(market, a);
    for (size_t k = 0; k < a->waiting.count && !error; k++)
        error = add(market, a->sums, a->waiting.entries[k]);
    flag_heap_release(a->waiting.entries);
    a->waiting = (entry_list){0};
    a->has_room = true;
    return error;
}

static FLAG_Error take_entry(const flag_market *market, flag_entry entry, void *storage)
{
    assembly *a = storage;
    if (entry.re == 0.0 && entry.im == 0.0)
        return FLAG_SUCCESS;
    a->entries++;
    FLAG_Error error =
        a->storage == STORAGE_DENSE ? FLAG_SUCCESS : widen(market, a, entry.i - entry.j);
    if (error)
        return error;
    if (a->has_room)
        return add(market, a->sums, entry);

    error = postpone(market, &a->waiting, entry);
    if (!error && (double)a->entries * BYTES_PER_ENTRY >= sum_bytes(market, a))
        error = add_waiting(market, a);
    return error;
}

static FLAG_Error upload(const flag_market *market, assembly *a)
{
    if (a->storage == STORAGE_DENSE)
        return a->memory ? FLAG_Obj_set_from_buffer(a->memory, &a->object) : FLAG_SUCCESS;
    const FLAG_Error error = FLAG_Obj_create_band(flag_market_type(market), market->m, market->n,
                                                  a->kl, a->ku, &a->object);
    if (error)
        return error;
    flag_call call = flag_call_begin(market->words.call);
    flag_band_move(&call, UPLOAD, a->sums, flag_band_matrix(&call, "A", a->object));
    return call.error;
}

/* ---- Sparse matrices. All their entries wait. ---- */

/* Goes on as if the storage had been compact from the start. */
static FLAG_Error become_compact(const flag_market *market, assembly *a)
{
    a->storage = STORAGE_COMPACT;
    a->entries = (FLAG_Dim)a->waiting.count;
    const FLAG_Error error = widen(market, a, 0);
    return error ? error : add_waiting(market, a);
}

static bool compact_is_smaller(const flag_market *market, assembly a)
{
    a.storage = STORAGE_COMPACT;
    if (!stays_a_band(market, &a))
        a.storage = STORAGE_DENSE;
    return sum_bytes(market, &a) <= flag_sparse_bytes(market, a.waiting.count);
}

static bool is_sparse(const assembly *a)
{
    return a->storage == STORAGE_SPARSE || a->storage == STORAGE_SMALLEST;
}

static FLAG_Error take_any_entry(const flag_market *market, flag_entry entry, void *storage)
{
    assembly *a = storage;
    if (!is_sparse(a) || (entry.re == 0.0 && entry.im == 0.0))
        return take_entry(market, entry, a);
    a->kl = flag_max(a->kl, entry.i - entry.j);
    a->ku = flag_max(a->ku, entry.j - entry.i);
    const FLAG_Error error = postpone(market, &a->waiting, entry);
    const double dense_bytes = sum_bytes(market, &(assembly){.storage = STORAGE_DENSE});
    return !error && a->storage == STORAGE_SMALLEST &&
                   dense_bytes <= flag_sparse_bytes(market, a->waiting.count) &&
                   dense_bytes <= (double)a->host_free
               ? become_compact(market, a)
               : error;
}

/* ---- The file ---- */

static FLAG_Error finish(const flag_market *market, assembly *a)
{
    if (is_sparse(a) && (a->storage == STORAGE_SPARSE || !compact_is_smaller(market, *a)))
        return flag_assemble_sparse(market, a->waiting.entries, a->waiting.count, &a->object);
    const FLAG_Error error = is_sparse(a)  ? become_compact(market, a)
                             : a->has_room ? FLAG_SUCCESS
                                           : add_waiting(market, a);
    return error ? error : upload(market, a);
}

FLAG_Error flag_assemble(flag_market *market, flag_storage storage, FLAG_Obj *A)
{
    const bool is_array = market->format == FLAG_ARRAY;
    assembly a = {.storage = storage == STORAGE_SMALLEST && is_array ? STORAGE_DENSE : storage};
    FLAG_Error error = FLAG_Get_memory(&a.device_free, NULL);
    a.host_free = on_host() ? a.device_free : flag_heap_available();
    if (!error && !is_sparse(&a))
        error = widen(market, &a, 0);
    if (!error)
        error = flag_market_read(market, take_any_entry, &a);
    if (!error)
        error = finish(market, &a);
    flag_heap_release(a.waiting.entries);
    flag_heap_release(a.memory);
    if (error && flag_is_live(flag_unwrap(a.object)))
        FLAG_Obj_free(&a.object);
    *A = a.object;
    return error;
}
