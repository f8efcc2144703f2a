/* A panel of QR with column pivoting in one launch: FLAG_QR_piv_panel's loop, LAPACK's laqps.

   A block owns some columns, a thread to each, with their rows of F in shared memory. It alone
   writes them, and reads them once in each step, from its L1 cache if they fit. It also owns some
   rows of the reflectors V. No column moves: each keeps the position that it would have by now, and
   the exchanges follow the launch, as does the product with F.

   The blocks meet three times in a step, through mailboxes:
   1. Each bids its longest column, and adds that one's row of F.
   2. Each updates its rows of the winner. All gather that column, and make the same reflector v.
   3. The owners of the earlier reflectors tell their products with v.
   A block cannot pass 1 before all have finished the step before, so only the bids need two sets of
   boxes. A norm that has lost its digits outbids all others, and is then computed again. */
#include <cfloat>

#include "cuda/common/candidate.cuh"
#include "cuda/common/fold.cuh"
#include "cuda/common/launch.cuh"
#include "cuda/common/mail_numbers.cuh"
#include "cuda/common/reflector.cuh"
#include "cuda/panel/exchange.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 512, WARPS = THREADS / WARP, MOST_BLOCKS = 256;
constexpr int STEPS = WARP, PITCH = STEPS + 1;

/* Less than this is not worth another block. */
constexpr int LEAST_COLUMNS = 4, LEAST_ROWS = 64;

/* A warp loads a chunk of a column at once. */
template <class T>
constexpr int CHUNK = 16 * WARP / PARTS<T>;

/* The ticket is the column's position times THREADS, plus its thread. */
struct Bid {
    static constexpr int STALE = -1;
    double norm = 0.0;
    int ticket = NOWHERE, block = 0;
};

template <class W>
struct Shared {
    Bid of_block[WARPS], of_grid[WARPS];
    double squares[WARPS];
    double fresh[THREADS]; /* the norms that are computed again; negative until they are */
    W earlier[STEPS][2];   /* for each reflector, its product with v and its element in v's row */
    int chosen[STEPS];     /* the columns that hold them */
    alignas(16) W rest[1]; /* as the Layout says */
};

template <class T>
struct Layout {
    using W = Wide<T>;
    FLAG_Dim m, blocks, columns, rows, chunks;

    Layout(const flag_gpu *gpu, flag_view a) : m(a.m), chunks(pieces(a.m, CHUNK<T>))
    {
        const FLAG_Dim wanted = flag_max(pieces(a.n, LEAST_COLUMNS), pieces(a.m, LEAST_ROWS));
        const FLAG_Dim most = flag_min(wanted, min(gpu->has.multiprocessors, MOST_BLOCKS));
        columns = pieces(a.n, most);
        rows = pieces(a.m, most);
        blocks = flag_max(pieces(a.n, columns), pieces(a.m, rows));
    }

    size_t shared_bytes() const
    {
        return sizeof(Shared<W>) + (m + (columns + rows) * PITCH + columns * chunks) * sizeof(W);
    }

    size_t meeting_bytes() const
    {
        return (2 * blocks + (2 * blocks * STEPS + 2 * STEPS + m) * PARTS<T>)*sizeof(Message);
    }
};

/* The best of the threads' bids, in all of them. It has one barrier. */
FLAG_DEVICE Bid best_of(Bid bid, Bid *of_warps)
{
    if (lane() == Candidate(bid.norm, bid.ticket).best_lane())
        of_warps[warp()] = bid;
    __syncthreads();
    bid = lane() < WARPS ? of_warps[lane()] : Bid{};
    return of_warps[Candidate(bid.norm, bid.ticket).best_lane() % WARPS];
}

template <class T>
class Panel
{
    using W = Wide<T>;
    static constexpr double EPSILON = std::is_same_v<Real<T>, float> ? FLT_EPSILON : DBL_EPSILON;

    const flag_view &a;
    const int m, n, columns, rows, chunks, me = threadIdx.x;
    const int left = blockIdx.x * columns, width = max(0, min(columns, n - left));

    Shared<W> &shared = shared_as<Shared<W>>();
    W *const v = shared.rest, *const F = v + m, *const V = F + columns * PITCH;
    W *const partials = V + rows * PITCH;

