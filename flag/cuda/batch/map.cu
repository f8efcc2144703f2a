/* The operations on a batch that need a thread for each element. */
#include "cuda/blas/map.cuh"
#include "each.cuh"
#include "elements.h"

namespace flag
{
namespace
{

template <class T>
struct Root {
    FLAG_DEVICE static void apply(const flag_op &op, FLAG_Dim, FLAG_Dim)
    {
        take_root<T>(op.c, op.first_column, op.failures);
    }
};

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_batch_map(flag_device *device, const flag_op *op)
{
    if (op->kind != OP_SQRT)
        return flag_gpu_batch_elements(device, op);
    return with_type(op->c.type,
                     [&](auto t) { return launch_each<Root<decltype(t)>>(device, *op, 1); });
}
