/* The fused LU panel: up to LU_PANEL columns of a tall matrix in one launch, a row to a thread.

   The columns go in strips that fit in registers. For each column, a block finds its best row; its
   first warp takes that to an election among the blocks, and leaves the winner in shared memory.
   One barrier comes before that and one after. Rows do not move: a thread tracks the position that
   LAPACK's exchanges would have given its row, and retires once that is a pivot. The caller applies
   the pivots afterwards.

   After a strip, every block solves the pivot rows' later columns for itself, and each thread
   updates its own row with them. */
#include "election.cuh"
#include "launch.cuh"

namespace flag
{
namespace
{

constexpr int MOST_WARPS = LU_MOST_ROWS_PER_BLOCK / WARP;

/* A strip's row is one double for each lane of a warp. */
template <class T>
constexpr int STRIP = is_complex<T> ? WARP / 2 : WARP;

template <class T>
union alignas(16) Row {
    Wide<T> at[STRIP<T>];
    double parts[WARP];
};

template <class T>
struct Shared {
    Row<T> offers[MOST_WARPS]; /* each warp's best row */
    Candidate candidates[MOST_WARPS];
    int offered_rows[MOST_WARPS];

    Row<T> pivot_row; /* from the current column on, and then zeros */
    int pivot_position;
    Row<T> diagonal[STRIP<T>]; /* the strip's pivot rows: its diagonal block of L and U */
    int pivot_rows[LU_PANEL];  /* where those are stored */

    /* The pivot rows of U right of the strip, by columns, and padded against bank conflicts */
    struct alignas(16) {
        Wide<T> at[STRIP<T> + 16 / sizeof(Wide<T>)];
    } u[LU_PANEL - STRIP<T>];
};

/* |re| + |im|, with one pattern of bits for every NaN, above infinity's. */
template <class W>
FLAG_DEVICE double size_of(W x)
{
    const double size = fabs(real(x)) + fabs(imag(x));
    return isnan(size) ? __longlong_as_double(LLONG_MAX) : size;
}

/* The first warp's part of step j of a strip: from the warps' offers to the pivot row. */
template <class T, class E>
FLAG_DEVICE void elect(Shared<T> &shared, const E &election, int column, int j)
{
    const Candidate own = lane() < blockDim.x / WARP ? shared.candidates[lane()] : Candidate{};
    const Candidate best = best_in_warp(own);
    const int w = lane_of(best, own);
    Offer winner = {best, shared.offered_rows[w], shared.offers[w].parts[lane()]};

    if (gridDim.x > 1) {
        /* The fences pass the updates before a strip on to the solves after it. */
        if (j == 0)
            __threadfence();
        winner = election.hold(column, winner);
        if (j == STRIP<T> - 1)
            __threadfence();
    }

    /* A row has been turned j places, so that its multipliers come last. */
    const int place = lane() + j * (WARP / STRIP<T>);
    shared.pivot_row.parts[lane()] = place < WARP ? winner.part : 0.0;
    shared.diagonal[j].parts[place % WARP] = winner.part;
    if (lane() == 0) {
        shared.pivot_position = winner.candidate.position;
        shared.pivot_rows[column] = winner.row;
    }
}

/* What a thread knows of its row. */
struct Place {
    int row, position;

