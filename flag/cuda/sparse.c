/* Sparse products and triangular solves, by cuSPARSE. Its algorithms give the same bits each time
   only for compressed rows that are not transposed. The columns of a matrix are the rows of its
   transpose, so one of the two forms always serves. */
#include "backend/sparse.h"

#include <pthread.h>

#include "core/element.h"
#include "core/heap.h"
#include "cusparse_library.h"
#include "gpu.h"

static const cusparseOperation_t AS_IT_IS = CUSPARSE_OPERATION_NON_TRANSPOSE;

/* What the first solve with a triangle finds out for all others. */
typedef struct analysis {
    cusparseSpMatDescr_t triangle;
    cusparseSpSVDescr_t levels;
    void *buffer, *column; /* the second holds a right-hand side */
    bool is_done;
} analysis;

typedef struct sparse_state {
    pthread_mutex_t lock; /* of the handle, since contexts may share a matrix */
    cusparseHandle_t handle;
    size_t bytes[SPARSE_FORMS];
    analysis analyses[SPARSE_FORMS];
} sparse_state;

/* A sequence of calls, which ends at the first failure. */
typedef struct sequence {
    flag_device *device;
    cusparseHandle_t handle;
    FLAG_Error error;
} sequence;

static void check(sequence *s, cusparseStatus_t result)
{
    if (result == CUSPARSE_STATUS_SUCCESS)
        return;
    (void)cudaGetLastError();
    s->device->fault = flag_cusparse.cusparseGetErrorString(result);
    s->error = result == CUSPARSE_STATUS_ALLOC_FAILED ? FLAG_ERROR_MEMORY : FLAG_ERROR_BACKEND;
}

#define CUSPARSE(s, function, ...)                                                                 \
    ((s)->error == FLAG_SUCCESS ? check(s, flag_cusparse.function(__VA_ARGS__)) : (void)0)

static void *allocate(sequence *s, flag_memory memory, size_t bytes)
{
    if (s->error != FLAG_SUCCESS || bytes == 0)
        return NULL;
    void *data = s->device->backend->allocate(s->device, memory, bytes);
    if (data == NULL) {
        s->device->fault = "no device memory for a sparse matrix";
        s->error = FLAG_ERROR_MEMORY;
    }
    return data;
}

static void copy(sequence *s, void *to, const void *from, size_t bytes)
{
    if (s->error == FLAG_SUCCESS)
        s->error = flag_gpu_check(s->device, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault,
                                                             flag_gpu_of(s->device)->stream));
}

/* ---- Memory ---- */

/* A matrix that has grown may grow again, so it gets room for that. */
static void upload(sequence *s, const flag_compressed *host, flag_compressed *resident,
                   size_t *room)
{
    const size_t head = (size_t)((char *)host->values - (char *)host->starts);
    const size_t bytes = head + flag_dense_bytes(flag_values_of(host));
    if (bytes > *room) {
        const size_t wanted = bytes + *room / 2;
        cudaFree(resident->starts);
        resident->starts = allocate(s, MEMORY_OBJECT, wanted);
        *room = resident->starts != NULL ? wanted : 0;
    }
    FLAG_Dim *const memory = resident->starts;
    if (memory == NULL)
        return;
    *resident = *host;
    resident->starts = memory;
    resident->ends = memory + (host->ends - host->starts);
    resident->rows = memory + (host->rows - host->starts);
    resident->values = (char *)memory + head;
    copy(s, memory, host->starts, bytes);
}

static FLAG_Error take(flag_device *device, flag_sparse *a)
{
    if (a->state == NULL && (a->state = flag_heap_allocate(sizeof(sparse_state))) != NULL)
        *(sparse_state *)a->state = (sparse_state){.lock = PTHREAD_MUTEX_INITIALIZER};
    sparse_state *state = a->state;
    if (state == NULL) {
        device->fault = "no host memory for a sparse matrix";
        return FLAG_ERROR_MEMORY;
    }
    sequence s = {.device = device};
    for (int form = 0; form < SPARSE_FORMS; form++)
        upload(&s, &a->host[form], &a->resident[form], &state->bytes[form]);
    return s.error ? s.error
                   : flag_gpu_check(device, cudaStreamSynchronize(flag_gpu_of(device)->stream));
}