    Message *const bids, *const rows_of_f = bids + 2 * gridDim.x;
    Message *const products = rows_of_f + 2 * gridDim.x * STEPS * PARTS<T>;
    Message *const winner = products + 2 * STEPS * PARTS<T>;

    int k = 0, round = 0, exponent = 0;

    /* Of the thread's column, if it has one. */
    int position = left + me;
    double norm = 0.0, last_full_norm = 0.0;
    bool is_stale = me < width;

    /* The last row stands in for those below it, so that a batch of loads has no branch. */
    FLAG_DEVICE W at(int i, int j) const
    {
        return widen(element<T>(a, min(i, m - 1), j));
    }

    /* Of column j of the block, from row k on, with the reflectors so far. */
    FLAG_DEVICE double full_norm(int j) const
    {
        constexpr int BATCH = 8 / PARTS<T>;
        Squares::Value sum{};
        for (int i = k + lane(); i < m; i += BATCH * WARP) {
            W x[BATCH];
#pragma unroll
            for (int u = 0; u < BATCH; u++)
                x[u] = at(i + u * WARP, left + j);
#pragma unroll 1
            for (int l = 0; l < k; l++)
#pragma unroll
                for (int u = 0; u < BATCH; u++)
                    x[u] = less_product(x[u], at(i + u * WARP, shared.chosen[l]), F[j * PITCH + l]);
#pragma unroll
            for (int u = 0; u < BATCH; u++)
                sum = Squares::merge(sum, Squares::square(i + u * WARP < m ? x[u] : W{}));
        }
        return Squares::root({warp_sum(sum.tiny), warp_sum(sum.middle), warp_sum(sum.huge)});
    }

    FLAG_DEVICE void refresh_norms()
    {
        shared.fresh[me] = is_stale ? -1.0 : 0.0;
        __syncthreads();
        for (int j = warp(); j < width; j += WARPS) {
            if (shared.fresh[j] < 0.0) {
                const double found = full_norm(j);
                __syncwarp();
                if (lane() == 0)
                    shared.fresh[j] = found;
            }
        }
        __syncthreads();
        if (is_stale)
            norm = last_full_norm = shared.fresh[me];
        is_stale = false;
    }

    FLAG_DEVICE Message *row_of_f(int block) const
    {
        return rows_of_f + (2 * block + round % 2) * STEPS * PARTS<T>;
    }

    FLAG_DEVICE Bid hold_auction()
    {
        round++;
        Bid bid;
        if (me < width && position >= k)
            bid = is_stale ? Bid{NAN, Bid::STALE} : Bid{norm, position * THREADS + me};
        bid = best_of(bid, shared.of_block);

        Message *const boxes = bids + round % 2 * gridDim.x;
        if (me == 0)
            post(boxes + blockIdx.x, {bid.norm, bid.ticket, round});
        if (me < k && bid.ticket != Bid::STALE && bid.ticket != NOWHERE)
            post_number(row_of_f(blockIdx.x), me, F[bid.ticket % THREADS * PITCH + me], round);

        bid = Bid{};
        if (me < gridDim.x) {
            const Message message = collect(boxes + me, round);
            bid = Bid{message.value, message.note, me};
        }
        __syncwarp();
        return best_of(bid, shared.of_grid);
    }

    /* The grid's barrier shows each block the reflectors that the others have stored. */
    FLAG_DEVICE Bid choose()
    {
        for (bool refreshes = k == 0;; refreshes = true) {
            if (refreshes)
                refresh_norms();
            const Bid best = hold_auction();
            if (best.ticket != Bid::STALE)
                return best;
            GridExchange::sync();
        }
    }

    /* v := the winner, which is column j of a, with the reflectors so far. */
    FLAG_DEVICE void update_winner(int block, int j)
    {
        if (warp() * WARP < rows) {
            const int i = blockIdx.x * rows + me;
            const bool has_row = me < rows && i >= k && i < m;
            W x = has_row ? at(i, j) : W{};
            const W f = lane() < k ? collect_number<W>(row_of_f(block), lane(), round) : W{};
            __syncwarp();
#pragma unroll 4
            for (int l = 0; l < k; l++)
                x = less_product(x, has_row ? V[me * PITCH + l] : W{}, from_lane(f, l));
            if (has_row)
                post_number(winner, i, x, round);
        }
        gather<THREADS>(winner, k, m, round, v);
    }

