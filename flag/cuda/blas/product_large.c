/* A large update in double precision runs at the card's limit on power, so the kernel that draws
   the least is the fastest. That is the one with the largest tiles, and with b stored by rows.
   cuBLAS seldom picks it, but cuBLASLt, which it is built on, lets us name it. So strips of b are
   copied to that layout, and go there. */
#include "product_large.h"

#include <cublasLt.h>
#include <pthread.h>

#include "cuda/library.h"

enum {
    /* The copy takes as long as 180 rows of the product. */
    LEAST_ROWS = 12288,

    /* Such a tile has a multiprocessor to itself, so it needs depth, and a strip many waves. */
    LEAST_DEPTH = 1024,
    MOST_DEPTH = 4096,
    STRIP_BYTES = 128 << 20
};

/* A product of under 10 ms is often over before the clock drops. */
static const double LEAST_MULTIPLICATIONS = 0x1p38;

/* clang-format off */
#define LT_FUNCTIONS(X)                                                                            \
    X(cublasLtMatmul) X(cublasLtMatmulDescInit_internal) X(cublasLtMatrixLayoutInit_internal)      \
    X(cublasLtMatmulPreferenceInit_internal) X(cublasLtMatmulAlgoGetHeuristic)                     \
    X(cublasLtMatmulAlgoConfigSetAttribute) X(cublasLtMatmulAlgoCheck)                             \
    X(cublasLtMatmulDescSetAttribute)
/* clang-format on */

static struct {
    LT_FUNCTIONS(CUBLAS_MEMBER)
} lt;
static flag_library library = {.name = "cuBLASLt"};

static void load(void)
{
    library.handle = dlopen(LIBRARY_OF_VERSION("cublasLt", CUBLAS_VER_MAJOR), RTLD_LAZY);
#define FIND(name) *(void **)&lt.name = flag_library_find(&library, #name);
    LT_FUNCTIONS(FIND)
}

typedef struct description {
    cublasLtHandle_t handle;
    cublasLtMatmulDescOpaque_t product;
    cublasLtMatrixLayoutOpaque_t a, b, c;
    cublasLtMatmulAlgo_t kernel;
} description;

static bool describe_matrix(cublasLtMatrixLayout_t layout, flag_view v)
{
    return lt.cublasLtMatrixLayoutInit_internal(layout, sizeof *layout, CUDA_R_64F, (uint64_t)v.m,
                                                (uint64_t)v.n, v.cs) == CUBLAS_STATUS_SUCCESS;
}

static bool describe(description *d, const flag_op *op)
{
    const int32_t transposed = CUBLAS_OP_T;
    return lt.cublasLtMatmulDescInit_internal(&d->product, sizeof d->product, CUBLAS_COMPUTE_64F,
                                              CUDA_R_64F) == CUBLAS_STATUS_SUCCESS &&
           lt.cublasLtMatmulDescSetAttribute(&d->product, CUBLASLT_MATMUL_DESC_TRANSB, &transposed,
                                             sizeof transposed) == CUBLAS_STATUS_SUCCESS &&
           describe_matrix(&d->a, op->a) && describe_matrix(&d->b, flag_transposed(op->b)) &&
           describe_matrix(&d->c, op->c);
}

/* The kernel that cuBLASLt prefers, with another shape. Returns whether this release has it. */
static bool find_kernel(description *d)
{
    const uint32_t tile = CUBLASLT_MATMUL_TILE_128x128, stages = CUBLASLT_MATMUL_STAGES_16x3;
    const uint16_t instruction = CUBLASLT_MATMUL_INNER_SHAPE_MMA16816;
    cublasLtMatmulPreferenceOpaque_t wishes;
    cublasLtMatmulHeuristicResult_t best;
    int count = 0;
    if (lt.cublasLtMatmulPreferenceInit_internal(&wishes, sizeof wishes) == CUBLAS_STATUS_SUCCESS)
        lt.cublasLtMatmulAlgoGetHeuristic(d->handle, &d->product, &d->a, &d->b, &d->c, &d->c,
                                          &wishes, 1, &best, &count);
    if (count == 0)
        return false;
    d->kernel = best.algo;
    lt.cublasLtMatmulAlgoConfigSetAttribute(&d->kernel, CUBLASLT_ALGO_CONFIG_TILE_ID, &tile,
                                            sizeof tile);
    lt.cublasLtMatmulAlgoConfigSetAttribute(&d->kernel, CUBLASLT_ALGO_CONFIG_STAGES_ID, &stages,
                                            sizeof stages);
    lt.cublasLtMatmulAlgoConfigSetAttribute(&d->kernel, CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID,
                                            &instruction, sizeof instruction);
    return lt.cublasLtMatmulAlgoCheck(d->handle, &d->product, &d->a, &d->b, &d->c, &d->c,
                                      &d->kernel, &best) == CUBLAS_STATUS_SUCCESS;
}

