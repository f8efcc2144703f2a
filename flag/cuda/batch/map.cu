/* The operations on a batch that need a thread for each element, or for each column. */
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

/* The first column reports a pivot that is out of range. */
template <class T>
struct Exchanges {
    FLAG_DEVICE static void apply(const flag_op &op, FLAG_Dim, FLAG_Dim j)
    {
        for (FLAG_Dim step = 0; step < op.a.m; step++) {
            const FLAG_Dim i = op.reversed ? op.a.m - 1 - step : step;
            const int offset = element<int32_t>(op.a, i, 0);
            if (offset >= 0 && offset < op.c.m - i) {
                const T held = element<T>(op.c, i, j);
                element<T>(op.c, i, j) = element<T>(op.c, i + offset, j);
                element<T>(op.c, i + offset, j) = held;
            } else if (j == 0 && op.failures != nullptr) {
                record(op.failures, FLAG_ERROR_ARGUMENT, i + 1);
            }
        }
    }
};

template <template <class> class Rule>
FLAG_Error launch_for_any_type(flag_device *device, const flag_op &op, FLAG_Dim m)
{
    if (op.c.type == FLAG_INT)
        return launch_each<Rule<int32_t>>(device, op, m);
    return with_type(op.c.type,
                     [&](auto t) { return launch_each<Rule<decltype(t)>>(device, op, m); });
}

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

FLAG_Error flag_gpu_batch_permute(flag_device *device, const flag_op *op)
{
    return launch_for_any_type<Exchanges>(device, *op, 1);
}
