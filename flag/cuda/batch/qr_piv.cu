/* Pivoted QR of the members of a batch, in one launch and in the precision of their elements.

   A member has a group of threads: a part of a warp, or a block. It lies in shared memory if it
   fits there. A few neighbouring lanes share each column. They reflect it, and sum the squares of
   what is left in the same pass, so every norm is fresh. In a step each warp finds the longest
   column by itself. All threads then exchange it and make it the reflector, and after a barrier
   the other columns take that. A second barrier ends the step.

   The groups of a warp stay in step until the last has stopped, so that shuffles need no masks. */
#include "cuda/common/launch.cuh"
#include "scalars.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = 1024, WARPS_OF_GROUPS = 4;

/* The rows whose loads go out together. */
constexpr int AHEAD = 4;

/* What is left of a column, from the row of the next pivot on. */
template <class T>
struct Column {
    T head;
    Real<T> norm, floor;
    Real<T> factor, squares; /* the sum is of the rows below the head, times the factor */
};

/* Both numbers of threads are powers of two. */
struct Plan {
    int sharers, threads; /* of a column, and of a member */
    int pitch;            /* in shared memory, or 0 if the member stays where it is */
    int bytes;            /* of a member's columns and its copy */
};

template <class T, bool IS_COPIED>
class Member
{
    using R = Real<T>;
    using Offset = std::conditional_t<IS_COPIED, int, FLAG_Dim>;

    const flag_op &op;
    const int m, n, threads, sharers;
    const int me = threadIdx.x % threads, share = me % sharers;
    Column<T> *const columns;
    T *const data;
    const Offset rs, cs;
    const R negligible = value_of<double>(op.beta);

    bool is_active;

    FLAG_DEVICE T &at(int i, int j) const
    {
        return data[(IS_COPIED ? i : i * rs) + j * cs];
    }

    FLAG_DEVICE void meet() const
    {
        if (threads > WARP)
            __syncthreads();
        else
            __syncwarp();
    }

    template <class W>
    FLAG_DEVICE W sum_of_shares(W x) const
    {
        for (int distance = sharers / 2; distance > 0; distance /= 2)
            x = x + from_lane(x, lane() ^ distance);
        return x;
    }

    /* Calls f(i, j) for the thread's elements, in the order of the member's memory. */
    template <class F>
    FLAG_DEVICE void for_elements(F f) const
    {
        const bool by_rows = runs_along_rows(op.c);
        const int along = by_rows ? n : m;
#pragma unroll 4
        for (int e = me; e < m * n; e += threads)
            f(by_rows ? e / along : e % along, by_rows ? e % along : e / along);
    }

    /* Calls f(j, exists) for the thread's columns from `first` on, as often in every lane. */
    template <class F>
    FLAG_DEVICE void for_columns(int first, F f) const
    {
        for (int left = first; left < n; left += threads / sharers) {
            const int j = left + me / sharers;
            f(j, is_active && j < n);
        }
    }

    FLAG_DEVICE R squares_below(int top, int j, bool exists, R factor) const
    {
        R sum = 0;
#pragma unroll AHEAD
        for (int i = top + 1 + share; i < m && exists; i += sharers)
            sum += square(at(i, j) * factor);
        return sum_of_shares(sum);
    }

    /* Describes column j from row `top` on, given the squares below that, or clears it. */
    FLAG_DEVICE void measure(int top, int j, bool exists, R squares) const
    {
        const T head = exists && top < m ? at(top, j) : T{};
        const Rescaling<T> scale(exists && top < m ? squares + square(head) : 1);
        if (__any_sync(~0U, scale.factor != 1)) {
            const R again = squares_below(top, j, exists && scale.factor != 1, scale.factor);
            squares = scale.factor != 1 ? again : squares;
        }
        const R norm = sqrt(squares + square(head * scale.factor)) * scale.undo;
        const R floor = top == 0 ? negligible * norm : exists ? columns[j].floor : 0;
        const bool is_cleared = norm <= floor && isfinite(norm);
        __syncwarp();
        for (int i = top + share; i < m && exists && is_cleared; i += sharers)
            at(i, j) = T{};
        if (exists && share == 0)
            columns[j] = is_cleared ? Column<T>{T{}, 0, floor, 1, 0}
                                    : Column<T>{head, norm, floor, scale.factor, squares};
    }

