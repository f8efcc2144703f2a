/* Products by BLIS, whose objects take any strides and a conjugate, as views do. */
#include <blis.h> /* before any system header */

#include "core/element.h"
#include "host/host.h"

const char *flag_host_blis_version(void)
{
    return bli_info_get_version_str();
}

void flag_host_serialize_blas(void)
{
    bli_thread_set_num_threads(1);
    bli_thread_set_ways(1, 1, 1, 1, 1);
}

static num_t blis_type(FLAG_Datatype type)
{
    static const num_t types[] = {BLIS_FLOAT, BLIS_DOUBLE, BLIS_SCOMPLEX, BLIS_DCOMPLEX};
    return types[type - FLAG_FLOAT];
}

/* BLIS aborts on strides that look wrong, even one that a single row or column never uses. It
   makes an object its own root, so an obj_t cannot be returned by value. */
static void attach(flag_view v, obj_t *object)
{
    if (v.m == 1 && v.n == 1)
        v.rs = v.cs = 1;
    else if (v.n == 1)
        v.cs = v.m * v.rs;
    else if (v.m == 1)
        v.rs = v.n * v.cs;

    bli_obj_create_without_buffer(blis_type(v.type), v.m, v.n, object);
    bli_obj_set_buffer(v.data, object);
    bli_obj_set_strides(v.rs, v.cs, object);
    bli_obj_set_imag_stride(1, object);
    bli_obj_set_conj(v.conj ? BLIS_CONJUGATE : BLIS_NO_CONJUGATE, object);
}

static void set_scalar(double complex value, FLAG_Datatype type, obj_t *object)
{
    bli_obj_scalar_init_detached(blis_type(type), object);
    bli_setsc(creal(value), cimag(value), object);
}

static void set_structure(struc_t structure, flag_region region, obj_t *object)
{
    bli_obj_set_struc(structure, object);
    bli_obj_set_uplo(region == REGION_UPPER ? BLIS_UPPER : BLIS_LOWER, object);
}

/* An operation in BLIS's terms. */
typedef struct operands {
    obj_t alpha, beta, a, b, c;
    rntm_t threads;
    bool vector; /* whether c is a column */
} operands;

/* BLIS's gemv adds the columns of a to c one by one, so its error grows with their number. A short
   c takes them in pieces instead, each of which is summed by itself. */
enum { PIECE = 128, MOST_SHORT_ROWS = 512 };

static void gemv_in_pieces(const flag_op *op, operands *o)
{
    dcomplex room[MOST_SHORT_ROWS];
    obj_t sum;
    attach(flag_dense(room, op->c.type, op->c.m, 1), &sum);
    bli_scalv(&o->beta, &o->c);
    for (FLAG_Dim j = 0; j < op->a.n; j += PIECE) {
        const FLAG_Dim depth = flag_min(PIECE, op->a.n - j);
        attach(flag_block(op->a, 0, j, op->a.m, depth), &o->a);
        attach(flag_block(op->b, j, 0, depth, 1), &o->b);
        bli_gemv(&o->alpha, &o->a, &o->b, &BLIS_ZERO, &sum);
        bli_addv(&sum, &o->c);
    }
}

static void general(const flag_op *op, operands *o)
{
    if (o->vector && op->a.n > PIECE && op->c.m <= MOST_SHORT_ROWS && op->a.rs < op->a.cs)
        gemv_in_pieces(op, o);
    else if (o->vector)
        bli_gemv(&o->alpha, &o->a, &o->b, &o->beta, &o->c);
    else if (op->a.n == 1 && flag_scalar_is(op->beta, 1.0))
        bli_ger(&o->alpha, &o->a, &o->b, &o->c);
    else
        bli_gemm_ex(&o->alpha, &o->a, &o->b, &o->beta, &o->c, NULL, &o->threads);
}

static void symmetric(const flag_op *op, operands *o)
{
    set_structure(op->hermitian ? BLIS_HERMITIAN : BLIS_SYMMETRIC, REGION_LOWER, &o->a);
    if (o->vector)
        (op->hermitian ? bli_hemv : bli_symv)(&o->alpha, &o->a, &o->b, &o->beta, &o->c);
    else
        (op->hermitian ? bli_hemm_ex : bli_symm_ex)(BLIS_LEFT, &o->alpha, &o->a, &o->b, &o->beta,
                                                    &o->c, NULL, &o->threads);
}

