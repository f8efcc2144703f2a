/* The chain of a panel of L D L': its pivots, and W = L D.

   A team of blocks shares out the rows of W, which stay in shared memory if they fit. A is only
   read, and no row moves: each keeps its origin, and notes its position. A round forms one column
   of the Schur complement, as that of A less W times a row of L. Its threads take a row each, and
   the load from A is under way while the row of L comes from its owner. After a barrier the leading
   warp of each block learns the largest element. All of those make the same choice, and after a
   second barrier their blocks follow it. */
#include "cuda/batch/report.cuh"
#include "cuda/panel/strip.cuh"
#include "team.cuh"

namespace flag::ldl
{
namespace
{

constexpr int MOST_THREADS = 512;

/* A key orders the rows by position. Only those from within the panel can have moved and still be
   in play, so a few more bits tell the origin. */
struct Row {
    static constexpr int BITS = 8, UNMOVED = (1 << BITS) - 1;
    static_assert(MOST_COLUMNS <= UNMOVED);

    int position, origin;

    FLAG_DEVICE int key() const
    {
        return position << BITS | min(origin, UNMOVED);
    }

    FLAG_DEVICE static Row of(int key)
    {
        return {key >> BITS, (key & UNMOVED) == UNMOVED ? key >> BITS : key & UNMOVED};
    }
};

/* What one load takes of a row of W. */
template <class T>
struct alignas(16) Piece {
    static constexpr int LENGTH = 16 / sizeof(T);
    T of[LENGTH];
};

/* A round forms the column of `origin`, in column `step` of W. If it has a `first`, that is there
   already, and it takes the next. Before that, column `moved` of W gets the one after it. */
struct alignas(16) Round {
    static constexpr int NONE = -1;
    int step, origin, first, moved;
};

/* A block has so many rows, and those of W lie so many elements apart: in `outside`, or else in
   shared memory. */
struct Layout {
    int rows, pitch;
    void *outside;
};

/* The rows' positions follow, and then W. */
template <class T, class Team>
struct Shared {
    alignas(Piece<T>) T row[MOST_COLUMNS]; /* of L, with zeros after its end */
    Round round;
    T common;   /* the element that the column shares with its first */
    T diagonal; /* in the owner */
    Bid<T> bids[MOST_THREADS / WARP];
    Inverse<T> inverses[MOST_COLUMNS];
    int origins[MOST_COLUMNS]; /* of the rows at the first positions */
    typename Team::Memory team;
};

template <class T, class Team>
class Panel
{
    struct Column {
        Row row;
        Verdict<T> verdict;
        flag_ldl_sizes sizes;
    };

    const flag_op &op;
    const Layout &layout;
    Shared<T, Team> &shared = shared_as<Shared<T, Team>>();
    Team team;
    const int skipped = continues_block<T>(op, team.member, flag_ldl_first(&op));
    const int start = flag_ldl_first(&op) + skipped, steps = flag_ldl_end(&op) - start;
    const int top = team.rank * layout.rows, rows = min(layout.rows, int(op.c.n) - start - top);
    const Matrix<const T> a = {op.c, team.member, start, start};
    int *const positions = reinterpret_cast<int *>(&shared + 1);
    T *const w = layout.outside == nullptr ? reinterpret_cast<T *>(positions + layout.rows)
                                           : static_cast<T *>(layout.outside) +
                                                 FLAG_Dim(blockIdx.x) * layout.rows * layout.pitch;

    /* The leading warp's own */
    Row formed = {0, 0};
    Column first = {};
    int failure = 0;

    FLAG_DEVICE T *row_of_w(int i) const
    {
        return w + FLAG_Dim(i) * layout.pitch;
    }

    FLAG_DEVICE bool owns(int origin) const
    {
        return unsigned(origin - top) < unsigned(layout.rows);
    }

