/* Applying the blocks of sweep_blocks.cuh to C. A task is one pass over a strip of columns, for one
   thread block. A warp holds the transpose of its columns' window as sums of the tensor cores. So
   X^T = C^T conj(V) and C^T := C^T - X^T Y^T both stay in its registers, and C crosses the memory
   once for 96 sweeps. The rows that have left the window are stored, and those that will enter it
   loaded, in the course of a step.

   The blocks pass through two stages of shared memory, with a barrier before each. A task follows
   the pass before it on the same strip at a distance of a few steps, by a counter as in flow.cuh.
 */
#include "backend/chunks.h"
#include "cuda/common/async_copy.cuh"
#include "cuda/tile/flow.cuh"
#include "cuda/tile/held.cuh"
#include "sweep_blocks.cuh"

namespace flag::sweeps
{
namespace
{

constexpr int DONE = INT_MAX;

template <class T>
struct Stages {
    static constexpr int BLOCKS = GROUPS / 2 / PARTS<T>, PER_STEP = GROUPS / BLOCKS;
    Block<PARTS<T>> of[2][BLOCKS];
};

struct Tasks {
    Plan plan;
    int strips, warps; /* of a member, and at work on a strip */
    int per_pass, zero;
    FLAG_Dim member_blocks; /* 0 if the members share theirs */
    int *tickets, *stored;  /* the steps of each task whose rows have left the window */
};

/* A lane's way along the rows of C, by half a tile at a time. Of half h it has the elements h and
   h + 2, which are in one row. */
template <class T>
struct Cursor {
    Real<T> *at;
    int row;
};

template <class T>
struct Rows {
    Cursor<T> in, out;
    FLAG_Dim stride, second; /* to the next half, and to the second element */
    int row_step;
    unsigned limit[2]; /* the rows that exist for each element */

    FLAG_DEVICE Rows(const flag_view &c, FLAG_Dim left, const Plan &plan, int pass)
    {
        const FLAG_Dim column = left + lane() / 4;
        row_step = plan.direction() * SIDE / 2;
        stride = row_step * c.rs * PARTS<T>;
        second = is_complex<T> ? 1 : MMA_M / 2 * c.cs;
        limit[0] = column < c.n ? plan.rows : 0;
        limit[1] = column + (is_complex<T> ? 0 : MMA_M / 2) < c.n ? plan.rows : 0;
        in.row = plan.origin(pass, 0) + plan.direction() * (lane() % 4);
        in.at = reinterpret_cast<Real<T> *>(&element<T>(c, in.row, column));
        out = {in.at - 2 * SLIDE * stride, in.row - 2 * SLIDE * row_step};
    }

