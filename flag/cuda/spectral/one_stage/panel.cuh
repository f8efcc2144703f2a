/* What the panels of a matrix in memory share. A panel takes one launch.

   A block has a strip of rows, and keeps those rows of the panel's vectors in shared memory. A
   product with the matrix then needs no other block. A step has two exchanges to wait for: of some
   sums that update its column, and of that column. More sums travel during the product.

   For the sums a warp takes one of the vectors. For updates it takes a row, with a lane for each.
 */
#pragma once

#include "cuda/common/launch.cuh"
#include "mail.cuh"
#include "strip.cuh"
#include "sums.cuh"

namespace flag::one_stage
{

constexpr int MOST_VECTORS = WARP;
static_assert(STRIP_THREADS == MOST_VECTORS * WARP);

/* A block's rows of some vectors */
template <class T>
struct Vectors {
    T *data;
    int top, rows, stride;

    static int elements(const Strips &strips)
    {
        return MOST_VECTORS * (strips.rows | 1);
    }

    /* The stride is odd, to keep the banks apart. */
    FLAG_DEVICE Vectors(T *data, const Strips &strips, int m)
        : data(data), top(strips.top()), rows(strips.rows_of(m)), stride(strips.rows | 1)
    {
    }

    FLAG_DEVICE T &operator()(int i, int l) const
    {
        return data[l * stride + i];
    }

    FLAG_DEVICE T *end() const
    {
        return data + MOST_VECTORS * stride;
    }
};

/* A column follows, and then what the kernel lays out. */
template <class T>
struct alignas(16) PanelMemory {
    T sums[MOST_VECTORS];
    Real<T> squares[MOST_VECTORS], betas[MOST_VECTORS];
    int exponents[MOST_VECTORS];
};

/* Boxes for a column and for a row follow. One set of each suffices, since the three exchanges take
   turns, and no block sends before it has all of the last. */
template <class T>
struct PanelMail {
    T sums[2][MOST_VECTORS][MOST_BLOCKS];
};

enum Sums { FOR_COLUMN, FOR_PRODUCT };

struct PanelJob {
    flag_view a, t, w;
    Strips strips[2]; /* of a, and of its transpose if the kernel needs those */
    void *mail;
};

template <class T>
struct Exchanges {
    PanelMail<T> &mail;
    PanelMemory<T> &shared = shared_as<PanelMemory<T>>();
    T *const x = reinterpret_cast<T *>(&shared + 1);

    FLAG_DEVICE explicit Exchanges(const PanelJob &job)
        : mail(*static_cast<PanelMail<T> *>(job.mail))
    {
    }

    /* For each of the first k vectors, the block's part of its dot product with other(i). k grows
       by one from use to use. */
    template <class Other>
    FLAG_DEVICE void send_sums(Sums which, int k, const Vectors<T> &vectors, Other other) const
    {
        if (warp() >= k)
            return;
        T sum = {};
        for (int i = lane(); i < vectors.rows; i += WARP)
            sum = plus_dot(sum, vectors(i, warp()), other(i));
        sum = sum_of_lanes(sum);
        if (lane() == 0)
            Letter<T>::send(&mail.sums[which][warp()][blockIdx.x], sum, (k - warp()) & 1);
    }

    /* This ends in a barrier. */
    FLAG_DEVICE void receive_sums(Sums which, int k) const
    {
        if (warp() < k) {
            constexpr int EACH = MOST_BLOCKS / WARP;
            T theirs[EACH];
            receive(
                theirs, (k - warp()) & 1, [&](int e) { return e * WARP + lane() < gridDim.x; },
                [&](int e) { return &mail.sums[which][warp()][e * WARP + lane()]; });
            const T sum = sum_of_lanes(tree_sum<EACH>([&](int e) { return theirs[e]; }));
            if (lane() == 0)
                shared.sums[warp()] = sum;
        }
        __syncthreads();
    }

    /* A lane's term in the product of row i of k vectors with those sums */
    FLAG_DEVICE T term(const Vectors<T> &vectors, int i, int k, bool conjugates = false) const
    {
        return lane() < k ? vectors(i, lane()) * conj_if(conjugates, shared.sums[lane()]) : T{};
    }

    FLAG_DEVICE void send_element(int box, int use, T element) const
    {
        Letter<T>::send(boxes() + box, element, ~use & 1);
    }

