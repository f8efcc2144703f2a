/* The fused LU panel, LAPACK's getf2: up to PANEL_WIDTH columns of a tall matrix in one launch, a
   row to a thread.

   For each column, every warp offers its best row in shared memory. After the column's one barrier
   the block posts the best of those, and all warps pick the pivot row from what the blocks posted.
   Rows do not move: a thread tracks the position that LAPACK's exchanges would have given its row,
   and retires once that is a pivot. The caller applies the pivots afterwards.

   After a strip, every block solves the pivot rows' later columns for itself, and each warp updates
   its own rows with them. */
#include "cuda/common/candidate.cuh"
#include "cuda/common/shifted_pivot.cuh"
#include "cuda/panel/strip.cuh"

namespace flag
{
namespace
{

/* The notes of a box that holds a row */
enum { POSITION, STORED_AT };

template <class T, class Exchange>
struct Shared {
    System<Wide<T>> system;
    Box offers[2][MOST_WARPS];   /* for even and odd columns */
    Box pivot_rows[2][STRIP<T>]; /* of even and odd strips, each from its diagonal on */
    typename Exchange::Memory exchange;

    FLAG_DEVICE Box &pivot_row(unsigned column)
    {
        return pivot_rows[column / STRIP<T> % 2][column % STRIP<T>];
    }
};

/* The box with the best row, among at most MOST. */
template <class W, int MOST>
FLAG_DEVICE Box &best_of(Box *boxes, int count)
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
    const int winner = own.best_lane();
    return boxes[MOST > WARP ? __shfl_sync(~0U, held, winner) : min(winner, count - 1)];
}

/* One thread's part in the factorization. */
template <class T, class Exchange>
class Row
{
    using W = Wide<T>;
    static constexpr int PHASE = STRIP<T> / 4;

    const flag_op &op;
    Shared<T, Exchange> &shared = shared_as<Shared<T, Exchange>>();
    Exchange exchange;
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    int position = row < op.c.m ? row : NOWHERE;

    /* `a` holds the row from this column on, as far as LIVE elements. */
    template <int LIVE>
    FLAG_DEVICE void offer(W (&a)[STRIP<T>], int column)
    {
        if (op.shifted && position == column)
            a[0] = shifted_pivot(a[0], op.hermitian);
        a[0] = widen(narrow<T>(a[0]));
        const int standing = op.pivoting || position == column ? position : NOWHERE;
        if (Candidate(a[0], standing).best_lane() == lane()) {
            Box &box = shared.offers[column & 1][warp()];
            box.notes[POSITION] = standing;
            box.notes[STORED_AT] = row;
#pragma unroll
            for (int k = 0; k < LIVE; k++)
                box.at<W>(k) = a[k];
        }
    }

    template <int LIVE>
    FLAG_DEVICE Box &elect(int column)
    {
        const int warps = blockDim.x / WARP;
        __syncthreads();
        Box &best = best_of<W, MOST_WARPS>(shared.offers[column & 1], warps);
        if (gridDim.x == 1)
            return best;
        exchange.template post<LIVE * PARTS<T>>(blockIdx.x, best, warps);
        return best_of<W, Exchange::MOST_BLOCKS>(
            exchange.template await<LIVE * PARTS<T>>(gridDim.x), gridDim.x);
    }

    /* Factors the columns of a strip from `column` to `end` - 1. Each step moves the row up by one
       register, so the loop needs no unrolling. Each phase drops the registers that are spent. */
    template <int LIVE>
    FLAG_DEVICE void factor(W (&a)[STRIP<T>], int column, int end)
    {
        T *multiplier = &element<T>(op.c, row, column);
#pragma unroll 1
        for (const int stop = min(column + PHASE, end); column < stop; column++) {
            Box &u = elect<LIVE>(column);
            const W pivot = u.at<W>(0);
            const int vacated = u.notes[POSITION];
            position = position == vacated ? NOWHERE : position == column ? vacated : position;

            const W l = is_zero(pivot) || is_zero(a[0]) ? a[0] : widen(narrow<T>(a[0] / pivot));
#pragma unroll
            for (int k = 1; k < LIVE; k++)
                a[k - 1] = less_multiple(a[k], l, u.at<W>(k));
            offer<LIVE>(a, column + 1);

            if (position != NOWHERE)
                *multiplier = narrow<T>(l);
            multiplier += op.c.cs;
            if (warp() == 1 && lane() < sizeof(Box) / sizeof(int4))
                reinterpret_cast<int4 *>(&shared.pivot_row(column))[lane()] =
                    reinterpret_cast<const int4 *>(&u)[lane()];
        }
        if constexpr (LIVE > PHASE)
            factor<LIVE - PHASE>(a, column, end);
    }

