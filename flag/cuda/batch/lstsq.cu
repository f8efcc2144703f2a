/* Least squares at full rank for the members of a batch, with the proof of that rank, in one
   launch.

   [A B] lies in shared memory, and takes the steps of member_qr.cuh. After a barrier, the lanes of
   each column solve with R: those of B for their solution, and those of A for a column of the
   inverse, which replaces a row of the spent reflectors. A barrier of the warp follows each row.
   After a last barrier every thread sums the columns' findings. */
#include <cfloat>

#include "backend/factored.h"
#include "member_qr.cuh"
#include "report.cuh"

namespace flag
{
namespace
{

/* Beyond this, the blocked QR and the solves are faster. */
constexpr int MOST_COLUMNS = 64;

template <class T>
using Member = MemberQR<T, true>;

template <class T>
FLAG_DEVICE T divided(T x, Real<T> pivot)
{
    return make<T>(real(x) / pivot, is_complex<T> ? imag(x) / pivot : 0);
}

/* Solves for column j, with a triangle of order n. Its `squares` := those of that column of the
   inverse, with the rows scaled by the norms of A; for a solution, 0 if it is finite. */
template <class T>
FLAG_DEVICE void substitute(const Member<T> &qr, int n, int j, bool exists)
{
    const bool inverts = j < n;
    const int end = !exists ? 0 : inverts ? j : n, step = inverts ? qr.cs : 1;
    T *const x = inverts ? &qr.at(j, 0) : &qr.at(0, j);
    const T last = exists && inverts ? divided(make<T>(1), real(qr.at(j, j))) : T{};
    Real<T> squares = exists && inverts ? square(last * qr.columns[j].whole) : 0;
    for (int i = n - 1; i >= 0; i--) {
        T sum = {};
#pragma unroll 4
        for (int l = i + 1 + qr.share; l < end; l += qr.sharers)
            sum = less_multiple(sum, qr.at(i, l), x[l * step]);
        sum = qr.sum_of_shares(sum);
        if (i < end && qr.share == 0) {
            sum = inverts ? less_multiple(sum, qr.at(i, j), last) : sum + x[i];
            x[i * step] = sum = divided(sum, real(qr.at(i, i)));
            squares += square(sum * (inverts ? qr.columns[i].whole : 0));
        }
        __syncwarp();
    }
    if (exists && qr.share == 0)
        qr.columns[j].squares = squares;
}

/* Every norm must be zero, or have a margin of 1 / epsilon to both ends of the range. */
template <class T>
FLAG_DEVICE bool is_sure(const Member<T> &qr, Real<T> most_growth)
{
    constexpr Real<T> LEAST = is_single<T> ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    Real<T> squares = 0;
    bool is_safe = true;
    for (int j = 0; j < qr.n; j++) {
        const Real<T> norm = qr.columns[j].whole;
        is_safe &= norm == 0 || (norm >= LEAST && norm <= 1 / LEAST);
        squares += qr.columns[j].squares;
    }
    return is_safe && isfinite(squares) && squares < most_growth * most_growth;
}

template <class T>
__global__ void __launch_bounds__(MEMBER_THREADS<true>)
    lstsq_kernel(const __grid_constant__ flag_factored_op op, MemberPlan plan, const Report report)
{
    const int group = threadIdx.x / plan.threads, n = op.a.n;
    const FLAG_Dim k = FLAG_Dim(blockIdx.x) * (blockDim.x / plan.threads) + group;
    const bool exists = k < op.c.count;
    const Member<T> qr(plan, op.a, &shared_as<char>() + group * plan.bytes, exists);
    if (exists) {
        qr.fetch(flag_member(op.a, k), 0);
        qr.fetch(flag_member(op.b, k), n);
    }
    qr.start();
    for (int j = 0; j < n; j++) {
        qr.meet();
        qr.step(j, j);
    }
    qr.meet();
    qr.for_columns(0, [&](int j, bool has_column) { substitute(qr, n, j, has_column); });
    qr.meet();

    const bool is_in_doubt = exists && !is_sure(qr, Real<T>(op.growth));
    if (exists) {
        const flag_view x = flag_member(op.c, k);
        qr.for_elements(x, [&](int i, int j) {
            element<T>(x, i, j) = is_in_doubt ? make<T>(NAN) : qr.at(i, n + j);
        });
        if (qr.me == 0 && op.failures != nullptr)
            op.failures[k] = {};
    }
    if (__syncthreads_or(is_in_doubt) && threadIdx.x == 0)
        report.member(k, FLAG_ERROR_SINGULAR, 0);
}

template <class T>
MemberPlan plan_for(const flag_device *device, const flag_factored_op &op)
{
    flag_view both = op.a;
    both.n += op.b.n;
    return plan_members<T>(device, both, op.c.count);
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_batch_lstsq_fits(const flag_device *device, const flag_factored_op *op)
{
    const FLAG_Dim elements = op->a.m * (op->a.n + op->b.n);
    return op->a.n <= MOST_COLUMNS && elements <= HOPPER_SHARED_BYTES &&
           with_type(op->c.type,
                     [&](auto t) { return plan_for<decltype(t)>(device, *op).pitch > 0; });
}

FLAG_Error flag_gpu_batch_lstsq(flag_device *device, const flag_factored_op *op)
{
    flag_op step = {};
    step.c = op->c;
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const MemberPlan plan = plan_for<T>(device, *op);
        const int groups = plan.groups();
        return launch_shared(device, lstsq_kernel<T>, pieces(op->c.count, groups),
                             groups * plan.threads, groups * plan.bytes, *op, plan,
                             report_of(device, step));
    });
}
