/* Assembling a dense object from the entries of a file. */
#include <math.h>
#include <string.h>

#include "heap.h"
#include "parser.h"
#include "status.h"

static const char call[] = "FLAG_Obj_read";

/* A matrix by columns in host memory. */
typedef struct dense {
    double *elements;
    FLAG_Dim ld;
} dense;

static int doubles_per_element(const flag_market *market)
{
    return market->field == FLAG_FIELD_COMPLEX ? 2 : 1;
}

static FLAG_Error add_entry(const flag_market *market, flag_entry entry, void *storage)
{
    const dense *matrix = storage;
    const int parts = doubles_per_element(market);
    const double value[2] = {entry.re, entry.im};
    double *element = matrix->elements + (entry.i + entry.j * matrix->ld) * parts;

    for (int k = 0; k < parts; k++) {
        element[k] += value[k];
        if (!isfinite(element[k]))
            return flag_lines_fail(&market->lines, "the sum of the repeated entries overflows");
    }
    return FLAG_SUCCESS;
}

/* The size is a double here, because a header may ask for more than any integer type holds. */
static FLAG_Error check_room(const flag_market *market, size_t free_bytes, const char *memory)
{
    const double needed =
        (double)market->m * (double)market->n * doubles_per_element(market) * sizeof(double);
    if (needed <= (double)free_bytes)
        return FLAG_SUCCESS;
    return flag_fail(FLAG_ERROR_MEMORY, call,
                     "%s:%lld: a dense %lld x %lld matrix needs %.0f bytes of %s memory, and %zu "
                     "bytes are free",
                     market->lines.name, (long long)market->lines.number, (long long)market->m,
                     (long long)market->n, needed, memory, free_bytes);
}

static FLAG_Error assemble(flag_market *market, dense matrix)
{
    const size_t parts = (size_t)doubles_per_element(market);
    for (FLAG_Dim j = 0; j < market->n && market->m > 0; j++)
        memset(matrix.elements + j * matrix.ld * parts, 0, market->m * parts * sizeof(double));
    return flag_market_read(market, add_entry, &matrix);
}

static FLAG_Error assemble_and_upload(flag_market *market, FLAG_Obj A)
{
    const size_t bytes =
        (size_t)(market->m * market->n) * FLAG_Obj_datatype_size(FLAG_Obj_datatype(A));
    const dense matrix = {flag_heap_allocate(bytes), market->m};
    if (!matrix.elements)
        return flag_fail(FLAG_ERROR_MEMORY, call, "%s: cannot allocate %zu bytes of host memory",
                         market->lines.name, bytes);

    FLAG_Error error = assemble(market, matrix);
    if (!error)
        error = FLAG_Obj_set_from_buffer(matrix.elements, &A);
    flag_heap_release(matrix.elements);
    return error;
}

static FLAG_Error read_dense(flag_market *market, FLAG_Obj *A)
{
    const bool on_host = FLAG_Get_backend() == FLAG_BACKEND_HOST;
    size_t free_bytes = 0;
    FLAG_Error error = FLAG_Get_memory(&free_bytes, NULL);
    if (!error && !on_host)
        error = check_room(market, free_bytes, "device");
    if (!error)
        error = check_room(market, flag_heap_available(), "host");
    if (!error)
        error =
            FLAG_Obj_create(doubles_per_element(market) == 2 ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE,
                            market->m, market->n, A);
    if (error)
        return error;

    if (on_host)
        error = assemble(market, (dense){FLAG_Obj_buffer_at_view(*A), FLAG_Obj_col_stride(*A)});
    else
        error = assemble_and_upload(market, *A);
    if (error)
        FLAG_Obj_free(A);
    return error;
}

FLAG_Error FLAG_Obj_read(const char *path, FLAG_Obj *A)
{
    if (A)
        *A = (FLAG_Obj){0};
    if (!FLAG_Get_context())
        return flag_fail(FLAG_ERROR_NOT_INITIALIZED, call, "call FLAG_Init first");
    if (!path || !A)
        return flag_fail(FLAG_ERROR_ARGUMENT, call, "%s is NULL", path ? "A" : "path");

    flag_market market;
    FLAG_Error error = flag_market_open(&market, path, call);
    if (!error)
        error = read_dense(&market, A);
    flag_market_close(&market);
    return error;
}
