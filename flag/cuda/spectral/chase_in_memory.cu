/* Bulge chasing in global memory, for a band of any width and length. A group of warps takes a
   sweep down the band, and then its next one. A step touches its own rows alone, since it is the
   one to apply the reflector of the step before to B. So it may start when the sweep before has
   finished one step more, which a counter for each group tells. The group's barrier separates the
   making of a reflector and its uses from each side. */
#include <cuda/atomic>

#include "chase.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = MOST_GROUPS * WARP;
constexpr int BATCH = 8; /* elements that a thread loads at once */

/* The steps that a group has finished, with n for each sweep before its current one. */
struct alignas(32) Progress {
    FLAG_Dim steps;

    FLAG_DEVICE auto shared()
    {
        return cuda::atomic_ref<FLAG_Dim, cuda::thread_scope_device>(steps);
    }
};

template <class T>
struct Block {
    T *data;
    int m, n;
    FLAG_Dim rs, cs;

    FLAG_DEVICE T &operator()(int i, int j) const
    {
        return data[i * rs + j * cs];
    }

    FLAG_DEVICE Block transposed() const
    {
        return {data, n, m, cs, rs};
    }

    FLAG_DEVICE Block without_first_column() const
    {
        return {data + cs, m, n - 1, rs, cs};
    }
};

/* A reflector from the right is the conjugate of one from the left of the transpose. */
template <class T>
struct Group {
    const Chase chase;
    T *const h; /* the latest reflector, in the form of H */
    const int threads;
    const int number = threadIdx.x / threads, rank = threadIdx.x % threads;

    FLAG_DEVICE void meet() const
    {
        flag::meet(number, threads);
    }

    FLAG_DEVICE Block<T> block(FLAG_Dim i, FLAG_Dim j, int m, int n) const
    {
        return {&element<T>(chase.band, i, j), m, n, chase.band.rs, chase.band.cs};
    }

    /* a := (I - tau v v^H)^H a, for that reflector or its conjugate. Some lanes share a column, and
       a warp takes as many columns as it needs for whole sectors. The order of the sums depends on
       the shape alone, and not on the size of the group. */
    FLAG_DEVICE void reflect(Block<T> a, bool conjugated) const
    {
        constexpr int SECTOR = 32 / sizeof(T);
        const int most = a.rs == 1 ? WARP : WARP / SECTOR;
        int sharing = 1;
        while (sharing < most && sharing * BATCH < a.m)
            sharing *= 2;
        const int columns = WARP / sharing;
        const auto v = [&](int i) { return i == 0 ? make<T>(1) : conj_if(conjugated, h[i]); };

        for (int first = rank / WARP * columns; first < a.n; first += threads / sharing) {
            const int j = first + lane() % columns, m = j < a.n ? a.m : 0;
            const auto for_each = [&](auto f) {
                for (int top = lane() / columns; top < m; top += BATCH * sharing) {
                    T x[BATCH];
#pragma unroll
                    for (int u = 0, i = top; u < BATCH; u++, i += sharing)
                        x[u] = i < m ? a(i, j) : T{};
#pragma unroll
                    for (int u = 0, i = top; u < BATCH; u++, i += sharing)
                        if (i < m)
                            f(i, x[u]);
                }
            };
            T y{};
            for_each([&](int i, T x) { y = plus_dot(y, v(i), x); });
            for (int distance = WARP / 2; distance >= columns; distance /= 2)
                y = y + from_lane(y, lane() ^ distance);
            y = conj_if(!conjugated, h[0]) * y;
            for_each([&](int i, T x) { a(i, j) = less_multiple(x, v(i), y); });
        }
        meet();
    }

    /* Clears the first column of a, and applies the reflector to the others. It goes to H too. */
    FLAG_DEVICE void step_of_qr(Block<T> a, bool conjugated, const flag_view &H, FLAG_Dim first,
                                FLAG_Dim sweep) const
    {
        if (rank < WARP) {
            const WarpReflector<T> reflector(a(0, 0), [&](auto f) {
                for (int i = 1 + lane(); i < a.m; i += WARP)
                    f(a(i, 0));
            });
            __syncwarp();
            for (int i = lane(); i < a.m; i += WARP) {
                h[i] = conj_if(conjugated, i == 0 ? reflector.tau : reflector(a(i, 0)));
                a(i, 0) = make<T>(i == 0 ? reflector.beta : 0);
                if (H.data != nullptr)
                    element<T>(H, first + i, sweep) = h[i];
            }
        }
        meet();
        reflect(a.without_first_column(), conjugated);
    }

