/* FLAG_Hess_panel in one launch, for a matrix that stays in memory.

   A block has a strip of rows, and keeps its rows of U, Y and V in shared memory. The place of each
   column of Y holds the panel's column until its step, updated from the right. The product with the
   rest of the matrix then needs no other block, and a step has two exchanges to wait for: of the
   sums U^H a that update the column a from the left, and of that column. The sums V^H v travel
   during the product.

   For those sums a warp takes a column of the panel. For the updates it takes a row, with a lane
   for each column. */
#include "cuda/common/launch.cuh"
#include "reductions.h"
#include "strip.cuh"
#include "sums.cuh"
#include "team.cuh"

namespace flag::one_stage
{
namespace
{

constexpr int WIDTH = WARP, THREADS = STRIP_THREADS;
static_assert(THREADS == WIDTH * WARP);

/* From this order on, the members of a batch are faster in turn than in the loop's products. */
constexpr int LEAST_ORDER_IN_BATCH = 1024;

/* Of the columns of U, Y and V. It is odd, to keep the banks apart. */
__host__ __device__ int stride_of(const Strips &strips)
{
    return strips.rows | 1;
}

template <class T>
struct alignas(16) Memory {
    T sums[WIDTH];
    Real<T> squares[WIDTH], subdiagonal[WIDTH];
    int exponents[WIDTH];

    /* The column, U, Y, V and the strip's share follow. */
    static size_t bytes(const Strips &strips, FLAG_Dim n)
    {
        return sizeof(Memory) +
               sizeof(T) * (n + 3 * WIDTH * stride_of(strips) + strips.shared_elements());
    }
};

/* The boxes for the column follow. One set of each suffices, since the three exchanges take turns,
   and no block sends before it has all of the last. */
template <class T>
struct PanelMail {
    using Boxes = T[WIDTH][MOST_BLOCKS];

    Boxes of_u, of_v;
};

struct PanelJob {
    flag_view a, t, w;
    Strips strips;
    void *mail;
};

template <class T>
struct Panel {
    using Re = Real<T>;
    using Boxes = typename PanelMail<T>::Boxes;

    const PanelJob &job;
    const Strips &strips = job.strips;
    const int n = job.a.m, width = job.t.m, stride = stride_of(strips);
    PanelMail<T> &mail = *static_cast<PanelMail<T> *>(job.mail);
    T *const column_boxes = reinterpret_cast<T *>(&mail + 1);

    Memory<T> &shared = shared_as<Memory<T>>();
    T *const x = reinterpret_cast<T *>(&shared + 1); /* the column, and then v */
    T *const U = x + n, *const Y = U + WIDTH * stride, *const V = Y + WIDTH * stride;
    const Strip<T> strip = {job.a, strips, V + WIDTH *stride};
    const int top = strip.top, rows = strip.rows;

    FLAG_DEVICE explicit Panel(const PanelJob &job) : job(job)
    {
    }

    FLAG_DEVICE void load() const
    {
        for (int i = lane(); i < rows && warp() < width; i += WARP)
            Y[warp() * stride + i] = strip.given(top + i, warp());
        strip.load();
    }

    /* ---- Sums over all rows, for each column before j. Its boxes are first used a step later. */

    template <class Vector>
    FLAG_DEVICE void send_sums(Boxes &boxes, int j, const T *matrix, Vector vector) const
    {
        if (warp() >= j)
            return;
        T sum = {};
        for (int i = lane(); i < rows; i += WARP)
            sum = plus_dot(sum, matrix[warp() * stride + i], vector(i));
        sum = sum_of_lanes(sum);
        if (lane() == 0)
            Letter<T>::send(&boxes[warp()][blockIdx.x], sum, (j - warp()) & 1);
    }

    FLAG_DEVICE void receive_sums(const Boxes &boxes, int j) const
    {
        if (warp() >= j)
            return;
        T theirs[MOST_BLOCKS / WARP];
        receive(
            theirs, (j - warp()) & 1, [&](int k) { return k * WARP + lane() < strips.blocks; },
            [&](int k) { return &boxes[warp()][k * WARP + lane()]; });
        const T sum = sum_of_lanes(tree_sum<MOST_BLOCKS / WARP>([&](int k) { return theirs[k]; }));
        if (lane() == 0)
            shared.sums[warp()] = sum;
    }

    /* A lane's term in the product of row i with those sums */
    FLAG_DEVICE T term(const T *matrix, int i, int j) const
    {
        return lane() < j ? matrix[lane() * stride + i] * shared.sums[lane()] : T{};
    }

    /* ---- The phases of a step ---- */

    FLAG_DEVICE void send_column(int j) const
    {
        for (int i = warp(); i < rows; i += WIDTH) {
            const T a = Y[j * stride + i] - sum_of_lanes(term(V, i, j));
            if (lane() == 0 && top + i > j)
                Letter<T>::send(column_boxes + top + i, a, ~j & 1);
            else if (lane() == 0 && (top + i == j || !strip.is_hermitian()))
                element<T>(job.a, top + i, j) = strip.is_hermitian() ? make<T>(real(a)) : a;
        }
    }

    FLAG_DEVICE Exponent<T> receive_column(int j) const
    {
        constexpr int EACH = 4;
        Exponent<T> largest;
        for (int start = 0; start < n; start += EACH * THREADS) {
            const auto place = [&](int k) { return start + k * THREADS + int(threadIdx.x); };
            T values[EACH];
            receive(
                values, ~j & 1, [&](int k) { return place(k) > j && place(k) < n; },
                [&](int k) { return column_boxes + place(k); });
#pragma unroll
            for (int k = 0; k < EACH; k++)
                if (place(k) < n)
                    largest.with(x[place(k)] = values[k]);
        }
        return {largest_in_block(largest.bits, shared.exponents)};
    }

