/* A block V of reflectors, and the products that apply it. */
#ifndef FLAG_REFLECTOR_BLOCK_H
#define FLAG_REFLECTOR_BLOCK_H

#include "backend.h"

/* V in two parts: its first rows, copied with their ones and zeros, and any others in place. After
   an error, the functions below do nothing. */
typedef struct reflector_block {
    flag_device *device;
    FLAG_Error error;
    flag_view head, tail;
} reflector_block;

/* Gives a dense view its memory, and returns whether there was any. */
static inline bool take_scratch(flag_device *device, flag_view *v)
{
    v->data = device->backend->allocate(device, MEMORY_SCRATCH, flag_dense_bytes(*v));
    if (v->data == NULL)
        device->fault = "no memory for a block of reflectors";
    return v->data != NULL;
}

static inline void run(reflector_block *v, flag_op op)
{
    if (v->error == FLAG_SUCCESS && !flag_is_empty(op.c))
        v->error = flag_dispatch(v->device, &op);
}

static inline void multiply(reflector_block *v, double alpha, flag_view a, flag_view b, double beta,
                            flag_view c)
{
    const flag_op product = {.kind = OP_GEMM,
                             .alpha = flag_value(alpha),
                             .a = a,
                             .b = b,
                             .beta = flag_value(beta),
                             .c = c};
    if (a.n > 0)
        run(v, product);
}

/* A GPU splits the factors of a product of floats into scratch memory, on both lanes. Beside its
   prepared reflectors, a matrix of middle size has room for that only if the products come in
   pieces. Gives their rows, which fill an H100 with tiles, or 0 for no bound. */
static inline FLAG_Dim rows_of_pieces(const flag_op *op)
{
    enum { ROWS = 4224, LEAST_DEPTH = 512, ROOMY_UP_TO = 8448, ROOMY_FROM = 19456 };
    const FLAG_Dim order = flag_max(op->c.rs, op->c.cs); /* of the whole matrix */
    const bool is_tight = op->c.type == FLAG_FLOAT && op->a.n >= LEAST_DEPTH &&
                          order > ROOMY_UP_TO && order < ROOMY_FROM;
    return is_tight && op->c.m > ROWS + ROWS / 2 ? ROWS : 0;
}

/* `multiply` in pieces of so many rows, or whole for 0. */
static inline void multiply_in_pieces(reflector_block *v, FLAG_Dim rows, double alpha, flag_view a,
                                      flag_view b, double beta, flag_view c)
{
    for (FLAG_Dim i = 0, m = rows > 0 ? rows : c.m; i < c.m; i += m) {
        m = flag_min(m, c.m - i);
        multiply(v, alpha, flag_block(a, i, 0, m, a.n), b, beta, flag_block(c, i, 0, m, c.n));
    }
}

/* w := V^H [top; bottom] */
static inline void project(reflector_block *v, flag_view top, flag_view bottom, flag_view w)
{
    multiply(v, 1.0, flag_op_of(FLAG_CONJ_TRANSPOSE, v->head), top, 0.0, w);
    multiply(v, 1.0, flag_op_of(FLAG_CONJ_TRANSPOSE, v->tail), bottom, 1.0, w);
}

/* [top; bottom] := [top; bottom] - V x */
static inline void subtract(reflector_block *v, flag_view x, flag_view top, flag_view bottom)
{
    multiply(v, -1.0, v->head, x, 1.0, top);
    multiply(v, -1.0, v->tail, x, 1.0, bottom);
}

/* x := inv(a) x, for the triangle of a in `region` with ones on its diagonal */
static inline void substitute(reflector_block *v, flag_region region, flag_view a, flag_view x)
{
    if (a.m > 1)
        run(v, (flag_op){.kind = OP_TRSM,
                         .alpha = flag_value(1.0),
                         .a = a,
                         .c = x,
                         .region = region,
                         .unit_diagonal = true});
}

#endif
