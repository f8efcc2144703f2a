/* A kernel for a few sums in each member, or in a lone matrix. A block takes several of these jobs
   with their threads interleaved, and folds them as fold.cuh says.

   A rule has a Value that it can merge. `part` gives that of one of the threads which share job j,
   and `finish` gets the sum. */
#pragma once

#include "cuda/common/fold.cuh"

namespace flag
{

template <class Rule>
__global__ void __launch_bounds__(FOLD_THREADS)
    jobs_kernel(const __grid_constant__ flag_op batch, FLAG_Dim jobs, int sharers)
{
    const int per_block = FOLD_THREADS / sharers, share = threadIdx.x / per_block;
    const FLAG_Dim job = FLAG_Dim(blockIdx.x) * per_block + threadIdx.x % per_block;
    const bool exists = job < flag_member_count(batch.c) * jobs;
    const flag_op op = flag_member_op(&batch, exists ? job / jobs : 0);
    const typename Rule::Value sum = fold_threads<Rule>(
        exists ? Rule::part(op, job % jobs, share, sharers) : typename Rule::Value{}, per_block);
    if (exists && share == 0)
        Rule::finish(op, job % jobs, sum);
}

/* For so many jobs in a member, and terms in a job. */
template <class Rule>
FLAG_Error launch_jobs(flag_device *device, const flag_op &op, FLAG_Dim jobs, FLAG_Dim terms,
                       int most_sharers = FOLD_THREADS)
{
    constexpr int TERMS_PER_THREAD = 8;
    int sharers = 1;
    while (sharers < most_sharers && sharers * TERMS_PER_THREAD < terms)
        sharers *= 2;
    const FLAG_Dim blocks = pieces(flag_member_count(op.c) * jobs, FOLD_THREADS / sharers);
    return launch_kernel(device, jobs_kernel<Rule>, blocks, FOLD_THREADS, op, jobs, sharers);
}

} // namespace flag
