/* The leaves OP_TRINV and OP_TTMM, LAPACK's trtri and lauum. A scalar takes one thread. A larger
   triangle goes through a square in scratch memory, where it is a TRSM or a HERK. */
#include "cuda/blas/map.cuh"

namespace flag
{
namespace
{

template <class T>
__global__ void on_scalar(const flag_view c, bool invert)
{
    invert_or_square<T>(c, invert);
}

flag_op step(flag_op_kind kind, flag_view a, flag_view c, flag_region region, double alpha = 1.0)
{
    flag_op op = {};
    op.kind = kind;
    op.a = a;
    op.c = c;
    op.region = region;
    op.alpha = flag_value(alpha);
    op.beta = flag_value(0.0);
    op.hermitian = kind == OP_SYRK && flag_type_is_complex(c.type);
    return op;
}

FLAG_Error through_scratch(flag_device *device, flag_op_kind kind, flag_view c)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(c));
    if (data == nullptr)
        return FLAG_ERROR_MEMORY;
    const flag_view square = flag_dense(data, c.type, c.m, c.n);

    FLAG_Error error = FLAG_SUCCESS;
    const auto run = [&](flag_kernel *kernel, const flag_op &op) {
        if (error == FLAG_SUCCESS)
            error = kernel(device, &op);
    };
    run(flag_gpu_map, step(OP_FILL, {}, square, REGION_ALL, 0.0));
    if (kind == OP_TRINV) {
        run(flag_gpu_map, step(OP_FILL, {}, flag_diagonal(square), REGION_ALL));
        run(flag_gpu_trsm, step(OP_TRSM, c, square, REGION_LOWER));
        run(flag_gpu_map, step(OP_COPY, square, c, REGION_LOWER));
    } else {
        run(flag_gpu_map, step(OP_COPY, c, square, REGION_LOWER));
        run(flag_gpu_syrk,
            step(OP_SYRK, flag_conj_if(true, flag_transposed(square)), c, REGION_ALL));
    }
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_triangle(flag_device *device, const flag_op *op)
{
    using namespace flag;
    flag_op check = *op;
    check.c = flag_diagonal(op->c);
    const FLAG_Error error =
        op->kind == OP_TRINV ? flag_gpu_check_pivots(device, &check) : FLAG_SUCCESS;
    if (error != FLAG_SUCCESS)
        return error;
    if (op->c.m > 1)
        return through_scratch(device, op->kind, op->c);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, on_scalar<decltype(t)>, 1, 1, op->c, op->kind == OP_TRINV);
    });
}