    /* Turns v below its head into the reflector, which goes to column j too. Gives tau. */
    FLAG_DEVICE W make_reflector(int j)
    {
        Reflector<W> h;
        for (;;) {
            double squares = 0.0;
            for (int i = k + 1 + me; i < m; i += THREADS)
                squares += square(raised(v[i], exponent));
            if (squares = warp_sum(squares); lane() == 0)
                shared.squares[warp()] = squares;
            __syncthreads();
            squares = warp_sum(lane() < WARPS ? shared.squares[lane()] : 0.0);
            const W alpha = raised(v[k], exponent);
            const int guess = exponent;
            h = Reflector<W>(alpha, squares);
            exponent = better_exponent<T>(exponent, square(alpha) + squares, false);
            if (exponent == guess)
                break;
            __syncthreads();
        }

        const bool is_owner = j >= left && j < left + width;
        for (int i = k + 1 + me; i < m; i += THREADS) {
            v[i] = raised(v[i], exponent) * h.scale;
            if (is_owner)
                store<T>(a, i, j, v[i]);
        }
        if (is_owner && me == 0)
            store<T>(a, k, j, make<W>(raised(h.beta, -exponent)));
        __syncthreads();
        if (const int i = blockIdx.x * rows + me; me < rows && i > k && i < m)
            V[me * PITCH + k] = v[i];
        return h.tau;
    }

    /* The products of the columns with v below its head, by chunks. Each step starts where the last
       one ended, with what the caches still hold. */
    FLAG_DEVICE void multiply()
    {
        constexpr int BATCH = CHUNK<T> / WARP;
        const int count = chunks * width;
        for (int e = warp(); e < count; e += WARPS) {
            const int piece = k % 2 == 0 ? e : count - 1 - e;
            const int top = piece / width * CHUNK<T> + lane();
            W held[BATCH], sum{};
#pragma unroll
            for (int u = 0; u < BATCH; u++)
                held[u] = at(top + u * WARP, left + piece % width);
#pragma unroll
            for (int u = 0; u < BATCH; u++) {
                const int i = top + u * WARP;
                const W more = plus_dot(sum, held[u], v[min(i, m - 1)]);
                sum = i > k && i < m ? more : sum;
            }
            if (sum = warp_sum(sum); lane() == 0)
                partials[piece] = sum;
        }
    }

    /* The test is Drmac and Bujanovic's: the square has lost half of its digits. */
    FLAG_DEVICE void downdate(W leaving)
    {
        if (norm == 0.0)
            return;
        const double size = is_complex<W> ? hypot(real(leaving), imag(leaving)) : real(leaving);
        const double part = size / norm, kept = fmax(0.0, (1.0 + part) * (1.0 - part));
        const double ratio = norm / last_full_norm;
        norm *= sqrt(kept);
        is_stale = !(kept * ratio * ratio > sqrt(EPSILON));
    }

    /* Column k of F, and row k of R. */
    FLAG_DEVICE void finish_row(W tau)
    {
        W head = me < width ? at(k, left + me) : W{}, product = conj_if(true, head);
        __syncthreads();
        for (int c = 0; c < chunks && me < width; c++)
            product = product + partials[c * width + me];
        if (me < width && position < k) {
            post_number(products, 2 * position, product, round);
            post_number(products, 2 * position + 1, head, round);
        }
        gather<THREADS>(products, 0, 2 * k, round, &shared.earlier[0][0]);
        if (me < width && position > k) {
            W *const f = F + me * PITCH;
#pragma unroll 4
            for (int l = 0; l < k; l++) {
                product = less_multiple(product, f[l], shared.earlier[l][0]);
                head = less_product(head, shared.earlier[l][1], f[l]);
            }
            f[k] = tau * product;
            head = head - conj_if(true, f[k]);
            store<T>(a, k, left + me, head);
            downdate(head);
        }
    }

public:
    FLAG_DEVICE Panel(const flag_view &a, const Layout<T> &layout, Message *boxes)
        : a(a), m(a.m), n(a.n), columns(layout.columns), rows(layout.rows), chunks(layout.chunks),
          bids(boxes)
    {
    }

