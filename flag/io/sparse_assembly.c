#include "sparse_assembly.h"

#include "core/element.h"
#include "core/heap.h"
#include "object/sparse.h"

/* Each nonzero with its index, and the start and end of each row and column, in both forms. */
double flag_sparse_bytes(const flag_market *market, size_t count)
{
    const double entry = (double)flag_type_size(flag_market_type(market)) + sizeof(FLAG_Dim);
    return 2.0 *
           (entry * (double)count + sizeof(FLAG_Dim) * ((double)market->m + (double)market->n));
}

FLAG_Error flag_assemble_sparse(const flag_market *market, const flag_entry *entries, size_t count,
                                FLAG_Obj *A)
{
    const double needed = flag_sparse_bytes(market, count);
    const size_t free_bytes = flag_heap_available();
    if (needed > (double)free_bytes)
        return flag_fail(FLAG_ERROR_MEMORY, market->words.call,
                         "%s: a sparse %lld x %lld matrix needs %.0f bytes of host memory, and %zu "
                         "bytes are free",
                         market->words.name, (long long)market->m, (long long)market->n, needed,
                         free_bytes);
    flag_call call = flag_call_begin(market->words.call);
    flag_compressed given = flag_compressed_create(&call, flag_market_type(market), market->m,
                                                   market->n, (FLAG_Dim)count);
    for (FLAG_Dim k = 0; k < given.capacity; k++)
        given.ends[entries[k].j]++;
    flag_compressed_lay_out(&given);
    for (FLAG_Dim k = 0; k < given.capacity; k++) {
        const FLAG_Dim at = given.ends[entries[k].j]++;
        given.rows[at] = entries[k].i;
        flag_store(flag_values_of(&given), at, 0, flag_complex(entries[k].re, entries[k].im));
    }
    flag_compressed rows = flag_compressed_transpose(&call, &given);
    flag_compressed_free(&given);
    FLAG_Dim i, j;
    if (!flag_compressed_merge(&rows, &j, &i))
        flag_call_fail(&call, FLAG_ERROR_FILE,
                       "%s: the sum of the repeated entries at (%lld, %lld) overflows",
                       market->words.name, (long long)i + 1, (long long)j + 1);
    *A = flag_sparse_adopt_rows(&call, rows);
    return call.error;
}
