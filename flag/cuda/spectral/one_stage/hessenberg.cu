/* The reduction to Hessenberg form on chip.

   A block group holds the matrix as layout.cuh says, with the rows above its square. A step has
   three phases, each of which ends in a barrier.

   1. The tiles take the update of the step before. They multiply from both sides with the tail x of
      the pivot column, whose reflector is not known yet.
   2. The products with the columns give z = conj(tau) v^H A, and stay in their block. Those with
      the rows go to all blocks as rows.cuh says, with the next column b. They give p = tau A v.
   3. Both sides together subtract w v^H + v z, for w = p - conj(tau) (v^H p) v. A thread for each
      row leaves w and the next pivot column in shared memory. */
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
    static constexpr int VECTOR_WARPS = S::IS_BLOCK_GROUP ? S::WARPS : S::R;

    /* Zeros follow the last row, for the columns that lie beyond the matrix. Between the phases 2
       and 3, `column` holds b - p, and w holds p. */
    T column[S::ROWS + S::W], v[S::ROWS + S::W], w[S::ROWS], z[S::COLUMNS];
    BlockSum<T, VECTOR_WARPS> v_dot_column, v_dot_w;
    BlockSum<Real<T>, VECTOR_WARPS> squares;

    RowResults<S> rows;
    ColumnResults<S> columns;
    Reflector<T> h;
    int exponents[MOST_WARPS];
};

template <class S>
struct Steps {
    using T = typename S::T;
    using Re = Real<T>;
    static constexpr int R = S::R, EACH = S::ROWS_PER_THREAD;

