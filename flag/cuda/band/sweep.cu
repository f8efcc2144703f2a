/* Applying the factors of a batch of bands, a column of them at a time, as LAPACK's gbtrs and the
   BLAS's tbsv do. A block is one warp. A group of its lanes has one right-hand side of one member,
   and deals out the rows that a step reaches. It takes a stretch of columns into shared memory,
   with the rows that they reach. Barriers part the reads of a step from its writes, and those from
   the next step. */
#include <cuda_pipeline_primitives.h>

#include "cuda/common/divisor.cuh"
#include "cuda/common/exponent.cuh"
#include "cuda/common/launch.cuh"
#include "stretch.cuh"

namespace flag
{
namespace
{

constexpr int FEWEST_LANES = 4, FEWEST_STEPS = 2, MOST_STEPS = 128;

/* Of a block, when the device is full of them, and otherwise */
constexpr size_t CROWDED_BYTES = 12 << 10, MOST_BYTES = 48 << 10;

/* A group has `size` elements of shared memory: the columns, their pivots or taus, and the rows. */
struct Portion {
    int lanes, steps, size;
    Divisor by_height;
};

/* Column v of the factors from its diagonal element down, and the same rows c. */
template <class T>
struct Step {
    const flag_op &op;
    const T *v;
    T *c;
    int below, rank, lanes;

    FLAG_DEVICE T factor(int i) const
    {
        return conj_if(op.a.conj, v[i]);
    }

    /* v^T c or v^H c below the first row, in every lane. */
    FLAG_DEVICE T product(bool conjugate) const
    {
        T sum = {};
        for (int i = 1 + rank; i <= below; i += lanes)
            sum = plus_multiple(sum, conj_if(conjugate, factor(i)), c[i]);
        for (int distance = lanes / 2; distance > 0; distance /= 2)
            sum = sum + from_lane(sum, lane() ^ distance);
        return sum;
    }

    /* The first row becomes `first`, its old value goes to row `partner`, and the others lose x v.
     */
    FLAG_DEVICE void subtract(T x, T first, int partner) const
    {
        const T old = c[0];
        __syncwarp();
        if (rank == 0)
            c[0] = first;
        for (int i = 1 + rank; i <= below; i += lanes)
            c[i] = less_multiple(i == partner ? old : c[i], factor(i), x);
    }

    FLAG_DEVICE void eliminate(int partner) const
    {
        const T x = c[partner];
        subtract(x, x, partner);
    }

    FLAG_DEVICE void eliminate_transposed(int partner) const
    {
        const T x = c[0] - product(false);
        __syncwarp();
        if (rank == 0) {
            c[0] = c[partner];
            c[partner] = x;
        }
    }

    FLAG_DEVICE void substitute() const
    {
        const T x = op.unit_diagonal ? c[0] : divided(c[0], factor(0));
        subtract(x, x, 0);
    }

    FLAG_DEVICE void reflect(T tau) const
    {
        const T share = tau * (c[0] + product(true)), x = is_zero(tau) ? T{} : share;
        subtract(x, c[0] - x, 0);
    }

