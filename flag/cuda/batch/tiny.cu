/* The factors of tiny members, as LAPACK's potf2, getf2 and geqr2. A thread has one member in its
   registers, padded with zeros to a square, and works alone.

   It reads and writes the member itself, unless that would use a small part of each sector at a
   time. Then the block carries all its members through shared memory, with a barrier after the way
   in and one before the way out. */
#include "factor.h"
#include "report.cuh"
#include "staging.cuh"
#include "tiny.cuh"

namespace flag
{
namespace
{

/* Members pass through shared memory if the whole batch has so many bytes beyond the first few of
   each. */
constexpr FLAG_Dim UNSTAGED_BYTES = 24, LEAST_STAGED_BYTES = 256 << 10;

/* The like of tiny.cuh's, with tau in `beside` */
struct Qr {
    static constexpr flag_region REGION = REGION_ALL;
    static constexpr FLAG_Error FAILURE = FLAG_SUCCESS;
    template <class T>
    using Beside = T;

    template <class T, int N>
    FLAG_DEVICE static T make_reflector(T (&a)[N][N], int j)
    {
        const auto tail_squares = [&] {
            Real<T> sum = 0;
#pragma unroll
            for (int i = j + 1; i < N; i++)
                sum += square(a[i][j]);
            return sum;
        };
        Real<T> squares = tail_squares();
        const Rescaling<T> rescaling(square(a[j][j]) + squares);
        if (__builtin_expect(rescaling.factor != 1, false)) {
#pragma unroll
            for (int i = j; i < N; i++)
                a[i][j] = a[i][j] * rescaling.factor;
            squares = tail_squares();
        }
        const Reflector<T> h(a[j][j], squares);
        a[j][j] = make<T>(h.beta * rescaling.undo);
#pragma unroll
        for (int i = j + 1; i < N; i++)
            a[i][j] = a[i][j] * h.scale;
        return h.tau;
    }

    template <class T, int N>
    FLAG_DEVICE static int factor(T (&a)[N][N], int m, int n, bool, T (&beside)[N])
    {
#pragma unroll
        for (int j = 0; j < N; j++) {
            if (j >= min(m, n))
                break;
            beside[j] = make_reflector(a, j);
#pragma unroll
            for (int k = j + 1; k < N; k++) {
                T product = a[j][k];
#pragma unroll
                for (int i = j + 1; i < N; i++)
                    product = plus_dot(product, a[i][j], a[i][k]);
                const T share = conj_if(true, beside[j]) * product;
                a[j][k] = a[j][k] - share;
#pragma unroll
                for (int i = j + 1; i < N; i++)
                    a[i][k] = less_multiple(a[i][k], a[i][j], share);
            }
        }
        return 0;
    }
};

/* A batch, and its way through shared memory if it takes that. */
template <class T>
struct Operand {
    T *data;
    FLAG_Dim rs, cs, ms; /* of the place where a thread meets its member */
    Route route;
    int offset; /* in shared memory, in bytes, or -1 */

    Operand(const flag_view &v, flag_region region, bool is_staged, int &bytes)
        : data(static_cast<T *>(v.data)), rs(v.rs), cs(v.cs), ms(v.ms), route(), offset(-1)
    {
        if (!is_staged || data == nullptr)
            return;
        Pitches layout;
        rs = 1;
        cs = layout.cs = int(v.m);
        ms = layout.ms = int(v.m * v.n) | 1;
        route = Route(v, region, int(v.n), STAGING_THREADS, layout);
        offset = bytes;
        bytes += STAGING_THREADS * layout.ms * int(sizeof(T));
    }

    FLAG_DEVICE T *buffer() const
    {
        return reinterpret_cast<T *>(&shared_as<char>() + offset);
    }

