#include "assembly.h"

#include <math.h>

#include "band.h"
#include "band_shape.h"
#include "heap.h"
#include "object.h"

/* A narrow band has no more than one diagonal for this many rows and columns. */
enum { NARROWNESS = 4 };

typedef struct assembly {
    flag_storage storage;
    flag_view sums;        /* in host memory: the matrix, or the columns that its band reaches */
    void *memory;          /* that holds them, unless the object does */
    FLAG_Dim kl, ku;       /* of the entries so far */
    FLAG_Dim below, above; /* the diagonals that a band has memory for */
    FLAG_Obj object;       /* made at once if dense, and at the end for a band */
} assembly;

static FLAG_Datatype type_of(const flag_market *market)
{
    return market->field == FLAG_FIELD_COMPLEX ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE;
}

/* ---- Memory. Sizes are doubles, because a header may ask for more than any integer holds. ---- */

static double bytes_of(const flag_market *market, double m, double n)
{
    return m * n * (double)flag_type_size(type_of(market));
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
    return flag_fail(FLAG_ERROR_MEMORY, market->lines.call,
                     "%s:%lld: a %s needs %.0f bytes of %s memory, and %zu bytes are free",
                     market->lines.name, (long long)market->lines.number, what, needed, memory,
                     free_bytes);
}

/* That the object fits, and with it the sums. */
static FLAG_Error check_room(const flag_market *market, const assembly *a, double object_bytes,
                             double sum_bytes)
{
    const bool on_host = FLAG_Get_backend() == FLAG_BACKEND_HOST;
    size_t free_bytes = 0;
    FLAG_Error error = FLAG_Get_memory(&free_bytes, NULL);
    if (!error && !on_host)
        error = check_fit(market, a, object_bytes, free_bytes, "device");
    if (!error)
        error = check_fit(market, a, sum_bytes + (on_host ? object_bytes : 0.0),
                          flag_heap_available(), "host");
    return error;
}

static FLAG_Error allocate(const flag_market *market, flag_view *v)
{
    v->data = flag_heap_allocate(flag_dense_bytes(*v));
    if (!v->data)
        return flag_fail(FLAG_ERROR_MEMORY, market->lines.call,
                         "%s: cannot allocate %zu bytes of host memory", market->lines.name,
                         flag_dense_bytes(*v));
    return FLAG_SUCCESS;
}

static void clear(flag_view v)
{
    for (FLAG_Dim j = 0; j < v.n && v.m > 0; j++)
        memset(flag_address(v, 0, j), 0, (size_t)(v.m * flag_type_size(v.type)));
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

/* ---- Growing ---- */

/* On the host backend the object itself takes the sums. */
static FLAG_Error become_dense(const flag_market *market, assembly *a)
{
    const bool on_host = FLAG_Get_backend() == FLAG_BACKEND_HOST;
    const double bytes = bytes_of(market, (double)market->m, (double)market->n);
    a->storage = STORAGE_DENSE;
    FLAG_Error error = check_room(market, a, bytes, on_host ? 0.0 : bytes);
    if (!error)
        error = FLAG_Obj_create(type_of(market), market->m, market->n, &a->object);
    if (error)
        return error;

    flag_view sums = flag_dense(NULL, type_of(market), market->m, market->n);
    if (on_host) {
        sums.data = FLAG_Obj_buffer_at_view(a->object);
        sums.cs = FLAG_Obj_col_stride(a->object);
    } else if ((error = allocate(market, &sums))) {
        return error;
    }
    clear(sums);
    move_to(a, sums, on_host ? NULL : sums.data);
    return FLAG_SUCCESS;
}

/* Room for `width` diagonals on one side, of `most`. It grows by half at least, so that a file
   which widens with every line is still copied only a few times. */
static FLAG_Dim grown(FLAG_Dim room, FLAG_Dim width, FLAG_Dim most)
{
    return width <= room ? room : flag_min(flag_max(width, room + room / 2), most);
}

static FLAG_Error widen(const flag_market *market, assembly *a)
{
    const FLAG_Dim m = market->m, n = market->n;
    const FLAG_Dim below = grown(a->below, a->kl, m - 1), above = grown(a->above, a->ku, n - 1);
    const FLAG_Dim columns = m == 0 ? 0 : n - above > m ? m + above : n;
    FLAG_Error error =
        check_room(market, a, flag_band_bytes(type_of(market), m, n, a->kl, a->ku),
                   bytes_of(market, (double)below + (double)above + 1.0, (double)columns));
    if (error)
        return error;
    flag_view storage = flag_dense(NULL, type_of(market), below + above + 1, columns);
    if ((error = allocate(market, &storage)))
        return error;
    clear(storage);
    move_to(a, flag_band_in(storage, m, columns, above), storage.data);
    a->below = below;
    a->above = above;
    return FLAG_SUCCESS;
}

static bool stays_a_band(const flag_market *market, const assembly *a)
{
    return a->storage == STORAGE_BAND ||
           (a->storage == STORAGE_COMPACT && market->format == FLAG_COORDINATE &&
            a->kl < flag_min(market->m, market->n) / NARROWNESS - a->ku);
}

static FLAG_Error make_room(const flag_market *market, assembly *a, FLAG_Dim i, FLAG_Dim j)
{
    a->kl = flag_max(a->kl, i - j);
    a->ku = flag_max(a->ku, j - i);
    if (!stays_a_band(market, a))
        return become_dense(market, a);
    return a->memory && a->kl <= a->below && a->ku <= a->above ? FLAG_SUCCESS : widen(market, a);
}

/* ---- Reading ---- */

static FLAG_Error add_entry(const flag_market *market, flag_entry entry, void *storage)
{
    assembly *a = storage;
    if (entry.re == 0.0 && entry.im == 0.0)
        return FLAG_SUCCESS;
    const FLAG_Error error =
        a->storage == STORAGE_DENSE ? FLAG_SUCCESS : make_room(market, a, entry.i, entry.j);
    if (error)
        return error;

    const double value[2] = {entry.re, entry.im};
    double *element = flag_address(a->sums, entry.i, entry.j);
    for (int k = 0; k < (a->sums.type == FLAG_DOUBLE ? 1 : 2); k++) {
        element[k] += value[k];
        if (!isfinite(element[k]))
            return flag_lines_fail(&market->lines, "the sum of the repeated entries overflows");
    }
    return FLAG_SUCCESS;
}

static FLAG_Error upload(const flag_market *market, assembly *a)
{
    if (a->storage == STORAGE_DENSE)
        return a->memory ? FLAG_Obj_set_from_buffer(a->memory, &a->object) : FLAG_SUCCESS;
    const FLAG_Error error =
        FLAG_Obj_create_band(type_of(market), market->m, market->n, a->kl, a->ku, &a->object);
    if (error)
        return error;
    flag_call call = flag_call_begin(market->lines.call);
    flag_band_move(&call, UPLOAD, a->sums, flag_band_matrix(&call, "A", a->object));
    return call.error;
}

FLAG_Error flag_assemble(flag_market *market, flag_storage storage, FLAG_Obj *A)
{
    assembly a = {.storage = storage};
    FLAG_Error error = make_room(market, &a, 0, 0);
    if (!error)
        error = flag_market_read(market, add_entry, &a);
    if (!error)
        error = upload(market, &a);
    flag_heap_release(a.memory);
    if (error && flag_is_live(flag_unwrap(a.object)))
        FLAG_Obj_free(&a.object);
    *A = a.object;
    return error;
}