    FLAG_DEVICE void begin()
    {
        auto *const pieces = reinterpret_cast<Piece<T> *>(w);
        for (int k = threadIdx.x; k < rows * (layout.pitch / Piece<T>::LENGTH); k += blockDim.x)
            pieces[k] = {};
        for (int i = threadIdx.x; i < rows; i += blockDim.x)
            positions[i] = top + i;
        for (int t = threadIdx.x; t < MOST_COLUMNS; t += blockDim.x) {
            shared.row[t] = {};
            shared.origins[t] = t;
        }
        if (threadIdx.x == 0)
            shared.round = Round{0, 0, Round::NONE, Round::NONE};
        team.meet();
    }

    /* The negative of a row of W times the row of L */
    FLAG_DEVICE T update_of(int i, int count) const
    {
        constexpr int CHAINS = 4, LENGTH = Piece<T>::LENGTH;
        const auto *const own = reinterpret_cast<const Piece<T> *>(row_of_w(i));
        const int end = (count + LENGTH - 1) / LENGTH;
        T sums[CHAINS] = {};
        for (int k = 0; k < end; k += CHAINS) {
            Piece<T> x[CHAINS], y[CHAINS];
#pragma unroll
            for (int u = 0; u < CHAINS; u++) {
                x[u] = k + u < end ? own[k + u] : Piece<T>{};
                y[u] = reinterpret_cast<const Piece<T> *>(shared.row)[k + u];
            }
#pragma unroll
            for (int v = 0; v < LENGTH; v++)
#pragma unroll
                for (int u = 0; u < CHAINS; u++)
                    sums[u] = less_multiple(sums[u], x[u].of[v], y[u].of[v]);
        }
        return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }

    FLAG_DEVICE void form_column(Round round)
    {
        const int c = round.origin, slot = round.step + (round.first != Round::NONE);
        T given = threadIdx.x < rows ? a.stored(top + threadIdx.x, c) : T{};
        if (round.step > 0)
            team.spread(shared.row, round.step, owns(c), [&](int t) {
                const Inverse<T> &inverse = shared.inverses[t];
                const T *const own = row_of_w(c - top) + t;
                return conj_if(op.hermitian, inverse.of(own[0], own[inverse.partner]));
            });
        Bid<T> best;
        for (int i = threadIdx.x; i < rows; i += blockDim.x) {
            const Row row = {positions[i], top + i};
            const T update = update_of(i, round.step);
            T x = conj_if(op.hermitian && row.origin < c, given) + update;
            if (i + blockDim.x < rows)
                given = a.stored(row.origin + blockDim.x, c);
            if (row.origin == round.first)
                x = shared.common;
            if (row.origin == c)
                shared.diagonal = x = real_if(op.hermitian, x);
            if (row.position >= round.step)
                row_of_w(i)[slot] = x;
            best.consider({x, row.position >= round.step && row.origin != c ? row.key() : NOWHERE});
        }
        best = best.best_of_warp();
        if (lane() == 0)
            shared.bids[warp()] = best;
        __syncthreads();
    }

    /* One thread moves the pivot's row to position j, and the row from there to its place. */
    FLAG_DEVICE void exchange(int j, Row pivot)
    {
        const int displaced = shared.origins[j];
        if (pivot.position < MOST_COLUMNS)
            shared.origins[pivot.position] = displaced;
        if (owns(displaced))
            positions[displaced - top] = pivot.position;
        if (owns(pivot.origin))
            positions[pivot.origin - top] = j;
        if (team.rank == 0)
            Matrix<int32_t>(op.a, team.member, start)(j) = pivot.position - j;
    }

    /* One thread takes `first` as the pivot of step j, with `second` if it is a pair. */
    FLAG_DEVICE void take(int j, bool is_pair, const Column &second)
    {
        const Matrix<T> e(op.b, team.member, start + j);
        const T below = first.verdict.largest.value;
        exchange(j, first.row);
        if (is_pair) {
            const int position = second.row.position;
            exchange(j + 1, {position == j ? first.row.position : position, second.row.origin});
        } else if (failure == 0 && flag_ldl_fails(first.sizes)) {
            failure = start + j + 1;
        }
        if (team.rank == 0) {
            e(is_pair) = {};
            if (is_pair)
                e(0) = below;
        }
    }

