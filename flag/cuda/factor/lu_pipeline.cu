/* LAPACK's getf2 for a panel so short that one block holds several whole columns in registers. The
   search for a pivot then stays within a block, and the panel may be as wide as the GPU has blocks.

   The blocks form a pipeline. Each applies the columns left of its own as they arrive, and then
   factors its own and posts them. For each column, the thread that has the pivot row puts it in
   shared memory, and after a barrier all subtract their multiples of it.

   Rows do not move: the block tracks the positions that LAPACK's exchanges would have given them,
   and the caller applies the pivots afterwards. A pivot row is stored at once. Its multiplier is 1,
   so its registers turn to zeros, or to garbage that no search accepts. */
#include "cuda/common/shifted_pivot.cuh"
#include "cuda/tile/chain.cuh"
#include "lu_mailbox.cuh"
#include "lu_panels.h"
#include "lu_pivot.cuh"
#include "room.cuh"

namespace flag
{
namespace
{

constexpr int MOST_WARPS = 16, MOST_THREADS = MOST_WARPS * WARP;

/* What a thread holds. */
template <class T, int ROWS>
constexpr int COLUMNS = 256 / (ROWS * sizeof(T)) < 8 ? 256 / (ROWS * sizeof(T)) : 8;

template <class T, int ROWS>
struct Shared {
    struct alignas(16) Row {
        T at[COLUMNS<T, ROWS>];
    };

    Row pivot_rows[2];                 /* of even and odd columns */
    unsigned leaders[WARP];            /* each warp's largest leading bits */
    unsigned chosen[COLUMNS<T, ROWS>]; /* by the quick search; 0 if it has failed */
    Candidate finalists[MOST_WARPS];

    /* In a position that is settled, row_at has the position that its pivot came from. */
    uint16_t position_of[MOST_THREADS * ROWS], row_at[MOST_THREADS * ROWS];
};

/* One thread's part in the factorization. */
template <class T, int ROWS>
class Rows
{
    using Row = typename Shared<T, ROWS>::Row;
    using Column = Multipliers<T, ROWS>;
    using Mailbox = typename Column::Mailbox;
    static constexpr int WIDTH = COLUMNS<T, ROWS>;

    const flag_op &op;
    Shared<T, ROWS> &shared = shared_in_register<Shared<T, ROWS>>();
    const int warps = blockDim.x / WARP, top = top_of<ROWS>(threadIdx.x);
    const int first = blockIdx.x * WIDTH, end = min(first + WIDTH, int(op.c.n));
    Mailbox *const mailboxes;
    T a[ROWS][WIDTH];      /* of the rows top, top + WARP, ... */
    unsigned standing = 0; /* a bit for each of them that exists, and has not been a pivot row */
    unsigned latest = 0;   /* the tag of the last pivot row */
    unsigned leader;       /* the warp's largest leading bits */
    bool leads_warp;       /* whether this thread alone has them, and they are moderate */

    FLAG_DEVICE void copy_row(Row &to, int r) const
    {
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            to.at[k] = a[r][k];
    }

    FLAG_DEVICE void offer(Row &to, unsigned tag) const
    {
        if (tag / PLACES != threadIdx.x)
            return;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (tag >> r & 1)
                copy_row(to, r);
    }

    FLAG_DEVICE void stand_down(unsigned tag)
    {
        latest = tag;
        standing &= tag / PLACES == threadIdx.x ? ~tag : ~0U;
    }

    /* Stores the latest pivot row, which is that of this column, and notes its exchange. The block
       does so while it waits for the next one. */
    FLAG_DEVICE void retire(int column) const
    {
        const int j = max(first, column) + lane();
        if (warp() == warps - 1 && j < end && column >= 0)
            element<T>(op.c, row_of<ROWS>(latest), j) = shared.pivot_rows[column & 1].at[lane()];
        if (threadIdx.x == 0 && column >= 0) {
            const int row = row_of<ROWS>(latest);
            const int vacated = shared.position_of[row], displaced = shared.row_at[column];
            shared.row_at[vacated] = displaced;
            shared.position_of[displaced] = vacated;
            shared.position_of[row] = column;
            shared.row_at[column] = vacated;
        }
    }

