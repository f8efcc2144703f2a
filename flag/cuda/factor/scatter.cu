/* LAPACK's laswp for many exchanges, a whole column at a time. One launch finds where each row
   comes from. In the next, a block copies the moving elements of a column to a buffer, passes a
   barrier, and writes them back in their new order. Both passes go in the order of memory.

   If most rows stay, a launch ahead of those lists the others, and only they are looked at. */
#include "backend/merged_swaps.h"
#include "room.cuh"

namespace flag
{
namespace
{

constexpr int TRACERS = 256, THREADS = 1024, IN_FLIGHT = 8;

/* Every row looks at every exchange, which would take too long with more. */
constexpr FLAG_Dim MOST_ROWS = 1 << 17;

/* With more, the rows that move are listed. */
constexpr FLAG_Dim MOST_ROWS_PER_PIVOT = 3;

/* The sources of shorter merged steps would take too much memory. */
constexpr FLAG_Dim LEAST_STEP = 8;

/* The rows that may move have a slot each, in the order of memory: first those of the exchanges,
   and then one for each partner. Partners that repeat, or are among the first, leave slots unused.
   Without `rows`, all rows are their own slots. */
struct Slots {
    int count;
    int32_t *rows;

    FLAG_DEVICE int row(int slot) const
    {
        return rows != nullptr ? __ldg(rows + slot) : slot;
    }
};

/* The row that exchange i names, or -1 if it lies outside. */
FLAG_DEVICE int partner_of(const flag_op &op, int i)
{
    const int offset = element<int32_t>(op.a, i, 0);
    return offset >= 0 && offset < op.c.m - i ? i + offset : -1;
}

/* A warp ranks the partner of one exchange, and writes that exchange in terms of slots. */
__global__ void __launch_bounds__(TRACERS)
    slot_kernel(const __grid_constant__ flag_op op, int32_t *rows, int32_t *offsets)
{
    const int i = blockIdx.x * (TRACERS / WARP) + warp(), all = op.a.m;
    if (i >= all)
        return;
    const int partner = partner_of(op, i);
    int lesser = 0;
#pragma unroll 8
    for (int k = lane(); k < all; k += WARP)
        lesser += partner_of(op, k) < partner;
    lesser = __reduce_add_sync(~0U, lesser);
    if (lane() == 0) {
        rows[i] = i;
        rows[all + lesser] = partner;
        offsets[i] = (partner < all ? partner : all + lesser) - i;
    }
}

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
                const int i = number(k), partner = partner_of(op, i);
                if (partner >= 0)
                    exchange = {i, partner};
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

/* The buffer is in shared memory unless `spare` is set, which has one for each block. */
template <class Bits>
__global__ void __launch_bounds__(THREADS)
    scatter_kernel(const __grid_constant__ flag_op op, const Slots slots,
                   const int32_t *all_sources, Bits *spare)
{
    const int count = slots.count, threads = blockDim.x;
    Bits *const buffer = spare != nullptr ? spare + blockIdx.x * size_t(count) : &shared_as<Bits>();
    for (FLAG_Dim j = blockIdx.x; j < op.c.n; j += gridDim.x) {
        Bits *const column = &element<Bits>(op.c, 0, j);
        const FLAG_Dim s = flag_first_merged_step(&op, j);
        const int32_t *const sources = all_sources + s * count;

        /* Calls g(i, row, f(row, source)) for each slot i that moves. */
        const auto for_each_moving = [&](auto f, auto g) {
            for (int first = s * op.block + threadIdx.x; first < count;
                 first += IN_FLIGHT * threads) {
                int source[IN_FLIGHT], row[IN_FLIGHT];
                Bits held[IN_FLIGHT];
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += threads) {
                    source[k] = i < count ? __ldg(sources + i) : i;
                    row[k] = i < count ? slots.row(i) : i;
                }
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += threads)
                    held[k] = source[k] != i ? f(row[k], source[k]) : Bits{};
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += threads)
                    if (source[k] != i)
                        g(i, row[k], held[k]);
            }
            __syncthreads();
        };
        for_each_moving([&](int row, int) { return column[row]; },
                        [&](int i, int, Bits x) { buffer[i] = x; });
        for_each_moving([&](int, int source) { return buffer[source]; },
                        [&](int, int row, Bits x) { column[row] = x; });
    }
}

template <class Bits>
FLAG_Error scatter(flag_device *device, const flag_op &op, Slots slots, const int32_t *sources)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const size_t column = slots.count * sizeof(Bits);
    const size_t most =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    const int threads = flag_min(pieces(slots.count, IN_FLIGHT * WARP) * WARP, THREADS);
    Grid grid = {flag_min(op.c.n, INT_MAX), threads, column, 0, true};
    Bits *spare = nullptr;
    if (column > most) {
        grid = {flag_min(op.c.n, gpu->has.multiprocessors), THREADS, 0, 0, true};
        spare =
            static_cast<Bits *>(flag_gpu_allocate(device, MEMORY_SCRATCH, grid.blocks * column));
        if (spare == nullptr)
            return FLAG_ERROR_MEMORY;
    }
    const FLAG_Error error =
        launch_grid(device, scatter_kernel<Bits>, grid, op, slots, sources, spare);
    if (spare != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, spare);
    return error;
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
    const FLAG_Dim size = flag_type_size(op->c.type), all = op->a.m;
    const auto move = size == 4 ? scatter<int> : size == 8 ? scatter<int2> : scatter<int4>;
    const bool is_sparse = op->c.m > MOST_ROWS_PER_PIVOT * all;
    const FLAG_Dim count = is_sparse ? 2 * all : op->c.m, traced = flag_merged_count(op) * count;
    const size_t bytes = (traced + (is_sparse ? count + all : 0)) * sizeof(int32_t);
    return with_room<int32_t>(device, bytes, [&](int32_t *sources) {
        const Slots slots = {int(count), is_sparse ? sources + traced : nullptr};
        flag_op on_slots = *op;
        on_slots.c.m = count;
        FLAG_Error error = FLAG_SUCCESS;
        if (is_sparse) {
            on_slots.a = flag_dense(slots.rows + count, FLAG_INT, all, 1);
            error = launch_kernel(device, slot_kernel, pieces(all, TRACERS / WARP), TRACERS, *op,
                                  slots.rows, slots.rows + count);
        }
        if (error == FLAG_SUCCESS)
            error = launch_kernel(device, trace_kernel, pieces(count, TRACERS), TRACERS, on_slots,
                                  sources, flag_gpu_of(device)->failure);
        return error == FLAG_SUCCESS ? move(device, *op, slots, sources) : error;
    });
}