static void rank_update(const flag_op *op, operands *o)
{
    set_structure(op->hermitian ? BLIS_HERMITIAN : BLIS_SYMMETRIC, REGION_LOWER, &o->c);
    if (op->kind == OP_GEMMT)
        bli_gemmt_ex(&o->alpha, &o->a, &o->b, &o->beta, &o->c, NULL, &o->threads);
    else if (op->kind == OP_SYR2K)
        (op->hermitian ? bli_her2k_ex : bli_syr2k_ex)(&o->alpha, &o->a, &o->b, &o->beta, &o->c,
                                                      NULL, &o->threads);
    else if (op->a.n == 1 && flag_scalar_is(op->beta, 1.0))
        (op->hermitian ? bli_her : bli_syr)(&o->alpha, &o->a, &o->c);
    else
        (op->hermitian ? bli_herk_ex : bli_syrk_ex)(&o->alpha, &o->a, &o->beta, &o->c, NULL,
                                                    &o->threads);
}

/* For so few columns, packing a small triangle costs more than taking them one by one. */
enum { FEW_COLUMNS = 3, SMALL_ORDER = 256 };

static void triangular(const flag_op *op, operands *o)
{
    set_structure(BLIS_TRIANGULAR, op->region, &o->a);
    bli_obj_set_diag(op->unit_diagonal ? BLIS_UNIT_DIAG : BLIS_NONUNIT_DIAG, &o->a);
    if (!o->vector && (op->c.n > FEW_COLUMNS || op->c.m > SMALL_ORDER)) {
        (op->kind == OP_TRSM ? bli_trsm_ex : bli_trmm_ex)(BLIS_LEFT, &o->alpha, &o->a, &o->c, NULL,
                                                          &o->threads);
        return;
    }
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        attach(flag_block(op->c, 0, j, op->c.m, 1), &o->c);
        (op->kind == OP_TRSM ? bli_trsv : bli_trmv)(&o->alpha, &o->a, &o->c);
    }
}

FLAG_Error flag_host_product(flag_device *device, const flag_op *op)
{
    const bool is_update = op->kind == OP_GEMMT || op->kind == OP_SYRK || op->kind == OP_SYR2K;
    const flag_op scale = {.kind = OP_SCALE,
                           .alpha = op->beta,
                           .c = op->c,
                           .region = is_update ? REGION_LOWER : REGION_ALL};
    const flag_op real_diagonal = {.kind = OP_REAL_PART, .c = flag_diagonal(op->c)};
    if (is_update && op->hermitian)
        flag_host_map(device, &real_diagonal);
    if (flag_scalar_value(op->alpha) == 0.0)
        return flag_host_map(device, &scale);

    const flag_host_threads threads =
        flag_host_take_threads((double)op->c.m * (double)op->c.n * (double)op->a.n);
    operands o = {.vector = op->c.n == 1};
    set_scalar(flag_scalar_value(op->alpha), op->c.type, &o.alpha);
    set_scalar(flag_scalar_value(op->beta), op->c.type, &o.beta);
    attach(op->a, &o.a);
    attach(op->b.data != NULL ? op->b : op->a, &o.b);
    attach(op->c, &o.c);
    bli_rntm_init(&o.threads);
    if (op->c.type == FLAG_FLOAT) /* its kernels for unpacked operands read beyond their ends */
        bli_rntm_disable_l3_sup(&o.threads);
    bli_rntm_set_num_threads(threads.count, &o.threads);

    if (op->kind == OP_GEMM)
        general(op, &o);
    else if (op->kind == OP_SYMM)
        symmetric(op, &o);
    else if (is_update)
        rank_update(op, &o);
    else
        triangular(op, &o);
    flag_host_return_threads(threads);
    return FLAG_SUCCESS;
}

void flag_host_subtract_product(flag_device *device, flag_view a, flag_view b, flag_view c)
{
    const flag_scalar alpha = flag_value(-1.0), beta = flag_value(1.0);
    flag_host_product(
        device, &(flag_op){.kind = OP_GEMM, .alpha = alpha, .a = a, .b = b, .beta = beta, .c = c});
}
