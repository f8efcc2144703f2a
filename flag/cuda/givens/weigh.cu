/* OP_WEIGH_ROWS, with a job of jobs.cuh for each column of the triangle. */
#include "cuda/batch/jobs.cuh"
#include "cuda/batch/scalars.cuh"

namespace flag
{
namespace
{

/* The squares are summed at three scales, of which one is in range. */
template <class T>
struct Weights {
    using R = Real<T>;
    using Scale = Rescaling<T>;

    struct Value {
        R plain, up, down;
    };

    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return {p.plain + q.plain, p.up + q.up, p.down + q.down};
    }
    FLAG_DEVICE static Value part(const flag_op &op, FLAG_Dim j, int share, int sharers)
    {
        Value sum = {};
#pragma unroll 8
        for (FLAG_Dim i = share; i <= j; i += sharers) {
            const T x = element<T>(op.a, i, j);
            sum = merge(sum, {square(x), square(x * Scale::UP), square(x * Scale::DOWN)});
        }
        return sum;
    }
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim j, Value sum)
    {
        const Scale scale(sum.plain);
        const R squares = scale.factor > 1 ? sum.up : scale.factor < 1 ? sum.down : sum.plain;
        const R norm = sqrt(squares) * scale.undo;
        for (FLAG_Dim l = 0; l < op.c.n; l++)
            element<T>(op.c, j, l) = element<T>(op.c, j, l) * norm * R(op.alpha.re);
    }
};

} // namespace
} // namespace flag

/* Eight columns to a block fill the sectors of either layout. */
FLAG_Error flag_gpu_weigh_rows(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) {
        return launch_jobs<Weights<decltype(t)>>(device, *op, op->c.m, op->c.m, FOLD_THREADS / 8);
    });
}
