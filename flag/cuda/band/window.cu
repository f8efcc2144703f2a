/* LU, Cholesky and QR of a narrow band, in the precision of the elements. A block takes a stretch
   of columns into shared memory, factors it, puts it back and moves on. A batch has a block for
   each member. One long band has many, which take neighbouring stretches and settle their seams. */
#include "cuda/batch/report.cuh"
#include "cuda/common/launch.cuh"
#include "elimination.cuh"
#include "narrow.cuh"
#include "reflection.cuh"
#include "seams.cuh"

namespace flag
{
namespace
{

constexpr int MOST_ROWS = 2;
constexpr int FEWEST_STEPS = 16, STEPS_IN_A_CROWD = 32, MOST_STEPS = 2048;

/* The steps in which a band may forget a seam: some, and more for each diagonal on the side that
   has fewer */
constexpr int LEAST_MEMORY = 32, LU_MEMORY = 32, CHOL_MEMORY = 8;

/* A round costs as much as a hundred steps of a narrow Cholesky. If a few rounds do not settle its
   seams, it starts anew in long stretches. */
constexpr int FEW_ROUNDS = 4, LONG_STEPS = 512;

struct Plan {
    int steps;        /* of a stretch, in whole panels */
    int long_steps;   /* for a band that is slow to forget; no fewer */
    int reserved;     /* the bytes of shared memory before it */
    Meeting *meeting; /* if the blocks share one band */
};

/* The Work of seams.cuh. A seam is a corner of the Schur complement. */
template <class T, flag_op_kind KIND, int ROWS>
struct Factoring {
    const Stretch<T> &a;
    const flag_view &band;
    const int ku, fresh;
    const bool is_narrow;
    const Elimination<T, KIND, ROWS> elimination;
    int bad = 0; /* in the first warp */

    FLAG_DEVICE void load() const
    {
        a.load(band, ku, fresh);
    }

    FLAG_DEVICE void run()
    {
        bad = ROWS == 1 && is_narrow ? factor_narrow<T, KIND>(a, elimination.pivots)
                                     : elimination.factor(a);
    }

    FLAG_DEVICE int width() const
    {
        return a.beside;
    }

    FLAG_DEVICE T *seam(int top, int i, int j) const
    {
        return a.holds(top + i, top + j) ? &a.at(top + i, top + j) : nullptr;
    }

    FLAG_DEVICE Real<T> allowance(int i, int j) const
    {
        i += a.steps;
        j += a.steps;
        if constexpr (KIND == OP_CHOL)
            return 2 * EPSILON<T> * sqrt(real(a.at(i, i))) * sqrt(real(a.at(j, j)));
        else
            return rounding_bound(a, &elimination.pivots, a.at(i, j), i, j - a.beside, a.beside,
                                  [&](int t) { return a.at(t, j); });
    }
};

template <class T, flag_op_kind KIND, int ROWS>
__global__ void
    __launch_bounds__((KIND == OP_QR ? MOST_REFLECTING_WARPS : MOST_ELIMINATING_WARPS<T>)*WARP, 1)
        window_kernel(const __grid_constant__ flag_op all, const Plan plan, const Report report)
{
    const bool is_shared = KIND != OP_QR && plan.meeting != nullptr;
    const int member = is_shared ? 0 : blockIdx.x, rank = blockIdx.x - member;
    const int blocks = is_shared ? gridDim.x : 1;
    const flag_view band = flag_member(all.c, member), steps = flag_member(all.a, member);
    auto &posted = shared_as<Posted<T, ROWS>>();
    T *const room = reinterpret_cast<T *>(&shared_as<char>() + plan.reserved);

    const FLAG_Dim end = flag_min(band.m, band.n);
    FLAG_Dim fault = 0;
    int length = plan.steps;
    for (FLAG_Dim first = 0; first < end;) {
        const Stretch<T> a(Extent(all), band, room, first + rank * length, length);
        const bool is_last = rank == blocks - 1 || a.left + a.steps >= end;
        const int fresh =
            first > 0 && rank == 0 ? a.beside : 0; /* those before are stored with their fill */
        int bad = 0;
        if constexpr (KIND == OP_QR) {
            a.load(band, all.ku, fresh);
            reflect_stretch(a, steps);
        } else {
            Factoring<T, KIND, ROWS> work = {
                a, band, int(all.ku), fresh, is_narrow<T>(all), {posted, steps}};
            const int rounds = length < plan.long_steps ? FEW_ROUNDS : INT_MAX;
            if (!Seams<T, decltype(work)>{work, plan.meeting}.settle(is_last, rounds)) {
                length = plan.long_steps;
                continue;
            }
            bad = work.bad;
        }
        if (a.steps > 0)
            a.store(band, is_last);
        if (fault == 0 && bad != 0)
            fault = all.first_column + a.left + bad;
        if (is_shared) {
            if (threadIdx.x == 0 && fault != 0)
                atomicMax(&plan.meeting->fault, ~fault);
            cooperative_groups::this_grid().sync();
        }
        first += blocks * length;
    }
    if (threadIdx.x != 0 || rank != 0)
        return;
    if (is_shared && plan.meeting->fault != 0)
        fault = ~plan.meeting->fault;
    report.member(member,
                  fault == 0      ? FLAG_SUCCESS
                  : KIND == OP_LU ? FLAG_ERROR_SINGULAR
                                  : FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                  fault);
}

FLAG_Dim rows_per_lane(const flag_op &op)
{
    return op.kind == OP_QR ? pieces(op.kl, WARP) : pieces(op.kl + BAND_PANEL, WARP);
}

bool goes_narrow(const flag_op &op)
{
    return with_type(op.c.type, [&](auto t) { return is_narrow<decltype(t)>(op); });
}

size_t reserved_bytes(const flag_op &op)
{
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        const int solved = op.kind == OP_LU ? Extent(op).beside : 0;
        return op.kind == OP_QR         ? 0
               : rows_per_lane(op) == 1 ? elimination_bytes<T, 1>(solved)
                                        : elimination_bytes<T, MOST_ROWS>(solved);
    });
}

