/* cuSPARSE's solvers for three diagonals and for five. */
#include <cusparse.h>
#include <stdlib.h>

#include "plugin.h"

enum { MOST_DIAGONALS = 5, MOST_FORMS = 2 };

typedef enum Routine { GTSV, STRIDED, INTERLEAVED, FIVE_INTERLEAVED } Routine;

typedef struct Form {
    const char *name;
    Routine routine;
    int algorithm;
} Form;

static const Form one = {"gtsv2", GTSV, 0}, strided = {"gtsv2StridedBatch", STRIDED, 0},
                  thomas = {"gtsvInterleavedBatch without pivots", INTERLEAVED, 0},
                  pivoted = {"gtsvInterleavedBatch by LU", INTERLEAVED, 1},
                  rotated = {"gtsvInterleavedBatch by QR", INTERLEAVED, 2},
                  five = {"gpsvInterleavedBatch", FIVE_INTERLEAVED, 0};

typedef struct State {
    const Problem *problem;
    cusparseHandle_t handle;
    cudaStream_t stream;
    const Form *offered[MOST_FORMS], *form;
    int n, count, stride;
    void *diagonal[MOST_DIAGONALS], *x; /* from the lowest one */
    void *work;

    /* For a band: its diagonals and x as the columns of an interleaved batch. */
    int width;
    void *memory;
    FLAG_Obj columns;
} State;

static const char *sparse_failure(cusparseStatus_t status)
{
    return status == CUSPARSE_STATUS_SUCCESS ? NULL : cusparseGetErrorString(status);
}