    /* f gets the rows of F for the columns that are left, in their new order. */
    FLAG_DEVICE void run(const flag_view &taus, const flag_view &pivots, const flag_view &f)
    {
        for (; k < taus.m; k++) {
            const Bid best = choose();
            const int from = best.ticket / THREADS;
            const int j = best.block * columns + best.ticket % THREADS;
            position = position == from ? k : position == k ? from : position;
            update_winner(best.block, j);
            const W tau = make_reflector(j);
            if (me == 0)
                shared.chosen[k] = j;
            if (me == 0 && blockIdx.x == 0) {
                store<T>(taus, k, 0, tau);
                element<int32_t>(pivots, k, 0) = from - k;
            }
            multiply();
            finish_row(tau);
        }
        for (int l = 0; l < k && me < width && position >= k; l++)
            store<T>(f, position - k, l, F[me * PITCH + l]);
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    pivoting_kernel(const __grid_constant__ flag_op op, const __grid_constant__ flag_view f,
                    const Layout<T> layout, Message *boxes)
{
    Panel<T>(op.c, layout, boxes).run(op.a, op.b, f);
}

/* The steps from k on that one launch takes. */
template <class T>
FLAG_Error take_steps(flag_device *device, const flag_op &op, FLAG_Dim k, void *scratch)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const flag_view a = op.c;
    const FLAG_Dim b = flag_min(STEPS, op.a.m - k), m = a.m - k - b, n = a.n - k - b;
    const flag_view f = flag_dense(scratch, a.type, n, b);

    flag_op panel = op, exchange = {}, update = {};
    panel.a = flag_block(op.a, k, 0, b, 1);
    panel.b = flag_block(op.b, k, 0, b, 1);
    panel.c = flag_block(a, k, k, b + m, b + n);
    exchange.kind = OP_PERMUTE;
    exchange.a = panel.b;
    exchange.c = flag_transposed(flag_block(a, 0, k, a.m, b + n));
    update.kind = OP_GEMM;
    update.alpha = flag_value(-1.0);
    update.a = flag_block(a, k + b, k, m, b);
    update.b = flag_op_of(FLAG_CONJ_TRANSPOSE, f);
    update.beta = flag_value(1.0);
    update.c = flag_block(a, k + b, k + b, m, n);

    const Layout<T> layout(gpu, a);
    const Grid grid = {layout.blocks, THREADS, layout.shared_bytes(), layout.meeting_bytes(), true};
    FLAG_Error error = launch_grid(device, pivoting_kernel<T>, grid, panel, f, layout,
                                   static_cast<Message *>(gpu->workspace));
    if (error == FLAG_SUCCESS)
        error = flag_dispatch(device, &exchange);
    return error == FLAG_SUCCESS && m > 0 && n > 0 ? flag_dispatch(device, &update) : error;
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_fuses_pivoting(const flag_device *device, const flag_op *op)
{
    const bool together = flag_is_batch(op->c) && flag_gpu_pivots_together(op->c);
    if (together || op->kind == OP_QR_RANK)
        return together;
    const size_t most =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    return with_type(op->c.type, [&](auto t) {
        const Layout<decltype(t)> layout(flag_gpu_of(device), op->c);
        return flag_max(layout.columns, layout.rows) <= THREADS && layout.shared_bytes() <= most;
    });
}

FLAG_Error flag_gpu_qr_piv(flag_device *device, const flag_op *op)
{
    const size_t bytes = op->c.n * STEPS * flag_type_size(op->c.type);
    void *scratch = flag_gpu_allocate(device, MEMORY_SCRATCH, bytes);
    if (scratch == nullptr)
        return FLAG_ERROR_MEMORY;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op->a.m && error == FLAG_SUCCESS; k += STEPS)
        error = with_type(op->c.type,
                          [&](auto t) { return take_steps<decltype(t)>(device, *op, k, scratch); });
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}