    /* It fetches one column ahead. With more, a wait for one would be a wait for all. */
    FLAG_DEVICE void apply_earlier_columns()
    {
        Column next;
        const Mailbox *box = mailboxes;
        next.peek(box);
#pragma unroll 1
        for (int column = 0; column < first; column++) {
            while (!next.have_come())
                next.peek(box);
            const Column l = next;
            next.peek(box += warps);

            Row &u = shared.pivot_rows[column & 1];
            offer(u, l.tag);
            retire(column - 1);
            stand_down(l.tag);
            __syncthreads();
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[r][k] = less_multiple(a[r][k], l[r], u.at[k]);
        }
    }

    /* The quick search goes by the leading bits, in two steps with a barrier after each. */
    FLAG_DEVICE void search_warp()
    {
        float own = leading_bits(a[0][0]);
#pragma unroll
        for (int r = 1; r < ROWS; r++)
            own = max_or_nan(own, leading_bits(a[r][0]));
        leads_warp =
            leads_alone(__float_as_uint(own), leader, shared.leaders) & is_moderate<T>(own);
    }

    FLAG_DEVICE void search_block(Row &u, unsigned &chosen) const
    {
        if (!(beats_other_warps(leader, shared.leaders) & leads_warp))
            return;
        unsigned places = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            if (leading_bits(a[r][0]) == __uint_as_float(leader)) {
                copy_row(u, r);
                places |= 1U << r;
            }
        }
        if ((places & ((places - 1) | ~standing)) == 0)
            chosen = threadIdx.x * PLACES + places;
    }

    FLAG_DEVICE unsigned search_exactly() const
    {
        Candidate own;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const Candidate next(double(size_of(a[r][0])),
                                 standing >> r & 1 ? shared.position_of[top + r * WARP] : NOWHERE);
            own = next.beats(own) ? next : own;
        }
        return tag_of<ROWS>(shared.row_at[best_position(own, shared.finalists)]);
    }

    FLAG_DEVICE void shift_pivot(int column)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (top + r * WARP == column)
                a[r][0] = shifted_pivot(a[r][0], op.hermitian);
    }

    /* Without the quick search, nothing is known of the column. */
    FLAG_DEVICE void divide_with_care(T (&l)[ROWS], T pivot, int column, flag_failure *failure)
    {
        if (is_moderate<T>(leading_bits(pivot))) {
            const Divider<T> divided(pivot);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                l[r] = divided(a[r][0]);
        } else {
            if (threadIdx.x == 0 && is_bad_pivot(pivot) && !op.quiet && !op.shifted)
                record(failure, FLAG_ERROR_SINGULAR, op.first_column + column + 1);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                l[r] = quotient(a[r][0], pivot);
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            l[r] = make<T>(postable(real(l[r])), postable(imag(l[r])));
    }

    /* Each step moves the rows up by one register, so the loop needs no unrolling. */
    template <bool PIVOTING>
    FLAG_DEVICE void factor_own_columns(flag_failure *failure)
    {
        Mailbox *box = mailboxes + first * warps;
        if (PIVOTING)
            search_warp();
#pragma unroll 1
        for (int column = first; column < end; column++, box += warps) {
            Row &u = shared.pivot_rows[column & 1];
            unsigned &chosen = shared.chosen[column - first];
            if (PIVOTING) {
                __syncthreads();
                search_block(u, chosen);
            } else {
                if (op.shifted)
                    shift_pivot(column);
                offer(u, tag_of<ROWS>(column));
            }
            retire(column - 1);
            __syncthreads();

            T l[ROWS];
            unsigned tag = PIVOTING ? chosen : tag_of<ROWS>(column);
            Row held = u;
            const Divider<T> divided(held.at[0]);
            if (PIVOTING && __builtin_expect(tag != 0, 1)) {
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    l[r] = divided(a[r][0]);
            } else {
                if (PIVOTING) {
                    tag = search_exactly();
                    offer(u, tag);
                    __syncthreads();
                    held = u;
                }
                divide_with_care(l, held.at[0], column, failure);
            }
            stand_down(tag);
#pragma unroll
            for (int k = 1; k < WIDTH; k++) {
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[r][k - 1] = less_multiple(a[r][k], l[r], held.at[k]);
                if (PIVOTING && k == 1)
                    search_warp();
                if (k == 1)
                    Column::post(box, l, tag);
            }
        }
        retire(end - 1);
    }

    /* The multipliers come back from the mailboxes, now that no block waits for this one. */
    FLAG_DEVICE void store_results() const
    {
        __syncthreads();
        if (const int column = first + threadIdx.x; column < end && op.pivoting)
            element<int32_t>(op.a, column, 0) = shared.row_at[column] - column;
        Column l[WIDTH];
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            l[k].peek(mailboxes + min(first + k, end - 1) * warps);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int row = top + r * WARP;
            const int stop = row < op.c.m ? min(end, shared.position_of[row]) : 0;
            T *to = &element<T>(op.c, row, first);
#pragma unroll
            for (int k = 0; k < WIDTH; k++, to += op.c.cs)
                if (first + k < stop)
                    *to = l[k][r];
        }
    }