    /* With the step's pivot or tau. */
    FLAG_DEVICE void take(const T *b) const
    {
        if (op.kind == OP_TRSM) {
            substitute();
        } else if (op.kind == OP_REFLECT) {
            reflect(conj_if(op.b.conj == op.reversed, *b));
        } else {
            const int partner = max(0, min(*reinterpret_cast<const int32_t *>(b), below));
            op.reversed ? eliminate_transposed(partner) : eliminate(partner);
        }
        __syncwarp();
    }
};

template <class T>
FLAG_DEVICE void fetch(T *to, const flag_view &v, FLAG_Dim i, FLAG_Dim j)
{
    __pipeline_memcpy_async(to, &element<T>(v, i, j), sizeof(T));
}

/* Groups beyond the last system go through the same steps, with no data. */
template <class T>
__global__ void __launch_bounds__(WARP)
    sweep_kernel(const __grid_constant__ flag_op op, const Portion stretch)
{
    const int lanes = stretch.lanes, rank = lane() & (lanes - 1), height = op.kl + 1;
    const FLAG_Dim system = FLAG_Dim(blockIdx.x) * (WARP / lanes) + lane() / lanes;
    const FLAG_Dim k = system / op.c.n, column = system - k * op.c.n;
    const flag_view a = flag_member(op.a, k), b = flag_member(op.b, k), c = flag_member(op.c, k);
    const int first = k < op.c.count ? rank : INT_MAX;
    T *const columns = &shared_as<T>() + lane() / lanes * stretch.size;
    T *const pivots = columns + stretch.steps * height, *const rows = pivots + stretch.steps;

    for (FLAG_Dim done = 0; done < a.n; done += stretch.steps) {
        const int steps = flag_min(stretch.steps, a.n - done);
        const FLAG_Dim left = op.reversed ? a.n - done - steps : done;
        const int reach = flag_min(steps + op.kl, a.m - left);
        for (int e = first; e < steps * height; e += lanes)
            if (const int s = stretch.by_height.into(e), i = s + e - s * height; i < reach)
                fetch(columns + e, a, left + i, left + s);
        for (int s = first; s < steps && op.kind == OP_REFLECT; s += lanes)
            fetch(pivots + s, b, left + s, 0);
        for (int s = first; s < steps && op.kind == OP_ELIMINATE; s += lanes)
            fetch(reinterpret_cast<int32_t *>(pivots + s), b, left + s, 0);
        for (int i = first; i < reach; i += lanes)
            fetch(rows + i, c, left + i, column);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncwarp();

        for (int t = 0; t < steps; t++) {
            const int s = op.reversed ? steps - 1 - t : t, below = min(height, reach - s) - 1;
            Step<T>{op, columns + s * height, rows + s, below, rank, lanes}.take(pivots + s);
        }
        for (int i = first; i < reach; i += lanes)
            element<T>(c, left + i, column) = rows[i];
        __syncwarp();
    }
}

/* The steps whose columns, pivots and rows fit in so many elements. */
FLAG_Dim steps_in(FLAG_Dim elements, FLAG_Dim kl)
{
    return (elements - kl - 1) / (kl + 3);
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_band_sweep_fits(const flag_op *op)
{
    return steps_in(MOST_BYTES / flag_type_size(op->c.type), op->kl + op->ku) >= FEWEST_STEPS;
}

FLAG_Error flag_gpu_band_sweep(flag_device *device, const flag_op *op)
{
    const flag_op sweep = as_lower_sweep(*op);
    const FLAG_Dim systems = op->c.count * op->c.n, element = flag_type_size(op->c.type);
    const FLAG_Dim at_once =
        flag_gpu_of(device)->has.multiprocessors * (PORTABLE_SHARED_BYTES / CROWDED_BYTES);
    int lanes = FEWEST_LANES;
    while (lanes < WARP && (lanes < sweep.kl || systems * lanes < at_once * WARP))
        lanes *= 2;
    const int groups = WARP / lanes;
    const FLAG_Dim room = (systems > at_once / 2 ? CROWDED_BYTES : MOST_BYTES) / element / groups;
    const int steps =
        flag_min(flag_max(steps_in(room, sweep.kl), FEWEST_STEPS), flag_min(MOST_STEPS, op->a.n));
    const Portion stretch = {lanes, steps, int(steps * (sweep.kl + 3) + sweep.kl) | 1,
                             Divisor(sweep.kl + 1)};
    const Grid grid = {pieces(systems, groups), WARP, size_t(groups * stretch.size * element), 0,
                       true};
    return with_type(op->c.type, [&](auto t) {
        return launch_grid(device, sweep_kernel<decltype(t)>, grid, sweep, stretch);
    });
}
