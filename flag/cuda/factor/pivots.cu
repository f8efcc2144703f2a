/* Exchanging rows, as LAPACK's laswp does. */
#include "cuda/batch/report.cuh"

namespace flag
{
namespace
{

constexpr int BATCH = 256, THREADS = 2 * BATCH, COLUMNS = 8, MOST_BLOCKS = 4096;

/* A batch of exchanges, with its rows counted from the first that it exchanges. */
struct Batch {
    alignas(16) unsigned partners[BATCH];
    int filled_by[BATCH];    /* the last earlier exchange that has this one's row as its partner */
    int after[BATCH];        /* the last earlier exchange with the same partner */
    bool is_followed[BATCH]; /* by a later one with the same partner */

    /* Every thread of the block takes part. Those below `count` have an exchange. */
    FLAG_DEVICE void link(int count)
    {
        const int k = threadIdx.x;
        if (k < count) {
            const unsigned partner = partners[k];
            int last = -1;
#pragma unroll 8
            for (int j = 0; j < k; j++)
                last = partners[j] == partner ? j : last;
            after[k] = last;
            if (last >= 0)
                is_followed[last] = true;
            if (partner > k && partner < count)
                atomicMax(&filled_by[partner], k);
        }
        __syncthreads();
    }

    /* Which of the original rows lies in row k when its exchange comes. */
    FLAG_DEVICE unsigned occupant(int k) const
    {
        while (filled_by[k] >= 0)
            k = filled_by[k];
        return k;
    }
};

/* A batch of exchanges touches at most twice as many rows, and amounts to one gather. Each thread
   takes one of those rows, and finds where its elements come from. A block then reads `width`
   columns, passes a barrier, and writes them. It ends soon, to let more urgent work in. */
template <class Bits>
__global__ void __launch_bounds__(THREADS)
    permute_kernel(const flag_view all_p, const flag_view all_c, bool reversed, unsigned blocks,
                   int width, flag_failure *failure, const Report report)
{
    __shared__ Batch batch;
    const unsigned member = blockIdx.x / blocks, block = blockIdx.x - member * blocks;
    const flag_view p = flag_member(all_p, member), c = flag_member(all_c, member);
    const FLAG_Dim batches = pieces(p.m, BATCH);
    for (FLAG_Dim b = 0; b < batches; b++) {
        const FLAG_Dim top = (reversed ? batches - 1 - b : b) * BATCH;
        const int count = flag_min(BATCH, p.m - top);
        bool stray = false;
        if (threadIdx.x < count) {
            const int offset = element<int32_t>(p, top + threadIdx.x, 0);
            stray = offset < 0 || offset >= c.m - top - threadIdx.x;
            batch.partners[threadIdx.x] = threadIdx.x + (stray ? 0 : offset);
            batch.filled_by[threadIdx.x] = -1;
            batch.is_followed[threadIdx.x] = false;
        }
        if (__syncthreads_or(stray) && block == 0) {
            for (int k = 0; k < count; k++) {
                const bool is_next = stray && threadIdx.x == (reversed ? count - 1 - k : k);
                if (is_next && flag_is_batch(all_c))
                    report.member(member, FLAG_ERROR_ARGUMENT, top + threadIdx.x + 1);
                else if (is_next)
                    record(failure, FLAG_ERROR_ARGUMENT, top + threadIdx.x + 1);
                __syncthreads();
            }
        }
        batch.link(count);

        /* A row below the batch belongs to the last exchange that names it. */
        unsigned start = 0, end = 0;
        if (const int k = threadIdx.x; k < count) {
            start = batch.after[k] >= 0 ? batch.occupant(batch.after[k]) : batch.partners[k];
            end = k;
        } else if (const int j = k - count;
                   j < count && batch.partners[j] >= count && !batch.is_followed[j]) {
            start = batch.occupant(j);
            end = batch.partners[j];
        }

        const FLAG_Dim from = top + (reversed ? end : start), to = top + (reversed ? start : end);
        for (FLAG_Dim left = FLAG_Dim(block) * width; left < c.n;
             left += FLAG_Dim(blocks) * width) {
            const int moved = from != to ? flag_min(width, c.n - left) : 0;
            Bits held[COLUMNS] = {};
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                if (j < moved)
                    held[j] = element<Bits>(c, from, left + j);
            __syncthreads();
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                if (j < moved)
                    element<Bits>(c, to, left + j) = held[j];
        }
    }
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_gather(flag_device *device, const flag_op *op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim size = flag_type_size(op->c.type);
    const auto kernel = size == 4   ? permute_kernel<int>
                        : size == 8 ? permute_kernel<int2>
                                    : permute_kernel<int4>;
    const FLAG_Dim members = flag_member_count(op->c);
    const int width = flag_min(pieces(op->c.n * members, gpu->has.multiprocessors), COLUMNS);
    const unsigned blocks = flag_min(pieces(op->c.n, width), pieces(MOST_BLOCKS, members));
    const int threads = flag_min(pieces(2 * op->a.m, WARP) * WARP, THREADS);
    return launch_kernel(device, kernel, blocks * members, threads, op->a, op->c, op->reversed,
                         blocks, width, gpu->failure, report_of(device, *op));
}
