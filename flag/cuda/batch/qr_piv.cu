/* Pivoted QR of the members of a batch in one launch, by the steps of member_qr.cuh. A member lies
   in shared memory if it fits there. Each warp finds the longest column by itself. */
#include "member_qr.cuh"

namespace flag
{
namespace
{

template <class T>
struct Longest {
    Real<T> norm;
    int column;
};

/* The first of the longest columns from k on. A NaN counts as infinite. */
template <class T, bool IS_COPIED>
FLAG_DEVICE Longest<T> longest(const MemberQR<T, IS_COPIED> &qr, int k)
{
    using R = Real<T>;
    const int lanes = min(qr.threads, WARP);
    Longest<T> best = {-1, k};
    for (int j = k + (qr.me & (lanes - 1)); j < qr.n && qr.is_active; j += lanes)
        if (const R norm = fmin(qr.columns[j].norm, R(INFINITY)); norm > best.norm)
            best = {norm, j};
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        const R norm = from_lane(best.norm, lane() ^ distance);
        const int j = __shfl_xor_sync(~0U, best.column, distance);
        if (norm > best.norm || (norm == best.norm && j < best.column))
            best = {norm, j};
    }
    return best;
}

/* Gives the number of steps, or -1. */
template <class T, bool IS_COPIED>
FLAG_DEVICE int take_steps(MemberQR<T, IS_COPIED> &qr, const flag_op &op)
{
    int steps = 0;
    Real<T> bound = 0;
    qr.start();
    for (int k = 0;; k++) {
        qr.meet();
        const Longest<T> best = longest(qr, k);
        bound = k == 0 ? value_of<Real<T>>(op.alpha) * best.norm : bound;
        if (qr.is_active)
            steps = isinf(best.norm) ? -1 : k;
        qr.is_active &= k < op.a.m && (op.kind == OP_QR_PIV || (best.norm > bound && steps >= 0));
        if (!__any_sync(~0U, qr.is_active))
            return steps;
        const T tau = qr.step(k, best.column);
        if (qr.is_active && qr.me == 0) {
            element<T>(op.a, k, 0) = tau;
            element<int32_t>(op.b, k, 0) = best.column - k;
        }
    }
}

template <class T, bool IS_COPIED>
FLAG_DEVICE void factor(MemberQR<T, IS_COPIED> qr, const flag_op &op)
{
    const bool exists = qr.is_active;
    qr.negligible = value_of<Real<T>>(op.beta);
    if (IS_COPIED && exists)
        qr.fetch(op.c, 0);
    const int steps = take_steps(qr, op);
    if (IS_COPIED && exists)
        qr.for_elements(op.c, [&](int i, int j) { element<T>(op.c, i, j) = qr.at(i, j); });
    if (!exists || op.kind != OP_QR_RANK)
        return;
    for (int k = max(steps, 0) + qr.me; k <= op.a.m; k += qr.threads) {
        element<int32_t>(op.b, k, 0) = k < op.a.m ? 0 : steps;
        if (k < op.a.m)
            element<T>(op.a, k, 0) = T{};
    }
}

/* A member whose ColumnRests alone outgrow shared memory has them in `scratch`. */
template <class T, bool IS_COPIED>
__global__ void __launch_bounds__(MEMBER_THREADS<IS_COPIED>)
    pivoting_kernel(const __grid_constant__ flag_op batch, MemberPlan plan, char *scratch)
{
    const int groups = blockDim.x / plan.threads, group = threadIdx.x / plan.threads;
    const FLAG_Dim count = flag_member_count(batch.c);
    char *const room = IS_COPIED || scratch == nullptr
                           ? &shared_as<char>() + group * plan.bytes
                           : scratch + FLAG_Dim(blockIdx.x) * plan.bytes;
    for (FLAG_Dim first = FLAG_Dim(blockIdx.x) * groups; first < count;
         first += FLAG_Dim(gridDim.x) * groups) {
        const flag_op op = flag_member_op(&batch, flag_min(first + group, count - 1));
        factor(MemberQR<T, IS_COPIED>(plan, op.c, room, first + group < count), op);
        __syncthreads();
    }
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const FLAG_Dim count = flag_member_count(op.c);
    const MemberPlan plan = plan_members<T>(device, op.c);
    char *scratch = nullptr;
    if (const int groups = plan.groups(); size_t(plan.bytes) <= most_shared_bytes(device))
        return launch_shared(
            device, plan.pitch > 0 ? pivoting_kernel<T, true> : pivoting_kernel<T, false>,
            pieces(count, groups), groups * plan.threads, groups * plan.bytes, op, plan, scratch);
    const FLAG_Dim blocks = flag_min(count, flag_gpu_of(device)->has.multiprocessors);
    scratch = static_cast<char *>(flag_gpu_allocate(device, MEMORY_SCRATCH, blocks * plan.bytes));
    if (scratch == nullptr)
        return FLAG_ERROR_MEMORY;
    const FLAG_Error error =
        launch_kernel(device, pivoting_kernel<T, false>, blocks, plan.threads, op, plan, scratch);
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}

} // namespace
} // namespace flag

/* A block takes about as long for this many elements as the whole GPU does for a member. */
bool flag_gpu_pivots_together(flag_view a)
{
    constexpr FLAG_Dim ELEMENTS_PER_MEMBER = 40000;
    return a.m * a.n <= a.count * ELEMENTS_PER_MEMBER;
}

FLAG_Error flag_gpu_batch_qr_piv(flag_device *device, const flag_op *op)
{
    if (op->kind == OP_QR_RANK || flag_gpu_pivots_together(op->c))
        return flag::with_type(op->c.type,
                               [&](auto t) { return flag::launch<decltype(t)>(device, *op); });
    return flag_gpu_batch_in_turn(device, op);
}