    /* The leading warp draws its conclusion from a column, and sets the next round. */
    FLAG_DEVICE void conclude(Round round)
    {
        const int j = round.step;
        const Bid<T> of_warp = lane() < blockDim.x / WARP ? shared.bids[lane()] : Bid<T>{};
        const Verdict<T> verdict =
            team.agree({of_warp.best_of_warp(), shared.diagonal}, owns(round.origin));
        if (lane() != 0)
            return;
        const double largest = verdict.largest.key != NOWHERE ? size_of(verdict.largest.value) : 0;
        const Column column = {formed, verdict, {size_of(verdict.diagonal), largest}};
        const bool is_first = round.first == Round::NONE;
        const flag_ldl_choice choice = !is_first
                                           ? flag_ldl_choose(op.pivoting, first.sizes, column.sizes)
                                       : flag_ldl_suffices(column.sizes) ? TAKE_SECOND
                                                                         : SEARCH_ON;
        const bool replaces = choice == TAKE_SECOND || choice == SEARCH_ON;
        const int moved = replaces && !is_first ? j : Round::NONE;
        if (replaces)
            first = column;
        if (choice == SEARCH_ON) {
            formed = Row::of(verdict.largest.key);
            shared.common = conj_if(op.hermitian, verdict.largest.value);
            shared.round = Round{j, formed.origin, first.row.origin, moved};
            return;
        }
        if (choice == TAKE_BOTH)
            Inverse<T>::pair(op.hermitian, first.verdict.diagonal, first.verdict.largest.value,
                             verdict.diagonal, shared.inverses + j);
        else
            shared.inverses[j] = Inverse<T>::single(first.verdict.diagonal);
        take(j, choice == TAKE_BOTH, column);
        const int next = j + 1 + (choice == TAKE_BOTH);
        formed = {next, shared.origins[min(next, MOST_COLUMNS - 1)]};
        shared.round = Round{next, formed.origin, Round::NONE, moved};
    }

    /* Each row goes to its position, with zeros after the steps that were taken. */
    FLAG_DEVICE void store_w(int taken) const
    {
        constexpr int LENGTH = Piece<T>::LENGTH;
        const int width = op.beta.stored.n;
        for (int i = threadIdx.x; i < rows; i += blockDim.x) {
            const Matrix<T> out(op.beta.stored, team.member, skipped + positions[i]);
            const auto *const own = reinterpret_cast<const Piece<T> *>(row_of_w(i));
            for (int t = 0; t < width; t += LENGTH) {
                const Piece<T> piece = own[t / LENGTH];
#pragma unroll
                for (int v = 0; v < LENGTH; v++)
                    if (t + v < width)
                        out(0, t + v) = t + v < taken ? piece.of[v] : T{};
            }
        }
    }

public:
    FLAG_DEVICE Panel(const flag_op &op, const Layout &layout, void *workspace)
        : op(op), layout(layout), team(shared.team, workspace)
    {
    }