    FLAG_DEVICE bool is_active() const
    {
        return position != NOWHERE;
    }
};

/* Factors `width` columns from `first`, and stores the multipliers. The loop is not unrolled: each
   step turns the registers one place, so the current column is always the first. */
template <class T, class E>
FLAG_DEVICE void factor_strip(Shared<T> &shared, const flag_op &op, const E &election, Place &own,
                              int first, int width, flag_failure *&failure)
{
    using W = Wide<T>;
    W a[STRIP<T>];
    const T *next = &element<T>(op.c, own.row, first);
    const int present = own.is_active() ? width : 0;
#pragma unroll
    for (int k = 0; k < STRIP<T>; k++, next += op.c.cs)
        a[k] = widen(k < present ? *next : T{});

#pragma unroll 1
    for (int column = first; column < first + width; column++) {
        a[0] = widen(narrow<T>(a[0]));
        const bool stands = op.pivoting ? own.is_active() : own.position == column;
        const Candidate candidate = stands ? Candidate{size_of(a[0]), own.position} : Candidate{};
        const Candidate best = best_in_warp(candidate);
        if (lane() == 0)
            shared.candidates[warp()] = best;
        if (stands && own.position == best.position) {
            shared.offered_rows[warp()] = own.row;
#pragma unroll
            for (int k = 0; k < STRIP<T>; k++)
                shared.offers[warp()].at[k] = a[k];
        }
        __syncthreads();
        if (warp() == 0)
            elect(shared, election, column, column - first);
        __syncthreads();

        const W pivot = shared.pivot_row.at[0];
        const int position = shared.pivot_position;
        own.position = own.position == position ? NOWHERE
                       : own.position == column ? position
                                                : own.position;
        const W l = is_zero(pivot) || is_zero(a[0]) ? a[0] : widen(narrow<T>(a[0] / pivot));
#pragma unroll
        for (int k = 1; k < STRIP<T>; k++)
            a[k - 1] = less_product(a[k], l, conj_if(true, shared.pivot_row.at[k]));
        a[STRIP<T> - 1] = l;
        if (own.is_active())
            store<T>(op.c, own.row, column, l);

        if (blockIdx.x == 0 && threadIdx.x == blockDim.x - 1) {
            if (op.pivoting)
                element<int32_t>(op.a, column, 0) = position - column;
            if (failure != nullptr && !(size_of(pivot) > 0.0)) {
                record(failure, FLAG_ERROR_SINGULAR, op.first_column + column + 1);
                failure = nullptr;
            }
        }
    }
}

/* Stores the strip's triangle of U, and the rows of U that the strip before left in shared memory.
   Until now, other blocks could still have needed the old values of those. */
template <class T>
FLAG_DEVICE void store_u(const Shared<T> &shared, const flag_view &a, int first, int width)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    for (int e = thread; e < width * STRIP<T>; e += threads) {
        const int i = e % STRIP<T>, j = e / STRIP<T>;
        if (i <= j)
            store<T>(a, shared.pivot_rows[first + i], first + j, shared.diagonal[i].at[j]);
    }
    for (int e = thread; first > 0 && e < (a.n - first) * STRIP<T>; e += threads) {
        const int i = e % STRIP<T>, j = e / STRIP<T>;
        store<T>(a, shared.pivot_rows[first - STRIP<T> + i], first + j, shared.u[j].at[i]);
    }
}

/* Brings the strip's pivot rows to shared memory, from column `next` on. */
template <class T>
FLAG_DEVICE void gather_u(Shared<T> &shared, const flag_view &a, int next)
{
    constexpr int BATCH = STRIP<T> / 2;
    const int rest = a.n - next, i = threadIdx.x % STRIP<T>, apart = blockDim.x / STRIP<T>;
    for (int first = threadIdx.x / STRIP<T>; first < rest; first += BATCH * apart) {
        const T *from = &element<T>(a, shared.pivot_rows[next - STRIP<T> + i], next + first);
        T held[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++, from += apart * a.cs)
            held[k] = first + k * apart < rest ? *from : T{};
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k * apart < rest)
                shared.u[first + k * apart].at[i] = widen(held[k]);
    }
}

/* Turns them into rows of U, a column to a thread. */
template <class T>
FLAG_DEVICE void solve_u(Shared<T> &shared, const flag_view &a, int next)
{
    for (int j = threadIdx.x; j < a.n - next; j += blockDim.x) {
        Wide<T> u[STRIP<T>];
#pragma unroll
        for (int i = 0; i < STRIP<T>; i++)
            u[i] = shared.u[j].at[i];
#pragma unroll
        for (int i = 0; i < STRIP<T>; i++) {
#pragma unroll
            for (int k = 0; k < i; k++)
                u[i] = less_product(u[i], u[k], conj_if(true, shared.diagonal[i].at[k]));
            shared.u[j].at[i] = u[i];
        }
        asm volatile("" ::: "memory"); /* or the triangle is hoisted into registers that spill */
    }
}

