/* Solves and inverses with many columns, on the tensor cores. A block takes a few columns of one
   member through a lower triangle, as trsm.cuh says. For an upper one its rows change warps in
   shared memory, between two barriers, so that they stand in reverse. Rows of an inverse that are
   zero, or not wanted, are passed over. */
#include "backend/chunks.h"
#include "backend/layout.h"
#include "cuda/blas/trsm.cuh"
#include "sweeps.cuh"

namespace flag
{
namespace
{

struct Plan {
    unsigned groups; /* of columns in a member */
    bool divides;
    flag_sweep_rules rules;
    flag_view lower[2], b, c, pivots;
    Report report;
};

/* What follows the stages in shared memory */
struct Exchanges {
    int partners[SMALL_TRIANGLE], origins[SMALL_TRIANGLE];
    Fault fault;
};

/* Thread i looks at pivot i and at row i of the diagonal. */
template <class T>
FLAG_DEVICE void examine(const Plan &plan, unsigned member, Exchanges &e)
{
    const int n = plan.c.m, i = threadIdx.x;
    const bool exchanges = i < plan.pivots.m, divides = i < n && plan.divides;
    const int offset = exchanges ? element<int32_t>(flag_member(plan.pivots, member), i, 0) : 0;
    const T diagonal = divides ? element<T>(flag_member(plan.lower[0], member), i, i) : make<T>(1);
    if (i == 0)
        e.fault.word = Fault::NONE;
    __syncthreads();
    e.fault.check_diagonal(plan.rules, diagonal, i);
    if (i < n)
        e.partners[i] = e.fault.partner(plan.rules, n, i, offset);
    __syncthreads();
    if (i < n)
        e.origins[i] = exchanges ? origin_of(i, e.partners) : i;
    __syncthreads();
}

template <class T>
__global__ void __launch_bounds__(SMALL_TRIANGLE / PANEL * WARP, 1)
    wide_sweeps_kernel(const __grid_constant__ Plan plan)
{
    using W = Wide<T>;
    const flag_sweep_rules &rules = plan.rules;
    const unsigned member = blockIdx.x / plan.groups;
    const FLAG_Dim corner = FLAG_Dim(blockIdx.x - member * plan.groups) * SIDES<T>;
    const FLAG_Dim left = corner + sum_column(0);
    const int n = plan.c.m, warps = blockDim.x / WARP,
              columns = flag_min(SIDES<T>, plan.c.n - left);
    HeldRows<T> held;
    Exchanges &e = *reinterpret_cast<Exchanges *>(held.stages + warps);
    examine<T>(plan, member, e);

    const bool inverts = plan.b.data == nullptr;
    held.for_each([&](W &sum, int i, int j) {
        i += held.row;
        sum = make<W>(inverts && i == left + j && j < columns);
        if (!inverts && i < n && j < columns)
            sum = load<T>(flag_member(plan.b, member), rules.reversed ? i : e.origins[i], left + j);
    });
#pragma unroll 1
    for (int p = 0; p < rules.passes; p++) {
        const flag_view l = flag_member(plan.lower[p], member);
        const bool is_shifted = load_diagonal(held.own(), l, warp() * PANEL, rules.pass[p].unit);
        if (p > 0) {
            held.for_each([&](W &sum, int i, int j) {
                i = n - 1 - held.row - i;
                sum = i >= 0 ? held.stages[i / PANEL].x[i % PANEL * held.PITCH + sum_column(0) + j]
                             : W{};
            });
            __syncthreads();
        }
        const int first = p == 0 && inverts ? corner / PANEL : 0;
        const int end = p > 0 && rules.part != REGION_ALL ? pieces(n - corner, PANEL) : warps;
        if (warp() >= first && warp() < end)
            held.solve(l, is_shifted, first, end);
        else
            held.stage();
        __syncthreads();
    }

    const flag_view c = flag_member(plan.c, member);
    const Diagonals part(rules.part);
    held.for_each([&](W &, int row, int j) {
        const int i = rules.passes > 1 ? n - 1 - held.row - row : held.row + row;
        const int skew = inverts ? i - int(left) - j : 0;
        if (held.row + row >= n || j >= columns || !part.hold(skew))
            return;
        const W wide = held.staged(row, j);
        const T x = narrow<T>(rules.real_diagonal && skew == 0 ? make<W>(real(wide)) : wide);
        element<T>(c, rules.reversed ? e.origins[i] : i, left + j) = x;
        if (rules.checks == CHECKS_ALL)
            e.fault.check_results(&x, 0, 1);
    });
    __syncthreads();
    if (rules.checks != CHECKS_NOTHING && threadIdx.x == 0)
        e.fault.tell(rules, plan.report, member);
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_sweeps &job)
{
    const flag_op &op = job.op;
    flag_op second = op;
    second.region = REGION_UPPER;
    second.a = job.rules.pass[1].adjoint ? flag_op_of(FLAG_CONJ_TRANSPOSE, op.a) : op.a;
    const Plan plan = {unsigned(pieces(op.c.n, SIDES<T>)),
                       divides(job.rules),
                       job.rules,
                       {op.a, as_lower_solve(second).a},
                       op.b,
                       op.c,
                       job.pivots,
                       report_of(device, op)};
    const int warps = pieces(op.c.m, PANEL);
    return launch_shared(device, wide_sweeps_kernel<T>, plan.groups * op.c.count, warps * WARP,
                         warps * sizeof(Stage<T>) + sizeof(Exchanges), plan);
}

/* The blocks of an inverse would overwrite each other's factors. */
template <class T>
FLAG_Error launch_on_copy(flag_device *device, flag_sweeps job)
{
    void *scratch = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(job.op.a));
    if (scratch == nullptr)
        return FLAG_ERROR_MEMORY;
    flag_op copy = {};
    copy.kind = OP_COPY;
    copy.a = job.op.a;
    copy.c = job.op.a = flag_packed_in_order(scratch, copy.a);
    copy.region = job.op.region;
    FLAG_Error error = flag_gpu_batch_map(device, &copy);
    if (error == FLAG_SUCCESS)
        error = launch<T>(device, job);
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_wide_sweeps(flag_device *device, const flag_sweeps *job)
{
    using namespace flag;
    const flag_view c = job->op.c;
    return with_type(c.type, [&](auto t) {
        using T = decltype(t);
        if (job->op.a.data != c.data || c.n <= SIDES<T>)
            return launch<T>(device, *job);
        const FLAG_Dim size = flag_chunk_size(device, c.count, c.m * c.n * sizeof(T));
        FLAG_Error error = FLAG_SUCCESS;
        for (FLAG_Dim first = 0; first < c.count && error == FLAG_SUCCESS; first += size) {
            const FLAG_Dim count = flag_min(size, c.count - first);
            error =
                launch_on_copy<T>(device, {flag_members_op(&job->op, first, count),
                                           flag_members(job->pivots, first, count), job->rules});
        }
        return error;
    });
}
