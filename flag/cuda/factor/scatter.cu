/* LAPACK's laswp for many exchanges, a whole column at a time. A first launch finds where each row
   comes from. In the second, a block copies the moving elements of a column to a buffer, passes a
   barrier, and writes them back in their new order. Both passes go in the order of memory. */
#include "backend/merged_swaps.h"
#include "room.cuh"

namespace flag
{
namespace
{

constexpr int TRACERS = 256, THREADS = 1024, IN_FLIGHT = 8;

/* Every row looks at every exchange, which would take too long with more. */
constexpr FLAG_Dim MOST_ROWS = 1 << 17;

/* The sources of shorter merged steps would take too much memory. */
constexpr FLAG_Dim LEAST_STEP = 8;

/* A thread follows a row back from where it ends up, through batches of exchanges that lie in
   shared memory between two barriers. `sources` gets a column of c.m for each merged step. */
__global__ void __launch_bounds__(TRACERS)
    trace_kernel(const __grid_constant__ flag_op op, int32_t *sources, flag_failure *failure)
{
    __shared__ int2 exchanges[TRACERS];
    __shared__ int first_stray;
    const int row = blockIdx.x * TRACERS + threadIdx.x, rows = op.c.m, all = op.a.m;
    const int step = op.block > 0 ? op.block : all;
    const auto number = [&](int k) { return op.reversed ? all - 1 - k : k; };
    if (threadIdx.x == 0)
        first_stray = all;
    int source = row;
    for (int s = flag_merged_count(&op) - 1; s >= 0; s--) {
        for (int end = min(s * step + step, all); end > s * step; end -= TRACERS) {
            __syncthreads();
            int2 exchange = {};
            if (const int k = end - 1 - threadIdx.x; k >= s * step) {
                const int i = number(k), offset = element<int32_t>(op.a, i, 0);
                if (offset >= 0 && offset < rows - i)
                    exchange = {i, i + offset};
                else
                    atomicMin(&first_stray, k);
            }
            exchanges[threadIdx.x] = exchange;
            __syncthreads();
#pragma unroll 16
            for (int k = 0; k < min(end - s * step, TRACERS); k++) {
                const int2 pair = exchanges[k];
                source = source == pair.x ? pair.y : source == pair.y ? pair.x : source;
            }
        }
        if (row < rows)
            sources[FLAG_Dim(s) * rows + row] = source;
    }
    if (row == 0 && first_stray < all)
        record(failure, FLAG_ERROR_ARGUMENT, number(first_stray) + 1);
}

/* The buffer is in shared memory unless `spare` is set, which has a column for each block. */
template <class Bits>
__global__ void __launch_bounds__(THREADS)
    scatter_kernel(const __grid_constant__ flag_op op, const int32_t *all_sources, Bits *spare)
{
    Bits *const buffer = spare != nullptr ? spare + blockIdx.x * op.c.m : &shared_as<Bits>();
    const int rows = op.c.m;
    for (FLAG_Dim j = blockIdx.x; j < op.c.n; j += gridDim.x) {
        Bits *const column = &element<Bits>(op.c, 0, j);
        const FLAG_Dim s = flag_first_merged_step(&op, j);
        const int32_t *const sources = all_sources + s * rows;

        /* Calls g(i, f(i, source)) for each row i that moves. */
        const auto for_each_moving = [&](auto f, auto g) {
            for (int first = s * op.block + threadIdx.x; first < rows;
                 first += IN_FLIGHT * THREADS) {
                int source[IN_FLIGHT];
                Bits held[IN_FLIGHT];
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += THREADS)
                    source[k] = i < rows ? __ldg(sources + i) : i;
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += THREADS)
                    held[k] = source[k] != i ? f(i, source[k]) : Bits{};
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += THREADS)
                    if (source[k] != i)
                        g(i, held[k]);
            }
            __syncthreads();
        };
        for_each_moving([&](int i, int) { return column[i]; },
                        [&](int i, Bits x) { buffer[i] = x; });
        for_each_moving([&](int, int source) { return buffer[source]; },
                        [&](int i, Bits x) { column[i] = x; });
    }
}

template <class Bits>
FLAG_Error scatter(flag_device *device, const flag_op &op, const int32_t *sources)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const size_t column = op.c.m * sizeof(Bits);
    const size_t most =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    Grid grid = {flag_min(op.c.n, INT_MAX), THREADS, column, 0, true};
    Bits *spare = nullptr;
    if (column > most) {
        grid = {flag_min(op.c.n, gpu->has.multiprocessors), THREADS, 0, 0, true};
        spare =
            static_cast<Bits *>(flag_gpu_allocate(device, MEMORY_SCRATCH, grid.blocks * column));
        if (spare == nullptr)
            return FLAG_ERROR_MEMORY;
    }
    const FLAG_Error error = launch_grid(device, scatter_kernel<Bits>, grid, op, sources, spare);
    if (spare != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, spare);
    return error;
}

size_t bytes_of_sources(const flag_op &op)
{
    return flag_merged_count(&op) * op.c.m * sizeof(int32_t);
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_scatter_fits(const flag_op *op)
{
    return op->c.rs == 1 && op->c.m <= MOST_ROWS && (op->block == 0 || op->block >= LEAST_STEP);
}

FLAG_Error flag_gpu_scatter(flag_device *device, const flag_op *op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim size = flag_type_size(op->c.type);
    const auto move = size == 4 ? scatter<int> : size == 8 ? scatter<int2> : scatter<int4>;
    return with_room<int32_t>(device, bytes_of_sources(*op), [&](int32_t *sources) {
        const FLAG_Error error = launch_kernel(device, trace_kernel, pieces(op->c.m, TRACERS),
                                               TRACERS, *op, sources, gpu->failure);
        return error == FLAG_SUCCESS ? move(device, *op, sources) : error;
    });
}
