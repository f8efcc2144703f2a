#include "list.h"

enum {
    LANES_OF_WARP = 32, /* a shorter side takes as long, and so does an element taken alone */
    SLOW_DOUBLE_COST = 8
};

static double padded(FLAG_Dim m, FLAG_Dim n)
{
    return (double)flag_max(m, LANES_OF_WARP) * (double)flag_max(n, LANES_OF_WARP);
}

static double one_by_one(flag_view v)
{
    return LANES_OF_WARP * (double)v.m * (double)v.n;
}

static bool has_small_form(const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    const bool is_conditional = op->b.data != NULL;
    switch (op->kind) {
    case OP_AMAX:
    case OP_NORM_FROB:
        return true;
    case OP_GEMM:
    case OP_SYRK:
        return c.m == 1 || c.n == 1 || (a.n == 1 && flag_scalar_is(op->beta, 1.0));
    case OP_TRMM:
    case OP_TRSM:
    case OP_QR:
        return c.n == 1 && !is_conditional;
    case OP_PERMUTE:
        return a.m == 1 && op->block == 0;
    case OP_REFLECT:
        return a.n == 1 && !a.conj;
    case OP_SQRT:
    case OP_TRINV:
    case OP_TTMM:
    case OP_CHECK:
        return c.m == 1 && c.n == 1 && !op->finite;
    default:
        return flag_is_elementwise(op->kind) && op->kind != OP_RANDOM && !is_conditional;
    }
}

static double work_of(const flag_op *op)
{
    const flag_view a = op->a, c = op->c;
    switch (op->kind) {
    case OP_AMAX:
    case OP_NORM_FROB:
        return one_by_one(a);
    case OP_GEMM:
    case OP_SYRK:
        if (c.m == 1 || c.n == 1)
            return padded(c.m * c.n, a.n);
        return padded(c.m, c.n) * (op->kind == OP_SYRK ? 1 : 2);
    case OP_TRMM:
    case OP_TRSM:
        return padded(a.m, a.n) / 2;
    case OP_PERMUTE:
        return padded(1, c.n);
    case OP_REFLECT:
        return padded(c.m, c.n);
    default:
        return one_by_one(c);
    }
}

static bool is_compact(flag_view v)
{
    return flag_max(flag_max(v.m, v.n), flag_max(v.rs, v.cs)) <= INT32_MAX;
}

bool flag_is_small(const flag_device *device, const flag_op *op)
{
    const FLAG_Datatype type = flag_working_type(op);
    const int cost = (flag_type_is_complex(type) ? 2 : 1) *
                     (device->advice.has_slow_double ? SLOW_DOUBLE_COST : 1);
    return device->backend->list != NULL && device->kernels != FLAG_KERNELS_CUBLAS &&
           type != FLAG_INT && !op->banded && !flag_is_batch(op->c) && has_small_form(op) &&
           cost * work_of(op) <= MOST_SMALL_WORK && is_compact(op->a) && is_compact(op->b) &&
           is_compact(op->c);
}