static void forget(analysis *t)
{
    if (t->levels != NULL)
        flag_cusparse.cusparseSpSV_destroyDescr(t->levels);
    if (t->triangle != NULL)
        flag_cusparse.cusparseDestroySpMat(t->triangle);
    if (t->buffer != NULL)
        cudaFree(t->buffer);
    if (t->column != NULL)
        cudaFree(t->column);
    *t = (analysis){0};
}

/* cudaFree waits for the work that is queued. */
static void release(flag_sparse *a)
{
    sparse_state *state = a->state;
    if (state == NULL)
        return;
    for (int form = 0; form < SPARSE_FORMS; form++) {
        cudaFree(a->resident[form].starts);
        forget(&state->analyses[form]);
    }
    if (state->handle != NULL)
        flag_cusparse.cusparseDestroy(state->handle);
    flag_heap_release(state);
}

/* ---- Operands in cuSPARSE's terms ---- */

static cudaDataType cuda_type(FLAG_Datatype type)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[type - FLAG_FLOAT];
}

/* The form whose columns are the rows of op(a). */
static int form_of(const flag_sparse_op *op)
{
    return op->transposed ? BY_COLUMNS : BY_ROWS;
}

static FLAG_Dim nonzeros(const flag_sparse *a)
{
    return a->host[BY_COLUMNS].starts[a->host[BY_COLUMNS].n];
}

static cusparseSpMatDescr_t matrix_of(sequence *s, const flag_sparse_op *op)
{
    const flag_compressed *rows = &op->a->resident[form_of(op)];
    cusparseSpMatDescr_t matrix = NULL;
    CUSPARSE(s, cusparseCreateCsr, &matrix, rows->n, rows->m, nonzeros(op->a), rows->starts,
             rows->rows, rows->values, CUSPARSE_INDEX_64I, CUSPARSE_INDEX_64I,
             CUSPARSE_INDEX_BASE_ZERO, cuda_type(rows->type));
    return matrix;
}

static cusparseDnVecDescr_t vector_of(sequence *s, flag_view v, FLAG_Dim j)
{
    cusparseDnVecDescr_t vector = NULL;
    CUSPARSE(s, cusparseCreateDnVec, &vector, v.m, flag_address(v, 0, j), cuda_type(v.type));
    return vector;
}

static void end_vector(cusparseDnVecDescr_t vector)
{
    if (vector != NULL)
        flag_cusparse.cusparseDestroyDnVec(vector);
}

typedef void column_step(sequence *s, const flag_sparse_op *op, FLAG_Dim j);

static FLAG_Error for_each_column(flag_device *device, const flag_sparse_op *op, column_step *step)
{
    const char *failure = flag_cusparse_load();
    if (failure != NULL) {
        device->fault = failure;
        return FLAG_ERROR_BACKEND;
    }
    sparse_state *state = op->a->state;
    sequence s = {.device = device};
    pthread_mutex_lock(&state->lock);
    if (state->handle == NULL)
        CUSPARSE(&s, cusparseCreate, &state->handle);
    s.handle = state->handle;
    CUSPARSE(&s, cusparseSetStream, s.handle, flag_gpu_of(device)->stream);
    for (FLAG_Dim j = 0; j < op->c.n && s.error == FLAG_SUCCESS; j++)
        step(&s, op, j);
    pthread_mutex_unlock(&state->lock);
    return s.error;
}

/* ---- Products ---- */

