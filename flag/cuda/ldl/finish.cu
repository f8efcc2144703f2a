/* The rest of a panel of L D L', for which the whole GPU has work: the exchanges in A, and L.

   The exchanges bring the pivots' rows to the top, and displace rows from there to where those
   were. So what changes in the trailing matrix comes from the panel's columns, and the thread that
   moves an element away puts that of L in its place. The first blocks of a member do that, for some
   rows each. The others exchange the rows of some columns left of the panel. Each block first works
   out from the pivots where the rows go. */
#include "cuda/tile/chain.cuh"
#include "pivot.cuh"

namespace flag::ldl
{
namespace
{

constexpr int WARPS = 8, THREADS = WARPS * WARP;
static_assert(THREADS == 2 * MOST_COLUMNS);

/* The elements that a thread has under way, in a row of the panel and in one left of it */
template <class T>
constexpr int BATCH = sizeof(T) <= 8 ? 4 : 2;
template <class T>
constexpr int LEFT_BATCH = 3 * BATCH<T>;

/* A member has fewer blocks once there are so many for each multiprocessor. */
constexpr int RESIDENT = 4, ENOUGH_BLOCKS = 2 * RESIDENT;

template <class T>
struct Shared {
    int partners[MOST_COLUMNS];     /* of each step's exchange */
    int destinations[MOST_COLUMNS]; /* of the rows that were at the top */
    Inverse<T> inverses[MOST_COLUMNS];
};

template <class T>
class Finish
{
    const flag_op &op;
    Shared<T> &shared;
    const FLAG_Dim member;
    const int skipped = continues_block<T>(op, member, flag_ldl_first(&op));
    const int start = flag_ldl_first(&op) + skipped, end = flag_ldl_end(&op);
    const int steps = end + continues_block<T>(op, member, end) - start;
    const Matrix<const T> w = {op.beta.stored, member, skipped};

    /* Where the row at position i goes, or with `backward` where it came from. */
    FLAG_DEVICE int trace(int i, bool backward) const
    {
#pragma unroll 4
        for (int k = 0; k < steps; k++) {
            const int j = backward ? steps - 1 - k : k, partner = shared.partners[j];
            i = i == j ? partner : i == partner ? j : i;
        }
        return i;
    }

    FLAG_DEVICE void invert_block(int t) const
    {
        const T below = Matrix<T>(op.b, member, start)(t), diagonal = w(t, t);
        if (!is_zero(below))
            Inverse<T>::pair(op.hermitian, diagonal, below, w(t + 1, t + 1), shared.inverses + t);
        else if (!continues_block<T>(op, member, start + t))
            shared.inverses[t] = Inverse<T>::single(diagonal);
    }

    /* Where what row i holds now is to go. That is in the top if it belongs to a pivot. */
    FLAG_DEVICE int destination_of(int i) const
    {
        bool is_pivot = false;
#pragma unroll 4
        for (int j = 0; j < steps; j++)
            is_pivot |= shared.partners[j] == i;
        return i < steps ? shared.destinations[i] : is_pivot ? 0 : i;
    }

    FLAG_DEVICE void store_row(int i) const
    {
        const Matrix<T> a(op.c, member, start, start), l(op.alpha.stored, member, skipped);
        const int width = op.alpha.stored.n, filled = min(i + 1, steps);
        const int to = destination_of(i);
        const auto moves = [&](int t) { return to >= steps && shared.destinations[t] >= steps; };
        for (int first = warp(); first < width; first += BATCH<T> * WARPS) {
            T own[BATCH<T>], partners[BATCH<T>], old[BATCH<T>];
#pragma unroll
            for (int u = 0, t = first; u < BATCH<T>; u++, t += WARPS) {
                own[u] = t < filled ? w(i, t) : T{};
                partners[u] = t < filled ? w(i, t + shared.inverses[t].partner) : T{};
                old[u] = t < filled && moves(t) ? a(i, t) : T{};
            }
#pragma unroll
            for (int u = 0, t = first; u < BATCH<T>; u++, t += WARPS) {
                T x = {};
                if (t < filled) {
                    const Inverse<T> &inverse = shared.inverses[t];
                    const int column = shared.destinations[t];
                    if (moves(t))
                        a.stored(to, column) = conj_if(op.hermitian && to < column, old[u]);
                    if (i != t + inverse.partner)
                        x = inverse.of(own[u], partners[u]);
                    a(i, t) = i == t ? own[u] : x;
                }
                if (t < width)
                    l(i, t) = i >= steps ? x : T{};
            }
        }
    }

public:
    FLAG_DEVICE Finish(const flag_op &op, Shared<T> &shared, FLAG_Dim member)
        : op(op), shared(shared), member(member)
    {
        const int t = threadIdx.x;
        if (t < steps)
            shared.partners[t] = t + Matrix<int32_t>(op.a, member, start)(t);
    }

