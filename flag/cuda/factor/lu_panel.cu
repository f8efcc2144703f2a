/* The fused LU panel, LAPACK's getf2: up to PANEL_WIDTH columns of a tall matrix in one launch, a
   row to a thread, in two blocks or more. It always pivots.

   For each column, the block finds its best row after one barrier, and posts it after a second. All
   warps then pick the pivot row from what the blocks posted. The next search needs one element of
   each row alone, so the others are updated later, while its offers are on their way.

   Rows do not move: a thread tracks the position that LAPACK's exchanges would have given its row,
   and retires once that is a pivot. The caller applies the pivots afterwards.

   After a strip, every block solves the pivot rows' later columns for itself, and each warp updates
   its own rows with them. */
#include "lu_pivot.cuh"
#include "lu_strip.cuh"

namespace flag
{
namespace
{

/* Element k of a row, after the update with the last pivot row, which starts a column earlier. */
template <class W>
FLAG_DEVICE W updated(W x, int k, W l, Box &last)
{
    const W after = less_multiple(x, l, last.at<W>(min(max(k + 1, 0), STRIP<W> - 1)));
    return k > 0 && k + 1 < STRIP<W> ? after : x;
}

/* A block's best row, which gets that update as it is posted. */
template <class W>
struct Offer {
    Box &row, &last;
    const W &l;

    FLAG_DEVICE int4 piece(int k) const
    {
        constexpr int COUNT = sizeof(int4) / sizeof(W);
        int4 bits = row.piece(k);
        W x[COUNT];
        memcpy(x, &bits, sizeof bits);
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            x[e] = updated(x[e], (k - 1) * COUNT + e, l, last);
        memcpy(&bits, x, sizeof bits);
        return bits;
    }
};

template <class T, class Exchange>
struct Shared : PivotRows<Wide<T>> {
    unsigned leaders[WARP];
    Candidate finalists[MOST_WARPS];
    Box offer, zeros;
    Wide<T> multiplier_of_offer;
    typename Exchange::Memory exchange;
};

/* The box with the best row, among at most MOST. Each lane inverts its candidate meanwhile. */
template <class W, int MOST>
FLAG_DEVICE Box &best_of(Box *boxes, int count, W &inverse)
{
    const auto candidate = [&](int k) {
        return Candidate(boxes[k].at<W>(0), boxes[k].notes[POSITION]);
    };
    int held = min(lane(), count - 1);
    Candidate own = candidate(held);
    own.high = lane() < count ? own.high : 0;
    own.position = lane() < count ? own.position : NOWHERE;
    if constexpr (MOST > WARP) {
#pragma unroll 1
        for (int k = lane() + WARP; k < count; k += WARP) {
            if (candidate(k).beats(own)) {
                own = candidate(k);
                held = k;
            }
        }
    }
    inverse = Divider<W>(boxes[held].at<W>(0)).inverse;
    const int winner = own.best_lane();
    inverse = from_lane(inverse, winner);
    return boxes[MOST > WARP ? __shfl_sync(~0U, held, winner) : winner];
}

/* Whether this thread has the block's best candidate. If there is none, any thread will do. */
FLAG_PHASE bool wins_exactly(Candidate own, Candidate *finalists)
{
    const int best = best_position(own, finalists);
    return best == NOWHERE ? threadIdx.x == 0 : own.position == best;
}

/* One thread's part in the factorization. */
template <class T, class Exchange>
class Row
{
    using W = Wide<T>;
    static constexpr int PHASE = STRIP<T> / 4;

    const flag_op &op;
    Shared<T, Exchange> &shared = shared_in_register<Shared<T, Exchange>>();
    Exchange exchange;
    Collected<W> &collected;
    const int row = blockIdx.x * blockDim.x + threadIdx.x, warps = blockDim.x / WARP;
    int position = row < op.c.m ? row : NOWHERE;

    W a[STRIP<T>], l; /* the row from the current column on, and its last multiplier */
    T *multiplier;    /* where that belongs */
    Box *last;        /* the last pivot row */

    /* Offers the block's best row, as far as LIVE elements. Leading bits decide, unless they tie.
     */
    template <int LIVE>
    FLAG_DEVICE void search_block()
    {
        unsigned leader;
        bool wins = leads_alone(Candidate(a[0], position).high, leader, shared.leaders);
        __syncthreads();
        wins &= beats_other_warps(leader, shared.leaders);
#pragma unroll 1
        for (;; wins = wins_exactly(Candidate(a[0], position), shared.finalists)) {
            if (wins) {
                shared.offer.notes[POSITION] = position;
                shared.offer.notes[STORED_AT] = row;
                shared.multiplier_of_offer = l;
#pragma unroll
                for (int k = 0; k < LIVE; k++)
                    shared.offer.template at<W>(k) = a[k];
            }
            if (__builtin_expect(__syncthreads_or(wins), 1))
                return;
        }
    }