    /* The first of the longest columns from k on. A NaN counts as infinite. */
    FLAG_DEVICE int longest(int k, R &norm) const
    {
        const int lanes = min(threads, WARP);
        int best = k;
        norm = -1;
        for (int j = k + me % lanes; j < n && is_active; j += lanes) {
            const R size = fmin(columns[j].norm, R(INFINITY));
            best = size > norm ? j : best;
            norm = fmax(size, norm);
        }
        for (int distance = lanes / 2; distance > 0; distance /= 2) {
            const R size = from_lane(norm, lane() ^ distance);
            const int j = __shfl_xor_sync(~0U, best, distance);
            best = size > norm || (size == norm && j < best) ? j : best;
            norm = fmax(size, norm);
        }
        return best;
    }

    /* Exchanges columns k and p, makes the reflector, and gives its tau. */
    FLAG_DEVICE T bring_forward(int k, int p) const
    {
        const R factor = columns[p].factor;
        const Reflector<T> h(columns[p].head * factor, columns[p].squares);
        for (int i = me; i < m; i += threads) {
            const T x = at(i, p);
            at(i, p) = at(i, k);
            at(i, k) = i < k ? x : i == k ? make<T>(h.beta / factor) : x * factor * h.scale;
        }
        if (me == 0) {
            columns[p].floor = columns[k].floor;
            element<T>(op.a, k, 0) = h.tau;
            element<int32_t>(op.b, k, 0) = p - k;
        }
        return h.tau;
    }

    /* An overflow in row k shows in the norm. */
    FLAG_DEVICE void reflect(int k, T tau, int j, bool exists) const
    {
        const int end = exists ? m : 0;
        const T first = exists ? at(k, j) : T{};
        T product = {};
#pragma unroll AHEAD
        for (int i = k + 1 + share; i < end; i += sharers)
            product = plus_dot(product, at(i, k), at(i, j));
        const T part = conj_if(true, tau) * (first + sum_of_shares(product));

        R squares = is_finite(first - part) ? 0 : R(NAN);
        for (int top = k + 1 + share; top < end; top += AHEAD * sharers) {
            T x[AHEAD];
#pragma unroll
            for (int q = 0, i = top; q < AHEAD; q++, i += sharers)
                x[q] = i < m ? less_multiple(at(i, j), at(i, k), part) : T{};
#pragma unroll
            for (int q = 0, i = top; q < AHEAD; q++, i += sharers) {
                if (i < m)
                    at(i, j) = x[q];
                squares += i > k + 1 ? square(x[q]) : 0;
            }
        }
        __syncwarp();
        if (exists && share == 0)
            at(k, j) = first - part;
        measure(k + 1, j, exists, sum_of_shares(squares));
    }

    /* Gives the number of steps, or -1. */
    FLAG_DEVICE int take_steps()
    {
        const bool stops = op.kind == OP_QR_RANK;
        int steps = 0;
        R bound = 0;
        for_columns(
            0, [&](int j, bool exists) { measure(0, j, exists, squares_below(0, j, exists, 1)); });
        for (int k = 0;; k++) {
            meet();
            R norm;
            const int p = longest(k, norm);
            bound = k == 0 ? R(op.alpha.re) * norm : bound;
            if (is_active)
                steps = isinf(norm) ? -1 : k;
            is_active = is_active && k < op.a.m && (!stops || (norm > bound && !isinf(norm)));
            if (!__any_sync(~0U, is_active))
                return steps;
            const T tau = is_active ? bring_forward(k, p) : T{};
            meet();
            for_columns(k + 1, [&](int j, bool exists) { reflect(k, tau, j, exists); });
        }
    }

public:
    FLAG_DEVICE Member(const flag_op &op, Plan plan, char *room, bool exists)
        : op(op), m(op.c.m), n(op.c.n), threads(plan.threads), sharers(plan.sharers),
          columns(reinterpret_cast<Column<T> *>(room)),
          data(IS_COPIED ? reinterpret_cast<T *>(columns + n) : static_cast<T *>(op.c.data)),
          rs(op.c.rs), cs(IS_COPIED ? plan.pitch : op.c.cs), is_active(exists)
    {
    }

    FLAG_DEVICE void factor()
    {
        const bool exists = is_active;
        if (IS_COPIED && exists)
            for_elements([&](int i, int j) { at(i, j) = element<T>(op.c, i, j); });
        meet();
        const int steps = take_steps();
        if (IS_COPIED && exists)
            for_elements([&](int i, int j) { element<T>(op.c, i, j) = at(i, j); });
        if (!exists || op.kind != OP_QR_RANK)
            return;
        for (int k = max(steps, 0) + me; k <= op.a.m; k += threads) {
            element<int32_t>(op.b, k, 0) = k < op.a.m ? 0 : steps;
            if (k < op.a.m)
                element<T>(op.a, k, 0) = T{};
        }
    }
};