static void multiply_column(sequence *s, const flag_sparse_op *op, FLAG_Dim j)
{
    _Alignas(16) double complex alpha, beta;
    flag_store(flag_dense(&alpha, op->c.type, 1, 1), 0, 0, flag_scalar_value(op->alpha));
    flag_store(flag_dense(&beta, op->c.type, 1, 1), 0, 0, flag_scalar_value(op->beta));
    cusparseSpMatDescr_t a = matrix_of(s, op);
    cusparseDnVecDescr_t x = vector_of(s, op->b, j), y = vector_of(s, op->c, j);
    size_t bytes = 0;
    CUSPARSE(s, cusparseSpMV_bufferSize, s->handle, AS_IT_IS, &alpha, a, x, &beta, y,
             cuda_type(op->c.type), CUSPARSE_SPMV_CSR_ALG2, &bytes);
    void *scratch = bytes > GPU_WORKSPACE_BYTES ? allocate(s, MEMORY_SCRATCH, bytes) : NULL;
    CUSPARSE(s, cusparseSpMV, s->handle, AS_IT_IS, &alpha, a, x, &beta, y, cuda_type(op->c.type),
             CUSPARSE_SPMV_CSR_ALG2, scratch != NULL ? scratch : flag_gpu_of(s->device)->workspace);
    if (scratch != NULL)
        s->device->backend->release(s->device, MEMORY_SCRATCH, scratch);
    end_vector(y);
    end_vector(x);
    if (a != NULL)
        flag_cusparse.cusparseDestroySpMat(a);
}

static FLAG_Error multiply(flag_device *device, const flag_sparse_op *op)
{
    if (nonzeros(op->a) == 0)
        return flag_gpu_map(device, &(flag_op){.kind = OP_SCALE, .alpha = op->beta, .c = op->c});
    return for_each_column(device, op, multiply_column);
}

/* ---- Solves ---- */

static const double ONE = 1.0;

static void analyse(sequence *s, const flag_sparse_op *op, cusparseDnVecDescr_t x, analysis *t)
{
    cusparseFillMode_t fill = op->transposed ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
    cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_UNIT;
    t->triangle = matrix_of(s, op);
    CUSPARSE(s, cusparseSpMatSetAttribute, t->triangle, CUSPARSE_SPMAT_FILL_MODE, &fill,
             sizeof fill);
    CUSPARSE(s, cusparseSpMatSetAttribute, t->triangle, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
             sizeof diagonal);
    CUSPARSE(s, cusparseSpSV_createDescr, &t->levels);
    size_t bytes = 0;
    CUSPARSE(s, cusparseSpSV_bufferSize, s->handle, AS_IT_IS, &ONE, t->triangle, x, x, CUDA_R_64F,
             CUSPARSE_SPSV_ALG_DEFAULT, t->levels, &bytes);
    t->buffer = allocate(s, MEMORY_OBJECT, bytes);
    t->column = allocate(s, MEMORY_OBJECT, (size_t)op->c.m * sizeof(double));
    CUSPARSE(s, cusparseSpSV_analysis, s->handle, AS_IT_IS, &ONE, t->triangle, x, x, CUDA_R_64F,
             CUSPARSE_SPSV_ALG_DEFAULT, t->levels, t->buffer);
    t->is_done = true;
    if (s->error != FLAG_SUCCESS)
        forget(t);
}

static void solve_column(sequence *s, const flag_sparse_op *op, FLAG_Dim j)
{
    analysis *t = &((sparse_state *)op->a->state)->analyses[form_of(op)];
    cusparseDnVecDescr_t x = vector_of(s, op->c, j);
    if (!t->is_done)
        analyse(s, op, x, t);
    const flag_view column = flag_dense(t->column, FLAG_DOUBLE, op->c.m, 1);
    copy(s, column.data, flag_address(op->c, 0, j), flag_dense_bytes(column));
    cusparseDnVecDescr_t b = vector_of(s, column, 0);
    CUSPARSE(s, cusparseSpSV_solve, s->handle, AS_IT_IS, &ONE, t->triangle, b, x, CUDA_R_64F,
             CUSPARSE_SPSV_ALG_DEFAULT, t->levels);
    end_vector(b);
    end_vector(x);
}

static FLAG_Error solve(flag_device *device, const flag_sparse_op *op)
{
    return nonzeros(op->a) == 0 ? FLAG_SUCCESS : for_each_column(device, op, solve_column);
}

const flag_sparse_backend flag_cuda_sparse = {
    .take = take, .release = release, .multiply = multiply, .solve = solve};