    /* Each block makes the whole reflector, from the column scaled to about 1. Gives tau. */
    FLAG_DEVICE T reflect(int j) const
    {
        const Re scale = receive_column(j).scale();
        const T alpha = x[j + 1] * scale;
        Re squares = 0;
        for (int i = threadIdx.x; i < n; i += THREADS)
            squares += i > j + 1 ? square(x[i] * scale) : 0;
        squares = sum_of_lanes(squares);
        if (lane() == 0)
            shared.squares[warp()] = squares;
        __syncthreads();

        const Reflector<T> h(alpha, sum_of_lanes(shared.squares[lane()]));
        for (int i = threadIdx.x; i < n; i += THREADS) {
            const T v = x[i] = i > j + 1 ? x[i] * scale * h.scale : make<T>(i == j + 1);
            if (unsigned(i - top) < rows)
                V[j * stride + i - top] = v;
        }
        if (threadIdx.x == 0)
            shared.subdiagonal[j] = h.beta / scale;
        if (threadIdx.x == 0 && top == 0)
            element<T>(job.t, j, 0) = h.tau;
        return h.tau;
    }

    FLAG_DEVICE void append_u_and_y(int j, T tau) const
    {
        for (int i = warp(); i < rows; i += WIDTH) {
            const T y = tau * sum_of_lanes(strip.lanes_part(i) - term(Y, i, j));
            const T u = tau * (x[top + i] - sum_of_lanes(term(U, i, j)));
            const int own = lane() * stride + i;
            if (lane() == j) {
                U[own] = u;
                Y[own] = y;
            } else if (lane() > j && lane() < width) {
                Y[own] = less_product(Y[own], y, x[lane()]);
            }
        }
    }

    /* The reflectors wait until all blocks are done, since they replace what the first rows of a
       Hermitian matrix are read from. An exchange shows that. */
    FLAG_DEVICE void store() const
    {
        send_sums(mail.of_u, width, U, [](int) { return T{}; });
        receive_sums(mail.of_u, width);
        const int l = warp();
        for (int i = lane(); i < rows && l < width; i += WARP) {
            for (int k = 0; k < 3; k++)
                element<T>(job.w, top + i, k * width + l) = U[(k * WIDTH + l) * stride + i];
            if (top + i > l)
                element<T>(job.a, top + i, l) =
                    top + i > l + 1 ? V[l * stride + i] : make<T>(shared.subdiagonal[l]);
        }
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS, 1) hessenberg_panel(const __grid_constant__ PanelJob job)
{
    const Panel<T> panel(job);
    panel.load();
    __syncthreads();
    for (int j = 0; j < panel.width; j++) {
        panel.send_sums(panel.mail.of_u, j, panel.U,
                        [&](int i) { return panel.Y[j * panel.stride + i]; });
        panel.receive_sums(panel.mail.of_u, j);
        __syncthreads();
        panel.send_column(j);
        const T tau = panel.reflect(j);
        __syncthreads();
        panel.send_sums(panel.mail.of_v, j, panel.V, [&](int i) { return panel.x[panel.top + i]; });
        panel.strip.multiply(j, panel.x);
        panel.receive_sums(panel.mail.of_v, j);
        __syncthreads();
        panel.append_u_and_y(j, tau);
        __syncthreads();
    }
    panel.store();
}

/* They have no blocks if the panel does not fit. */
template <class T>
Strips strips_for(const flag_device *device, const flag_op &op)
{
    constexpr int GRAIN = 64 / sizeof(T); /* what one access to memory brings */
    const FLAG_Dim n = op.c.m, most = min(flag_gpu_of(device)->has.multiprocessors, MOST_BLOCKS);
    const FLAG_Dim rows = pieces(pieces(n, most), GRAIN) * GRAIN;
    if (op.a.m > WIDTH || rows > THREADS)
        return {};
    Strips s = {int(rows), int(pieces(n, rows)), int(THREADS / rows),
                op.region == REGION_LOWER ? 2 : 1, 0};
    const FLAG_Dim room =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    const FLAG_Dim spare = room - FLAG_Dim(Memory<T>::bytes(s, n));
    s.kept = flag_min(spare / FLAG_Dim(THREADS * sizeof(T)), (n - op.a.m) / s.groups);
    return spare >= 0 ? s : Strips{};
}

} // namespace
} // namespace flag::one_stage

using namespace flag;
using namespace flag::one_stage;

bool flag_gpu_hessenberg_panel_fits(const flag_device *device, const flag_op *op)
{
    return (flag_member_count(op->c) == 1 || op->c.m >= LEAST_ORDER_IN_BATCH) &&
           with_type(op->c.type,
                     [&](auto t) { return strips_for<decltype(t)>(device, *op).blocks > 0; });
}

FLAG_Error flag_gpu_hessenberg_panel(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Strips strips = strips_for<T>(device, *op);
        const Grid grid = {strips.blocks, THREADS, Memory<T>::bytes(strips, op->c.m),
                           sizeof(PanelMail<T>) + op->c.m * sizeof(T), true};
        FLAG_Error error = FLAG_SUCCESS;
        for (FLAG_Dim k = 0; k < flag_member_count(op->c) && error == FLAG_SUCCESS; k++) {
            const flag_op one = flag_member_op(op, k);
            error =
                launch_grid(device, hessenberg_panel<T>, grid,
                            PanelJob{one.c, one.a, one.b, strips, flag_gpu_of(device)->workspace});
        }
        return error;
    });
}
