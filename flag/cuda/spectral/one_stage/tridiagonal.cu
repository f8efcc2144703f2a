/* The reduction to tridiagonal form on chip, with one exchange for each column.

   A block group holds both triangles, as layout.cuh says, so the product of a vector with a column
   needs no other block. A step has two phases, each of which ends in a barrier.

   1. The tiles take the update of the step before. In the same pass they multiply with the tail x
   of the pivot column, whose reflector is not known yet: z = A x.
   2. Each block sends its elements of z and of the next column a to all others. Meanwhile it makes
      the reflector, for which v = e + scale x, and so A v = a + scale z. A thread for each row then
      leaves the vectors of the update in shared memory. */
#include "cuda/spectral/kernels.h"
#include "launch.cuh"
#include "mail.cuh"
#include "reductions.h"
#include "tile.cuh"

namespace flag::one_stage
{
namespace
{

template <class S>
struct alignas(16) Memory {
    using T = typename S::T;

    /* With y = tau A v and a real beta, the update subtracts v y^H + (y + beta v) v^H. */
    Pair<T> v_and_y[S::ROWS];
    BlockSum<Real<T>, S::IS_BLOCK_GROUP ? S::WARPS : S::R> beta;

    T a_less_y[S::ROWS], pivot_column[S::ROWS];
    BlockSum<Real<T>, S::ROWS / S::TILE_ROWS> squares;
    ColumnResults<S> results; /* the conjugates of z and a */
    int exponents[MOST_WARPS];
};

template <class S>
struct Steps {
    using T = typename S::T;
    using Re = Real<T>;

    const Job &job;
    const int n = job.a.m;
    const Place<S> place = {job.layout};
    Memory<S> &shared = shared_as<Memory<S>>();
    Mail<T> &mail = *reinterpret_cast<Mail<T> *>(job.mail + place.member * job.mail_bytes);
    Tile<S> tile = {place, reinterpret_cast<T *>(&shared + 1)};
    Re unit; /* which undoes the scaling */

    FLAG_DEVICE explicit Steps(const Job &job) : job(job)
    {
    }

    FLAG_DEVICE T given(int i, int j) const
    {
        if (i >= n || j >= n)
            return T{};
        const T x = place.element_of(job.a, max(i, j), min(i, j));
        return i == j ? make<T>(real(x)) : conj_if(i < j, x);
    }

    FLAG_DEVICE void load()
    {
        Exponent<T> largest;
        tile.each_element([&](T &x, int i, int j) { largest.with(x = given(i, j)); });
        for (int i = threadIdx.x; i < S::ROWS; i += blockDim.x) {
            shared.v_and_y[i] = {};
            shared.a_less_y[i] = given(i, 0);
        }
        if (threadIdx.x == 0) {
            shared.squares = {};
            shared.beta = {};
        }

        const Re scale = scale_for(mail.largest(place, largest, shared.exponents));
        unit = 1 / scale;
        tile.each_element([&](T &x, int, int) { x = x * scale; });
        for (int i = threadIdx.x; i < n; i += blockDim.x)
            shared.a_less_y[i] = shared.a_less_y[i] * scale;
    }

    /* The first group also keeps the pivot column for the next phase. */
    FLAG_DEVICE void update_and_multiply(int j)
    {
        if (place.group > 0 && !tile.reaches(j))
            return;
        const Re beta = shared.beta.total(place.vector_warps());
        const T lead = conj_if(true, shared.v_and_y[j].second) + make<T>(beta);
        T v[S::R], w[S::R], x[S::R];
#pragma unroll
        for (int r = 0; r < S::R; r++) {
            const Pair<T> own = shared.v_and_y[place.row(r)];
            v[r] = own.first;
            w[r] = own.second + v[r] * beta;
            x[r] = less_multiple(shared.a_less_y[place.row(r)], v[r], lead);
        }
#pragma unroll
        for (int r = 0; r < S::R; r++) {
            if (place.group == 0)
                shared.pivot_column[place.row(r)] = x[r];
            x[r] = place.row(r) > j + 1 ? x[r] : T{};
        }
        if (place.group == 0)
            shared.squares.add(place.row_warp, tree_sum<S::R>([&](int r) { return square(x[r]); }));

        const auto updated = [&](T a, int r, auto start, int c) {
            const Pair<T> theirs = shared.v_and_y[start.column + c];
            return less_product(less_product(a, v[r], theirs.second), w[r], theirs.first);
        };
        tile.update_and_multiply(j, updated, x, j + 1, shared.results);
    }