    /* Calls visit(i, j, element) for this thread's member, as far as `holds(i, j)`. */
    template <int M, int N, class Holds, class F>
    FLAG_DEVICE void for_each(FLAG_Dim member, Holds holds, F visit) const
    {
        const auto pass = [&](T *column, auto down, auto right) {
#pragma unroll
            for (int j = 0; j < N; j++, column += right)
#pragma unroll
                for (int i = 0; i < M; i++)
                    if (holds(i, j))
                        visit(i, j, column[i * down]);
        };
        if (offset >= 0)
            pass(buffer() + threadIdx.x * int(ms), 1, int(cs));
        else
            pass(data + member * ms, rs, cs);
    }
};

template <class Method, class T>
struct Job {
    Operand<T> c;
    Operand<typename Method::template Beside<T>> beside;
    int m, n;
    FLAG_Dim count, first_column;
    Report report;
};

template <class Method, class T, int N>
__global__ void __launch_bounds__(STAGING_THREADS)
    tiny_kernel(const __grid_constant__ Job<Method, T> job)
{
    const FLAG_Dim first = FLAG_Dim(blockIdx.x) * STAGING_THREADS, member = first + threadIdx.x;
    const int count = int(flag_min(STAGING_THREADS, job.count - first));
    const bool is_staged = job.c.offset >= 0, has_beside = job.beside.data != nullptr;
    if (is_staged) {
        job.c.route.copy_in({first, 0, count, job.n}, job.c.buffer());
        commit_copies();
        await_copies<0>();
    }
    if (member < job.count) {
        const auto holds = [&](int i, int j) {
            return i < job.m && j < job.n && flag_region_holds(Method::REGION, i, j);
        };
        T a[N][N] = {};
        typename Method::template Beside<T> beside[N] = {};
        job.c.template for_each<N, N>(member, holds, [&](int i, int j, T &x) { a[i][j] = x; });
        const int bad = Method::factor(a, job.m, job.n, has_beside, beside);
        job.c.template for_each<N, N>(member, holds, [&](int i, int j, T &x) { x = a[i][j]; });
        job.beside.template for_each<N, 1>(
            member, [&](int i, int) { return has_beside && i < min(job.m, job.n); },
            [&](int i, int, auto &x) { x = beside[i]; });
        job.report.member(member, bad != 0 ? Method::FAILURE : FLAG_SUCCESS,
                          job.first_column + bad);
    }
    if (is_staged) {
        __syncthreads();
        job.c.route.copy_out({first, 0, count, job.n}, job.c.buffer());
        if (has_beside)
            job.beside.route.copy_out({first, 0, count, 1}, job.beside.buffer());
    }
}

template <class Method, class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_view &c = op.c;
    const FLAG_Dim blocks = pieces(c.count, STAGING_THREADS), order = flag_max(c.m, c.n);
    const FLAG_Dim excess = c.m * c.n * FLAG_Dim(sizeof(T)) - UNSTAGED_BYTES;
    const bool is_staged = c.ms != 1 && excess * c.count >= LEAST_STAGED_BYTES;
    const flag_view beside = op.kind == OP_QR || op.pivoting ? op.a : flag_view{};
    int bytes = 0;
    const Job<Method, T> job = {{c, Method::REGION, is_staged, bytes},
                                {beside, REGION_ALL, is_staged, bytes},
                                int(c.m),
                                int(c.n),
                                c.count,
                                op.first_column,
                                report_of(device, op)};
    constexpr int LARGEST = sizeof(T) < sizeof(Z) ? TINY_ORDER : TINY_DOUBLE_COMPLEX_ORDER;
    const auto kernel = order <= 2   ? tiny_kernel<Method, T, 2>
                        : order <= 4 ? tiny_kernel<Method, T, 4>
                        : order <= 6 ? tiny_kernel<Method, T, 6>
                                     : tiny_kernel<Method, T, LARGEST>;
    return launch_shared(device, kernel, blocks, STAGING_THREADS, bytes, job);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_tiny(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return op->kind == OP_CHOL ? launch<tiny::Chol, T>(device, *op)
               : op->kind == OP_LU ? launch<tiny::Lu, T>(device, *op)
                                   : launch<Qr, T>(device, *op);
    });
}
