/* Leaves by libflame: LAPACK's potrf, getrf, trtri and lauum. libflame aborts on a bad argument, so
   it gets only views that it can take. FLAME.h cannot share a source file with blis.h. */
#include <FLAME.h>

#include <fenv.h>
#include <limits.h>
#include <pthread.h>

#include "core/element.h"
#include "host/host.h"

/* FLA_Init switches on flush-to-zero and leaves it on. It is not counted and not thread-safe. */
static void start_libflame(void)
{
    fenv_t environment;
    fegetenv(&environment);
    flag_host_serialize_blas();
    FLA_Init();
    fesetenv(&environment);
}

static FLA_Obj attached(flag_view a)
{
    static const FLA_Datatype types[] = {FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX, FLA_DOUBLE_COMPLEX,
                                         FLA_INT};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libflame);

    FLA_Obj A;
    FLA_Obj_create_without_buffer(types[a.type - FLAG_FLOAT], (dim_t)a.m, (dim_t)a.n, &A);
    FLA_Obj_attach_buffer(a.data, 1, (dim_t)flag_leading_dim(a), &A);
    return A;
}

/* Runs a leaf on views stored by columns, and says whether libflame went through with it. */
static bool run_libflame(const flag_op *op, FLA_Uplo uplo)
{
    const flag_host_threads one = flag_host_take_threads(0.0);
    FLA_Obj A = attached(op->c);
    FLA_Error result = FLA_SUCCESS;
    if (op->kind == OP_CHOL) {
        result = FLA_Chol(uplo, A);
    } else if (op->kind == OP_TRINV) {
        result = FLA_Trinv(uplo, FLA_NONUNIT_DIAG, A);
    } else if (op->kind == OP_TTMM) {
        result = FLA_Ttmm(uplo, A);
    } else if (op->pivoting) {
        FLA_Obj p = attached(op->a);
        result = FLA_LU_piv(A, p);
        FLA_Obj_free_without_buffer(&p);
    } else {
        result = FLA_LU_nopiv(A);
    }
    FLA_Obj_free_without_buffer(&A);
    flag_host_return_threads(one);
    return result == FLA_SUCCESS;
}

/* libflame computes offsets in an int. */
static bool suits_libflame(flag_view a)
{
    return flag_is_by_columns(a) && flag_leading_dim(a) <= INT_MAX / a.n;
}

static void copy(flag_device *device, flag_view from, flag_view to, flag_region region)
{
    flag_host_map(device, &(flag_op){.kind = OP_COPY, .a = from, .c = to, .region = region});
}

/* Runs a leaf on a copy of its block, which `fit` then describes. */
static FLAG_Error run_on_copy(flag_device *device, flag_op *fit, bool *completed)
{
    const flag_view block = fit->c;
    if (block.m > INT_MAX / block.n) {
        device->fault = "the block is too large for libflame; take a smaller block size";
        return FLAG_ERROR_ARGUMENT;
    }
    char *memory = flag_host_workspace(device, flag_dense_bytes(block) + flag_dense_bytes(fit->a));
    if (memory == NULL) {
        device->fault = "no memory for a copy of the block";
        return FLAG_ERROR_MEMORY;
    }
    fit->c = flag_dense(memory, block.type, block.m, block.n);
    fit->a = flag_dense(memory + flag_dense_bytes(block), FLAG_INT, fit->a.m, fit->a.n);
    copy(device, block, fit->c, fit->kind == OP_LU ? REGION_ALL : REGION_LOWER);
    *completed = run_libflame(fit, FLA_LOWER_TRIANGULAR);
    return FLAG_SUCCESS;
}

/* Runs a leaf on the lower triangle of any view. */
static FLAG_Error run_on_triangle(flag_device *device, const flag_op *op, bool *completed)
{
    flag_op fit = *op;
    const bool flipped = !suits_libflame(op->c);
    fit.c = flipped ? flag_transposed(op->c) : op->c;
    if (suits_libflame(fit.c)) {
        *completed = run_libflame(&fit, flipped ? FLA_UPPER_TRIANGULAR : FLA_LOWER_TRIANGULAR);
        return FLAG_SUCCESS;
    }
    fit = *op;
    const FLAG_Error error = run_on_copy(device, &fit, completed);
    if (error == FLAG_SUCCESS)
        copy(device, fit.c, op->c, REGION_LOWER);
    return error;
}

static bool record_bad_pivot(flag_device *device, const flag_op *op, FLAG_Error code)
{
    return flag_host_record_pivot(device, code, flag_diagonal(op->c), op->first_column);
}

/* libflame multiplies by the reciprocal of a pivot, which need not exist. That shows only
   afterwards, so it gets a copy, and the plain loop can start again from the block. */
FLAG_Error flag_host_lu(flag_device *device, const flag_op *op)
{
    if (op->shifted)
        return flag_host_eliminate(device, op);
    enum { FEWEST_ELEMENTS = 17 }; /* below that, libflame's checks take longer than the loop */
    flag_op fit = *op;
    bool completed = false;
    const FLAG_Error error =
        op->c.m * op->c.n < FEWEST_ELEMENTS ? FLAG_SUCCESS : run_on_copy(device, &fit, &completed);
    if (error != FLAG_SUCCESS)
        return error;
    if (completed && flag_host_has_ordinary_pivots(fit.c)) {
        copy(device, fit.c, op->c, REGION_ALL);
        copy(device, fit.a, op->a, REGION_ALL);
    } else {
        flag_host_eliminate(device, op);
        if (!op->quiet)
            record_bad_pivot(device, op, FLAG_ERROR_SINGULAR);
    }
    return FLAG_SUCCESS;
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

    /* The diagonal of a Hermitian matrix is real: the input of the one, the result of the other. */
    const flag_op real_diagonal = {.kind = OP_REAL_PART, .c = flag_diagonal(a)};
    if (op->kind == OP_CHOL)
        flag_host_map(device, &real_diagonal);
    if (op->kind == OP_TTMM)
        turn_rows(a);
    bool completed = true;
    const FLAG_Error error = run_on_triangle(device, op, &completed);
    if (op->kind == OP_TTMM)
        flag_host_map(device, &real_diagonal);

    /* Cholesky stops at the bad pivot and leaves it in place, but libflame's index is not always
       that pivot's. Every pivot before it has become a positive square root. */
    if (!completed && !op->quiet)
        record_bad_pivot(device, op, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    return error;
}
