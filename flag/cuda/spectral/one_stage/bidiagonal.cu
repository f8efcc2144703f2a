/* The reduction to bidiagonal form on chip.

   A block group holds the matrix as layout.cuh says. Both products of a step use the tail of a
   column or row whose reflector is not known yet. A step has four phases, each of which ends in a
   barrier.

   1. The tiles take the update by the last row's reflector, and multiply with the pivot column.
   2. A thread for each of the block's columns adds those products up, and finds the pivot row r.
   3. The tiles take the update by the column's reflector, and multiply with r: q = A conj(r). So
      the element of q in the pivot row is the sum of the squares of r.
   4. All blocks get q and the next column b, as rows.cuh says. A thread for each row then leaves
      the update and the next pivot column in shared memory. */
#include "launch.cuh"
#include "reductions.h"
#include "rows.cuh"

namespace flag::one_stage
{
namespace
{

template <class S>
struct alignas(16) Memory {
    using T = typename S::T;

    /* The row's reflector subtracts p z^T, and the column's u y^T. */
    Pair<T> column_and_p[S::ROWS], y_and_r[S::COLUMNS];
    T z[S::COLUMNS];

    RowResults<S> rows;
    BlockSum<Real<T>, S::IS_BLOCK_GROUP ? S::WARPS : S::R> squares;
    ColumnResults<S> results;
    Reflector<T> of_column;
    int exponents[MOST_WARPS];
};

template <class S>
struct Steps {
    using T = typename S::T;
    using Re = Real<T>;
    static constexpr int R = S::R, EACH = S::ROWS_PER_THREAD;

    const Job &job;
    const Layout &layout = job.layout;
    const int m = job.a.m, n = job.a.n;
    const Place<S> place = {layout};
    Memory<S> &shared = shared_as<Memory<S>>();
    Mail<T> &mail = *reinterpret_cast<Mail<T> *>(job.mail + place.member * job.mail_bytes);
    Tile<S> tile = {place, reinterpret_cast<T *>(&shared + 1)};
    Re unit; /* which undoes the scaling */

    FLAG_DEVICE explicit Steps(const Job &job) : job(job)
    {
    }

    FLAG_DEVICE T given(int i, int j) const
    {
        return i < m && j < n ? place.element_of(job.a, i, j) : T{};
    }

    FLAG_DEVICE void load()
    {
        Exponent<T> largest;
        tile.each_element([&](T &x, int i, int j) { largest.with(x = given(i, j)); });
        for (int i = threadIdx.x; i < place.rows(); i += blockDim.x)
            shared.column_and_p[i] = {given(i, 0), T{}};
        if (threadIdx.x < layout.columns)
            shared.z[threadIdx.x] = T{};
        if (threadIdx.x == 0)
            shared.squares = {};

        const Re scale = scale_for(mail.largest(place, largest, shared.exponents));
        unit = 1 / scale;
        tile.each_element([&](T &x, int, int) { x = x * scale; });
        if (place.warp >= place.vector_warps())
            return;
        Re squares = 0;
        for (int i = threadIdx.x; i < m; i += blockDim.x) {
            T &x = shared.column_and_p[i].first;
            x = x * scale;
            squares += i > 0 ? square(x) : 0;
        }
        shared.squares.add(place.warp, squares);
    }

    FLAG_DEVICE void multiply_with_column(int j)
    {
        if (place.thread == 0 && j < job.steps)
            shared.of_column = reflector_of(shared.column_and_p[j].first,
                                            shared.squares.total(place.vector_warps()));
        if (!tile.reaches(j))
            return;
        T x[R], p[R];
#pragma unroll
        for (int r = 0; r < R; r++) {
            const Pair<T> own = shared.column_and_p[place.row(r)];
            x[r] = place.row(r) > j ? own.first : T{};
            p[r] = own.second;
        }
        const auto updated = [&](T a, int r, auto start, int c) {
            return less_multiple(a, p[r], shared.z[start.local + c]);
        };
        tile.update_and_multiply(j, updated, x, j, shared.results);
    }

    FLAG_DEVICE void find_row(int j) const
    {
        const int l = place.thread, own = place.column(l);
        if (l >= layout.columns)
            return;
        Pair<T> y_and_r = {};
        if (own > j && own < n) {
            const T head = shared.results.row[l];
            const T y = shared.of_column.share_of(head, shared.results.sum(place, l));
            y_and_r = {y, own > j + 1 ? head - y : T{}};
        }
        shared.y_and_r[l] = y_and_r;
    }

