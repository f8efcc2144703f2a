/* The chain of a panel of L D L': its pivots, and W = L D.

   A group of blocks shares out the rows of W, which stay in shared memory if they fit. A is only
   read, and no row moves: each keeps its origin, and notes its position. A round forms one column
   of the Schur complement, as that of A less W times a row of L. Barriers part its three phases:
   - The workers start to load the column of A, while the block's leading warp gets the row of L.
   - The workers form the column, a row each, and each of their warps bids its largest element.
   - The leaders of all blocks agree on the largest, and choose a pivot or the next column. */
#include "cuda/batch/report.cuh"
#include "cuda/panel/strip.cuh"
#include "cuda/tile/chain.cuh"
#include "leader.cuh"

namespace flag::ldl
{
namespace
{

template <class T, class Group>
class Worker
{
    static constexpr int LENGTH = Piece<T>::LENGTH;

    const Share<T, Group> &share;
    const flag_op &op = share.op;
    Shared<T, Group> &shared = share.shared;
    const Matrix<const T> a = Matrix<const T>(op.c, share.member, share.start, share.start);
    const int own = threadIdx.x - WARP, workers = blockDim.x - WARP, pitch = share.layout.pitch;
    Group &group;
    T given = {};

    /* The negative of a row of W times the row of L */
    FLAG_DEVICE T update_of(const T *row, int count) const
    {
        constexpr int CHAINS = 4;
        const auto *x = reinterpret_cast<const Piece<T> *>(row);
        const auto *y = reinterpret_cast<const Piece<T> *>(shared.row_of_l);
        T sums[CHAINS] = {};
        const auto add = [&](int u, Piece<T> of_w, Piece<T> of_l) {
#pragma unroll
            for (int v = 0; v < LENGTH; v++)
                sums[u] = less_multiple(sums[u], of_w.of[v], of_l.of[v]);
        };
        int left = unsigned(count + LENGTH - 1) / LENGTH;
#pragma unroll 2
        for (; left >= CHAINS; left -= CHAINS, x += CHAINS, y += CHAINS)
#pragma unroll
            for (int u = 0; u < CHAINS; u++)
                add(u, x[u], y[u]);
#pragma unroll
        for (int u = 0; u < CHAINS - 1; u++)
            add(u, u < left ? x[u] : Piece<T>{}, u < left ? y[u] : Piece<T>{});
        return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }

    FLAG_DEVICE Bid<T> form_element(T *w, Round round, int i, T of_a) const
    {
        const Row row = {share.positions[i], share.top + i};
        const bool has_first = round.first != Round::NONE, is_left = row.position >= round.step;
        const T common = shared.common, update = update_of(w + i * pitch, round.step);
        T x = conj_if(op.hermitian && row.origin < round.origin, of_a) + update;
        x = row.origin == round.first ? common : x;
        if (row.origin == round.origin)
            shared.diagonal = x = real_if(op.hermitian, x);
        if (is_left)
            w[i * pitch + round.step + has_first] = x;
        if (has_first)
            w[i * pitch + share.spare] = x;
        return {x, is_left && row.origin != round.origin ? row.key() : NOWHERE};
    }

    FLAG_DEVICE void prepare(Round round)
    {
        if constexpr (Group::WORKERS_OFFER)
            if (share.owns(round.origin) && round.step < share.steps)
                share.with_w([&](const T *w) {
                    group.offer(w + (round.origin - share.top) * pitch, round.step,
                                [&](int t) { return t == round.moved ? share.spare : t; });
                });
        if (own < share.rows && round.step < share.steps)
            given = a.stored(share.top + own, round.origin);
        if (round.moved != Round::NONE)
            share.with_w([&](T *w) {
                for (int i = own; i < share.rows; i += workers)
                    w[i * pitch + round.moved] = w[i * pitch + round.moved + 1];
            });
    }

