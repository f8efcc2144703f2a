/* Leaves by libflame. */
#include <FLAME.h>

#include <fenv.h>
#include <limits.h>
#include <math.h>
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

/* Runs a leaf on a matrix stored by columns, and says whether libflame went through with it. */
static bool run_libflame(flag_op_kind kind, FLA_Uplo uplo, flag_view a)
{
    static const FLA_Datatype types[] = {FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX, FLA_DOUBLE_COMPLEX};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libflame);

    FLA_Obj A;
    FLA_Obj_create_without_buffer(types[a.type - FLAG_FLOAT], (dim_t)a.m, (dim_t)a.n, &A);
    FLA_Obj_attach_buffer(a.data, 1, (dim_t)flag_leading_dim(a), &A);
    const FLA_Error result = kind == OP_CHOL    ? FLA_Chol(uplo, A)
                             : kind == OP_TRINV ? FLA_Trinv(uplo, FLA_NONUNIT_DIAG, A)
                                                : FLA_Ttmm(uplo, A);
    FLA_Obj_free_without_buffer(&A);
    return result == FLA_SUCCESS;
}

/* libflame computes offsets in an int. */
static bool suits_libflame(flag_view a)
{
    return flag_is_by_columns(a) && flag_leading_dim(a) <= INT_MAX / a.n;
}

/* Runs a leaf on the lower triangle of any view. */
static FLAG_Error run_on_view(flag_device *device, flag_op_kind kind, flag_view a, bool *completed)
{
    if (suits_libflame(a)) {
        *completed = run_libflame(kind, FLA_LOWER_TRIANGULAR, a);
        return FLAG_SUCCESS;
    }
    if (suits_libflame(flag_transposed(a))) {
        *completed = run_libflame(kind, FLA_UPPER_TRIANGULAR, flag_transposed(a));
        return FLAG_SUCCESS;
    }
    const flag_view copy = flag_dense(flag_heap_allocate(flag_dense_bytes(a)), a.type, a.m, a.n);
    if (copy.data == NULL) {
        device->fault = "no memory for a copy of the block";
        return FLAG_ERROR_MEMORY;
    }
    flag_host_map(device, &(flag_op){.kind = OP_COPY, .a = a, .c = copy, .region = REGION_LOWER});
    *completed = run_libflame(kind, FLA_LOWER_TRIANGULAR, copy);
    flag_host_map(device, &(flag_op){.kind = OP_COPY, .a = copy, .c = a, .region = REGION_LOWER});
    flag_heap_release(copy.data);
    return FLAG_SUCCESS;
}

/* Records a failure at the first element of c's diagonal that is NaN, or else not positive or zero,
   as `code` demands. Returns whether there is one. */
static bool record_bad_pivot(flag_device *device, const flag_op *op, FLAG_Error code)
{
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const double _Complex x = flag_load(op->c, j, j);
        const double size =
            code == FLAG_ERROR_SINGULAR ? fabs(creal(x)) + fabs(cimag(x)) : creal(x);
        if (!(size > 0.0)) {
            flag_host_record(device, code, op->first_column + j + 1);
            return true;
        }
    }
    return false;
}

/* libflame's Ttmm does not conjugate the diagonal. Turning each row until its diagonal element is
   real leaves L^H L as it is. */
static void turn_rows(flag_view a)
{
    for (FLAG_Dim i = 0; i < a.m; i++) {
        const double _Complex pivot = flag_load(a, i, i);
        if (cimag(pivot) == 0.0)
            continue;
        const double _Complex turn = conj(pivot) / cabs(pivot);
        for (FLAG_Dim j = 0; j <= i; j++)
            flag_store(a, i, j, turn * flag_load(a, i, j));
    }
}

FLAG_Error flag_host_triangle(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    if (!suits_libflame(flag_dense(NULL, a.type, a.m, a.n))) {
        device->fault = "the block is too large for libflame; take a smaller block size";
        return FLAG_ERROR_ARGUMENT;
    }
    if (op->kind == OP_TRINV && record_bad_pivot(device, op, FLAG_ERROR_SINGULAR))
        return FLAG_SUCCESS;

    /* The diagonal of a Hermitian matrix is real: the input of the one, the result of the other. */
    const flag_op real_diagonal = {.kind = OP_REAL_PART, .c = flag_diagonal(a)};
    if (op->kind == OP_CHOL)
        flag_host_map(device, &real_diagonal);
    if (op->kind == OP_TTMM)
        turn_rows(a);
    bool completed = true;
    const FLAG_Error error = run_on_view(device, op->kind, a, &completed);
    if (op->kind == OP_TTMM)
        flag_host_map(device, &real_diagonal);

    /* Cholesky stops at the bad pivot and leaves it in place, but libflame's index is not always
       that pivot's. Every pivot before it has become a positive square root. */
    if (!completed)
        record_bad_pivot(device, op, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    return error;
}