/* For b by rows, and a and c by columns */
static FLAG_Error multiply(flag_device *device, const flag_op *op)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    const flag_gpu *gpu = flag_gpu_of(device);
    description d = {.handle = (cublasLtHandle_t)gpu->cublas};
    if (*library.failure != '\0' || !describe(&d, op) || !find_kernel(&d))
        return flag_gpu_cublas(device, op);
    return flag_gpu_check_cublas(
        device, lt.cublasLtMatmul(d.handle, &d.product, &op->alpha.re, op->a.data, &d.a, op->b.data,
                                  &d.b, &op->beta.re, op->c.data, &d.c, op->c.data, &d.c, &d.kernel,
                                  NULL, 0, gpu->stream));
}

/* The same operation, or that of the transposes if c is stored by rows */
static flag_op by_columns(const flag_op *op)
{
    flag_op turned = *op;
    turned.a = flag_transposed(op->b);
    turned.b = flag_transposed(op->a);
    turned.c = flag_transposed(op->c);
    return flag_is_by_columns(op->c) ? *op : turned;
}

/* The kernel loads 16 bytes at a time. */
static bool is_aligned_by_columns(flag_view v)
{
    return flag_is_by_columns(v) && (uintptr_t)v.data % 16 == 0 && v.cs % 2 == 0;
}

bool flag_gpu_is_large_product(const flag_op *given)
{
    const flag_op op = by_columns(given);
    const FLAG_Dim depth = op.a.n;
    return op.c.type == FLAG_DOUBLE && op.c.m >= LEAST_ROWS && depth >= LEAST_DEPTH &&
           depth <= MOST_DEPTH && op.c.n >= depth &&
           (double)op.c.m * (double)op.c.n * (double)depth >= LEAST_MULTIPLICATIONS &&
           is_aligned_by_columns(op.a) && is_aligned_by_columns(op.c) && flag_is_by_columns(op.b) &&
           op.alpha.stored.data == NULL && op.beta.stored.data == NULL;
}

FLAG_Error flag_gpu_large_product(flag_device *device, const flag_op *given)
{
    const flag_op op = by_columns(given);
    const FLAG_Dim strips = ((FLAG_Dim)flag_dense_bytes(op.b) - 1) / STRIP_BYTES + 1;
    const FLAG_Dim width = ((op.c.n - 1) / (strips * LARGE_TILE) + 1) * LARGE_TILE;
    flag_view by_rows = flag_transposed(flag_dense(NULL, op.b.type, width, op.b.m));
    by_rows.data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(by_rows));
    if (by_rows.data == NULL)
        return FLAG_ERROR_MEMORY;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim j = 0; j < op.c.n && error == FLAG_SUCCESS; j += width) {
        const FLAG_Dim n = flag_min(width, op.c.n - j);
        flag_op strip = op;
        strip.b = flag_block(by_rows, 0, 0, op.b.m, n);
        strip.c = flag_block(op.c, 0, j, op.c.m, n);
        const flag_op copy = {
            .kind = OP_COPY, .a = flag_block(op.b, 0, j, op.b.m, n), .c = strip.b};
        error = flag_gpu_map(device, &copy);
        if (error == FLAG_SUCCESS)
            error = multiply(device, &strip);
    }
    flag_gpu_release(device, MEMORY_SCRATCH, by_rows.data);
    return error;
}
