/* L D L' of members whose triangles fit in shared memory. A block has several, each with a part of
   a warp, or it has one. All its threads carry them in and out, with a barrier on each way. */
#include "cuda/batch/staging.cuh"
#include "member.cuh"

namespace flag::ldl
{
namespace
{

constexpr int MOST_THREADS = 512;

/* A block's members and the lanes of each, which are powers of two, and the elements from one
   member to the next */
struct Shape {
    int members, lanes, pitch;
};

/* The way of a block's threads through its members, in the order of global memory */
template <class T>
class Passage
{
    const Job &job;
    const Shape shape;
    const FLAG_Dim first = FLAG_Dim(blockIdx.x) * shape.members;
    const int n = job.n, count = flag_min(shape.members, job.count - first);
    const Packed<T> a = {&shared_as<T>(), n};

    /* Calls f(t, k, step) for the t below `length`, to visit members k, k + step and so on. */
    template <class F>
    FLAG_DEVICE void share_out(const Job::Operand &v, int length, F f) const
    {
        const int all = blockDim.x, thread = threadIdx.x;
        const bool deals = llabs(v.ms) < llabs(v.rs) || shape.members == 1;
        const int width = deals ? shape.members : min(1 << (32 - __clz(length - 1)), all);
        const int bits = __ffs(width) - 1, x = thread & (width - 1), y = thread >> bits;
#pragma unroll 1
        for (int t = deals ? y : x; t < length; t += deals ? all >> bits : width)
            f(t, deals ? x : y, deals ? width : all >> bits);
    }

    template <class E, class F>
    FLAG_DEVICE void visit(const Job::Operand &v, int i, int j, T &held, int k, int step, F f) const
    {
        E *given = &Matrix<E>(v, first + k)(i, j);
#pragma unroll 1
        for (; k < count; k += step, given += step * v.ms)
            f(*given, (&held)[k * shape.pitch]);
    }

public:
    FLAG_DEVICE Passage(const Job &job, Shape shape) : job(job), shape(shape)
    {
    }

    /* Calls f with each element of the triangles in both its places. By columns, they come in the
       reverse of the order by rows, mirrored. */
    template <class F>
    FLAG_DEVICE void for_each_element(F f) const
    {
        const bool by_rows = job.by_rows;
        share_out(job.a, triangle(n), [&](int t, int k, int step) {
            t = by_rows ? t : triangle(n) - 1 - t;
            const float square = 2.0F * float(t) + 1.25F;
            const int line = int(square * rsqrtf(square) - 0.5F), place = t - triangle(line);
            const int i = by_rows ? line : n - 1 - place, j = by_rows ? place : n - 1 - line;
            visit<T>(job.a, i, j, a.column(j)[i], k, step, f);
        });
    }

    FLAG_DEVICE void store() const
    {
        const auto put = [](T &given, T held) { given = held; };
        for_each_element(put);
        share_out(job.e, n, [&](int j, int k, int step) {
            visit<T>(job.e, j, 0, a.e(j), k, step, put);
            visit<int32_t>(job.p, j, 0, a.p(j), k, step,
                           [](int32_t &p, T held) { p = int32_t(real(held)); });
        });
    }
};

/* Groups beyond the batch work on whatever their memory holds. */
template <class T, bool IS_WARP>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    small_kernel(const __grid_constant__ Job job, const Shape shape)
{
    const Passage<T> passage(job, shape);
    passage.for_each_element([](T &given, T &held) { copy_async<sizeof(T)>(&held, &given, true); });
    commit_copies();
    await_copies<0>();

    const int lanes = IS_WARP ? WARP : shape.lanes, group = threadIdx.x >> (__ffs(lanes) - 1);
    const int slot = IS_WARP ? 0 : group, warps = IS_WARP ? blockDim.x / WARP : 1;
    const Packed<T> a = {&pinned_shared<T>() + slot * shape.pitch, job.n};
    const int failure = Member<T, IS_WARP>(job, a, lanes, warps).factor();
    const FLAG_Dim member = FLAG_Dim(blockIdx.x) * shape.members + slot;
    if (threadIdx.x == slot * lanes && member < job.count)
        job.conclude(member, failure);
    __syncthreads();
    passage.store();
}

/* The threads of a member, if a multiprocessor has room for so many and is to get so many. They
   must keep it busy, though more lanes do more needless work, unlike the warps that help. */
int threads_for(int n, FLAG_Dim room, FLAG_Dim share)
{
    constexpr int LANES_IF_FULL = 800, LEAST_LANES = 256, BUSY_THREADS = 512;
    constexpr int ELEMENTS_PER_THREAD = 16;
    const auto are_too_few = [&](int threads) {
        return 2 * threads < WARP ? threads * room < LANES_IF_FULL || threads * share < LEAST_LANES
                                  : threads * flag_min(room, share) < BUSY_THREADS;
    };
    const int most = min(max(n, n * n / ELEMENTS_PER_THREAD), MOST_THREADS);
    int threads = 1;
    while (threads < most && are_too_few(threads))
        threads *= 2;
    return threads;
}

template <class T>
FLAG_Error launch(flag_device *device, const Job &job)
{
    const int elements = Packed<T>::elements(job.n), bytes = elements * sizeof(T);
    const FLAG_Dim share = pieces(job.count, flag_gpu_of(device)->has.multiprocessors);
    const int threads = threads_for(job.n, most_shared_bytes(device) / bytes, share);
    if (threads >= WARP)
        return launch_shared(device, small_kernel<T, true>, job.count, threads, bytes, job,
                             Shape{1, WARP, 0});

    /* An odd multiple of the lanes spreads the members of a warp over the banks. */
    const int block = job.n <= 4 ? 4 * WARP : 2 * WARP;
    const Shape shape = {block / threads, threads, int(pieces(elements, threads) | 1) * threads};
    return launch_shared(device, small_kernel<T, false>, pieces(job.count, shape.members), block,
                         shape.members * shape.pitch * sizeof(T), job, shape);
}

} // namespace
} // namespace flag::ldl

/* Panels are quicker once a member is large, or leaves no room for another that waits. */
bool flag_gpu_ldl_is_small(const flag_device *device, flag_view a)
{
    using namespace flag;
    constexpr int LARGEST = 240, LARGEST_ALONE = 200;
    const bool is_alone =
        a.n <= LARGEST_ALONE && flag_member_count(a) <= flag_gpu_of(device)->has.multiprocessors;
    return a.n <= LARGEST && with_type(a.type, [&](auto t) {
               const size_t bytes = ldl::Packed<decltype(t)>::elements(a.n) * sizeof t;
               return (is_alone ? 1 : 2) * bytes <= most_shared_bytes(device);
           });
}

FLAG_Error flag_gpu_ldl_small(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type, [&](auto t) {
        return flag::ldl::launch<decltype(t)>(device, {device, *op});
    });
}