    /* The empty statement keeps the compiler from holding a register for each offset. */
    FLAG_DEVICE void advance(Cursor<T> &cursor) const
    {
        cursor.at += stride;
        cursor.row += row_step;
        asm volatile("" : "+l"(cursor.at), "+r"(cursor.row));
    }
    template <class R>
    FLAG_DEVICE void load(R (&tile)[4], int h, bool wanted = true)
    {
        for (int e = 0; e < 2; e++)
            tile[h + 2 * e] =
                wanted && unsigned(in.row) < limit[e] ? __ldcg(in.at + e * second) : 0;
        advance(in);
    }
    template <class R>
    FLAG_DEVICE void store(const R (&tile)[4], int h, bool wanted = true)
    {
        for (int e = 0; e < 2; e++)
            if (wanted && unsigned(out.row) < limit[e])
                __stcg(out.at + e * second, Real<T>(tile[h + 2 * e]));
        advance(out);
    }
};

/* x in other registers, for a `zero` that the compiler does not know. It would otherwise keep a
   tile both as sums and as a left operand, whose orders differ, and run out of registers. */
FLAG_DEVICE double copied(double x, int zero)
{
    return __hiloint2double(__double2hiint(x) ^ zero, __double2loint(x) ^ zero);
}

/* Applies a block to the tiles from `top` on. */
template <bool HOPPER, int PARTS>
FLAG_DEVICE void reflect(Held (&window)[WINDOW], int top, const Block<PARTS> &block, int zero)
{
    const auto add = [&](Held &c, const Held &a, double2 b) {
        multiply<HOPPER>(
            c, {copied(a[0], zero), copied(a[1], zero), copied(a[2], zero), copied(a[3], zero)}, b);
    };
    Terms<PARTS> x;
#pragma unroll
    for (int t = 0; t < BLOCK_TILES; t++)
#pragma unroll
        for (int part = 0; part < PARTS; part++)
            add(x.of[part], window[top + t], block.v[t][part][lane()]);
    x.join();
    x.turn();
#pragma unroll
    for (int part = 0; part < PARTS; part++)
#pragma unroll
        for (int t = 0; t < BLOCK_TILES; t++)
            add(window[top + t], x.of[part], block.y[t][part][lane()]);
}

/* The first tiles go to `passing`, and what that holds comes in behind the others. */
template <class R>
FLAG_DEVICE void slide(Held (&window)[WINDOW], R (&passing)[SLIDE][4], int zero)
{
#pragma unroll
    for (int first = 0; first < 4 * SLIDE; first++) {
        const int t = first / 4, e = first % 4;
        const double leaving = window[t][e];
#pragma unroll
        for (int k = t; k < WINDOW; k += SLIDE)
            window[k][e] = copied(k + SLIDE < WINDOW ? window[k + SLIDE][e] : passing[t][e], zero);
        passing[t][e] = copied(leaving, zero);
    }
}

template <class B, int BLOCKS>
FLAG_DEVICE void fetch(B (&stage)[BLOCKS], const B *from)
{
    constexpr int WORDS = sizeof stage / sizeof(double2);
#pragma unroll
    for (int k = 0; k < WORDS; k += TILE_THREADS)
        if (k + TILE_THREADS <= WORDS || threadIdx.x < WORDS - k)
            copy_async<sizeof(double2)>(reinterpret_cast<double2 *>(stage) + threadIdx.x + k,
                                        reinterpret_cast<const double2 *>(from) + threadIdx.x + k,
                                        true);
    commit_copies();
}

/* The task before this one on its strip. One thread watches it, and a barrier tells the others. */
struct Leader {
    const int *stored;
    int ahead, seen;