    /* Each block makes the reflector of the elements from `head` to m - 1, whose boxes are counted
       from `first`. It calls keep(i, v[i], beta) for each i < m, passes a barrier, and gives tau.
     */
    template <class Keep>
    FLAG_DEVICE T reflect(int first, int use, int head, int m, Keep keep) const
    {
        const Real<T> scale = receive_column(boxes() + first, use, head, m).scale();
        const T alpha = x[head] * scale;
        Real<T> squares = 0;
        for (int i = threadIdx.x; i < m; i += STRIP_THREADS)
            squares += i > head ? square(x[i] * scale) : 0;
        squares = sum_of_lanes(squares);
        if (lane() == 0)
            shared.squares[warp()] = squares;
        __syncthreads();

        const Reflector<T> h(alpha, sum_of_lanes(shared.squares[lane()]));
        const Real<T> beta = h.beta * (1 / scale);
        for (int i = threadIdx.x; i < m; i += STRIP_THREADS)
            keep(i, i > head ? x[i] * scale * h.scale : make<T>(i == head), beta);
        __syncthreads();
        return h.tau;
    }

private:
    FLAG_DEVICE T *boxes() const
    {
        return reinterpret_cast<T *>(&mail + 1);
    }

    FLAG_DEVICE Exponent<T> receive_column(const T *from, int use, int head, int m) const
    {
        constexpr int EACH = 4;
        Exponent<T> largest;
        for (int start = 0; start < m; start += EACH * STRIP_THREADS) {
            const auto row = [&](int e) { return start + e * STRIP_THREADS + int(threadIdx.x); };
            T values[EACH];
            receive(
                values, ~use & 1, [&](int e) { return row(e) >= head && row(e) < m; },
                [&](int e) { return from + row(e); });
#pragma unroll
            for (int e = 0; e < EACH; e++)
                if (row(e) < m)
                    largest.with(x[row(e)] = values[e]);
        }
        return {largest_in_block(largest.bits, shared.exponents)};
    }
};

/* ---- The launch. A Kind has the kernel, its number of STRIPS, and of VECTORS for each. ---- */

struct PanelPlan {
    Strips strips[2];
    int blocks; /* none if the panel does not fit */
    size_t shared_bytes;
};

template <class T, class Kind>
PanelPlan plan_panel(const flag_device *device, const flag_op &op)
{
    constexpr int GRAIN = 64 / sizeof(T); /* what one access to memory brings */
    const FLAG_Dim most = min(flag_gpu_of(device)->has.multiprocessors, MOST_BLOCKS);
    const FLAG_Dim sizes[] = {op.c.m, op.c.n};
    const FLAG_Dim room =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    PanelPlan plan = {};
    FLAG_Dim spare = (room - sizeof(PanelMemory<T>)) / sizeof(T) - op.c.m;
    for (int s = 0; s < Kind::STRIPS; s++) {
        const FLAG_Dim rows = pieces(pieces(sizes[s], most), GRAIN) * GRAIN;
        if (rows > STRIP_THREADS)
            return {};
        Strips &strips = plan.strips[s];
        strips = {int(rows), int(STRIP_THREADS / rows), op.region == REGION_LOWER ? 2 : 1, 0};
        plan.blocks = flag_max(plan.blocks, pieces(sizes[s], rows));
        spare -= Kind::VECTORS * Vectors<T>::elements(strips) + strips.shared_elements();
    }
    if (spare < 0 || op.a.m * op.a.n > MOST_VECTORS || op.a.m >= op.c.n)
        return {};
    for (int s = 0; s < Kind::STRIPS; s++) {
        Strips &strips = plan.strips[s];
        strips.kept = flag_min(spare / (Kind::STRIPS - s) / STRIP_THREADS,
                               (sizes[1 - s] - op.a.m) / strips.groups);
        spare -= strips.kept * STRIP_THREADS;
    }
    plan.shared_bytes = room - spare * sizeof(T);
    return plan;
}

/* Below an order, the loop's products are faster on a batch than its members are in turn. */
template <class Kind>
bool panel_fits(const flag_device *device, const flag_op &op)
{
    constexpr int LEAST_ORDER_IN_BATCH = 1024;
    return (flag_member_count(op.c) == 1 || op.c.n >= LEAST_ORDER_IN_BATCH) &&
           with_type(op.c.type,
                     [&](auto t) { return plan_panel<decltype(t), Kind>(device, op).blocks > 0; });
}

template <class Kind>
FLAG_Error launch_panels(flag_device *device, const flag_op &op)
{
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        const PanelPlan plan = plan_panel<T, Kind>(device, op);
        const Grid grid = {plan.blocks, STRIP_THREADS, plan.shared_bytes,
                           sizeof(PanelMail<T>) + (op.c.m + op.c.n) * sizeof(T), true};
        FLAG_Error error = FLAG_SUCCESS;
        for (FLAG_Dim k = 0; k < flag_member_count(op.c) && error == FLAG_SUCCESS; k++) {
            const flag_op one = flag_member_op(&op, k);
            const PanelJob job = {one.c,
                                  one.a,
                                  one.b,
                                  {plan.strips[0], plan.strips[1]},
                                  flag_gpu_of(device)->workspace};
            error = launch_grid(device, Kind::kernel(t), grid, job);
        }
        return error;
    });
}

} // namespace flag::one_stage
