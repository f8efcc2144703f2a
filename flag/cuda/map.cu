/* Kernels in which each element of the result has a thread to itself. Nothing is shared. */
#include "kernel.cuh"
#include "random.h"

namespace flag
{
namespace
{

constexpr int THREADS = 256;
constexpr FLAG_Dim MOST_BLOCKS = 1 << 14;

template <class T>
struct Map {
    using W = Wide<T>;

    FLAG_DEVICE static W updated(const flag_op &op, W alpha, FLAG_Dim i, FLAG_Dim j)
    {
        switch (op.kind) {
        case OP_FILL:
            return alpha;
        case OP_AXPY:
            return load<T>(op.c, i, j) + scaled(alpha, load<T>(op.a, i, j));
        case OP_SCALE:
            return is_zero(alpha) ? W{} : scaled(alpha, load<T>(op.c, i, j));
        case OP_DIVIDE:
            return op.pivoting && is_zero(alpha) ? load<T>(op.c, i, j)
                                                 : load<T>(op.c, i, j) / alpha;
        case OP_SCALE_ROWS:
            return scaled(load<T>(op.a, i, 0), load<T>(op.c, i, j));
        case OP_SIGN_ROWS:
            return scaled(alpha * copysign(1.0, real(load<T>(op.a, i, 0))), load<T>(op.c, i, j));
        case OP_UNIT_LOWER:
            return i > j ? load<T>(op.a, i, j) : make<W>(i == j);
        case OP_COUNT:
            return load<T>(op.c, i, j) + alpha * double(i + 1);
        case OP_SHIFT:
            return load<T>(op.c, i, j) + alpha;
        case OP_REAL_PART:
            return make<W>(real(load<T>(op.c, i, j)));
        case OP_RANDOM:
            return make<W>(flag_random_part(op.seed, op.c, i, j, 0),
                           flag_random_part(op.seed, op.c, i, j, 1));
        default:
            return load<T>(op.a, i, j);
        }
    }

    /* Plain copies skip the wide type, and so keep every NaN as it is. */
    FLAG_DEVICE static void apply(const flag_op &op, W alpha, W, FLAG_Dim i, FLAG_Dim j)
    {
        T &c = element<T>(op.c, i, j);
        if (op.kind == OP_SWAP) {
            const T held = c;
            c = element<T>(op.a, i, j);
            element<T>(op.a, i, j) = held;
        } else if (op.kind == OP_COPY && !op.a.conj) {
            c = element<T>(op.a, i, j);
        } else if (op.kind != OP_AXPY || !is_zero(alpha)) {
            c = narrow<T>(updated(op, alpha, i, j));
        }
    }
};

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
    if (flag_is_elementwise(op.kind) && op.b.data != nullptr && element<int32_t>(op.b, 0, 0) != 0)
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
    const double pivot = real(load<T>(c, 0, 0));
    if (pivot > 0.0)
        store<T>(c, 0, 0, make<Wide<T>>(sqrt(pivot)));
    else
        record(failure, FLAG_ERROR_NOT_POSITIVE_DEFINITE, column + 1);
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
