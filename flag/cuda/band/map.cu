/* Element-wise operations on a band. Each element has a thread to itself, in the order in which c
   is stored. Nothing is shared. */
#include "backend/band_shape.h"
#include "core/random.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256;
constexpr FLAG_Dim MOST_BLOCKS = 1 << 14;

/* The band as columns, or as rows if those are contiguous. Each has `slots` places, of which it may
   use fewer. */
struct Lines {
    FLAG_Dim count, length, before, after, slots;
    bool are_rows;
};

Lines lines_of(const flag_op &op)
{
    const FLAG_Dim width = op.kl + op.ku + 1;
    if (runs_along_rows(op.c))
        return {op.c.m, op.c.n, op.kl, op.ku, flag_min(width, op.c.n), true};
    return {op.c.n, op.c.m, op.ku, op.kl, flag_min(width, op.c.m), false};
}

/* Plain copies skip the wide type, and so keep every NaN as it is. */
template <class T>
FLAG_DEVICE T updated(const flag_op &op, Wide<T> alpha, FLAG_Dim i, FLAG_Dim j)
{
    switch (op.kind) {
    case OP_FILL:
        return narrow<T>(alpha);
    case OP_AXPY:
        if (is_zero(alpha))
            return element<T>(op.c, i, j);
        return narrow<T>(load<T>(op.c, i, j) + scaled(alpha, load<T>(op.a, i, j)));
    case OP_RANDOM:
        return make<T>(flag_random_part(op.seed, op.a, i, j, 0),
                       flag_random_part(op.seed, op.a, i, j, 1));
    default:
        return op.a.conj ? narrow<T>(load<T>(op.a, i, j)) : element<T>(op.a, i, j);
    }
}

template <class T>
__global__ void for_each_element(const flag_op op, const Lines lines)
{
    const Wide<T> alpha = value_of<Wide<T>>(op.alpha);
    for (FLAG_Dim k = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x; k < lines.count * lines.slots;
         k += FLAG_Dim(gridDim.x) * THREADS) {
        const FLAG_Dim line = k / lines.slots;
        const flag_span span = flag_band_span(lines.length, lines.after, lines.before, line);
        const FLAG_Dim place = span.first + k % lines.slots;
        const FLAG_Dim i = lines.are_rows ? line : place, j = lines.are_rows ? place : line;
        if (place < span.end && flag_region_holds(op.region, i, j))
            element<T>(op.c, i, j) = updated<T>(op, alpha, i, j);
    }
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_band_map(flag_device *device, const flag_op *op)
{
    if (!flag_band_maps(op->kind)) {
        device->fault = "the operation has no banded form";
        return FLAG_ERROR_BACKEND;
    }
    const Lines lines = lines_of(*op);
    const int blocks = flag_min(pieces(lines.count * lines.slots, THREADS), MOST_BLOCKS);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, for_each_element<decltype(t)>, blocks, THREADS, *op, lines);
    });
}