    /* The block group's warps share out the rows, from the last, which have the least to do. */
    FLAG_DEVICE void store_column(int j) const
    {
        const int blocks = S::IS_BLOCK_GROUP ? layout.blocks : 1, warps = layout.threads / WARP;
        for (int i = ((warps - 1 - place.warp) * blocks + place.rank) * WARP + place.thread % WARP;
             i < m; i += layout.threads * blocks) {
            const Reflector<T> &h = shared.of_column;
            if (i >= j)
                place.element_of(job.a, i, j) =
                    i > j ? shared.column_and_p[i].first * h.scale : make<T>(h.beta * unit);
            if (i == j)
                place.element_of(job.tu, j, 0) = h.tau;
        }
    }

    FLAG_DEVICE void multiply_with_row(int j)
    {
        T u[R];
        if (tile.reaches(j + 1)) {
#pragma unroll
            for (int r = 0; r < R; r++) {
                const T scaled = shared.column_and_p[place.row(r)].first * shared.of_column.scale;
                u[r] = place.row(r) == j ? make<T>(1) : scaled;
            }
        }
        shared.rows.multiply(tile, j, [&](auto start, int c) {
            return [&u, theirs = shared.y_and_r[start.local + c]](T sum, T &a, int r) {
                return plus_dot(sum, theirs.second, a = less_multiple(a, u[r], theirs.first));
            };
        });
    }

    FLAG_DEVICE void reflect_row(int j) const
    {
        shared.rows.send(place, mail, j, j, m);
        if (place.warp >= place.vector_warps())
            return;

        /* For the thread's rows, and last for the pivot row */
        Pair<T> q_and_b[EACH + 1] = {};
        const auto row = [&](int k) { return k < EACH ? place.vector_row(k) : j; };
        shared.rows.gather(place, mail, j, j, m, q_and_b, row);
        const Reflector<T> g = reflector_of(q_and_b[EACH].second, real(q_and_b[EACH].first));

        Re squares = 0;
#pragma unroll
        for (int k = 0; k < EACH && (k == 0 || row(k) < m); k++) {
            const auto [q, b] = q_and_b[k];
            const T p = g.share_of(b, q);
            shared.column_and_p[row(k)] = row(k) > j ? Pair<T>{b - p, p} : Pair<T>{};
            squares += row(k) > j + 1 ? square(b - p) : 0;
        }
        shared.squares.add(place.warp, squares);

        if (const int l = place.thread, own = place.column(l); l < layout.columns) {
            const T z = own == j + 1 ? make<T>(1) : shared.y_and_r[l].second * g.scale;
            shared.z[l] = z;
            if (own > j && own < n)
                place.element_of(job.a, j, own) = own > j + 1 ? z : make<T>(g.beta * unit);
            if (own == j + 1)
                place.element_of(job.tv, j, 0) = conj_if(true, g.tau);
        }
    }

    FLAG_DEVICE void store_rest()
    {
        tile.each_element([&](T &x, int i, int j) {
            if (min(i, j) >= job.steps && i < m && j < n)
                place.element_of(job.a, i, j) = x * unit;
        });
    }
};

template <class S>
__global__ void __launch_bounds__(S::THREADS, S::BLOCKS_PER_MULTIPROCESSOR)
    bidiagonalize(const __grid_constant__ Job job)
{
    Steps<S> steps(job);
    steps.load();
    for (int j = 0;; j++) {
        __syncthreads();
        steps.multiply_with_column(j);
        if (j == job.steps)
            return steps.store_rest();
        __syncthreads();
        steps.find_row(j);
        steps.store_column(j);
        if (j + 1 == steps.n)
            break;
        __syncthreads();
        steps.multiply_with_row(j);
        __syncthreads();
        steps.reflect_row(j);
    }
    if (steps.place.rank == 0 && threadIdx.x == 0)
        steps.place.element_of(job.tv, steps.n - 1, 0) = {};
}

struct Bidiagonal : ByParts<Memory> {
    template <class S>
    static Kernel kernel(S)
    {
        return bidiagonalize<S>;
    }
};

} // namespace
} // namespace flag::one_stage

using namespace flag::one_stage;

bool flag_gpu_bidiagonal_fits(const flag_device *device, flag_view a)
{
    return fits<Bidiagonal>(device, a);
}

FLAG_Error flag_gpu_bidiagonal_on_chip(flag_device *device, const flag_op *op)
{
    return reduce<Bidiagonal>(device, *op);
}
