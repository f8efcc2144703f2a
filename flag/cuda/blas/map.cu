/* Kernels in which each element of the result has a thread to itself. Nothing is shared. */
#include "map.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256;
constexpr FLAG_Dim MOST_BLOCKS = 1 << 14;

template <class T>
struct RankOne {
    FLAG_DEVICE static void apply(const flag_op &op, Wide<T> alpha, Wide<T> beta, FLAG_Dim i,
                                  FLAG_Dim j)
    {
        const Wide<T> product = load<T>(op.a, i, 0) * load<T>(op.b, 0, j);
        store<T>(op.c, i, j,
                 blend(alpha, product, beta, load<T>(op.c, i, j), op.hermitian && i == j));
    }
};

/* x runs along the dimension in which c is contiguous: its rows if `flipped`. */
template <class T, template <class> class Rule>
__global__ void for_each_element(const flag_op op, bool flipped)
{
    if (std::is_same_v<Rule<T>, Map<T>> && op.b.data != nullptr &&
        element<int32_t>(op.b, 0, 0) != 0)
        return;
    const Wide<T> alpha = value_of<Wide<T>>(op.alpha);
    const Wide<T> beta = value_of<Wide<T>>(op.beta);
    const FLAG_Dim along = flipped ? op.c.n : op.c.m;
    const FLAG_Dim across = flipped ? op.c.m : op.c.n;
    for (FLAG_Dim y = blockIdx.y * blockDim.y + threadIdx.y; y < across;
         y += gridDim.y * blockDim.y) {
        for (FLAG_Dim x = blockIdx.x * blockDim.x + threadIdx.x; x < along;
             x += gridDim.x * blockDim.x) {
            const FLAG_Dim i = flipped ? y : x;
            const FLAG_Dim j = flipped ? x : y;
            if (flag_region_holds(op.region, i, j))
                Rule<T>::apply(op, alpha, beta, i, j);
        }
    }
}

/* A block is a few columns wide, so that a transposed input is read in whole sectors. */
template <class T, template <class> class Rule>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const bool flipped = op.c.m == 1 || (op.c.n > 1 && runs_along_rows(op.c));
    const FLAG_Dim along = flipped ? op.c.n : op.c.m;
    const FLAG_Dim across = flipped ? op.c.m : op.c.n;
    const dim3 threads = across < THREADS / WARP ? dim3(THREADS) : dim3(WARP, THREADS / WARP);
    const FLAG_Dim x = flag_min(pieces(along, threads.x), MOST_BLOCKS);
    const FLAG_Dim y = flag_min(pieces(across, threads.y), MOST_BLOCKS / x);
    return launch_kernel(device, for_each_element<T, Rule>, dim3(x, y), threads, op, flipped);
}

template <class T>
__global__ void square_root(const flag_view c, FLAG_Dim column, flag_failure *failure)
{
    take_root<T>(c, column, failure);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_map(flag_device *device, const flag_op *op)
{
    if (op->c.type == FLAG_INT)
        return launch<int32_t, Map>(device, *op);
    return with_type(op->c.type, [&](auto t) { return launch<decltype(t), Map>(device, *op); });
}

FLAG_Error flag_gpu_rank_one(flag_device *device, const flag_op *op)
{
    flag_op outer = *op;
    if (op->kind == OP_SYRK) {
        outer.b = flag_conj_if(op->hermitian, flag_transposed(op->a));
        outer.region = REGION_LOWER;
    }
    return with_type(op->c.type,
                     [&](auto t) { return launch<decltype(t), RankOne>(device, outer); });
}

FLAG_Error flag_gpu_sqrt(flag_device *device, const flag_op *op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, square_root<decltype(t)>, 1, 1, op->c, op->first_column,
                             gpu->failure);
    });
}
