/* Solves with larger triangles and a few columns, which a block keeps in shared memory. Its warps
   take 32 rows each in turn, a row to a lane. A warp fetches the tiles of its rows from left to
   right into a buffer of its own, and moves each to registers so that the next can be under way. It
   solves its diagonal tile by shuffles. A barrier follows, after which the other warps of the round
   may use those rows. */
#include "sweeps.cuh"

namespace flag
{
namespace
{

constexpr int MOST_WARPS = 8, PITCH = WARP + 1, MOST_COLUMN_BYTES = 64 << 10;

template <class T>
struct Square {
    T data[WARP * PITCH];

    /* Queues the tile at (top, left), with zeros beyond the triangle. */
    FLAG_DEVICE void fetch(const T *a, const Lower<FLAG_Dim> &l, int n, int top, int left)
    {
        const bool by_rows = llabs(l.cs) < llabs(l.rs);
        const int rows = n - top, reach = top - left - l.unit; /* the most of column less row */
        const int first = by_rows ? lane() - reach : 0;
        const int end = by_rows ? rows : lane() < rows ? lane() + reach + 1 : 0;
        const T *next = a + (by_rows ? l.at(top, left + lane()) : l.at(top + lane(), left));
        T *to = data + lane() * (by_rows ? PITCH : 1);
#pragma unroll 8
        for (int s = 0; s < WARP; s++, next += by_rows ? l.rs : l.cs, to += by_rows ? 1 : PITCH)
            copy_async<sizeof(T)>(to, next, s >= first && s < end);
        commit_copies();
    }

    /* This lane's row, and its element on the diagonal. The buffer is free afterwards. */
    FLAG_DEVICE T take(T (&row)[WARP], bool conjugate) const
    {
        await_own_copies();
        __syncwarp();
#pragma unroll
        for (int k = 0; k < WARP; k++)
            row[k] = conj_if(conjugate, data[lane() + k * PITCH]);
        const T diagonal = conj_if(conjugate, data[lane() * (PITCH + 1)]);
        __syncwarp();
        return diagonal;
    }
};

template <class T, int SIDES>
struct alignas(SIDES > 1 ? 16 : sizeof(T)) Row {
    T x[SIDES];
};

template <class T, int SIDES>
FLAG_DEVICE void solve_tile(Row<T, SIDES> &own, const T (&row)[WARP], T diagonal, int rows)
{
    const auto reciprocal = Reciprocal<T>::of(diagonal);
#pragma unroll
    for (int k = 0; k < WARP - 1; k++) {
        if (k % 8 == 7 && k + 1 >= rows)
            break;
#pragma unroll
        for (int s = 0; s < SIDES; s++) {
            const T solved = from_lane(reciprocal.divide(own.x[s]), k);
            if (lane() > k)
                own.x[s] = less_multiple(own.x[s], row[k], solved);
        }
    }
#pragma unroll
    for (int s = 0; s < SIDES; s++)
        own.x[s] = reciprocal.divide(own.x[s]);
}

template <class T, int SIDES>
FLAG_DEVICE void sweep(const flag_sweeps &job, const T *a, const Lower<FLAG_Dim> &l,
                       Row<T, SIDES> *x, Square<T> &square, Fault &fault)
{
    const int n = job.op.c.m;
    for (int round = 0; round < n; round += blockDim.x) {
        const int top = round + warp() * WARP, i = top + lane();
        Row<T, SIDES> own = {};
        if (top < n)
            square.fetch(a, l, n, top, 0);
        if (i < n)
            own = x[l.row(i)];
#pragma unroll 1
        for (int left = 0; left < min(round + int(blockDim.x), n); left += WARP) {
            const bool works = left <= top && top < n;
            T row[WARP], diagonal;
            if (works)
                diagonal = square.take(row, l.conjugate);
            if (works && left < top)
                square.fetch(a, l, n, top, left + WARP);
            if (left == top) {
                const bool divides = i < n && !l.unit;
                if (divides)
                    fault.check_diagonal(job.rules, diagonal, l.row(i));
                solve_tile(own, row, divides ? diagonal : make<T>(1), n - top);
                if (i < n)
                    x[l.row(i)] = own;
            }
            if (left >= round)
                __syncthreads();
            if (works && left < top) {
#pragma unroll
                for (int k = 0; k < WARP; k++) {
                    const Row<T, SIDES> known = x[l.row(left + k)];
#pragma unroll
                    for (int s = 0; s < SIDES; s++)
                        own.x[s] = less_multiple(own.x[s], row[k], known.x[s]);
                }
            }
        }
    }
}

/* A block takes one of the `groups` of columns of one member. */
template <class T, int SIDES>
__global__ void __launch_bounds__(MOST_WARPS *WARP)
    streamed_sweeps_kernel(const __grid_constant__ flag_sweeps job, int groups,
                           const Coefficient<T> alphas, const Report report)
{
    const flag_op &op = job.op;
    const int n = op.c.m;
    const FLAG_Dim member = blockIdx.x / groups, left = FLAG_Dim(blockIdx.x % groups) * SIDES;
    const int sides = flag_min(SIDES, op.c.n - left);
    Square<T> *const squares = &shared_as<Square<T>>();
    auto *const x = reinterpret_cast<Row<T, SIDES> *>(squares + blockDim.x / WARP);
    int *const partners = reinterpret_cast<int *>(x + n);
    Fault &fault = *reinterpret_cast<Fault *>(partners + n);

    if (threadIdx.x == 0)
        fault.word = Fault::NONE;
    __syncthreads();
    const bool exchanges = job.pivots.m > 0;
    for (int i = threadIdx.x; exchanges && i < n; i += blockDim.x)
        partners[i] =
            fault.partner(job.rules, n, i, element<int32_t>(flag_member(job.pivots, member), i, 0));
    __syncthreads();

    const T alpha = alphas.of(member);
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        const int from = exchanges && !job.rules.reversed ? origin_of(i, partners) : i;
        const T *const b = &element<T>(op.b, from, left) + member * op.b.ms;
#pragma unroll
        for (int s = 0; s < SIDES; s++)
            x[i].x[s] = s < sides && !is_zero(alpha) ? scaled(alpha, b[s * op.b.cs]) : T{};
    }
    __syncthreads();

#pragma unroll 1
    for (int p = 0; p < job.rules.passes && !is_zero(alpha); p++)
        sweep(job, static_cast<const T *>(op.a.data) + member * op.a.ms,
              Lower<FLAG_Dim>(job.rules.pass[p], n, op.a.rs, op.a.cs, op.a.conj), x,
              squares[warp()], fault);

    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        const int to = exchanges && job.rules.reversed ? origin_of(i, partners) : i;
        T *const c = &element<T>(op.c, to, left) + member * op.c.ms;
#pragma unroll 1
        for (int s = 0; s < sides; s++)
            c[s * op.c.cs] = x[i].x[s];
        fault.check_results(x[i].x, 0, sides);
    }
    __syncthreads();
    if (job.rules.checks != CHECKS_NOTHING && threadIdx.x == 0)
        fault.tell(job.rules, report, member);
}

