#include "run.h"

#include "backend/reflect.h"

static flag_kernel *entry(const flag_backend *backend, flag_op_kind kind)
{
    switch (kind) {
    case OP_GEMM:
        return backend->gemm;
    case OP_SYMM:
        return backend->symm;
    case OP_SYRK:
        return backend->syrk;
    case OP_SYR2K:
        return backend->syr2k;
    case OP_TRMM:
        return backend->trmm;
    case OP_TRSM:
        return backend->trsm;
    case OP_SQRT:
        return backend->sqrt;
    case OP_CHOL:
        return backend->chol;
    case OP_TRINV:
        return backend->trinv;
    case OP_TTMM:
        return backend->ttmm;
    case OP_LU:
        return backend->lu;
    case OP_QR:
        return backend->qr;
    case OP_QR_STEPS:
        return backend->qr_steps;
    case OP_COLUMN_NORMS:
    case OP_DOWNDATE:
        return backend->norms;
    case OP_CONVERT:
        return backend->convert;
    case OP_REFLECT:
        return flag_reflect;
    case OP_PERMUTE:
        return backend->permute;
    case OP_CHECK:
        return backend->check;
    case OP_DIAGONAL_IN_RANGE:
    case OP_NEAR_IDENTITY:
        return backend->guard;
    default:
        return flag_is_elementwise(kind) ? backend->map : backend->reduce;
    }
}

static flag_kernel *band_entry(const flag_backend *backend, flag_op_kind kind)
{
    switch (kind) {
    case OP_GEMM:
        return backend->band_gemm;
    case OP_TRSM:
    case OP_ELIMINATE:
    case OP_REFLECT:
        return backend->band_sweep;
    case OP_UNSWAP:
        return backend->band_unswap;
    case OP_SOLVE:
        return backend->band_solve;
    default:
        if (flag_is_leaf(kind))
            return backend->band_factor;
        return flag_is_elementwise(kind) ? backend->band_map : backend->band_reduce;
    }
}

FLAG_Error flag_dispatch(flag_device *device, const flag_op *op)
{
    if (flag_is_batch(op->c))
        return device->backend->batch(device, op);
    return (op->banded ? band_entry : entry)(device->backend, op->kind)(device, op);
}

void flag_run(flag_call *call, flag_device *device, const flag_op *op)
{
    if (!flag_ok(call))
        return;
    const FLAG_Event_kind kind = flag_is_leaf(op->kind) ? FLAG_EVENT_LEAF : FLAG_EVENT_UPDATE;
    const size_t span = flag_trace_begin(call, device, kind, op->c);
    flag_check_backend(call, device, flag_dispatch(device, op));
    flag_trace_end(call->context, device, span);
}
