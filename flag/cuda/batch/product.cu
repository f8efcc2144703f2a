/* GEMM, SYMM, SYRK and SYR2K of members. A block owns a tile of one member's result, in registers,
   and takes the factors through shared memory a slice at a time, with a barrier before and after
   each use. A thin product has a thread for each element instead.

   Both know OP_GEMM and OP_SYMM, over a region of c. The rank updates are one or two of the first.
 */
#include "each.cuh"

namespace flag
{
namespace
{

constexpr int SIDE = 32, SLICE = 16, ACROSS = 8, OWNED = SIDE / ACROSS, THREADS = ACROSS * ACROSS;

template <class T>
struct Terms {
    using W = Wide<T>;

    FLAG_DEVICE static W left(const flag_op &op, FLAG_Dim i, FLAG_Dim k)
    {
        if (op.kind != OP_SYMM || i > k)
            return load<T>(op.a, i, k);
        const W mirrored = conj_if(op.hermitian, load<T>(op.a, k, i));
        return op.hermitian && i == k ? make<W>(real(mirrored)) : mirrored;
    }

    /* The sums are kept negated, which is what a fused step gives. */
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim i, FLAG_Dim j, W negative)
    {
        const bool is_real = op.hermitian && op.kind != OP_SYMM && i == j;
        store<T>(op.c, i, j,
                 blend(value_of<W>(op.alpha), W{} - negative, value_of<W>(op.beta),
                       load<T>(op.c, i, j), is_real));
    }

    FLAG_DEVICE static void apply(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        W sum = {};
        for (FLAG_Dim k = 0; k < op.a.n; k++)
            sum = less_multiple(sum, left(op, i, k), load<T>(op.b, k, j));
        finish(op, i, j, sum);
    }
};

/* slice[k][i] := at(i, k), or zero beyond `rows` and `depth`, read in the order of the memory. */
template <class W, class F>
FLAG_DEVICE void fetch(W (&slice)[SLICE][SIDE + 1], bool along_depth, int rows, int depth, F at)
{
    for (int e = threadIdx.x; e < SIDE * SLICE; e += THREADS) {
        const int i = along_depth ? e / SLICE : e % SIDE, k = along_depth ? e % SLICE : e / SIDE;
        slice[k][i] = i < rows && k < depth ? at(i, k) : W{};
    }
}

template <class T>
__global__ void __launch_bounds__(THREADS) tile_kernel(const flag_op batch, int down, int tiles)
{
    using W = Wide<T>;
    __shared__ W a[SLICE][SIDE + 1], b[SLICE][SIDE + 1];
    const flag_op op = flag_member_op(&batch, blockIdx.x / tiles);
    const int top = blockIdx.x % tiles % down * SIDE, left = blockIdx.x % tiles / down * SIDE;
    if (op.region == REGION_LOWER && top < left)
        return;

    const int x = threadIdx.x % ACROSS, y = threadIdx.x / ACROSS;
    W sums[OWNED][OWNED] = {};
    for (int first = 0; first < op.a.n; first += SLICE) {
        fetch(a, runs_along_rows(op.a), op.c.m - top, op.a.n - first,
              [&](int i, int k) { return Terms<T>::left(op, top + i, first + k); });
        fetch(b, !runs_along_rows(op.b), op.c.n - left, op.a.n - first,
              [&](int j, int k) { return load<T>(op.b, first + k, left + j); });
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < SLICE; k++)
#pragma unroll
            for (int e = 0; e < OWNED * OWNED; e++)
                sums[e % OWNED][e / OWNED] =
                    less_multiple(sums[e % OWNED][e / OWNED], a[k][x + e % OWNED * ACROSS],
                                  b[k][y + e / OWNED * ACROSS]);
        __syncthreads();
    }
#pragma unroll
    for (int e = 0; e < OWNED * OWNED; e++) {
        const int i = top + x + e % OWNED * ACROSS, j = left + y + e / OWNED * ACROSS;
        if (i < op.c.m && j < op.c.n && flag_region_holds(op.region, i, j))
            Terms<T>::finish(op, i, j, sums[e % OWNED][e / OWNED]);
    }
}

FLAG_Error multiply(flag_device *device, const flag_op &op)
{
    const bool is_thin = flag_min(flag_min(op.c.m, op.c.n), op.a.n) < ACROSS;
    const int down = pieces(op.c.m, SIDE), tiles = down * pieces(op.c.n, SIDE);
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        return is_thin ? launch_each<Terms<T>>(device, op, op.c.m)
                       : launch_kernel(device, tile_kernel<T>, tiles * op.c.count, THREADS, op,
                                       down, tiles);
    });
}

/* The lower triangle of c := alpha x y' + beta c */
FLAG_Error update(flag_device *device, flag_op op, flag_view x, flag_view y)
{
    op.kind = OP_GEMM;
    op.a = x;
    op.b = flag_conj_if(op.hermitian, flag_transposed(y));
    op.region = REGION_LOWER;
    return multiply(device, op);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_batch_product(flag_device *device, const flag_op *op)
{
    if (op->kind == OP_SYRK)
        return update(device, *op, op->a, op->a);
    if (op->kind == OP_GEMMT)
        return update(device, *op, op->a, flag_transposed(op->b));
    if (op->kind != OP_SYR2K)
        return multiply(device, *op);

    flag_op mirrored = *op;
    mirrored.alpha.im = op->hermitian ? -op->alpha.im : op->alpha.im;
    mirrored.alpha.stored = flag_conj_if(op->hermitian, op->alpha.stored);
    mirrored.beta = flag_value(1.0);
    const FLAG_Error error = update(device, *op, op->a, op->b);
    return error == FLAG_SUCCESS ? update(device, mirrored, op->b, op->a) : error;
}