public:
    FLAG_DEVICE Rows(const flag_op &op, void *mailboxes)
        : op(op), mailboxes(static_cast<Mailbox *>(mailboxes) + warp())
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int row = top + r * WARP, present = row < op.c.m ? end - first : 0;
            const T *from = &element<T>(op.c, row, first);
#pragma unroll
            for (int k = 0; k < WIDTH; k++, from += op.c.cs)
                a[r][k] = k < present ? *from : T{};
            standing |= row < op.c.m ? 1U << r : 0;
            shared.position_of[row] = shared.row_at[row] = row;
        }
        if (threadIdx.x < WARP)
            shared.leaders[threadIdx.x] = 0;
        if (threadIdx.x < WIDTH)
            shared.chosen[threadIdx.x] = 0;
        __syncthreads();
    }

    FLAG_DEVICE void run(flag_failure *failure)
    {
        apply_earlier_columns();
        if (op.pivoting)
            factor_own_columns<true>(failure);
        else
            factor_own_columns<false>(failure);
        store_results();
    }
};

template <class T, int ROWS>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    pipeline_kernel(const __grid_constant__ flag_op op, void *mailboxes, flag_failure *failure)
{
    Rows<T, ROWS>(op, mailboxes).run(failure);
}

/* On Hopper a block claims all the shared memory, so that no other work slows it. */
template <class T, int ROWS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const int warps = pieces(op.c.m, WARP * ROWS);
    const size_t bytes = op.c.n * warps * sizeof(typename Multipliers<T, ROWS>::Mailbox);
    const Link link = {unsigned(pieces(op.c.n, COLUMNS<T, ROWS>)), warps * WARP,
                       gpu->has.large_tiles ? size_t(HOPPER_SHARED_BYTES) : sizeof(Shared<T, ROWS>),
                       all_at_once()};
    return with_room<void>(device, bytes, [&](void *mailboxes) {
        const cudaError_t result = cudaMemsetAsync(mailboxes, UCHAR_MAX, bytes, gpu->stream);
        return result != cudaSuccess ? flag_gpu_check(device, result)
                                     : launch_link(device, pipeline_kernel<T, ROWS>, link, op,
                                                   mailboxes, gpu->failure);
    });
}

/* Calls f with a value of the element type, and the rows that a thread is to hold. */
template <class F>
auto with_shape(flag_view c, F f)
{
    return with_type(c.type, [&](auto t) {
        if constexpr (2 * sizeof t >= sizeof(double2))
            if (c.m <= MOST_THREADS)
                return f(t, std::integral_constant<int, 2>{});
        if constexpr (sizeof t == sizeof(float))
            if (c.m > 4 * MOST_THREADS)
                return f(t, std::integral_constant<int, 8>{});
        return f(t, std::integral_constant<int, 4>{});
    });
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Dim flag_gpu_lu_pipeline_width(const flag_device *device, flag_view a)
{
    return with_shape(a, [&](auto t, auto rows) {
        const bool fits = a.m <= rows * MOST_THREADS;
        return fits ? flag_gpu_of(device)->has.multiprocessors * COLUMNS<decltype(t), rows> : 0;
    });
}

FLAG_Error flag_gpu_lu_pipeline(flag_device *device, const flag_op *op)
{
    return with_shape(op->c,
                      [&](auto t, auto rows) { return launch<decltype(t), rows>(device, *op); });
}