    const Job &job;
    const int m = job.a.m, n = job.a.n;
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
        return i < m && j < n ? place.element_of(job.a, i, j) : T{};
    }

    /* The row of the diagonal element in column j */
    FLAG_DEVICE int diagonal(int j) const
    {
        return m - n + j;
    }

    /* As after the second phase of a step that changes nothing. */
    FLAG_DEVICE void load()
    {
        Exponent<T> largest;
        tile.each_element([&](T &x, int i, int j) { largest.with(x = given(i, j)); });
        for (int i = threadIdx.x; i < S::ROWS + S::W; i += blockDim.x) {
            shared.column[i] = given(i, 0);
            shared.v[i] = T{};
            if (i < S::ROWS)
                shared.w[i] = T{};
        }
        if (threadIdx.x < job.layout.columns)
            shared.z[threadIdx.x] = T{};
        if (threadIdx.x == 0) {
            shared.v_dot_column = shared.v_dot_w = {};
            shared.squares = {};
            shared.h = {};
        }

        const Re scale = scale_for(mail.largest(place, largest, shared.exponents));
        unit = 1 / scale;
        tile.each_element([&](T &x, int, int) { x = x * scale; });
        for (int i = threadIdx.x; i < m; i += blockDim.x)
            shared.column[i] = shared.column[i] * scale;
    }

    FLAG_DEVICE void find_column(int j) const
    {
        const int warps = place.vector_warps();
        if (place.warp >= warps)
            return;
        const T of_column = conj_if(true, shared.h.tau) * shared.v_dot_column.total(warps);
        const T of_w = conj_if(true, shared.h.tau) * shared.v_dot_w.total(warps);
        Re squares = 0;
#pragma unroll
        for (int k = 0; k < EACH && place.vector_row(k) < m; k++) {
            const int i = place.vector_row(k);
            const T v = shared.v[i], x = less_multiple(shared.column[i], v, of_column);
            shared.column[i] = x;
            shared.w[i] = less_multiple(shared.w[i], v, of_w);
            squares += i > diagonal(j + 1) ? square(x) : 0;
        }
        shared.squares.add(place.warp, squares);
    }

    FLAG_DEVICE void multiply_with_columns(int j)
    {
        const int head = diagonal(j + 1);
        if (place.thread == 0)
            shared.h =
                reflector_of(shared.column[head], shared.squares.total(place.vector_warps()));
        if (!tile.reaches(j))
            return;
        T v[R], w[R], x[R];
#pragma unroll
        for (int r = 0; r < R; r++) {
            v[r] = shared.v[place.row(r)];
            w[r] = shared.w[place.row(r)];
            x[r] = place.row(r) > head ? shared.column[place.row(r)] : T{};
        }
        const auto updated = [&](T a, int r, auto start, int c) {
            const T theirs = shared.v[diagonal(min(start.column, n)) + c];
            return less_multiple(less_product(a, w[r], theirs), v[r], shared.z[start.local + c]);
        };
        tile.update_and_multiply(j, updated, x, head, shared.columns);
    }

    FLAG_DEVICE void multiply_with_rows(int j)
    {
        shared.rows.multiply(tile, j, [&](auto start, int c) {
            const T element = shared.column[diagonal(min(start.column, n)) + c];
            const T x = start.column + c > j + 1 ? element : T{};
            return [x](T sum, T a, int) { return plus_multiple(sum, a, x); };
        });
    }

    FLAG_DEVICE void find_z(int j) const
    {
        const int l = job.layout.threads - 1 - place.thread, own = place.column(l);
        if (l < job.layout.columns)
            shared.z[l] = own > j && own < n ? shared.h.share_of(shared.columns.row[l],
                                                                 shared.columns.sum(place, l))
                                             : T{};
    }

    /* The first block stores the column, since it is the first to have no other work. */
    FLAG_DEVICE void find_v_and_p(int j) const
    {
        if (place.warp >= place.vector_warps())
            return;
        const Reflector<T> h = shared.h;
        const int head = diagonal(j + 1);
        const auto row = [&](int k) { return place.vector_row(k); };
#pragma unroll
        for (int k = 0; k < EACH && row(k) < m; k++) {
            const int i = row(k);
            const T x = shared.column[i], v = i > head ? x * h.scale : make<T>(i == head);
            shared.v[i] = v;
            if (place.rank == 0)
                place.element_of(job.a, i, j) =
                    i > head ? v : (i < head ? x : make<T>(h.beta)) * unit;
        }
        if (place.rank == 0 && place.thread == 0)
            place.element_of(job.tu, j, 0) = h.tau;

        Pair<T> q_and_b[EACH] = {};
        shared.rows.gather(place, mail, j, 0, m, q_and_b, row);
        T v_dot_column = {}, v_dot_w = {};
#pragma unroll
        for (int k = 0; k < EACH && row(k) < m; k++) {
            const auto [q, b] = q_and_b[k];
            const T v = shared.v[row(k)], p = h.tau * plus_multiple(b, h.scale, q);
            v_dot_column = plus_dot(v_dot_column, v, shared.column[row(k)] = b - p);
            v_dot_w = plus_dot(v_dot_w, v, shared.w[row(k)] = p);
        }
        shared.v_dot_column.add(place.warp, v_dot_column);
        shared.v_dot_w.add(place.warp, v_dot_w);
    }

    FLAG_DEVICE void store_rest()
    {
        tile.each_element([&](T &x, int i, int j) {
            if (j >= job.steps && i < m && j < n)
                place.element_of(job.a, i, j) = x * unit;
        });
    }
};

template <class S>
__global__ void __launch_bounds__(S::THREADS, S::BLOCKS_PER_MULTIPROCESSOR)
    to_hessenberg(const __grid_constant__ Job job)
{
    Steps<S> steps(job);
    steps.load();
    for (int j = 0;; j++) {
        __syncthreads();
        steps.find_column(j);
        __syncthreads();
        steps.multiply_with_columns(j);
        if (j == job.steps)
            return steps.store_rest();
        steps.multiply_with_rows(j);
        __syncthreads();
        steps.shared.rows.send(steps.place, steps.mail, j, 0, steps.m);
        steps.find_z(j);
        steps.find_v_and_p(j);
    }
}

struct Hessenberg : ByParts<Memory> {
    template <class S>
    static Kernel kernel(S)
    {
        return to_hessenberg<S>;
    }
};

} // namespace
} // namespace flag::one_stage

using namespace flag::one_stage;

bool flag_gpu_hessenberg_fits(const flag_device *device, flag_view a)
{
    return fits<Hessenberg>(device, a);
}

FLAG_Error flag_gpu_hessenberg_on_chip(flag_device *device, const flag_op *op)
{
    return reduce<Hessenberg>(device, *op);
}