    FLAG_DEVICE void form_column(Round round) const
    {
        Bid<T> best;
        share.with_w([&](T *w) {
            if (own < share.rows)
                best = form_element(w, round, own, given);
#pragma unroll 1
            for (int i = own + workers; Group::TAKES_ANY_SIZE && i < share.rows; i += workers)
                best.consider(form_element(w, round, i, a.stored(share.top + i, round.origin)));
        });
        if (best.candidate().best_lane() == lane()) {
            Bid<T> &bid = shared.bids[warp() - 1]; /* as a whole it would go byte by byte */
            bid.value = best.value;
            bid.key = best.key;
        }
    }

public:
    FLAG_DEVICE Worker(const Share<T, Group> &share, Group &group) : share(share), group(group)
    {
    }

    FLAG_DEVICE void run()
    {
        for (;;) {
            const Round round = shared.round;
            prepare(round);
            end_phase();
            if (round.step >= share.steps)
                return;
            form_column(round);
            end_phase();
            end_phase();
        }
    }
};

/* Each row goes to its position, with zeros after the steps that were taken. */
template <class T, class Group>
FLAG_DEVICE void store_w(const Share<T, Group> &share)
{
    constexpr int LENGTH = Piece<T>::LENGTH;
    const int taken = share.shared.round.step, pitch = share.layout.pitch;
    const flag_view &out = share.op.beta.stored;
    share.with_w([&](const T *w) {
        for (int i = threadIdx.x; i < share.rows; i += blockDim.x) {
            T *to = &Matrix<T>(out, share.member)(share.skipped + share.positions[i]);
            const auto *from = reinterpret_cast<const Piece<T> *>(w + i * pitch);
            int t = 0;
#pragma unroll 4
            for (; t + LENGTH <= taken; t += LENGTH) {
                const Piece<T> piece = *from++;
#pragma unroll
                for (int v = 0; v < LENGTH; v++, to += out.cs)
                    *to = piece.of[v];
            }
#pragma unroll 1
            for (; t < out.n; t++, to += out.cs)
                *to = t < taken ? w[i * pitch + t] : T{};
        }
    });
}

template <class T, class Group>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    search_kernel(const __grid_constant__ flag_op op, const __grid_constant__ Layout layout,
                  void *workspace, const __grid_constant__ Report report)
{
    if constexpr (Group::IS_COMPILED) {
        auto &shared = pinned_shared<Shared<T, Group>>();
        Group group(shared.group, layout, workspace);
        const Share<T, Group> share(op, layout, shared, group);
        share.clear();
        group.meet();
        if (warp() == 0) {
            const int failure = Leader<T, Group>(share, group).run();
            if (group.rank == 0 && lane() == 0)
                report.member(share.member, failure != 0 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS,
                              op.first_column + failure);
        } else {
            Worker<T, Group>(share, group).run();
        }
        group.meet();
        store_w(share);
    }
}

/* ---- The launch ---- */

/* Rows come in fours, so that W is aligned after their positions. An odd number of pieces in each
   spreads them over the banks. */
template <class T>
Layout layout_of(const flag_op &op, FLAG_Dim blocks)
{
    const flag_view w = op.beta.stored;
    const int rows = pieces(pieces(w.m, blocks), 4) * 4;
    return {rows, int(pieces(w.n + 1, Piece<T>::LENGTH) | 1) * Piece<T>::LENGTH, nullptr};
}

template <class T, class Group>
size_t shared_bytes(Layout layout)
{
    const size_t pitch = layout.outside == nullptr ? layout.pitch : 0;
    return sizeof(Shared<T, Group>) + layout.rows * (sizeof(int) + pitch * sizeof(T));
}

template <class T, class Group>
bool fits(const flag_device *device, Layout layout)
{
    return shared_bytes<T, Group>(layout) <=
           (flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES);
}

/* Each block has a multiprocessor to itself. */
Link as_clusters(Grid grid, FLAG_Dim count)
{
    Link link = {dim3(grid.blocks / count, count), grid.threads, HOPPER_SHARED_BYTES, {}};
    link.attribute.id = cudaLaunchAttributeClusterDimension;
    link.attribute.val.clusterDim = {link.blocks.x, 1, 1};
    return link;
}

/* The clusters of a batch have a size that every Hopper allows, and must all run at once. Since a
   cluster stays within a part of the GPU, some multiprocessors are left over. */
int blocks_per_member(const flag_gpu *gpu, FLAG_Dim count)
{
    constexpr int MOST = 8;
    return flag_min(gpu->has.multiprocessors * 3 / 4 / count, MOST);
}

template <class T, class Group>
FLAG_Error launch(flag_device *device, flag_op op, Layout layout, Grid grid)
{
    grid.blocks = flag_member_count(op.c) * pieces(op.beta.stored.m, layout.rows);
    grid.threads = WARP + flag_min(pieces(layout.rows, WARP) * WARP, MOST_WORKERS);
    grid.shared_varies = true;
    if (!fits<T, Group>(device, layout)) {
        layout.outside = flag_gpu_allocate(device, MEMORY_SCRATCH,
                                           grid.blocks * layout.rows * layout.pitch * sizeof(T));
        if (layout.outside == nullptr)
            return FLAG_ERROR_MEMORY;
    }
    grid.shared_bytes = shared_bytes<T, Group>(layout);
    op.restarts = op.restarts && flag_ldl_first(&op) == 0;
    const auto kernel = search_kernel<T, Group>;
    void *const workspace = flag_gpu_of(device)->workspace;
    const Report report = report_of(device, op);
    const FLAG_Error error = grid.is_cluster && flag_is_batch(op.c)
                                 ? launch_link(device, kernel, as_clusters(grid, op.c.count), op,
                                               layout, workspace, report)
                                 : launch_grid(device, kernel, grid, op, layout, workspace, report);
    if (layout.outside != nullptr)
        flag_gpu_release(device, MEMORY_SCRATCH, layout.outside);
    return error;
}

/* More blocks form a column sooner, and fewer agree sooner. So a block wants about this many rows:
   alone, in a cluster, and in a grid. */
template <class T>
FLAG_Error choose_group(flag_device *device, const flag_op &op)
{
    constexpr int LONE_ROWS = 256, CLUSTER_ROWS = 96, GRID_ROWS = 128;
    flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim m = op.beta.stored.m;
    const Layout whole = layout_of<T>(op, 1);
    if (m <= LONE_ROWS && fits<T, Alone<T>>(device, whole))
        return launch<T, Alone<T>>(device, op, whole, {});

    Grid grid = {};
    const bool is_batch = flag_is_batch(op.c);
    const int most_in_cluster = !flag_gpu_runs_as_hopper(device) || !gpu->has.clusters ? 0
                                : is_batch ? blocks_per_member(gpu, op.c.count)
                                           : cluster_blocks(gpu, search_kernel<T, InCluster<T>>);
    if (most_in_cluster > 1) {
        const Layout layout = layout_of<T>(op, flag_min(pieces(m, CLUSTER_ROWS), most_in_cluster));
        grid.is_cluster = layout.rows <= MOST_WORKERS && fits<T, InCluster<T>>(device, layout);
        if (grid.is_cluster)
            return launch<T, InCluster<T>>(device, op, layout, grid);
    }
    if (is_batch)
        return launch<T, Alone<T>>(device, op, whole, {});
    const int most = min(gpu->has.multiprocessors, InGrid<T>::MOST_BLOCKS);
    grid.meeting_bytes = sizeof(typename InGrid<T>::Mail);
    return launch<T, InGrid<T>>(device, op, layout_of<T>(op, flag_min(pieces(m, GRID_ROWS), most)),
                                grid);
}

} // namespace
} // namespace flag::ldl

FLAG_Error flag_gpu_ldl_search(flag_device *device, const flag_op *op)
{
    return flag::with_type(
        op->c.type, [&](auto t) { return flag::ldl::choose_group<decltype(t)>(device, *op); });
}