#define SPARSE_CALL(routine, ...)                                                                  \
    (type == FLAG_FLOAT     ? cusparseS##routine(s->handle, __VA_ARGS__)                           \
     : type == FLAG_DOUBLE  ? cusparseD##routine(s->handle, __VA_ARGS__)                           \
     : type == FLAG_COMPLEX ? cusparseC##routine(s->handle, __VA_ARGS__)                           \
                            : cusparseZ##routine(s->handle, __VA_ARGS__))

#define CALL_OR_MEASURE(routine, ...)                                                              \
    (bytes ? SPARSE_CALL(routine##_bufferSizeExt, __VA_ARGS__, bytes)                              \
           : SPARSE_CALL(routine, __VA_ARGS__, s->work))

/* Queues a form, or asks how many bytes of workspace it wants if `bytes` is not NULL. */
static cusparseStatus_t call(const State *s, const Form *form, size_t *bytes)
{
    const FLAG_Datatype type = s->problem->type;
    void *const *d = s->diagonal;
    switch (form->routine) {
    case GTSV:
        return CALL_OR_MEASURE(gtsv2, s->n, 1, d[0], d[1], d[2], s->x, s->n);
    case STRIDED:
        return CALL_OR_MEASURE(gtsv2StridedBatch, s->n, d[0], d[1], d[2], s->x, s->count,
                               s->stride);
    case INTERLEAVED:
        return CALL_OR_MEASURE(gtsvInterleavedBatch, form->algorithm, s->n, d[0], d[1], d[2], s->x,
                               s->count);
    default:
        return CALL_OR_MEASURE(gpsvInterleavedBatch, form->algorithm, s->n, d[0], d[1], d[2], d[3],
                               d[4], s->x, s->count);
    }
}

/* ---- Starting ---- */

static State *create_state(const Problem *problem)
{
    State *s = malloc(sizeof *s);
    if (s)
        *s = (State){.problem = problem,
                     .stream = FLAG_Get_stream(),
                     .n = (int)FLAG_Obj_length(problem->A),
                     .count = (int)FLAG_Obj_member_count(problem->A),
                     .stride = (int)FLAG_Obj_member_stride(problem->A)};
    return s;
}

static const char *offer(State *s, const Form *first, const Form *second)
{
    s->offered[0] = first;
    s->offered[1] = second;
    cusparseStatus_t status = cusparseCreate(&s->handle);
    if (!status)
        status = cusparseSetStream(s->handle, s->stream);
    size_t most = 1;
    for (int k = 0; k < MOST_FORMS && s->offered[k] && !status; k++) {
        size_t bytes = 0;
        status = call(s, s->offered[k], &bytes);
        most = bytes > most ? bytes : most;
    }
    return status ? sparse_failure(status) : cuda_failure(cudaMalloc(&s->work, most));
}

static const char *tridiagonal_open(const Problem *problem, void **state)
{
    State *s = *state = create_state(problem);
    if (!s)
        return "out of host memory";
    for (int k = 0; k < 3; k++)
        s->diagonal[k] = FLAG_Obj_buffer_at_view(problem->operand[k]);
    s->x = FLAG_Obj_buffer_at_view(problem_operand(problem, "b"));
    if (FLAG_Obj_row_stride(problem->A) > 1)
        return offer(s, &thomas, &pivoted);
    s->stride = s->count > 1 ? s->stride : s->n;
    return offer(s, FLAG_Obj_is_batch(problem->A) ? &strided : &one, NULL);
}

static FLAG_Obj column(const State *s, int j)
{
    return FLAG_Obj_view(s->columns, 0, j, s->n, 1);
}

/* A random band needs a method that pivots or rotates. */
static const char *band_open(const Problem *problem, void **state)
{
    State *s = *state = create_state(problem);
    if (!s)
        return "out of host memory";
    const int width = problem->shape.kl > 1 || problem->shape.ku > 1 ? 2 : 1;
    const FLAG_Dim step = (FLAG_Dim)s->n * s->count, columns = 2 * width + 2;
    const size_t bytes = (size_t)(step * columns) * FLAG_Obj_datatype_size(problem->type);
    const char *cause = cuda_failure(cudaMalloc(&s->memory, bytes));
    if (cause)
        return cause;
    if (FLAG_Obj_attach_batch(problem->type, s->n, columns, s->count, s->memory, s->count, step, 1,
                              &s->columns))
        return FLAG_Status_message();
    s->width = width;
    for (int j = 0; j <= 2 * width; j++)
        s->diagonal[j] = FLAG_Obj_buffer_at_view(column(s, j));
    s->x = FLAG_Obj_buffer_at_view(column(s, 2 * width + 1));
    return width > 1 ? offer(s, &five, NULL) : offer(s, &pivoted, &rotated);
}

static bool choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    State *s = state;
    if (form >= MOST_FORMS || !s->offered[form])
        return false;
    s->form = s->offered[form];
    snprintf(name, PEER_NAME_BYTES, "cusparse %s%s", s->form->name,
             s->width > 0 ? ", in its own layout" : "");
    return true;
}

static void close_state(void *state)
{
    State *s = state;
    if (!s)
        return;
    if (s->width > 0)
        FLAG_Obj_free(&s->columns);
    cudaFree(s->memory);
    cudaFree(s->work);
    if (s->handle)
        cusparseDestroy(s->handle);
    free(s);
}

/* ---- Running ---- */

static const char *run(void *state)
{
    const State *s = state;
    const cusparseStatus_t status = call(s, s->form, NULL);
    return status ? sparse_failure(status) : cuda_failure(cudaStreamSynchronize(s->stream));
}

/* Row i of a column holds the element of equation i. */
static void band_prepare(void *state)
{
    const State *s = state;
    const Problem *problem = s->problem;
    FLAG_Set(FLAG_ZERO, s->columns);
    for (FLAG_Dim d = -problem->shape.kl; d <= problem->shape.ku; d++) {
        const FLAG_Obj diagonal = FLAG_Obj_diagonal(problem->A, d);
        FLAG_Copy(diagonal, FLAG_Obj_view(s->columns, d < 0 ? -d : 0, s->width + d,
                                          FLAG_Obj_length(diagonal), 1));
    }
    FLAG_Copy(problem_operand(problem, "b"), column(s, 2 * s->width + 1));
}

static const char *band_finish(void *state)
{
    const State *s = state;
    const FLAG_Obj x = column(s, 2 * s->width + 1);
    return FLAG_Copy(x, problem_operand(s->problem, "x")) ? FLAG_Status_message() : NULL;
}

static bool is_long_enough(Shape shape)
{
    return shape.n >= 3;
}

static bool has_five_diagonals(Shape shape)
{
    return is_long_enough(shape) && shape.kl <= 2 && shape.ku <= 2;
}

const Peer cusparse_tridiagonal_peer = {.operation = "tridiagonal",
                                        .open = tridiagonal_open,
                                        .choose = choose,
                                        .run = run,
                                        .close = close_state,
                                        .takes = is_long_enough};

const Peer cusparse_band_peer = {.operation = "band-solve",
                                 .open = band_open,
                                 .choose = choose,
                                 .run = run,
                                 .close = close_state,
                                 .finish = band_finish,
                                 .prepare = band_prepare,
                                 .takes = has_five_diagonals};
