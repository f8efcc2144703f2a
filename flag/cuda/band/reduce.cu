/* OP_NORM1 and OP_MAX_ABS of a band, as LAPACK's langb. Each block leaves in the workspace the
   largest value of the columns that it has folded, and the dense reduction takes the largest of
   those. */
#include "lines.cuh"

namespace flag
{
namespace
{

constexpr int MOST_BLOCKS = 4096;

/* A sum or a maximum of moduli, in which a NaN wins. */
template <bool SUMS>
struct Moduli {
    using Value = double;

    template <class W>
    FLAG_DEVICE static Value of(W x)
    {
        if (imag(x) == 0.0)
            return fabs(real(x));
        return isnan(real(x)) || isnan(imag(x)) ? nan("") : hypot(real(x), imag(x));
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return SUMS ? p + q : isnan(p) || p > q ? p : q;
    }
};

using Largest = Moduli<false>;

template <class T, class Rule>
__global__ void __launch_bounds__(FOLD_THREADS)
    largest_row(const flag_op op, int rows, double *partials)
{
    const auto take = [&](double &value, FLAG_Dim i, FLAG_Dim j) {
        value = Rule::merge(value, Rule::of(load<T>(op.a, i, j)));
    };
    double largest = 0.0;
    for (FLAG_Dim tile = blockIdx.x; tile < pieces(op.a.m, rows); tile += gridDim.x) {
        const double value = fold_rows<Rule>(op, tile * rows, rows, take);
        if (threadIdx.x < rows)
            largest = Largest::merge(largest, value);
    }
    largest = fold_threads<Largest>(largest);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = largest;
}

template <class T>
FLAG_Error reduce(flag_device *device, const flag_op &op)
{
    flag_op turned = op;
    turned.a = flag_transposed(op.a);
    turned.kl = op.ku;
    turned.ku = op.kl;
    const int rows = rows_per_tile(turned);
    const int blocks = flag_min(pieces(turned.a.m, rows), MOST_BLOCKS);

    /* The dense reduction has the start of the workspace. */
    double *partials = static_cast<double *>(flag_gpu_of(device)->workspace) +
                       GPU_WORKSPACE_BYTES / sizeof(double) - MOST_BLOCKS;
    const auto kernel =
        op.kind == OP_NORM1 ? largest_row<T, Moduli<true>> : largest_row<T, Largest>;
    const FLAG_Error error =
        launch_kernel(device, kernel, blocks, FOLD_THREADS, turned, rows, partials);

    flag_op last = {};
    last.kind = OP_MAX_ABS;
    last.a = flag_dense(partials, FLAG_DOUBLE, blocks, 1);
    last.c = op.c;
    return error == FLAG_SUCCESS ? flag_gpu_reduce(device, &last) : error;
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_band_reduce(flag_device *device, const flag_op *op)
{
    if (op->kind != OP_NORM1 && op->kind != OP_MAX_ABS) {
        device->fault = "the operation has no banded form";
        return FLAG_ERROR_BACKEND;
    }
    return with_type(op->a.type, [&](auto t) { return reduce<decltype(t)>(device, *op); });
}