/* Members that are not copied have their columns' figures in `scratch`. */
template <class T, bool IS_COPIED>
__global__ void __launch_bounds__(MOST_THREADS)
    pivoting_kernel(const __grid_constant__ flag_op batch, Plan plan, char *scratch)
{
    const int groups = blockDim.x / plan.threads, group = threadIdx.x / plan.threads;
    const FLAG_Dim count = flag_member_count(batch.c);
    char *const room = IS_COPIED ? &shared_as<char>() + group * plan.bytes
                                 : scratch + FLAG_Dim(blockIdx.x) * plan.bytes;
    for (FLAG_Dim first = FLAG_Dim(blockIdx.x) * groups; first < count;
         first += FLAG_Dim(gridDim.x) * groups) {
        const flag_op op = flag_member_op(&batch, flag_min(first + group, count - 1));
        Member<T, IS_COPIED>(op, plan, room, first + group < count).factor();
        __syncthreads();
    }
}

int power_of_two_from(FLAG_Dim least, int most)
{
    int power = 1;
    while (power < least && power < most)
        power *= 2;
    return power;
}

/* The pitch is an odd multiple of the sharers, so that their columns lie in different banks. In
   a narrow member a thread takes two columns, or most would soon be idle. */
template <class T>
Plan plan_for(flag_view a, size_t most_bytes)
{
    constexpr int ROWS_PER_THREAD = 32, SHARERS_ALONG_ROWS = 4;
    Plan plan = {};
    plan.sharers = power_of_two_from(pieces(a.m, ROWS_PER_THREAD), WARP);
    plan.pitch = (pieces(a.m, plan.sharers) | 1) * plan.sharers;
    const size_t figures = a.n * sizeof(Column<T>), all = figures + a.n * plan.pitch * sizeof(T);
    const bool is_copied = all <= most_bytes;
    if (!is_copied) {
        plan.pitch = 0;
        plan.sharers = runs_along_rows(a) && a.n > WARP ? min(plan.sharers, SHARERS_ALONG_ROWS)
                                                        : power_of_two_from(a.m / AHEAD, WARP);
    }
    plan.bytes = is_copied ? all : figures;
    const FLAG_Dim all_columns = plan.sharers * a.n;
    const FLAG_Dim wanted = !is_copied                ? flag_max(all_columns, 2 * WARP)
                            : all_columns <= WARP / 2 ? pieces(a.n, 2) * plan.sharers
                                                      : all_columns;
    plan.threads = power_of_two_from(wanted, MOST_THREADS);
    return plan;
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const size_t most =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    const FLAG_Dim count = flag_member_count(op.c);
    const Plan plan = plan_for<T>(op.c, most);
    if (plan.pitch > 0) {
        int groups = plan.threads > WARP ? 1 : WARPS_OF_GROUPS * WARP / plan.threads;
        while (size_t(groups) * plan.bytes > most && groups * plan.threads > WARP)
            groups /= 2;
        const Grid grid = {pieces(count, groups), groups * plan.threads,
                           size_t(groups) * plan.bytes, 0, true};
        return launch_grid(device, pivoting_kernel<T, true>, grid, op, plan, (char *)nullptr);
    }
    const FLAG_Dim blocks =
        flag_min(count, flag_gpu_of(device)->has.multiprocessors * MOST_THREADS / plan.threads);
    void *scratch = flag_gpu_allocate(device, MEMORY_SCRATCH, blocks * plan.bytes);
    if (scratch == nullptr)
        return FLAG_ERROR_MEMORY;
    const FLAG_Error error = launch_kernel(device, pivoting_kernel<T, false>, blocks, plan.threads,
                                           op, plan, static_cast<char *>(scratch));
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}

} // namespace
} // namespace flag

/* A block takes about as long for this many elements as the whole GPU does for a member. */
bool flag_gpu_pivots_together(flag_view a)
{
    constexpr FLAG_Dim ELEMENTS_PER_MEMBER = 40000, LARGEST = 1 << 20, LONGEST = 1 << 14;
    return a.m * a.n <= flag_min(a.count * ELEMENTS_PER_MEMBER, LARGEST) &&
           flag_max(a.m, a.n) <= LONGEST;
}

FLAG_Error flag_gpu_batch_qr_piv(flag_device *device, const flag_op *op)
{
    if (op->kind == OP_QR_RANK || flag_gpu_pivots_together(op->c))
        return flag::with_type(op->c.type,
                               [&](auto t) { return flag::launch<decltype(t)>(device, *op); });
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op->c.count && error == FLAG_SUCCESS; k++) {
        const flag_op member = flag_member_op(op, k);
        error = flag_dispatch(device, &member);
    }
    return error;
}
