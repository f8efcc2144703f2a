/* The reduction to bidiagonal form on chip.

   A team holds the matrix as layout.cuh says. Both products of a step use the tail of a column or
   row whose reflector is not known yet. A step has four phases, each of which ends in a barrier.

   1. The tiles take the update by the last row's reflector, and multiply with the pivot column.
   2. A thread for each of the block's columns adds those products up, and finds the pivot row r.
   3. The tiles take the update by the column's reflector, and multiply with r: q = A conj(r). So
      the element of q in the pivot row is the sum of the squares of r.
   4. Each block has only a part of each sum in q. They go to one block for each row, which sends
   the whole sum to all, together with the next column b. A thread for each row then leaves the
      update and the next pivot column in shared memory. */
#include "cuda/spectral/kernels.h"
#include "launch.cuh"
#include "reductions.h"
#include "team.cuh"
#include "tile.cuh"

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

    T b[S::ROWS], q[S::WARPS * S::TILE_ROWS]; /* for each row of warps, a part from each group */
    BlockSum<Real<T>, S::IS_TEAM ? S::WARPS : S::R> squares;
    ColumnResults<S> results;
    Reflector<T> of_column;
    int exponents[MOST_WARPS];
};

/* After the team's other mailboxes come a vector of parts of q from each block, and then b. One set
   suffices, since a block needs the sums of a step before it sends again. */
template <class T>
struct Parts {
    const Layout &layout;
    Mail<T> &mail;

    FLAG_DEVICE T *box(int vector, int i) const
    {
        return reinterpret_cast<T *>(&mail + 1) + unsigned(vector * layout.rows + i);
    }

    FLAG_DEVICE void send(int step, int vector, int i, T part) const
    {
        Letter<T>::send(box(vector, i), part, ~step & 1);
    }

    /* The team's warps share out the rows from `step` to m - 1, with some lanes for each. Loads
       beyond the last row or vector take that one, since conditions would keep them apart. */
    FLAG_DEVICE void add_and_publish(int step, int team_warp, int m) const
    {
        constexpr int EACH = 8;
        const int blocks = layout.blocks, shift = 32 - __clz(unsigned(blocks - 1) / EACH);
        const int height = WARP >> shift, first = (lane() << shift) / WARP * EACH;
        const int stride = layout.threads / WARP * blocks * height;
        for (int top = step + team_warp * height; top < m; top += stride) {
            const int i = top + (lane() & (height - 1));
            T values[EACH + 1];
            receive(
                values, ~step & 1, [](int) { return true; },
                [&](int k) {
                    return box(k < EACH ? min(first + k, blocks) : blocks, min(i, m - 1));
                });
            const auto part = [&](int k) { return first + k < blocks ? values[k] : T{}; };
            const T sum = sum_of_lanes(tree_sum<EACH>(part), height);
            if (i < m && first == 0)
                mail.publish(step, i, {sum, values[EACH]});
        }
    }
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

    /* The team's warps share out the rows, from the last, which have the least to do. */
    FLAG_DEVICE void store_column(int j) const
    {
        const int blocks = S::IS_TEAM ? layout.blocks : 1, warps = layout.threads / WARP;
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
        T u[R], q[R] = {};
        if (tile.reaches(j + 1)) {
#pragma unroll
            for (int r = 0; r < R; r++) {
                const T scaled = shared.column_and_p[place.row(r)].first * shared.of_column.scale;
                u[r] = place.row(r) == j ? make<T>(1) : scaled;
            }
        }
        tile.each_panel(j + 1, [&](auto start, auto at) {
#pragma unroll
            for (int c = 0; c < S::W; c++) {
                const Pair<T> theirs = shared.y_and_r[start.local + c];
#pragma unroll
                for (int r = 0; r < R; r++)
                    q[r] = plus_dot(q[r], theirs.second,
                                    at(r, c) = less_multiple(at(r, c), u[r], theirs.first));
            }
            if (start.column <= j + 1)
                with_constant<S::W>(j + 1, [&](int c) {
#pragma unroll
                    for (int r = 0; r < R; r++)
                        shared.b[place.row(r)] = at(r, c);
                });
        });
        T *const parts = shared.q + (place.row_warp * layout.groups + place.group) * S::TILE_ROWS;
#pragma unroll
        for (int r = 0; r < R; r++)
            parts[r * WARP + place.thread % WARP] = q[r];
    }

    /* The block's part */
    FLAG_DEVICE T q_of(int i) const
    {
        const int start =
            S::IS_TEAM ? (i & -S::TILE_ROWS) * layout.groups + (i & (S::TILE_ROWS - 1)) : i;
        return strided_sum < S::IS_TEAM ? S::WARPS / 2 : S::WARPS,
               S::TILE_ROWS > (shared.q + start, layout.groups);
    }

    FLAG_DEVICE void send_parts(int j) const
    {
        const Parts<T> parts = {layout, mail};
        const auto has_b = [&](int l) {
            return unsigned(j + 1 - place.column(l)) < layout.groups * S::W;
        };
        const bool sends_b = has_b(0) || has_b(layout.columns - layout.groups * S::W);
        for (int i = place.thread; i < m; i += layout.threads) {
            if (i >= j)
                parts.send(j, place.rank, i, q_of(i));
            if (i >= j && sends_b)
                parts.send(j, layout.blocks, i, shared.b[i]);
        }
        parts.add_and_publish(j, place.warp * layout.blocks + place.rank, m);
    }

    FLAG_DEVICE void reflect_row(int j) const
    {
        if (!place.is_alone())
            send_parts(j);
        if (place.warp >= place.vector_warps())
            return;

        /* For the thread's rows, and last for the pivot row */
        Pair<T> q_and_b[EACH + 1] = {};
        const auto row = [&](int k) { return k < EACH ? place.vector_row(k) : j; };
        if (place.is_alone()) {
#pragma unroll
            for (int k = 0; k <= EACH; k++)
                if (k == 0 || k == EACH || row(k) < m)
                    q_and_b[k] = {q_of(row(k)), shared.b[row(k)]};
        } else {
            mail.gather(q_and_b, j, j, m, row);
        }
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

struct Bidiagonal {
    template <class S>
    static Kernel kernel(S)
    {
        return bidiagonalize<S>;
    }

    template <class S>
    using Shared = Memory<S>;

    template <class T>
    static int mail_bytes(const Layout &layout)
    {
        return sizeof(Mail<T>) + (layout.blocks + 1) * layout.rows * sizeof(T);
    }
};

} // namespace
} // namespace flag::one_stage

using namespace flag::one_stage;

bool flag_gpu_bidiagonal_fits(const flag_device *device, flag_view a)
{
    return fits<Bidiagonal>(device, a);
}

FLAG_Error flag_gpu_to_bidiagonal(flag_device *device, const flag_op *op)
{
    return reduce<Bidiagonal>(device, *op);
}
