/* LAPACK's laswp for many exchanges, a whole column at a time. They are first made on a column of
   row numbers, which then tells where each row ends up. A block puts the moving elements of a
   column in those places of a buffer, passes a barrier, and writes them back, both times in the
   order of memory. */
#include "backend/merged_swaps.h"
#include "cuda/common/launch.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 1024, IN_FLIGHT = 8;

__global__ void number_rows(int32_t *places, int count)
{
    if (const int i = blockIdx.x * THREADS + threadIdx.x; i < count)
        places[i] = i;
}

/* The rows of c count from `top` in `places`. The buffer is in shared memory unless `spare` is set,
   which has a column for each block. */
template <class Bits>
__global__ void __launch_bounds__(THREADS)
    scatter_kernel(const int32_t *places, int top, const flag_view c, Bits *spare)
{
    Bits *const buffer = spare != nullptr ? spare + blockIdx.x * c.m : &shared_as<Bits>();
    const int rows = c.m;
    for (FLAG_Dim j = blockIdx.x; j < c.n; j += gridDim.x) {
        Bits *const column = &element<Bits>(c, 0, j);

        /* Calls g(i, place, f(i)) for each row i that moves. */
        const auto for_each_moving = [&](auto f, auto g) {
            for (int first = threadIdx.x; first < rows; first += IN_FLIGHT * THREADS) {
                int place[IN_FLIGHT];
                Bits held[IN_FLIGHT];
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += THREADS)
                    place[k] = i < rows ? __ldg(places + top + i) - top : i;
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += THREADS)
                    held[k] = place[k] != i ? f(i) : Bits{};
#pragma unroll
                for (int k = 0, i = first; k < IN_FLIGHT; k++, i += THREADS)
                    if (place[k] != i)
                        g(i, place[k], held[k]);
            }
            __syncthreads();
        };
        for_each_moving([&](int i) { return column[i]; },
                        [&](int, int place, Bits x) { buffer[place] = x; });
        for_each_moving([&](int i) { return buffer[i]; },
                        [&](int i, int, Bits x) { column[i] = x; });
    }
}

template <class Bits>
FLAG_Error scatter(flag_device *device, const int32_t *places, FLAG_Dim top, flag_view c)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const size_t column = c.m * sizeof(Bits);
    const size_t most =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    Grid grid = {flag_min(c.n, INT_MAX), THREADS, column, 0, true};
    Bits *spare = nullptr;
    if (column > most) {
        grid = {flag_min(c.n, gpu->has.multiprocessors), THREADS, 0, 0, true};
        spare =
            static_cast<Bits *>(flag_gpu_allocate(device, MEMORY_SCRATCH, grid.blocks * column));
        if (spare == nullptr)
            return FLAG_ERROR_MEMORY;
    }
    const FLAG_Error error =
        launch_grid(device, scatter_kernel<Bits>, grid, places, int(top), c, spare);
    if (spare != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, spare);
    return error;
}

} // namespace
} // namespace flag

bool flag_gpu_scatter_fits(const flag_op *op)
{
    return op->c.rs == 1 && op->c.m * sizeof(int32_t) <= GPU_WORKSPACE_BYTES;
}

/* Merged steps go from the last to the first, since each adds its exchanges ahead of the later
   ones. */
FLAG_Error flag_gpu_scatter(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const FLAG_Dim size = flag_type_size(op->c.type);
    const auto move = size == 4 ? scatter<int> : size == 8 ? scatter<int2> : scatter<int4>;
    int32_t *places = static_cast<int32_t *>(flag_gpu_of(device)->workspace);
    FLAG_Error error =
        launch_kernel(device, number_rows, pieces(op->c.m, THREADS), THREADS, places, int(op->c.m));
    for (FLAG_Dim s = flag_merged_count(op) - 1; s >= 0 && error == FLAG_SUCCESS; s--) {
        flag_op step = flag_merged_step(op, s);
        const FLAG_Dim top = op->c.m - step.c.m, left = s > 0 ? step.c.n - op->block : 0;
        const flag_view columns = flag_block(step.c, 0, left, step.c.m, step.c.n - left);
        step.c = flag_dense(places + top, FLAG_INT, step.c.m, 1);
        step.reversed = !op->reversed;
        error = flag_gpu_gather(device, &step);
        if (error == FLAG_SUCCESS)
            error = move(device, places, top, columns);
    }
    return error;
}
