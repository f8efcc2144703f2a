/* From one triangle of a sparse matrix to both. */
#include "core/element.h"
#include "core/heap.h"
#include "schedule/move.h"
#include "sparse.h"

/* Appends to column j those elements of a's that lie in a region. The diagonal's is real. */
static void append_region(const flag_compressed *a, FLAG_Dim j, flag_region region, bool conjugates,
                          flag_compressed *h, flag_view diagonal)
{
    const flag_view values = flag_conj_if(conjugates, flag_values_of(a));
    for (FLAG_Dim k = a->starts[j]; k < a->ends[j]; k++) {
        const FLAG_Dim i = a->rows[k];
        if (!flag_region_holds(region, i, j))
            continue;
        const double complex x = flag_load(values, k, 0);
        h->rows[h->ends[j]] = i;
        flag_store(flag_values_of(h), h->ends[j]++, 0, i == j ? creal(x) : x);
        if (i == j)
            flag_store(diagonal, j, 0, creal(x));
    }
}

FLAG_Obj flag_sparse_hermitian(flag_call *call, FLAG_Obj A, flag_region triangle, flag_view d)
{
    const flag_compressed a = flag_sparse_host_columns(call, "A", A);
    flag_compressed t = flag_compressed_transpose(call, &a);
    FLAG_Dim count = 0;
    for (FLAG_Dim j = 0; j < a.n; j++)
        for (FLAG_Dim k = a.starts[j]; k < a.ends[j]; k++)
            count += flag_region_holds(triangle, a.rows[k], j);
    flag_compressed h = flag_compressed_create(call, a.type, a.m, a.n, 2 * count);
    flag_view diagonal = flag_dense(NULL, a.type, a.m, 1);
    if ((diagonal.data = flag_heap_allocate(flag_dense_bytes(diagonal))) == NULL)
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for the diagonal");

    const bool is_lower = triangle == REGION_LOWER;
    for (FLAG_Dim j = 0; j < h.n && diagonal.data != NULL; j++) {
        flag_store(diagonal, j, 0, 0.0);
        h.ends[j] = h.starts[j];
        append_region(is_lower ? &t : &a, j, REGION_STRICTLY_UPPER, is_lower, &h, diagonal);
        append_region(is_lower ? &a : &t, j, REGION_LOWER, !is_lower, &h, diagonal);
        h.starts[j + 1] = h.ends[j];
    }
    flag_compressed_free(&t);
    if (flag_ok(call) && !flag_is_empty(d))
        flag_move(call, UPLOAD, diagonal, d);
    flag_heap_release(diagonal.data);
    return flag_sparse_adopt(call, h);
}