    /* A lane takes a row, and the warps share the columns. */
    FLAG_DEVICE void store_rows(int block, int blocks) const
    {
        if (threadIdx.x >= MOST_COLUMNS && threadIdx.x - MOST_COLUMNS < steps)
            invert_block(threadIdx.x - MOST_COLUMNS);
        __syncthreads();
        if (threadIdx.x < steps)
            shared.destinations[threadIdx.x] = trace(threadIdx.x, false);
        __syncthreads();
        for (int i = block * WARP + lane(); i < op.c.n - start; i += blocks * WARP)
            store_row(i);
    }

    /* Half of the threads fetch the pivots' rows, and the others take the displaced ones away. */
    FLAG_DEVICE void exchange_in_columns(int block, int blocks) const
    {
        __syncthreads();
        const int t = threadIdx.x % MOST_COLUMNS;
        const bool fetches = threadIdx.x < MOST_COLUMNS;
        const int other = t < steps ? trace(t, fetches) : t;
        const bool moves = other != t && (fetches || other >= steps);
        const Matrix<T> from(op.c, member, start + (fetches ? other : t));
        const Matrix<T> to(op.c, member, start + (fetches ? t : other));
        for (int left = block * LEFT_BATCH<T>; left < start; left += blocks * LEFT_BATCH<T>) {
            T held[LEFT_BATCH<T>];
#pragma unroll
            for (int u = 0; u < LEFT_BATCH<T>; u++)
                held[u] = moves && left + u < start ? from(0, left + u) : T{};
            __syncthreads();
#pragma unroll
            for (int u = 0; u < LEFT_BATCH<T>; u++)
                if (moves && left + u < start)
                    to(0, left + u) = held[u];
        }
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS, RESIDENT)
    finish_kernel(const __grid_constant__ flag_op op, unsigned for_rows, unsigned for_member)
{
    __shared__ Shared<T> shared;
    await_earlier_work();
    const unsigned block = blockIdx.x % for_member;
    const Finish<T> finish(op, shared, blockIdx.x / for_member);
    if (block < for_rows)
        finish.store_rows(block, for_rows);
    else
        finish.exchange_in_columns(block - for_rows, for_member - for_rows);
}

} // namespace
} // namespace flag::ldl

FLAG_Error flag_gpu_ldl_finish(flag_device *device, const flag_op *op)
{
    using namespace flag;
    using namespace flag::ldl;
    const FLAG_Dim first = flag_ldl_first(op), count = flag_member_count(op->c);
    const FLAG_Dim most = pieces(ENOUGH_BLOCKS * flag_gpu_of(device)->has.multiprocessors, count);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const FLAG_Dim for_rows = flag_min(pieces(op->c.n - first, WARP), most);
        const FLAG_Dim for_left = first > 0 ? flag_min(pieces(first, LEFT_BATCH<T>), most) : 0;
        const Link link = {unsigned((for_rows + for_left) * count), THREADS, 0,
                           early_start(device)};
        return launch_link(device, finish_kernel<T>, link, *op, for_rows, for_rows + for_left);
    });
}