    /* z and a for column l of the block */
    FLAG_DEVICE Pair<T> results(int l) const
    {
        return {conj_if(true, shared.results.sum(place, l)), conj_if(true, shared.results.row[l])};
    }

    FLAG_DEVICE bool is_left(int l, int j) const
    {
        return l < job.layout.columns && place.column(l) > j && place.column(l) < n;
    }

    FLAG_DEVICE Reflector<T> reflector(int j) const
    {
        return reflector_of(shared.pivot_column[j + 1], shared.squares.total(place.row_warps()));
    }

    /* The block that has column i stores row i, by its last threads, which have the least to do. */
    FLAG_DEVICE void store_reflector(int j) const
    {
        const int l = job.layout.threads - 1 - place.thread, i = place.column(l);
        if (!is_left(l, j))
            return;
        const Reflector<T> h = reflector(j);
        place.element_of(job.a, i, j) =
            i > j + 1 ? shared.pivot_column[i] * h.scale : make<T>(h.beta * unit);
        if (i == j + 1) {
            place.element_of(job.a, j, j) = make<T>(real(shared.pivot_column[j]) * unit);
            place.element_of(job.tu, j, 0) = h.tau;
        }
    }

    FLAG_DEVICE void exchange_and_reflect(int j) const
    {
        Pair<T> z_and_a[S::ROWS_PER_THREAD] = {};
        if (is_left(place.thread, j)) {
            z_and_a[0] = results(place.thread);
            if (!place.is_alone())
                mail.publish(j, place.column(place.thread), z_and_a[0]);
        }
        store_reflector(j);
        if (place.warp >= place.vector_warps())
            return;
        const Reflector<T> h = reflector(j);
        if (!place.is_alone())
            mail.gather(z_and_a, j, j + 1, n, [&](int k) { return place.vector_row(k); });

        Re dot = 0;
#pragma unroll
        for (int k = 0; k < S::ROWS_PER_THREAD; k++) {
            const int i = place.vector_row(k);
            if (k > 0 && i >= place.rows())
                break;
            const auto [z, a] = z_and_a[k];
            const T scaled = shared.pivot_column[i] * h.scale;
            const T v = i > j + 1 ? scaled : make<T>(i == j + 1);
            const T Av = plus_multiple(a, h.scale, z), y = h.tau * Av;
            dot += real(plus_dot(T{}, v, Av));
            shared.v_and_y[i] = {v, y};
            shared.a_less_y[i] = a - y;
        }
        shared.beta.add(place.warp, -square(h.tau) * dot);
    }

    FLAG_DEVICE void store_rest()
    {
        tile.each_element([&](T &x, int i, int j) {
            if (j >= job.steps && j <= i && i < n)
                place.element_of(job.a, i, j) = (i == j ? make<T>(real(x)) : x) * unit;
        });
    }
};

/* A block whose columns are done ends, since no other waits for it any more. */
template <class S>
__global__ void __launch_bounds__(S::THREADS, S::BLOCKS_PER_MULTIPROCESSOR)
    tridiagonalize(const __grid_constant__ Job job)
{
    Steps<S> steps(job);
    steps.load();
    const int last = min(steps.place.end_of_columns(steps.n) - 1, job.steps);
    for (int j = 0;; j++) {
        __syncthreads();
        steps.update_and_multiply(j);
        if (j == last)
            return steps.store_rest();
        __syncthreads();
        steps.exchange_and_reflect(j);
    }
}

struct Tridiagonal {
    template <class S>
    static Kernel kernel(S)
    {
        return tridiagonalize<S>;
    }

    template <class S>
    using Shared = Memory<S>;

    template <class T>
    static int mail_bytes(const Layout &)
    {
        return sizeof(Mail<T>);
    }
};

flag_view with_both_reversed(flag_view v)
{
    return flag_transposed(with_rows_reversed(flag_transposed(with_rows_reversed(v))));
}

} // namespace
} // namespace flag::one_stage

using namespace flag;
using namespace flag::one_stage;

bool flag_gpu_tridiagonal_fits(const flag_device *device, flag_view a)
{
    return fits<Tridiagonal>(device, a);
}

FLAG_Error flag_gpu_to_tridiagonal(flag_device *device, const flag_op *op)
{
    flag_op lower = *op;
    if (op->region == REGION_UPPER) {
        lower.c = with_both_reversed(op->c);
        lower.a = with_rows_reversed(op->a);
    }
    return reduce<Tridiagonal>(device, lower);
}
