/* OP_SYLVESTER in one launch, for a matrix or a batch, by the method of backend/sylvester.h.

   A block takes a tile, and keeps its sums in registers while it adds the products with the tiles
   above and left of it. It takes those from the farthest to the nearest, so most of the work is
   done before the wavefront arrives. It then substitutes in shared memory. */
#include <cfloat>

#include "cuda/batch/report.cuh"
#include "cuda/common/exponent.cuh"
#include "substitute.cuh"
#include "update.cuh"
#include "wavefront.cuh"

namespace flag::sylvester
{
namespace
{

/* A block takes the tiles beyond this distance at once, and the others in ever shorter stretches.
 */
constexpr int FAR = 16, RATIO = 4;

template <class T>
FLAG_DEVICE Real<T> larger_part(T x)
{
    const Real<T> larger = fmax(fabs(real(x)), fabs(imag(x)));
    return isnan(real(x)) | isnan(imag(x)) ? Real<T>(INFINITY) : larger;
}

template <class S>
struct Shared {
    using T = typename S::T;
    union {
        T buffers[S::STAGES][2][TileSums<S>::SLAB];
        T tile[S::SIZE * S::PITCH];
    };
    Triangles<S> triangles;
};

template <class S>
struct Solver {
    using T = typename S::T;
    using R = Real<T>;
    static constexpr int SIZE = S::SIZE;

    const flag_sylvester &e;
    const FLAG_Dim member;
    Wavefront front;
    R sign, unit = 1; /* a power of two that takes the elements of l and r to about 1 */

    FLAG_DEVICE Window<T> tile(const flag_view &v, int i, int j) const
    {
        Window<T> window = tile_of<S>(v, i, j);
        window.data += member * v.ms;
        return window;
    }

    FLAG_DEVICE R sign_of_r() const
    {
        return e.is_lyapunov ? 1 : sign;
    }

    /* Calls f(tile, is_lower) for this block's share of a view, or of its lower triangle. */
    template <class F>
    FLAG_DEVICE void for_share(const flag_view &v, bool is_lower, F f) const
    {
        const int m = pieces(v.m, SIZE), count = m * pieces(v.n, SIZE);
        for (int k = front.rank; k < count; k += front.blocks)
            if (!is_lower || k % m >= k / m)
                f(tile(v, k % m, k / m), is_lower && k % m == k / m);
    }

    FLAG_DEVICE R largest_element()
    {
        R largest = 0;
#pragma unroll 1
        for (int k = 0; k < (e.is_lyapunov ? 1 : 2); k++)
            for_share(k == 0 ? e.l : e.r, true, [&](const Window<T> &window, bool is_lower) {
                S::read(window, is_lower,
                        [&](int, int, T x) { largest = fmax(largest, larger_part(x)); });
            });
        return R(front.largest<S::WARPS>(largest));
    }

    /* The first row of l with a divisor of at most `least` units, or the number of rows. */
    FLAG_DEVICE int singular_row(R least)
    {
        int row = e.c.m;
        for (int k = front.rank; k < front.m * front.n; k += front.blocks) {
            const int top = k % front.m, left = k / front.m;
            const Window<T> l = tile(e.l, top, top), r = tile(e.r, left, left);
            const int i = min(int(threadIdx.x % SIZE), l.m - 1);
            const T of_l = conj_if(e.l.conj, l(i, i)) * unit;
#pragma unroll 8
            for (int line = 0; line < SIZE; line += S::THREADS / SIZE) {
                const int j = min(line + int(threadIdx.x / SIZE), r.m - 1);
                const T d = of_l + conj_if(e.r.conj, r(j, j)) * (sign_of_r() * unit);
                row = larger_part(d) <= least ? min(row, top * SIZE + i) : row;
            }
        }
        return e.c.m - int(front.largest<S::WARPS>(double(e.c.m - row)));
    }

    /* The tile at about this distance before tile k. A far one is the same for a whole group. */
    FLAG_DEVICE int before(int k, int distance) const
    {
        return max(0, (distance > 1 ? k - k % GROUP : k) - distance);
    }