    /* Mirrors the rows of d from `first` on. */
    FLAG_DEVICE void make_hermitian(Block<T> d, int first) const
    {
        for (int i = first; i < d.m; i++)
            for (int j = rank; j <= i; j += threads)
                d(j, i) = i == j ? make<T>(real(d(i, j))) : conjugate(d(i, j));
    }

    /* The one whose B starts at (first, left). */
    FLAG_DEVICE void step(FLAG_Dim sweep, FLAG_Dim first, FLAG_Dim left) const
    {
        const int size = flag_min(chase.kl, chase.band.n - first), before = first - left;
        const Block<T> d = block(first, first, size, size);
        if (chase.is_hermitian)
            make_hermitian(d, sweep == 0 ? 0 : size - 1);
        if (left > sweep)
            reflect(block(first, left, size, before).transposed(), true);
        step_of_qr(block(first, left, size, before + size), false, chase.left, first, sweep);
        if (chase.is_hermitian)
            reflect(d.transposed(), true);
        else
            step_of_qr(d.transposed(), true, chase.right, first, sweep);
    }

    FLAG_DEVICE void run(FLAG_Dim sweep, Progress &own, Progress &ahead) const
    {
        const FLAG_Dim n = chase.band.n;
        FLAG_Dim done = sweep * n;
        for (FLAG_Dim left = sweep, first = sweep + 1; first < n; left = first, first += chase.kl) {
            if (rank == 0 && sweep > 0)
                while (ahead.shared().load(cuda::memory_order_acquire) < done - n + 2)
                    ;
            meet();
            step(sweep, first, left);
            done = first + chase.kl < n ? done + 1 : (sweep + 1) * n;
            if (rank == threads - 1)
                own.shared().store(done, cuda::memory_order_release);
        }
    }
};

/* Each member has so many groups. Their reflectors lie in shared memory, unless `room` is given. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    chase_kernel(Chase chase, int groups, int threads, Progress *progress, T *room)
{
    const int place = (blockIdx.x * blockDim.x + threadIdx.x) / threads, number = place % groups;
    if (place >= chase.members * groups)
        return;
    const Group<T> group = {chase.member(place / groups),
                            room != nullptr ? room + place * chase.kl
                                            : &shared_as<T>() + threadIdx.x / threads * chase.kl,
                            threads};
    for (FLAG_Dim sweep = number; sweep + 1 < chase.band.n; sweep += groups)
        group.run(sweep, progress[place], progress[number > 0 ? place - 1 : place + groups - 1]);
}

/* As many groups as find work, with as many threads as that leaves for each. */
template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    constexpr FLAG_Dim WIDEST_IN_SHARED = PORTABLE_SHARED_BYTES / (MOST_GROUPS * sizeof(T));
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim k = op.kl, blocks = gpu->has.multiprocessors;
    const size_t in_workspace = k > WIDEST_IN_SHARED ? k * sizeof(T) : 0;
    const FLAG_Dim capacity =
        flag_min(blocks * MOST_GROUPS, GPU_WORKSPACE_BYTES / (sizeof(Progress) + in_workspace));
    if (capacity == 0)
        return flag_gpu_check(device, cudaErrorMemoryAllocation);

    return chase_in_turns(op, capacity, [&](const Chase &chase) {
        const int groups = flag_min(pieces(op.c.n - 1, 2 * k), capacity / chase.members);
        const int all = groups * chase.members, in_block = pieces(all, blocks);
        const int warps = flag_min(MOST_THREADS / WARP / in_block, pieces(k * k, BATCH * WARP));
        const Grid grid = {pieces(all, in_block), in_block * warps * WARP,
                           in_workspace > 0 ? 0 : in_block * k * sizeof(T), all * sizeof(Progress),
                           true};
        Progress *progress = static_cast<Progress *>(gpu->workspace);
        return launch_grid(device, chase_kernel<T>, grid, chase, groups, warps * WARP, progress,
                           in_workspace > 0 ? reinterpret_cast<T *>(progress + all) : nullptr);
    });
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_chase_in_memory(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type,
                           [&](auto x) { return flag::launch<decltype(x)>(device, *op); });
}