/* With a stretch of so many steps, in a matrix of n columns */
size_t shared_bytes(const flag_op &op, FLAG_Dim steps, FLAG_Dim n)
{
    const Extent extent(op);
    const FLAG_Dim elements = goes_narrow(op) ? narrow_room(extent, flag_min(steps, n))
                                              : flag_min(steps + extent.beside, n) * extent.pitch();
    return reserved_bytes(op) + elements * flag_type_size(op.c.type);
}

/* The most steps of a stretch that fits in shared memory. */
FLAG_Dim most_steps(const flag_device *device, const flag_op &op)
{
    const FLAG_Dim bytes =
        FLAG_Dim(most_shared_bytes(device)) - FLAG_Dim(shared_bytes(op, 0, INT_MAX));
    const FLAG_Dim steps = bytes / flag_type_size(op.c.type) / Extent(op).pitch();
    return flag_min(steps, MOST_STEPS) / BAND_PANEL * BAND_PANEL;
}

/* The most blocks that can share the band. The seams of QR would never agree. */
FLAG_Dim most_blocks(const flag_device *device, const flag_op &op)
{
    if (op.kind == OP_QR || flag_is_batch(op.c))
        return 1;
    return most_meeting(device, op.kl * Extent(op).beside * flag_type_size(op.c.type));
}

/* Many members do better with short stretches, of which a multiprocessor holds several. */
FLAG_Dim wanted_steps(const flag_device *device, const flag_op &op, FLAG_Dim blocks)
{
    const FLAG_Dim end = flag_min(op.c.m, op.c.n), beside = Extent(op).beside;
    if (flag_member_count(op.c) > flag_gpu_of(device)->has.multiprocessors)
        return flag_max(beside / 2, STEPS_IN_A_CROWD);
    const FLAG_Dim memory =
        op.kind == OP_LU ? LU_MEMORY * flag_min(op.kl, op.ku) : CHOL_MEMORY * beside;
    return steps_to_share(end, blocks, LEAST_MEMORY + flag_max(memory, 2 * beside));
}

template <class T, flag_op_kind KIND>
auto eliminating_kernel(int rows)
{
    return rows == 1 ? window_kernel<T, KIND, 1> : window_kernel<T, KIND, MOST_ROWS>;
}

} // namespace
} // namespace flag

bool flag_gpu_window_fits(const flag_device *device, const flag_op *op)
{
    using namespace flag;
    if (rows_per_lane(*op) > MOST_ROWS || op->ku > MOST_STEPS)
        return false;

    /* Unless a stretch is long beside its seam, one LU does better in a relay. But a band with few
       diagonals on one side soon forgets. */
    const bool has_rival = op->kind == OP_LU && !flag_is_batch(op->c);
    const FLAG_Dim enough = flag_max(Extent(*op).beside, 4 * flag_min(op->kl, op->ku));
    const FLAG_Dim fewest = has_rival ? flag_min(enough, op->c.n) : 0;
    return most_steps(device, *op) >= flag_max(fewest, FEWEST_STEPS);
}

FLAG_Error flag_gpu_window(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const int beside = Extent(*op).beside, rows = rows_per_lane(*op);
    const FLAG_Dim count = flag_member_count(op->c), most = most_blocks(device, *op);
    const int steps = flag_min(pieces(wanted_steps(device, *op, most), BAND_PANEL) * BAND_PANEL,
                               most_steps(device, *op));
    const FLAG_Dim blocks = sharing_blocks(flag_min(op->c.m, op->c.n), most, steps, beside);

    Meeting *const meeting =
        blocks > 1 ? static_cast<Meeting *>(flag_gpu_of(device)->workspace) : nullptr;
    const int long_steps = blocks > FEW_ROUNDS && op->kind == OP_CHOL && goes_narrow(*op)
                               ? flag_max(steps, flag_min(LONG_STEPS, most_steps(device, *op)))
                               : steps;
    const Plan plan = {steps, long_steps, int(reserved_bytes(*op)), meeting};
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const int warps = op->kind == OP_QR ? reflecting_warps(*op) : eliminating_warps<T>(*op);
        const Grid grid = {count * blocks, warps * WARP, shared_bytes(*op, long_steps, op->c.n),
                           blocks > 1 ? sizeof(Meeting::fault) : 0, true};
        const auto kernel = op->kind == OP_CHOL ? eliminating_kernel<T, OP_CHOL>(rows)
                            : op->kind == OP_LU ? eliminating_kernel<T, OP_LU>(rows)
                                                : window_kernel<T, OP_QR, REFLECTED_ROWS>;
        return launch_grid(device, kernel, grid, *op, plan, report_of(device, *op));
    });
}
