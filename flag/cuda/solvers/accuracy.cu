/* The steps of estimates and refinement, and those with the D of LDL. A job takes a row of a block,
   as row_group.cuh says: one thread for a tiny member, and all of them for a large one. The vectors
   stay in global memory. */
#include "backend/accuracy/blocks.h"
#include "backend/accuracy/steps.h"
#include "cuda/common/row_group.cuh"
#include "ldl_blocks.h"

FLAG_GROUP FLAG_Dim group_rank(void)
{
    return threadIdx.x;
}

FLAG_GROUP FLAG_Dim group_size(void)
{
    return blockDim.x;
}

FLAG_GROUP void group_meet(void)
{
    flag::meet_in_row();
}

FLAG_GROUP double group_sum(double term)
{
    return flag::fold_row(term, [](double p, double q) { return p + q; });
}

FLAG_GROUP flag_bid group_best(flag_bid bid)
{
    return flag::fold_row(bid, [](flag_bid p, flag_bid q) { return better_bid(p, q); });
}

namespace flag
{
namespace
{

constexpr int ROWS_PER_THREAD = 4;

__global__ void __launch_bounds__(LONGEST_ROW)
    accuracy_kernel(const __grid_constant__ flag_accuracy_op op, FLAG_Dim jobs)
{
    if (row_in_grid() < jobs)
        flag_accuracy_take(&op, row_in_grid());
}

__global__ void __launch_bounds__(LONGEST_ROW)
    blocks_kernel(const __grid_constant__ flag_op op, FLAG_Dim jobs)
{
    if (row_in_grid() < jobs)
        flag_blocks_take(&op, row_in_grid() / op.c.n, row_in_grid() % op.c.n);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_accuracy(flag_device *device, const flag_accuracy_op *op)
{
    using namespace flag;
    const dim3 threads = rows_for(pieces(flag_accuracy_subject(op).m, ROWS_PER_THREAD));
    const FLAG_Dim jobs = flag_accuracy_jobs(op);
    return launch_kernel(device, accuracy_kernel, pieces(jobs, threads.y), threads, *op, jobs);
}

FLAG_Error flag_gpu_ldl_blocks(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const dim3 threads = rows_for(op->a.m);
    const FLAG_Dim jobs = flag_member_count(op->c) * op->c.n;
    return launch_kernel(device, blocks_kernel, pieces(jobs, threads.y), threads, *op, jobs);
}