constexpr int SEVERAL = 4;

size_t column_bytes(flag_view c, int sides)
{
    return c.m * (sides * flag_type_size(c.type) + sizeof(int)) + sizeof(Fault);
}

/* Warps wait for each other, so a member gets few if there are many members. */
template <class T, int SIDES>
FLAG_Error launch(flag_device *device, const flag_sweeps &job)
{
    const flag_view c = job.op.c;
    const int groups = pieces(c.n, SIDES);
    const size_t bytes = column_bytes(c, SIDES);
    const FLAG_Dim wanted =
        pieces(flag_gpu_of(device)->has.multiprocessors * STREAMING_WARPS_PER_MULTIPROCESSOR,
               c.count * groups);
    const FLAG_Dim fitting = (most_shared_bytes(device) - bytes) / sizeof(Square<T>);
    const int warps = flag_min(flag_min(wanted, fitting), flag_min(MOST_WARPS, pieces(c.m, WARP)));
    return launch_shared(device, streamed_sweeps_kernel<T, SIDES>, c.count * groups, warps * WARP,
                         warps * sizeof(Square<T>) + bytes, job, groups,
                         Coefficient<T>(job.op.alpha), report_of(device, job.op));
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_streamed_sweeps_fit(const flag_sweeps *job)
{
    return column_bytes(job->op.c, 1) <= MOST_COLUMN_BYTES;
}

FLAG_Error flag_gpu_streamed_sweeps(flag_device *device, const flag_sweeps *job)
{
    const flag_view c = job->op.c;
    const bool takes_several = c.n > 1 && column_bytes(c, SEVERAL) <= MOST_COLUMN_BYTES;
    return with_type(c.type, [&](auto t) {
        using T = decltype(t);
        return takes_several ? launch<T, SEVERAL>(device, *job) : launch<T, 1>(device, *job);
    });
}
