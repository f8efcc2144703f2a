/* Which operations are so small that their launch costs more than their work. A backend's `list`
   runs a stretch of them at once. */
#ifndef FLAG_LIST_H
#define FLAG_LIST_H

#include "backend.h"

enum {
    MOST_LISTED = 30,

    /* In real elements read or written. One thread block moves them in the time of two launches. */
    MOST_SMALL_WORK = 1 << 16
};

/* A small operation is dense, is no batch, has no condition b, and has strides that fit in 32
   bits. It is one of these, on a floating type:
   - an element-wise kind but OP_RANDOM; OP_AMAX; OP_NORM_FROB;
   - OP_GEMM or OP_SYRK, with a vector c, or of depth 1 with a beta of 1;
   - OP_TRMM, OP_TRSM or OP_QR, on one column;
   - OP_PERMUTE with one pivot; OP_REFLECT with one reflector, as it is stored;
   - OP_SQRT, OP_TRINV, OP_TTMM, or OP_CHECK of a pivot, on one element. */
bool flag_is_small(const flag_device *device, const flag_op *op);

/* The type in which a small operation computes. */
static inline FLAG_Datatype flag_working_type(const flag_op *op)
{
    return op->kind == OP_AMAX || op->kind == OP_NORM_FROB ? op->a.type : op->c.type;
}

#endif