    /* The products with the tiles at a distance above `near` and up to `far`: in the row; in the
       column, where a Hermitian X has them mirrored; and in the rest of the column. Returns false
       if one of them is stuck. */
    FLAG_DEVICE bool add_earlier(TileSums<S> &sums, int i, int j, int far, int near) const
    {
        enum { ROW, MIRRORED, COLUMN };
#pragma unroll 1
        for (int part = ROW; part <= COLUMN; part++) {
            const int own = part == ROW ? j : i;
            int first = far > FAR ? 0 : before(own, far), end = before(own, near);
            if (part == MIRRORED)
                end = e.is_lyapunov ? min(end, j + 1) : 0;
            if (part == COLUMN && e.is_lyapunov)
                first = max(first, j);
            if (first >= end)
                continue;
            if (!front.await(part == ROW ? i : end - 1, part == ROW ? end - 1 : j))
                return false;

            Strip<T> a = {tile(e.l, i, first), e.l.conj}, b;
            if (part == ROW) {
                a = {tile(e.c, i, first), false};
                b = {tile(e.r, j, first), e.r.conj};
            } else if (part == MIRRORED) {
                b = {tile(e.c, j, first), true, INT_MIN, (j - first) * SIZE};
            } else {
                const Window<T> x = tile(e.c, first, j);
                b = {{x.data, x.cs, x.rs, x.n, x.m}, false};
                b.from = e.is_lyapunov ? (j - first) * SIZE : INT_MIN;
            }
            sums.add(a, b, (end - first) * SIZE, part == ROW && sign_of_r() < 0);
        }
        return true;
    }

    /* Returns whether the tile is solved, and otherwise leaves c as it is. */
    FLAG_DEVICE bool solve_tile(int top, int left) const
    {
        Shared<S> &shared = shared_as<Shared<S>>();
        Triangles<S> &triangles = shared.triangles;
        const Strided<T, 1, S::PITCH> x = {shared.tile};
        const Window<T> c = tile(e.c, top, left);
        const bool is_half = e.is_lyapunov && top == left;

        triangles.load(triangles.L, tile(e.l, top, top), e.l.conj, 1, unit);
        triangles.load(triangles.R, tile(e.r, left, left), e.r.conj, sign_of_r(), unit);
        S::read(c, is_half, [&](int i, int j, T given) {
            given = is_half && i == j ? make<T>(real(given)) : conj_if(is_half && i < j, given);
            x(i, j) = c.holds(i, j) ? given * (e.is_lyapunov ? sign : 1) : T{};
        });
        if (top + left > 0) {
            TileSums<S> sums = {shared.buffers};
            __syncthreads();
            sums.for_each([&](T &sum, int i, int j) { sum = negated(x(i, j)); });
            __syncthreads();
            for (int far = FAR * RATIO; far > 0; far /= RATIO)
                if (!add_earlier(sums, top, left, far, far / RATIO))
                    return false;
            sums.for_each([&](T sum, int i, int j) { x(i, j) = negated(sum); });
        }
        if (!substitute(triangles, x, c.m, c.n, unit))
            return false;
        S::write(c, is_half, [&](int i, int j) {
            if (!is_half)
                return x(i, j);
            return i == j ? make<T>(real(x(i, j)))
                          : x(i, j) * R(0.5) + conj_if(true, x(j, i)) * R(0.5);
        });
        return true;
    }

