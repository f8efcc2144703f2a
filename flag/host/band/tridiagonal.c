/* OP_TRIDIAGONAL, by the LU of a copy in band storage. */
#include <string.h>

#include "backend/split.h"
#include "core/heap.h"
#include "host/host.h"

enum { DIAGONALS = 4 }; /* with the fill */

/* Into a row of the storage, from a column on. */
static flag_op copy_of(flag_view diagonal, flag_view storage, FLAG_Dim row, FLAG_Dim column)
{
    const flag_view place = flag_block(storage, row, column, 1, diagonal.m);
    return (flag_op){.kind = OP_COPY, .a = diagonal, .c = flag_transposed(place)};
}

FLAG_Error flag_host_tridiagonal(flag_device *device, const flag_op *op)
{
    const FLAG_Dim n = op->c.m;
    flag_view storage = flag_dense(NULL, op->c.type, DIAGONALS, n);
    const size_t bytes = flag_dense_bytes(storage);
    storage.data = flag_heap_allocate(bytes + (size_t)n * sizeof(int32_t));
    if (storage.data == NULL) {
        device->fault = "out of memory for the factors";
        return FLAG_ERROR_MEMORY;
    }
    memset(storage.data, 0, bytes);
    const flag_view p = flag_dense((char *)storage.data + bytes, FLAG_INT, n, 1), x = op->c;
    flag_view f = flag_block(storage, 2, 0, n, n);
    f.cs--;

    const flag_steps copies = {
        {copy_of(op->beta.stored, storage, 1, 1),
         copy_of(op->a, storage, 2, 0),
         copy_of(op->alpha.stored, storage, 3, 0),
         {.kind = OP_COPY, .a = op->b, .c = flag_block(x, 0, 0, op->b.m, x.n)}}};
    const flag_steps solution = {
        {{.kind = OP_LU, .a = p, .c = f, .banded = true, .kl = 1, .ku = 1},
         {.kind = OP_ELIMINATE, .a = f, .b = p, .c = x, .banded = true, .kl = 1},
         {.kind = OP_TRSM, .a = f, .c = x, .region = REGION_UPPER, .banded = true, .ku = 2},
         {.kind = OP_CHECK, .c = flag_diagonal(f), .finite = true},
         {.kind = OP_CHECK, .c = x, .finite = true}}};
    FLAG_Error error = flag_run_steps(device, &copies);
    if (error == FLAG_SUCCESS)
        error = flag_run_steps(device, &solution);
    flag_heap_release(storage.data);
    return error;
}
