/* OP_TRIDIAGONAL_EVD and OP_BIDIAGONAL_SVD, by divide and conquer from the leaves to the root. The
   launches depend on the order and the number of members alone, and nothing is read back. */
#include <algorithm>

#include "cuda/spectral/kernels.h"
#include "tree.cuh"

namespace flag::divide
{
namespace
{

FLAG_Error climb(flag_device *device, const flag_op &op, Level level, void *room)
{
    Level root = level;
    root.depth = 0;
    FLAG_Error error = find_scales(device, root);
    if (error == FLAG_SUCCESS)
        error = solve_leaves(device, level);
    while (level.depth > 0 && error == FLAG_SUCCESS) {
        level.depth--;
        error = merge_values(device, level);
        if (error == FLAG_SUCCESS)
            error = merge_vectors(device, level, room);
    }
    return error == FLAG_SUCCESS ? deliver_values(device, root, op) : error;
}

FLAG_Error solve(flag_device *device, const flag_op &op, flag_view right, int sides)
{
    Level level = {op.a, op.alpha.stored, {right, op.c}, sides, int(op.c.n), 0,
                   {},   nullptr,         nullptr};
    size_t room_bytes = 0;
    for (; level.largest_part() > LEAF; level.depth++)
        room_bytes = std::max(room_bytes, room_for_vectors(level));

    const FLAG_Dim members = flag_member_count(op.c), columns = members * level.n;
    const size_t bytes = room_bytes + columns * Columns::BYTES + level.parts() * sizeof(Tally) +
                         members * sizeof(double);
    char *memory = static_cast<char *>(flag_gpu_allocate(device, MEMORY_SCRATCH, bytes));
    if (memory == nullptr)
        return FLAG_ERROR_MEMORY;
    level.columns = Columns::within(memory + room_bytes, columns);
    level.tallies = reinterpret_cast<Tally *>(memory + room_bytes + columns * Columns::BYTES);
    level.scales = reinterpret_cast<double *>(level.tallies + level.parts());

    const FLAG_Error error = climb(device, op, level, memory);
    flag_gpu_release(device, MEMORY_SCRATCH, memory);
    return error;
}

} // namespace
} // namespace flag::divide

FLAG_Error flag_gpu_tridiagonal_evd(flag_device *device, const flag_op *op)
{
    return flag::divide::solve(device, *op, op->c, 1);
}

FLAG_Error flag_gpu_bidiagonal_svd(flag_device *device, const flag_op *op)
{
    return flag::divide::solve(device, *op, op->b, 2);
}