    /* Factors the columns of a strip from `column` to `end` - 1. Each step moves the row up by one
       register, so the loop needs no unrolling. Each phase drops the registers that are spent. */
    template <int LIVE>
    FLAG_DEVICE void factor(int column, int end)
    {
        constexpr int SENT = LIVE * PARTS<T>;
#pragma unroll 1
        for (const int stop = min(column + PHASE, end); column < stop; column++) {
            search_block<LIVE>();
            exchange.template post<SENT>(
                blockIdx.x, Offer<W>{shared.offer, *last, shared.multiplier_of_offer}, warps);
            exchange.template expect<SENT>(gridDim.x);
            const W x = a[0];
#pragma unroll
            for (int k = 1; k < LIVE; k++)
                a[k - 1] = updated(a[k], k, l, *last);
            if (column % STRIP < T >> 0 && position != NOWHERE)
                *multiplier = narrow<T>(l);
            multiplier += op.c.cs;

            W inverse;
            Box *const offers = exchange.template receive<SENT>(gridDim.x);
            Box &u = best_of<W, Exchange::MOST_BLOCKS>(offers, gridDim.x, inverse);
            const W pivot = u.at<W>(0), next = u.at<W>(1);
            const int vacated = u.notes[POSITION];
            last = &shared.pivot_rows[column % STRIP<T>];
            if (warp() == 1 && lane() < sizeof(Box) / sizeof(int4))
                reinterpret_cast<int4 *>(last)[lane()] = u.piece(lane());
            position = position == vacated ? NOWHERE : position == column ? vacated : position;
            l = Divider<W>(pivot, inverse)(x);
            if (__builtin_expect(!is_moderate<W>(leading_bits(pivot)), 0))
                l = quotient(x, pivot);
            l = widen(narrow<T>(l));
            a[0] = widen(narrow<T>(less_multiple(a[0], l, next)));
        }
        if constexpr (LIVE > PHASE)
            factor<LIVE - PHASE>(column, end);
    }

    FLAG_DEVICE void factor_strip(int first, int end)
    {
        const T *next = &element<T>(op.c, row, first);
        const int present = position != NOWHERE ? end - first : 0;
#pragma unroll
        for (int k = 0; k < STRIP<T>; k++, next += op.c.cs)
            a[k] = widen(k < present ? *next : T{});
        l = {};
        multiplier = &element<T>(op.c, row, first - 1);
        last = &shared.zeros;
        factor<STRIP<T>>(first, end);
        if (position != NOWHERE)
            *multiplier = narrow<T>(l);
        __syncthreads();
    }

    /* One warp stores the strip's pivots, and records the first that is zero or NaN. */
    FLAG_DEVICE void report(int first, int end, flag_failure *failure)
    {
        const int column = min(first + lane(), end - 1);
        Box &own = shared.pivot_rows[column - first];
        if (first + lane() < end)
            element<int32_t>(op.a, column, 0) = own.notes[POSITION] - column;
        const unsigned bad = __ballot_sync(~0U, is_bad_pivot(own.at<W>(0)));
        if (bad != 0 && lane() == 0 && !op.quiet)
            record(failure, FLAG_ERROR_SINGULAR, op.first_column + first + __ffs(bad));
    }

public:
    FLAG_DEVICE Row(const flag_op &op, char *workspace)
        : op(op), exchange(shared.exchange, workspace),
          collected(*reinterpret_cast<Collected<W> *>(workspace + COLLECTED_AT))
    {
        if (threadIdx.x < WARP) {
            shared.leaders[lane()] = 0;
            shared.zeros.parts[lane()] = 0.0;
        }
        __syncthreads();
    }

    FLAG_DEVICE void run(flag_failure *failure)
    {
        for (int first = 0;; first += STRIP<T>) {
            const int end = min(first + STRIP<T>, int(op.c.n));
            factor_strip(first, end);
            const Window<T> rest = window_of<T>(op.c, 0, first);
            if (blockIdx.x == 0 && warp() == warps - 1)
                report(first, end, failure);
            if (end < op.c.n)
                collect_pivot_rows(rest, collected);
            exchange.sync();
            if (end == op.c.n)
                return store_pivot_rows(rest);
            fetch_pivot_rows(rest.n, collected);
            solve_system<W>(op.c.n - end);
            store_pivot_rows(rest);
            update_rows(rest.from(top_row(), 0), __ballot_sync(~0U, position != NOWHERE), STRIP<T>);
        }
    }
};

template <class T, class Exchange>
__global__ void __launch_bounds__(PANEL_ROWS_PER_BLOCK, 1)
    panel_kernel(const __grid_constant__ flag_op op, char *workspace, flag_failure *failure)
{
    if constexpr (can_exchange<Exchange>)
        Row<T, Exchange>(op, workspace).run(failure);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_lu_panel(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return launch_panel<sizeof(Shared<T, GridExchange>)>(
            device, panel_kernel<T, ClusterExchange>, panel_kernel<T, GridExchange>, *op,
            static_cast<char *>(gpu->workspace), gpu->failure);
    });
}