    FLAG_DEVICE void run(const Report &report)
    {
        begin();
        Round round = shared.round;
        while (round.step < steps) {
            form_column(round);
            if (warp() == 0)
                conclude(round);
            team.next_round();
            __syncthreads();
            round = shared.round;
            if (round.moved != Round::NONE) {
                for (int i = threadIdx.x; i < rows; i += blockDim.x)
                    row_of_w(i)[round.moved] = row_of_w(i)[round.moved + 1];
                __syncthreads();
            }
        }
        store_w(round.step);
        if (team.rank == 0 && threadIdx.x == 0)
            report.member(team.member, failure != 0 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS,
                          op.first_column + failure);
        team.meet();
    }
};

template <class T, class Team>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    search_kernel(const __grid_constant__ flag_op op, const __grid_constant__ Layout layout,
                  void *workspace, const __grid_constant__ Report report)
{
    if constexpr (Team::IS_COMPILED)
        Panel<T, Team>(op, layout, workspace).run(report);
}

/* ---- The launch ---- */

/* Rows come in fours, so that W is aligned after their positions. An odd number of pieces in each
   spreads them over the banks. */
template <class T>
Layout layout_of(const flag_op &op, FLAG_Dim blocks)
{
    const flag_view w = op.beta.stored;
    const int rows = pieces(pieces(w.m, blocks), 4) * 4;
    return {rows, int(pieces(w.n, Piece<T>::LENGTH) | 1) * Piece<T>::LENGTH, nullptr};
}

template <class T, class Team>
size_t shared_bytes(Layout layout)
{
    const size_t pitch = layout.outside == nullptr ? layout.pitch : 0;
    return sizeof(Shared<T, Team>) + layout.rows * (sizeof(int) + pitch * sizeof(T));
}

template <class T, class Team>
bool fits(const flag_device *device, Layout layout)
{
    return shared_bytes<T, Team>(layout) <=
           (flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES);
}

template <class T, class Team>
FLAG_Error launch(flag_device *device, flag_op op, Layout layout, Grid grid)
{
    grid.blocks = flag_member_count(op.c) * pieces(op.beta.stored.m, layout.rows);
    grid.threads = flag_min(pieces(layout.rows, WARP) * WARP, MOST_THREADS);
    grid.shared_varies = true;
    if (!fits<T, Team>(device, layout)) {
        layout.outside = flag_gpu_allocate(device, MEMORY_SCRATCH,
                                           grid.blocks * layout.rows * layout.pitch * sizeof(T));
        if (layout.outside == nullptr)
            return FLAG_ERROR_MEMORY;
    }
    grid.shared_bytes = shared_bytes<T, Team>(layout);
    op.restarts = op.restarts && flag_ldl_first(&op) == 0;
    const FLAG_Error error = launch_grid(device, search_kernel<T, Team>, grid, op, layout,
                                         flag_gpu_of(device)->workspace, report_of(device, op));
    if (layout.outside != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, layout.outside);
    return error;
}

/* More blocks form a column sooner, and fewer agree sooner. */
template <class T>
FLAG_Error search(flag_device *device, const flag_op &op)
{
    const int LONE_ROWS = 256, CLUSTER_ROWS = 64, GRID_ROWS = 128;
    flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim m = op.beta.stored.m;
    const Layout whole = layout_of<T>(op, 1);
    if (flag_is_batch(op.c) || (m <= LONE_ROWS && fits<T, Alone<T>>(device, whole)))
        return launch<T, Alone<T>>(device, op, whole, {});

    Grid grid = {};
    if (flag_gpu_runs_as_hopper(device) && gpu->has.clusters && m <= 100000) {
        const int most = cluster_blocks(gpu, search_kernel<T, InCluster<T>>);
        const Layout layout = layout_of<T>(op, flag_min(pieces(m, CLUSTER_ROWS), most));
        grid.is_cluster = fits<T, InCluster<T>>(device, layout);
        if (grid.is_cluster)
            return launch<T, InCluster<T>>(device, op, layout, grid);
    }
    const int most = min(gpu->has.multiprocessors, InGrid<T>::MOST_BLOCKS);
    grid.meeting_bytes = sizeof(typename InGrid<T>::Mail);
    return launch<T, InGrid<T>>(device, op, layout_of<T>(op, flag_min(pieces(m, GRID_ROWS), most)),
                                grid);
}

} // namespace
} // namespace flag::ldl

FLAG_Error flag_gpu_ldl_search(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type,
                           [&](auto t) { return flag::ldl::search<decltype(t)>(device, *op); });
}
