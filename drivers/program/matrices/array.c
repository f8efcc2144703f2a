#include "array.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "io/narrow.h"

static size_t parts(const Array *array)
{
    return array->is_complex ? 2 : 1;
}

Array array_create(void)
{
    return (Array){.free_bytes = free_host_memory()};
}

void array_require_room(const Array *array, double elements, const char *name)
{
    const double needed = elements * (double)(parts(array) * sizeof(double)) * (uses_gpu() ? 1 : 2);
    if (needed > (double)array->free_bytes)
        refuse("%s: reading %.0f numbers needs %.0f bytes of host memory, and %zu bytes are free",
               name, elements, needed, array->free_bytes);
}

static void reserve(Array *array, size_t capacity, const char *name)
{
    array_require_room(array, (double)array->count, name);
    double *const larger = reallocarray(array->values, capacity, parts(array) * sizeof *larger);
    if (!larger)
        refuse("%s: no memory for %zu numbers", name, capacity);
    array->values = larger;
    array->capacity = capacity;
}

static void make_complex(Array *array, const char *name)
{
    array->is_complex = true;
    reserve(array, array->count + 1, name);
    for (size_t k = array->count; k-- > 0;) {
        array->values[2 * k] = array->values[k];
        array->values[2 * k + 1] = 0;
    }
}

/* Adding 0 takes the sign from a zero, as the sums of a Matrix Market file do. */
void array_append(Array *array, double complex value, bool is_complex, const char *name)
{
    if (is_complex && !array->is_complex)
        make_complex(array, name);
    if (array->count == array->capacity)
        reserve(array, array->count + array->count / 4 + 1, name);
    double *const element = array->values + parts(array) * array->count++;
    element[0] = creal(value) + 0.0;
    if (array->is_complex)
        element[1] = cimag(value) + 0.0;
}

void array_drop_first_row(Array *array)
{
    array->m--;
    array->count -= (size_t)array->n;
    memmove(array->values, array->values + parts(array) * (size_t)array->n,
            parts(array) * array->count * sizeof(double));
}

/* ---- The object ---- */

typedef struct Widths {
    FLAG_Dim kl, ku;
} Widths;

static Widths widths_of(const Array *array)
{
    const FLAG_Dim run = array->by_columns ? array->m : array->n;
    FLAG_Dim ahead = 0, behind = 0;
    const double *element = array->values;
    for (FLAG_Dim outer = 0; outer * run < (FLAG_Dim)array->count; outer++) {
        for (FLAG_Dim inner = 0; inner < run; inner++, element += parts(array)) {
            if (element[0] == 0 && element[parts(array) - 1] == 0)
                continue;
            ahead = inner - outer > ahead ? inner - outer : ahead;
            behind = outer - inner > behind ? outer - inner : behind;
        }
    }
    return array->by_columns ? (Widths){ahead, behind} : (Widths){behind, ahead};
}

static void upload_band(const Array *array, FLAG_Dim rs, FLAG_Dim cs, Widths widths, FLAG_Obj A)
{
    const FLAG_Dim ld = widths.kl + widths.ku + 1;
    const size_t bytes = parts(array) * sizeof(double);
    char *const band = allocate((size_t)(ld * array->n), bytes);
    for (FLAG_Dim j = 0; j < array->n; j++)
        for (FLAG_Dim i = j > widths.ku ? j - widths.ku : 0; i <= j + widths.kl && i < array->m;
             i++)
            memcpy(band + (size_t)(widths.ku + i - j + j * ld) * bytes,
                   array->values + (size_t)(i * rs + j * cs) * parts(array), bytes);
    require(FLAG_Copy_buffer_to_band(widths.kl, widths.ku, band, ld, A));
    free(band);
}

FLAG_Obj array_to_object(Array *array, Keeping keeping)
{
    const FLAG_Datatype type = array->is_complex ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE;
    const FLAG_Dim m = array->m, n = array->n;
    const FLAG_Dim rs = array->by_columns ? 1 : n, cs = array->by_columns ? m : 1;
    const Widths widths = keeping == AS_DENSE ? (Widths){0} : widths_of(array);
    const bool is_band =
        keeping == AS_BAND || (keeping == AS_COMPACT && flag_is_narrow(m, n, widths.kl, widths.ku));
    FLAG_Obj A;
    require(is_band ? FLAG_Obj_create_band(type, m, n, widths.kl, widths.ku, &A)
                    : FLAG_Obj_create(type, m, n, &A));
    if (array->count > 0 && is_band)
        upload_band(array, rs, cs, widths, A);
    else if (array->count > 0)
        require(
            FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, m, n, array->values, rs, cs, 0, 0, A));
    free(array->values);
    array->values = NULL;
    return A;
}
