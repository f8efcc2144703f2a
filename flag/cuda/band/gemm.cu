/* The product of a band and a dense matrix: the BLAS's gbmv for each column. A block sums a tile of
   rows, for a few columns of c at a time, so that each element of the band serves them all. */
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

template <class T, int COLUMNS>
__global__ void __launch_bounds__(FOLD_THREADS) multiply(const flag_op op, int rows)
{
    using W = Wide<T>;
    using Rule = Sums<W, COLUMNS>;
    const W alpha = value_of<W>(op.alpha), beta = value_of<W>(op.beta);
    const FLAG_Dim groups = pieces(op.c.n, COLUMNS), tiles = pieces(op.c.m, rows) * groups;
    for (FLAG_Dim tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const FLAG_Dim top = tile / groups * rows, left = tile % groups * COLUMNS;
        const auto take = [&](typename Rule::Value &sums, FLAG_Dim i, FLAG_Dim p) {
            const W a = load<T>(op.a, i, p);
            for (int k = 0; k < COLUMNS; k++)
                sums.of[k] = sums.of[k] + a * load<T>(op.b, p, flag_min(left + k, op.c.n - 1));
        };
        const typename Rule::Value sums = fold_rows<Rule>(op, top, rows, take);

        const FLAG_Dim i = top + threadIdx.x;
        for (int k = 0; k < COLUMNS; k++)
            if (threadIdx.x < rows && i < op.c.m && left + k < op.c.n)
                store<T>(op.c, i, left + k,
                         blend(alpha, sums.of[k], beta, load<T>(op.c, i, left + k), false));
    }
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
        return op->c.n == 1 ? launch<T, 1>(device, *op) : launch<T, MOST_COLUMNS>(device, *op);
    });
}