    /* Returns the scale, or 0 if so many shrinkings do not keep X finite. */
    FLAG_DEVICE R solve(int most_shrinkings)
    {
        const R factor = R(flag_shrinking_factor(e.c.type));
        for (R scale = 1;; scale *= factor) {
            for (int i, j; front.take(i, j);)
                front.finish(i, j, solve_tile(i, j));
            if (front.end_pass<S::WARPS>())
                return scale;
            if (most_shrinkings-- == 0)
                return 0;
            for_share(e.c, e.is_lyapunov, [&](const Window<T> &c, bool is_lower) {
                S::write(c, is_lower, [&](int i, int j) { return c(i, j) * factor; });
            });
            front.meet();
        }
    }
};

/* Each equation has so many blocks, and with more than one, a Meeting of so many bytes. */
struct BlockGroups {
    int blocks;
    size_t bytes;
    char *meetings;
};

template <class S>
__global__ void __launch_bounds__(S::THREADS, S::RESIDENT)
    sylvester_kernel(const __grid_constant__ flag_op op, const __grid_constant__ flag_sylvester e,
                     const BlockGroups block_groups, const Report report)
{
    using R = Real<typename S::T>;
    constexpr R EPSILON = sizeof(R) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
    const FLAG_Dim member = blockIdx.x / block_groups.blocks;
    flag_scalar isgn = op.beta;
    isgn.stored = flag_member(isgn.stored, member);
    const double sign = value_of<double>(isgn);
    Solver<S> solver = {
        e, member,
        Wavefront(reinterpret_cast<Meeting *>(block_groups.meetings + member * block_groups.bytes),
                  pieces(e.c.m, S::SIZE), pieces(e.c.n, S::SIZE), e.is_lyapunov,
                  block_groups.blocks),
        R(sign)};
    R scale = 0;
    FLAG_Dim column = 0;
    const R largest = solver.largest_element();
    if (isfinite(largest) && fabs(sign) == 1.0) {
        solver.unit = Exponent<R>().with(largest).scale();
        const int row = solver.singular_row(EPSILON * (largest * solver.unit));
        if (row < e.c.m)
            column = flag_sylvester_column(&op, row);
        else
            scale = solver.solve(op.b.data != nullptr ? MOST_SHRINKINGS : 0);
    }
    if (solver.front.rank == 0 && threadIdx.x == 0) {
        if (op.b.data != nullptr)
            static_cast<R *>(op.b.data)[member * op.b.ms] = scale;
        report.member(member, scale > 0 ? FLAG_SUCCESS : FLAG_ERROR_SINGULAR, column);
    }
}

/* They waste no warps on a small member, and have the shorter wavefront while it leaves the GPU
   idle. */
bool takes_small_tiles(const flag_view &c)
{
    constexpr FLAG_Dim SMALL = 32, ONE_TILE = 64, MODERATE = 1024;
    const FLAG_Dim order = flag_max(c.m, c.n);
    return order <= SMALL || (!flag_type_is_complex(c.type) && order > ONE_TILE &&
                              order * flag_member_count(c) <= MODERATE);
}

template <class S>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const auto kernel = sylvester_kernel<S>;
    const flag_sylvester e = flag_sylvester_of(&op);
    const FLAG_Dim count = flag_member_count(e.c);
    const FLAG_Dim tiles = pieces(e.c.m, S::SIZE) * pieces(e.c.n, S::SIZE);

    int resident = 0;
    cudaError_t result = prepare(kernel, sizeof(Shared<S>), false);
    if (result == cudaSuccess && tiles > 1)
        result = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, S::THREADS,
                                                               sizeof(Shared<S>));
    BlockGroups block_groups = {
        int(flag_max(1, flag_min(tiles, resident * gpu->has.multiprocessors / count))),
        sizeof(Meeting) + pieces(tiles, 2) * 2 * sizeof(int), nullptr};
    if (result == cudaSuccess && block_groups.blocks > 1) {
        block_groups.meetings = static_cast<char *>(
            flag_gpu_allocate(device, MEMORY_SCRATCH, count * block_groups.bytes));
        if (block_groups.meetings == nullptr)
            return FLAG_ERROR_MEMORY;
        result = cudaMemsetAsync(block_groups.meetings, 0, count * block_groups.bytes, gpu->stream);
    }

    /* launch_grid allows a multiprocessor one block of a cooperative launch, and no more. */
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = block_groups.blocks > 1;
    const cudaLaunchConfig_t config = {dim3(count * block_groups.blocks),
                                       dim3(S::THREADS),
                                       sizeof(Shared<S>),
                                       gpu->stream,
                                       &attribute,
                                       1};
    if (result == cudaSuccess)
        result = cudaLaunchKernelEx(&config, kernel, op, e, block_groups, report_of(device, op));
    if (block_groups.meetings != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, block_groups.meetings);
    return flag_gpu_check(device, result);
}

} // namespace
} // namespace flag::sylvester

FLAG_Error flag_gpu_sylvester(flag_device *device, const flag_op *op)
{
    using namespace flag;
    using namespace flag::sylvester;
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return takes_small_tiles(op->c) ? launch<Shape<T, PANEL>>(device, *op)
                                        : launch<Shape<T, is_complex<T> ? 32 : 64>>(device, *op);
    });
}
