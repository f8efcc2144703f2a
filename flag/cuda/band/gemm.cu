/* The product of a band and a dense matrix: the BLAS's gbmv for each column. A block sums a tile of
   rows, for a few columns of c at a time, so that each element of the band serves them all. In
   a batch, whose members may be far smaller than a tile, a thread sums one element of c. */
#include "cuda/batch/box.cuh"
#include "lines.cuh"

namespace flag
{
namespace
{

constexpr int MOST_COLUMNS = 4;
constexpr FLAG_Dim MOST_BLOCKS = 1 << 16;

template <class W, int COLUMNS>
struct Sums {
    struct Value {
        W of[COLUMNS];
    };

    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        for (int k = 0; k < COLUMNS; k++)
            p.of[k] = p.of[k] + q.of[k];
        return p;
    }
};

template <class T>
FLAG_DEVICE T entry(const flag_view &v, FLAG_Dim i, FLAG_Dim j)
{
    return conj_if(v.conj, element<T>(v, i, j));
}

template <class T, int COLUMNS>
__global__ void __launch_bounds__(FOLD_THREADS) multiply(const flag_op op, int rows)
{
    using Rule = Sums<T, COLUMNS>;
    const T alpha = value_of<T>(op.alpha), beta = value_of<T>(op.beta);
    const FLAG_Dim groups = pieces(op.c.n, COLUMNS), tiles = pieces(op.c.m, rows) * groups;
    for (FLAG_Dim tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const FLAG_Dim top = tile / groups * rows, left = tile % groups * COLUMNS;
        const auto take = [&](typename Rule::Value &sums, FLAG_Dim i, FLAG_Dim p) {
            const T a = entry<T>(op.a, i, p);
            for (int k = 0; k < COLUMNS; k++)
                sums.of[k] = sums.of[k] + a * entry<T>(op.b, p, flag_min(left + k, op.c.n - 1));
        };
        const typename Rule::Value sums = fold_rows<Rule>(op, top, rows, take);

        const FLAG_Dim i = top + threadIdx.x;
        for (int k = 0; k < COLUMNS; k++)
            if (threadIdx.x < rows && i < op.c.m && left + k < op.c.n)
                element<T>(op.c, i, left + k) =
                    blend(alpha, sums.of[k], beta, element<T>(op.c, i, left + k), false);
    }
}

template <class T>
__global__ void __launch_bounds__(BOX_THREADS)
    multiply_members(const __grid_constant__ flag_op all, const __grid_constant__ Boxes boxes)
{
    const Path<1> path(boxes, Box(boxes), boxes.of_c);
    if (!path.has(0))
        return;
    const flag_op op = flag_member_op(&all, path.k);
    const FLAG_Dim i = path.i, j = path.j;
    const flag_span own = flag_band_span(op.a.n, op.ku, op.kl, i);
    T sum = {};
#pragma unroll 4
    for (FLAG_Dim p = own.first; p < own.end; p++)
        sum = plus_multiple(sum, entry<T>(op.a, i, p), entry<T>(op.b, p, j));
    T &c = element<T>(op.c, i, j);
    c = blend(value_of<T>(op.alpha), sum, value_of<T>(op.beta), c, false);
}

template <class T>
FLAG_Error launch_on_batch(flag_device *device, const flag_op &op)
{
    flag_op result = {};
    result.c = op.c;
    const Boxes boxes = boxes_for(result, 1);
    return launch_kernel(device, multiply_members<T>, boxes.count(), boxes.threads(), op, boxes);
}

template <class T, int COLUMNS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const int rows = rows_per_tile(op);
    const int blocks = flag_min(pieces(op.c.m, rows) * pieces(op.c.n, COLUMNS), MOST_BLOCKS);
    return launch_kernel(device, multiply<T, COLUMNS>, blocks, FOLD_THREADS, op, rows);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_band_gemm(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        if (flag_is_batch(op->c))
            return launch_on_batch<T>(device, *op);
        return op->c.n == 1 ? launch<T, 1>(device, *op) : launch<T, MOST_COLUMNS>(device, *op);
    });
}