/* Takes the strip off a row's columns from `next` on. One batch loads while another is updated. */
template <class T>
FLAG_DEVICE void update_row(const Shared<T> &shared, const flag_view &a, int row, int next)
{
    constexpr int BATCH = STRIP<T> / 4;
    const int rest = a.n - next;
    T *const at = &element<T>(a, row, next);
    Wide<T> l[STRIP<T>];
    T ahead[BATCH];
    const auto fetch = [&](int first) {
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            ahead[j] = first + j < rest ? at[(first + j) * a.cs] : T{};
    };
#pragma unroll
    for (int k = 0; k < STRIP<T>; k++)
        l[k] = widen(at[(k - STRIP<T>)*a.cs]);
    fetch(0);

#pragma unroll 1
    for (int first = 0; first < rest; first += BATCH) {
        Wide<T> sums[BATCH];
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            sums[j] = widen(ahead[j]);
        fetch(first + BATCH);
#pragma unroll
        for (int k = 0; k < STRIP<T>; k++)
#pragma unroll
            for (int j = 0; j < BATCH; j++)
                sums[j] = less_product(sums[j], l[k], conj_if(true, shared.u[first + j].at[k]));
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            if (first + j < rest)
                at[(first + j) * a.cs] = narrow<T>(sums[j]);
    }
}

template <class T, bool CLUSTERED>
__global__ void __launch_bounds__(LU_MOST_ROWS_PER_BLOCK, 1)
    panel_kernel(const flag_op op, void *workspace, flag_failure *failure)
{
    Shared<T> &shared = shared_as<Shared<T>>();
    const Election<CLUSTERED> election(workspace);
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    Place own = {row, row < op.c.m ? row : NOWHERE};

    for (int first = 0; first < op.c.n; first += STRIP<T>) {
        const int width = min(STRIP<T>, int(op.c.n) - first);
        factor_strip(shared, op, election, own, first, width, failure);
        store_u(shared, op.c, first, width);
        __syncthreads();
        gather_u(shared, op.c, first + width);
        __syncthreads();
        solve_u(shared, op.c, first + width);
        __syncthreads();
        if (own.is_active() && first + width < op.c.n)
            update_row(shared, op.c, row, first + width);
    }
    election.close();
}

/* More blocks share the updates better. Fewer agree sooner, and leave more of the GPU to the work
   that look-ahead runs beside the panel. */
template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    constexpr int FEWEST_ROWS = 128, MOST_ROWS_CLUSTERED = 4096, USUAL_BLOCKS = 32;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim rows = op.c.m;
    const bool clustered = gpu->has_large_tiles && device->kernels != FLAG_KERNELS_PORTABLE &&
                           rows > FEWEST_ROWS && rows <= MOST_ROWS_CLUSTERED;
    const int wanted =
        clustered ? ClusterElection::MOST_BLOCKS : min(USUAL_BLOCKS, gpu->multiprocessors);
    const FLAG_Dim share = pieces(pieces(rows, wanted), FEWEST_ROWS) * FEWEST_ROWS;

    Grid grid = {};
    grid.threads = flag_min(share, LU_MOST_ROWS_PER_BLOCK);
    grid.blocks = pieces(rows, grid.threads);
    grid.shared_bytes = sizeof(Shared<T>);
    grid.meeting_bytes =
        clustered || grid.blocks == 1 ? 0 : grid.blocks * GridElection::BYTES_PER_BLOCK;
    grid.is_cluster = clustered;
    return launch_grid(device, clustered ? panel_kernel<T, true> : panel_kernel<T, false>, grid, op,
                       gpu->workspace, gpu->failure);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_lu_panel(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type,
                           [&](auto t) { return flag::launch<decltype(t)>(device, *op); });
}