    FLAG_DEVICE void factor_strip(int first, int end)
    {
        W a[STRIP<T>];
        const T *next = &element<T>(op.c, row, first);
        const int present = position != NOWHERE ? end - first : 0;
#pragma unroll
        for (int k = 0; k < STRIP<T>; k++, next += op.c.cs)
            a[k] = widen(k < present ? *next : T{});
        offer<STRIP<T>>(a, first);
        factor<STRIP<T>>(a, first, end);
    }

    /* Brings the strip's pivot rows to shared memory. */
    FLAG_DEVICE void gather_u(int first)
    {
        constexpr int BATCH = STRIP<T> / 2;
        const int columns = op.c.n - first, i = threadIdx.x % STRIP<T>,
                  apart = blockDim.x / STRIP<T>;
        for (int j = threadIdx.x / STRIP<T>; j < columns; j += BATCH * apart) {
            const T *from =
                &element<T>(op.c, shared.pivot_row(first + i).notes[STORED_AT], first + j);
            T held[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++, from += apart * op.c.cs)
                held[k] = j + k * apart < columns ? *from : T{};
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                if (j + k * apart < columns)
                    shared.system.columns[j + k * apart][i] = widen(held[k]);
        }
    }

    /* The blocks store the strip's triangle of U, and the rows of U that they solved after the
       strip before. Until now, some could still have needed the old values of those. */
    FLAG_DEVICE void store_u(int first, int end)
    {
        const int i = row % STRIP<T>, apart = gridDim.x * blockDim.x / STRIP<T>;
        Box &own = shared.pivot_row(first + i);
        for (int j = first + i + row / STRIP<T>; j < end; j += apart)
            store<T>(op.c, own.notes[STORED_AT], j, own.at<W>(j - first - i));
        for (int j = first + row / STRIP<T>; first > 0 && j < op.c.n; j += apart)
            store<T>(op.c, shared.pivot_row(first - STRIP<T> + i).notes[STORED_AT], j,
                     shared.system.columns[j - first + STRIP<T>][i]);
        __syncthreads();
    }

    /* One warp stores the strip's pivots, and records the first that is zero or NaN. */
    FLAG_DEVICE void report(int first, int end, flag_failure *failure)
    {
        const int column = min(first + lane(), end - 1);
        Box &own = shared.pivot_row(column);
        if (op.pivoting && first + lane() < end)
            element<int32_t>(op.a, column, 0) = own.notes[POSITION] - column;
        const W pivot = own.at<W>(0);
        const unsigned bad = __ballot_sync(~0U, !(fabs(real(pivot)) + fabs(imag(pivot)) > 0.0));
        if (bad != 0 && lane() == 0 && !op.shifted && !op.quiet)
            record(failure, FLAG_ERROR_SINGULAR, op.first_column + first + __ffs(bad));
    }

public:
    FLAG_DEVICE Row(const flag_op &op, void *workspace)
        : op(op), exchange(shared.exchange, workspace)
    {
    }

    FLAG_DEVICE void run(flag_failure *failure)
    {
        for (int first = 0;; first += STRIP<T>) {
            const int end = min(first + STRIP<T>, int(op.c.n));
            factor_strip(first, end);
            exchange.sync();
            if (top_row() == 0)
                report(first, end, failure);
            store_u(first, end);
            if (end == op.c.n)
                return;
            gather_u(first);
            solve_system<W>(op.c.n - end);
            update_rows(window_of<T>(op.c, top_row(), first),
                        __ballot_sync(~0U, position != NOWHERE), STRIP<T>);
        }
    }
};

template <class T, class Exchange>
__global__ void __launch_bounds__(PANEL_ROWS_PER_BLOCK, 1)
    panel_kernel(const __grid_constant__ flag_op op, void *workspace, flag_failure *failure)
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
            gpu->workspace, gpu->failure);
    });
}