    FLAG_DEVICE void await_rows_of(int step)
    {
        if (threadIdx.x == TILE_THREADS - 2 * WARP)
            while (seen <= step + ahead)
                seen = acquire(stored);
    }
};

template <class T, bool HOPPER>
FLAG_DEVICE void run_pass(Rows<T> rows, const Block<PARTS<T>> *blocks, int steps, bool is_at_work,
                          Leader leader, int *stored, int zero)
{
    constexpr int BLOCKS = Stages<T>::BLOCKS, PER_STEP = Stages<T>::PER_STEP;
    Stages<T> &stages = shared_as<Stages<T>>();
    fetch(stages.of[0], blocks);
    leader.await_rows_of(1);
    __syncthreads();

    Held window[WINDOW];
    Real<T> passing[SLIDE][4] = {}; /* on their way out, and then in */
#pragma unroll
    for (int k = 0; k < 2 * WINDOW; k++)
        rows.load(window[k / 2], k % 2);

#pragma unroll 1
    for (int step = 0;; step++) {
        const bool goes_on = step + 1 < steps;
#pragma unroll
        for (int s = 0; s < PER_STEP; s++) {
            await_own_copies();
            if (s == PER_STEP - 1)
                announce(stored, step);
            else
                __syncthreads();
            blocks += BLOCKS;
            if (s + 1 < PER_STEP || goes_on)
                fetch(stages.of[(s + 1) % 2], blocks);
            if (s == PER_STEP - 1)
                leader.await_rows_of(step + 2);
            if (!is_at_work)
                continue;
#pragma unroll
            for (int turn = s * BLOCKS; turn < (s + 1) * BLOCKS; turn++) {
                for (int h = 0; h < 2 && turn < SLIDE; h++) {
                    rows.store(passing[turn], h, step > 0);
                    rows.load(passing[turn], h, goes_on);
                }
                reflect<HOPPER>(window, GROUPS - 1 - turn, stages.of[s % 2][turn % BLOCKS], zero);
            }
        }
        if (!goes_on)
            break;
        slide(window, passing, zero);
    }

#pragma unroll
    for (int k = 0; k < 2 * WINDOW; k++)
        rows.store(window[k / 2], k % 2);
    announce(stored, DONE);
}

template <class T, bool HOPPER>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    window_kernel(const flag_view c, const Block<PARTS<T>> *blocks, const Tasks tasks)
{
    if constexpr (IS_HOPPER || !HOPPER) {
        const Plan &plan = tasks.plan;
        for (int task; (task = next_ticket(tasks.tickets)) < plan.passes * tasks.per_pass;) {
            const int earlier = task / tasks.per_pass, strip = task % tasks.strips;
            const int member = task % tasks.per_pass / tasks.strips;
            const int pass = plan.is_adjoint ? earlier : plan.passes - 1 - earlier;
            const FLAG_Dim left = warp() < tasks.warps
                                      ? (FLAG_Dim(strip) * tasks.warps + warp()) * HELD_COLUMNS<T>
                                      : c.n;
            const Leader leader = {tasks.stored + task - tasks.per_pass,
                                   plan.is_adjoint ? PASS / BANDWIDTH : 0, earlier > 0 ? 0 : DONE};
            run_pass<T, HOPPER>(
                Rows<T>(flag_member(c, member), left, plan, pass),
                blocks + member * tasks.member_blocks + plan.steps_before(pass) * GROUPS,
                plan.steps(pass), left < c.n, leader, tasks.stored + task, tasks.zero);
        }
    }
}

Plan plan_of(const flag_op &op)
{
    return {int(op.a.m), int(pieces(flag_min(op.a.n, op.a.m - 1), PASS)), !op.reversed};
}

template <class T>
FLAG_Error run(flag_device *device, const flag_op *op)
{
    using B = Block<PARTS<T>>;
    const int multiprocessors = flag_gpu_of(device)->has.multiprocessors;
    const FLAG_Dim members = flag_member_count(op->c), warps = pieces(op->c.n, HELD_COLUMNS<T>);
    Tasks tasks = {};
    tasks.plan = plan_of(*op);
    const FLAG_Dim count = tasks.plan.steps_before(tasks.plan.passes) * GROUPS;

    /* A warp is faster with a tensor core to itself, which counts if tasks are few. */
    const bool are_few = warps * members * tasks.plan.passes <= 2 * multiprocessors * TILE_WARPS;
    tasks.warps = are_few ? TILE_WARPS / 2 : TILE_WARPS;
    tasks.strips = int(pieces(warps, tasks.warps));
    tasks.per_pass = int(tasks.strips * members);
    tasks.member_blocks = flag_is_batch(op->a) ? count : 0;

    const FLAG_Dim total = FLAG_Dim(tasks.per_pass) * tasks.plan.passes;
    const size_t bytes = count * flag_member_count(op->a) * sizeof(B);
    Grid grid = {flag_min(total, multiprocessors), TILE_THREADS, sizeof(Stages<T>),
                 (total + 1) * sizeof(int)};
    char *const data =
        static_cast<char *>(flag_gpu_allocate(device, MEMORY_SCRATCH, bytes + grid.meeting_bytes));
    if (data == nullptr)
        return FLAG_ERROR_MEMORY;
    grid.meeting = tasks.tickets = reinterpret_cast<int *>(data + bytes);
    tasks.stored = tasks.tickets + 1;

    FLAG_Error error = make_blocks(device, op->a, tasks.plan, data);
    if (error == FLAG_SUCCESS)
        error = launch_grid(device,
                            flag_gpu_runs_as_hopper(device) ? window_kernel<T, true>
                                                            : window_kernel<T, false>,
                            grid, op->c, reinterpret_cast<const B *>(data), tasks);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

} // namespace

FLAG_Error apply_in_blocks(flag_device *device, const flag_op *op)
{
    const Plan plan = plan_of(*op);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const FLAG_Dim bytes = plan.steps_before(plan.passes) * GROUPS * sizeof(Block<PARTS<T>>);
        return flag_in_chunks(device, op, bytes, run<T>);
    });
}

} // namespace flag::sweeps
