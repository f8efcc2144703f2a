/* Factorizations by libflame. */
#include <FLAME.h>

#include <fenv.h>
#include <limits.h>
#include <pthread.h>

#include "element.h"
#include "heap.h"
#include "host.h"

/* FLA_Init switches on flush-to-zero and leaves it on. It is not counted and not thread-safe. */
static void start_libflame(void)
{
    fenv_t environment;
    fegetenv(&environment);
    FLA_Init();
    fesetenv(&environment);
}

/* Factors a matrix stored by columns. Gives the first bad pivot's column from 1, or 0. */
static FLAG_Dim factor(FLA_Uplo uplo, flag_view a)
{
    static const FLA_Datatype types[] = {FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX, FLA_DOUBLE_COMPLEX};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libflame);

    FLA_Obj A;
    FLA_Obj_create_without_buffer(types[a.type - FLAG_FLOAT], (dim_t)a.m, (dim_t)a.n, &A);
    FLA_Obj_attach_buffer(a.data, 1, (dim_t)flag_leading_dim(a), &A);
    const FLA_Error result = FLA_Chol(uplo, A);
    FLA_Obj_free_without_buffer(&A);
    if (result == FLA_SUCCESS)
        return 0;

    /* libflame stops at the bad pivot and leaves it in place, but its index is not always that
       pivot's. Every pivot before it has become a positive square root. */
    FLAG_Dim column = 0;
    while (column < a.n - 1 && creal(flag_load(a, column, column)) > 0.0)
        column++;
    return column + 1;
}

/* libflame computes offsets in an int. */
static bool suits_libflame(flag_view a)
{
    return flag_is_by_columns(a) && flag_leading_dim(a) <= INT_MAX / a.n;
}

FLAG_Error flag_host_chol(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    const flag_view packed = flag_dense(NULL, a.type, a.m, a.n);
    if (!suits_libflame(packed)) {
        device->fault = "the block is too large for libflame; take a smaller block size";
        return FLAG_ERROR_ARGUMENT;
    }

    const flag_op real_diagonal = {.kind = OP_REAL_PART, .c = flag_diagonal(a)};
    if (flag_type_is_complex(a.type))
        flag_host_map(device, &real_diagonal);

    FLAG_Dim failed = 0;
    if (suits_libflame(a)) {
        failed = factor(FLA_LOWER_TRIANGULAR, a);
    } else if (suits_libflame(flag_transposed(a))) {
        failed = factor(FLA_UPPER_TRIANGULAR, flag_transposed(a));
    } else {
        const flag_view copy =
            flag_dense(flag_heap_allocate(flag_dense_bytes(a)), a.type, a.m, a.n);
        if (copy.data == NULL) {
            device->fault = "no memory for a copy of the block";
            return FLAG_ERROR_MEMORY;
        }
        flag_host_map(device,
                      &(flag_op){.kind = OP_COPY, .a = a, .c = copy, .region = REGION_LOWER});
        failed = factor(FLA_LOWER_TRIANGULAR, copy);
        flag_host_map(device,
                      &(flag_op){.kind = OP_COPY, .a = copy, .c = a, .region = REGION_LOWER});
        flag_heap_release(copy.data);
    }
    if (failed > 0)
        flag_host_record(device, FLAG_ERROR_NOT_POSITIVE_DEFINITE, op->first_column + failed);
    return FLAG_SUCCESS;
}
