/* Writing an object as a Matrix Market array. */
#include <flag.h>
#include <locale.h>

#include "backend/band_shape.h"
#include "core/heap.h"
#include "core/status.h"
#include "object/band.h"
#include "object/handle.h"
#include "output.h"

static const char call[] = "FLAG_Obj_write";

/* The object comes to the host in panels of columns, of about this many elements. */
enum { PANEL_ELEMENTS = 1 << 20 };

/* Returns whether the element was written. */
static bool print_element(gzFile file, FLAG_Datatype type, const void *panel, FLAG_Dim k)
{
    const float *s = panel;
    const double *d = panel;
    const int32_t *integers = panel;
    switch (type) {
    case FLAG_FLOAT:
        return gzprintf(file, "%.17g\n", s[k]) > 0;
    case FLAG_DOUBLE:
        return gzprintf(file, "%.17g\n", d[k]) > 0;
    case FLAG_COMPLEX:
        return gzprintf(file, "%.17g %.17g\n", s[2 * k], s[2 * k + 1]) > 0;
    case FLAG_DOUBLE_COMPLEX:
        return gzprintf(file, "%.17g %.17g\n", d[2 * k], d[2 * k + 1]) > 0;
    default:
        return gzprintf(file, "%d\n", integers[k]) > 0;
    }
}

/* A failed write stops the work, and flag_output_close reports it. */
static FLAG_Error print_matrix(gzFile file, FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const char *field = FLAG_Obj_is_complex(A) ? "complex" : type == FLAG_INT ? "integer" : "real";
    bool written = gzprintf(file, "%%%%MatrixMarket matrix array %s general\n%lld %lld\n", field,
                            (long long)m, (long long)n) > 0;
    if (m == 0 || n == 0)
        return FLAG_SUCCESS;

    const FLAG_Dim nb = PANEL_ELEMENTS / m < n ? PANEL_ELEMENTS / m + 1 : n;
    const size_t bytes = (size_t)(m * nb) * FLAG_Obj_datatype_size(type);
    void *panel = flag_heap_allocate(bytes);
    if (!panel)
        return flag_fail(FLAG_ERROR_MEMORY, call, "cannot allocate %zu bytes of host memory",
                         bytes);

    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim j = 0; j < n && written && !error; j += nb) {
        const FLAG_Dim b = n - j < nb ? n - j : nb;
        error = FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, j, A, m, b, panel, 1, m);
        for (FLAG_Dim k = 0; k < m * b && written && !error; k++)
            written = print_element(file, type, panel, k);
    }
    flag_heap_release(panel);
    return error;
}

/* `storage` holds a in LAPACK's layout. */
static void print_entries(gzFile file, flag_band a, flag_view storage)
{
    FLAG_Dim count = 0;
    for (FLAG_Dim j = 0; j < storage.n; j++) {
        const flag_span rows = flag_band_span(a.whole.m, a.kl, a.ku, j);
        count += rows.end - rows.first;
    }
    bool written = gzprintf(file, "%%%%MatrixMarket matrix coordinate %s general\n%lld %lld %lld\n",
                            flag_type_is_complex(storage.type) ? "complex" : "real",
                            (long long)a.whole.m, (long long)a.whole.n, (long long)count) > 0;
    for (FLAG_Dim j = 0; j < storage.n && written; j++) {
        const flag_span rows = flag_band_span(a.whole.m, a.kl, a.ku, j);
        for (FLAG_Dim i = rows.first; i < rows.end && written; i++)
            written =
                gzprintf(file, "%lld %lld ", (long long)i + 1, (long long)j + 1) > 0 &&
                print_element(file, storage.type, storage.data, a.ku + i - j + j * storage.cs);
    }
}

static FLAG_Error print_band(gzFile file, FLAG_Obj A)
{
    flag_call writing = flag_call_begin(call);
    const flag_band a = flag_band_matrix(&writing, "A", A);
    const flag_view storage = flag_band_on_host(&writing, a);
    flag_band_move(&writing, DOWNLOAD, flag_band_in(storage, a.whole.m, storage.n, a.ku), a);
    if (flag_ok(&writing))
        print_entries(file, a, storage);
    flag_heap_release(storage.data);
    return writing.error;
}

static FLAG_Error print_in_c_locale(gzFile file, FLAG_Obj A)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return flag_fail(FLAG_ERROR_MEMORY, call, "no memory for the C locale");
    locale_t callers = uselocale(plain);
    const FLAG_Error error =
        flag_counts_as_band(flag_unwrap(A)) ? print_band(file, A) : print_matrix(file, A);
    uselocale(callers);
    freelocale(plain);
    return error;
}

FLAG_Error FLAG_Obj_write(const char *path, FLAG_Obj A)
{
    if (!FLAG_Get_context())
        return flag_fail(FLAG_ERROR_NOT_INITIALIZED, call, "call FLAG_Init first");
    if (!path)
        return flag_fail(FLAG_ERROR_ARGUMENT, call, "path is NULL");
    if (FLAG_Obj_is_sparse(A))
        return flag_fail(FLAG_ERROR_OBJECT, call, "A is a sparse matrix; FLAG_Copy makes it dense");
    if (FLAG_Obj_col_stride(A) == 0)
        return flag_fail(FLAG_ERROR_OBJECT, call, "A is not a live object");

    flag_output output;
    FLAG_Error error = flag_output_open(&output, path, call);
    if (!error)
        error = print_in_c_locale(output.atomic.file, A);
    return flag_output_close(&output, error);
}
