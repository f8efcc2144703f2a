/* LAPACK's geqr2 for any shape in one launch, straight from global memory. It is much slower than
   the fused panel, and serves where that does not: for more rows than fit in registers, and for
   work that a flag on the device may call off.

   Each thread keeps to its own rows throughout. A reflector meets the columns in groups, the first
   of which starts at its own. The blocks exchange their sums once for each group. */
#include "cuda/common/launch.cuh"
#include "cuda/common/reflector.cuh"
#include "cuda/panel/exchange.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 512, WARPS = THREADS / WARP, GROUP = QR_SWEEP_WIDTH;

/* A box holds a group's products with the reflector's tail, and then its row beside the head. */
static_assert(2 * GROUP * sizeof(Z) <= sizeof(Box::parts));

struct Shared {
    Box sums[WARPS], own, total;
    GridExchange::Memory exchange;
};

template <class T>
class Sweep
{
    using W = Wide<T>;

    const flag_view &a;
    Shared &shared = shared_as<Shared>();
    GridExchange exchange;
    const FLAG_Dim first_row = blockIdx.x * THREADS + threadIdx.x, apart = gridDim.x * THREADS;

    FLAG_DEVICE FLAG_Dim first_row_from(FLAG_Dim i) const
    {
        return first_row >= i ? first_row : first_row + pieces(i - first_row, apart) * apart;
    }

    /* The sum of the warps' boxes over the whole grid. */
    FLAG_DEVICE Box &add_up()
    {
        const auto add = [](Box &sum, const Box *boxes, int count) {
            double part = 0.0;
            for (int k = 0; k < count; k++)
                part += boxes[k].parts[lane()];
            sum.parts[lane()] = part;
            __syncwarp();
        };
        __syncthreads();
        if (warp() == 0) {
            add(shared.own, shared.sums, WARPS);
            exchange.post<WARP>(blockIdx.x, shared.own, 1);
        }
        const Box *boxes = exchange.await<WARP>(gridDim.x);
        if (warp() == 0)
            add(shared.total, boxes, gridDim.x);
        __syncthreads();
        return shared.total;
    }

    /* For column j, scaled by 2^exponent, and the group from column `left`. */
    FLAG_DEVICE Box &project(FLAG_Dim j, int exponent, FLAG_Dim left)
    {
        const int width = flag_min(GROUP, a.n - left);
        W sums[GROUP] = {};
        for (FLAG_Dim i = first_row_from(j + 1); i < a.m; i += apart) {
            const W x = raised(widen(element<T>(a, i, j)), exponent);
            T row[GROUP];
#pragma unroll
            for (int k = 0; k < GROUP; k++)
                row[k] = k < width ? element<T>(a, i, left + k) : T{};
#pragma unroll
            for (int k = 0; k < GROUP; k++)
                sums[k] = plus_dot(sums[k], x, k == 0 && left == j ? x : widen(row[k]));
        }

        Box &box = shared.sums[warp()];
        box.parts[lane()] = 0.0;
        __syncwarp();
#pragma unroll
        for (int k = 0; k < GROUP; k++)
            if (const W sum = warp_sum(sums[k]); lane() == 0)
                box.at<W>(k) = sum;
        for (int k = 0; k < width && first_row_from(j) == j; k++)
            box.at<W>(GROUP + k) = widen(element<T>(a, j, left + k));
        return add_up();
    }

    /* Column j itself is left for later, unless this is the last group. */
    FLAG_DEVICE void apply(FLAG_Dim j, int exponent, const Reflector<W> &h, FLAG_Dim left,
                           Box &total)
    {
        const int start = left == j, width = flag_min(GROUP, a.n - left);
        W factors[GROUP];
#pragma unroll
        for (int k = 0; k < GROUP; k++)
            factors[k] = h.scale * h.share_of(total.at<W>(GROUP + k), total.at<W>(k));
        for (FLAG_Dim i = first_row_from(j); i < a.m; i += apart) {
            const W x = i == j ? h.head : raised(widen(element<T>(a, i, j)), exponent);
            T row[GROUP];
#pragma unroll
            for (int k = 0; k < GROUP; k++)
                row[k] = k >= start && k < width ? element<T>(a, i, left + k) : T{};
#pragma unroll
            for (int k = 0; k < GROUP; k++)
                if (k >= start && k < width)
                    store<T>(a, i, left + k, less_multiple(widen(row[k]), x, factors[k]));
            if (left + GROUP >= a.n)
                store<T>(a, i, j, i == j ? make<W>(raised(h.beta, -exponent)) : x * h.scale);
        }
    }

public:
    FLAG_DEVICE Sweep(const flag_view &a, void *workspace)
        : a(a), exchange(shared.exchange, workspace)
    {
    }

    FLAG_DEVICE void run(const flag_view &tau)
    {
        int exponent = 0;
        for (FLAG_Dim j = 0; j < tau.m; j++) {
            Reflector<W> h;
            for (FLAG_Dim left = j; left < a.n;) {
                const int guess = exponent;
                Box &total = project(j, exponent, left);
                if (left == j) {
                    const W alpha = raised(total.at<W>(GROUP), exponent);
                    const double squares = real(total.at<W>(0));
                    h = Reflector<W>(alpha, squares);
                    exponent = better_exponent<T>(exponent, square(alpha) + squares, true);
                }
                if (exponent == guess) {
                    apply(j, exponent, h, left, total);
                    left += GROUP;
                }
            }
            if (first_row == 0)
                store<T>(tau, j, 0, h.tau);
        }
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    sweep_kernel(const __grid_constant__ flag_op op, void *workspace)
{
    if (op.b.data == nullptr || element<int32_t>(op.b, 0, 0) == 0)
        Sweep<T>(op.c, workspace).run(op.a);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_qr_sweep(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim blocks = flag_min(pieces(op->c.m, THREADS),
                                     min(gpu->has.multiprocessors, GridExchange::MOST_BLOCKS));
    const Grid grid = {blocks, THREADS, sizeof(Shared), blocks * GridExchange::BYTES_PER_SLOT};
    return with_type(op->c.type, [&](auto t) {
        return launch_grid(device, sweep_kernel<decltype(t)>, grid, *op, gpu->workspace);
    });
}
