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
