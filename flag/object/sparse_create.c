/* Between sparse matrices and the user's arrays. */
#include <inttypes.h>

#include "core/element.h"
#include "object.h"
#include "sparse.h"

static bool check_shape(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                        const FLAG_Obj *A)
{
    flag_check_pointer(call, "A", A);
    if (flag_check_size(call, type, m, n) && type == FLAG_INT)
        flag_call_fail(call, FLAG_ERROR_TYPE, "type is FLAG_INT, not a floating type");
    return flag_ok(call);
}

/* An array of no elements may be NULL. */
static bool check_array(flag_call *call, const char *name, const void *array, FLAG_Dim count)
{
    if (count < 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "count is %" PRId64 "; the least is 0", count);
    return count > 0 ? flag_check_pointer(call, name, array) : flag_ok(call);
}

static void check_indices(flag_call *call, const char *name, const FLAG_Dim *indices,
                          FLAG_Dim count, FLAG_Dim size)
{
    for (FLAG_Dim k = 0; check_array(call, name, indices, count) && k < count; k++)
        if (indices[k] < 0 || indices[k] >= size)
            flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                           "%s[%" PRId64 "] is %" PRId64 ", but A has %" PRId64
                           " %s, counted from 0",
                           name, k, indices[k], size, name);
}

static bool check_starts(flag_call *call, const FLAG_Dim *starts, FLAG_Dim n)
{
    if (flag_check_pointer(call, "starts", starts) && starts[0] != 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "starts[0] is %" PRId64 ", not 0", starts[0]);
    for (FLAG_Dim j = 0; flag_ok(call) && j < n; j++)
        if (starts[j + 1] < starts[j])
            flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                           "starts[%" PRId64 "] is %" PRId64 ", less than the one before", j + 1,
                           starts[j + 1]);
    return flag_ok(call);
}

/* Makes A from its columns, which may be in any order. */
static FLAG_Error finish(flag_call *call, const flag_compressed *given, FLAG_Obj *A)
{
    flag_compressed rows = flag_compressed_transpose(call, given);
    FLAG_Dim i, j;
    if (!flag_compressed_merge(&rows, &j, &i))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "the element at (%" PRId64 ", %" PRId64 ") is a NaN or an infinity", i, j);
    return flag_deliver(call, flag_unwrap(flag_sparse_adopt_rows(call, rows)), A);
}

FLAG_Error FLAG_Sparse_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, const FLAG_Dim *starts,
                              const FLAG_Dim *rows, const void *values, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    if (check_shape(&call, type, m, n, A) && check_starts(&call, starts, n)) {
        check_indices(&call, "rows", rows, starts[n], m);
        check_array(&call, "values", values, starts[n]);
    }
    if (!flag_ok(&call))
        return flag_deliver(&call, (flag_handle){0}, A);
    const flag_compressed given = {.type = type,
                                   .m = m,
                                   .n = n,
                                   .capacity = starts[n],
                                   .starts = (FLAG_Dim *)starts,
                                   .ends = (FLAG_Dim *)starts + 1,
                                   .rows = (FLAG_Dim *)rows,
                                   .values = (void *)values};
    return finish(&call, &given, A);
}

FLAG_Error FLAG_Sparse_create_from_triplets(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                            FLAG_Dim count, const FLAG_Dim *rows,
                                            const FLAG_Dim *columns, const void *values,
                                            FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    check_shape(&call, type, m, n, A);
    check_indices(&call, "rows", rows, count, m);
    check_indices(&call, "columns", columns, count, n);
    if (!check_array(&call, "values", values, count))
        return flag_deliver(&call, (flag_handle){0}, A);
    flag_compressed given = flag_compressed_create(&call, type, m, n, count);
    for (FLAG_Dim k = 0; k < given.capacity; k++)
        given.ends[columns[k]]++;
    flag_compressed_lay_out(&given);
    for (FLAG_Dim k = 0; k < given.capacity; k++) {
        const FLAG_Dim at = given.ends[columns[k]]++;
        given.rows[at] = rows[k];
        flag_store(flag_values_of(&given), at, 0,
                   flag_load(flag_dense((void *)values, type, count, 1), k, 0));
    }
    finish(&call, &given, A);
    flag_compressed_free(&given);
    return call.error;
}

FLAG_Error FLAG_Sparse_select_columns(FLAG_Obj A, FLAG_Dim count, const FLAG_Dim *columns,
                                      FLAG_Obj *B)
{
    flag_call call = flag_call_begin(__func__);
    const flag_compressed a = flag_sparse_host_columns(&call, "A", A);
    check_indices(&call, "columns", columns, count, a.n);
    flag_check_pointer(&call, "B", B);
    FLAG_Dim nonzeros = 0;
    for (FLAG_Dim k = 0; flag_ok(&call) && k < count; k++)
        nonzeros += flag_compressed_count(&a, columns[k], 1);
    flag_compressed b = flag_compressed_create(&call, a.type, a.m, count, nonzeros);
    for (FLAG_Dim k = 0; k < b.n; k++)
        flag_compressed_copy_column(&call, &a, columns[k], &b, k);
    return flag_deliver(&call, flag_unwrap(flag_sparse_adopt(&call, b)), B);
}

FLAG_Dim FLAG_Sparse_nonzeros(FLAG_Obj A)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_compressed a = flag_sparse_host_columns(&call, "A", A);
    return flag_compressed_count(&a, 0, a.n);
}

FLAG_Error FLAG_Sparse_get(FLAG_Obj A, FLAG_Dim *starts, FLAG_Dim *rows, void *values)
{
    flag_call call = flag_call_begin(__func__);
    const flag_compressed a = flag_sparse_host_columns(&call, "A", A);
    const FLAG_Dim count = flag_compressed_count(&a, 0, a.n);
    check_array(&call, "rows", rows, count);
    check_array(&call, "values", values, count);
    if (!flag_check_pointer(&call, "starts", starts))
        return call.error;
    const flag_view out = flag_dense(values, a.type, count, 1);
    FLAG_Dim at = starts[0] = 0;
    for (FLAG_Dim j = 0; j < a.n; starts[++j] = at)
        for (FLAG_Dim k = a.starts[j]; k < a.ends[j]; k++, at++) {
            rows[at] = a.rows[k];
            flag_store(out, at, 0, flag_load(flag_values_of(&a), k, 0));
        }
    return call.error;
}
