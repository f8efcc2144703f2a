/* TRSM with a large lower triangle and up to some hundreds of right-hand sides, in one launch.

   A block takes ROWS rows of SIDES right-hand sides. Each warp holds MMA_M of those sides as the
   rows of sums of the tensor cores, in steps of MMA_N unknowns, as in trsm_wide.cu. The tiles left
   of the diagonal pass through two shared buffers, with a barrier for each tile, and a warp
   multiplies them by the earlier unknowns as those arrive. It then solves its own steps by
   substitution, and posts each at once.

   Blocks take their rows from the top down, so no wait can last for ever. */
#include "cuda/tile/product.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 4, THREADS = WARPS * WARP, SIDES = WARPS * MMA_M;

template <class T>
constexpr int ROWS = 64 / PARTS<T>;
template <class T>
constexpr int STEPS = ROWS<T> / MMA_N;

/* With more unknowns, halves around a GEMM are faster. */
constexpr size_t MOST_MAIL_BYTES = 8 << 20;

/* A lane's unknowns of one step, on their way to the same lane of other blocks. They take half the
   room of messages, since each number is its own stamp: its upper half is inverted and kept above
   zero, which changes nothing but the payload of a NaN. */
template <class T>
struct Parcel {
    using W = Wide<T>;
    static constexpr int NUMBERS = 4 * PARTS<T>;

    struct Box {
        double2 pairs[NUMBERS / 2][WARP];
    };

    double sealed[NUMBERS];

    FLAG_DEVICE static void post(Box *box, const W (&x)[4])
    {
        const auto seal = [&](int k) {
            const double part = k % PARTS<T> == 0 ? real(x[k / PARTS<T>]) : imag(x[k / PARTS<T>]);
            return __hiloint2double(max(~unsigned(__double2hiint(part)), 1U), __double2loint(part));
        };
#pragma unroll
        for (int k = 0; k < NUMBERS; k += 2) {
            double2 *const pair = &box->pairs[k / 2][lane()];
            asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1, %2};" ::"l"(pair), "d"(seal(k)),
                         "d"(seal(k + 1))
                         : "memory");
        }
    }

    FLAG_DEVICE void peek(const Box *box)
    {
#pragma unroll
        for (int k = 0; k < NUMBERS; k += 2)
            asm volatile("ld.relaxed.gpu.global.v2.f64 {%0, %1}, [%2];"
                         : "=d"(sealed[k]), "=d"(sealed[k + 1])
                         : "l"(&box->pairs[k / 2][lane()]));
    }

    FLAG_DEVICE bool has_arrived() const
    {
        bool arrived = true;
#pragma unroll
        for (int k = 0; k < NUMBERS; k++)
            arrived &= __double2hiint(sealed[k]) != 0;
        return arrived;
    }

    FLAG_DEVICE void open(W (&x)[4]) const
    {
        const auto part = [&](int k) {
            return __hiloint2double(~__double2hiint(sealed[k]), __double2loint(sealed[k]));
        };
#pragma unroll
        for (int e = 0; e < 4; e++)
            x[e] = make<W>(part(e * PARTS<T>), part((e + 1) * PARTS<T> - 1));
    }
};

template <class T>
using Box = typename Parcel<T>::Box;

/* A tile of the triangle as right operands, by the steps of its columns and of its rows. */
template <class T>
struct Operands {
    using W = Wide<T>;

    alignas(16) T at[STEPS<T>][STEPS<T>][2][WARP];

    FLAG_DEVICE void fetch(const flag_view &l, int top, int left)
    {
        const int row = top + sum_row(0), rows = int(l.m) - row;
#pragma unroll
        for (int first = 0; first < STEPS<T>; first += WARPS) {
            const int t = first + warp();
            const T *from = &element<T>(l, row, left + t * MMA_N + sum_column(0));
#pragma unroll
            for (int s = 0; s < STEPS<T>; s++, from += MMA_N * l.rs)
#pragma unroll
                for (int e = 0; e < 2; e++)
                    copy_async<sizeof(T)>(&at[t][s][e][lane()], from + e * l.cs,
                                          s * MMA_N < rows && (left < top || t < s));
        }
        commit_copies();
    }

    /* Takes the unknowns x of step t off the sums from step `first` on. */
    FLAG_DEVICE void subtract(W (&sums)[STEPS<T>][4], const W (&x)[4], int t, int first,
                              bool conjugate) const
    {
        const W left[4] = {negated(x[0]), negated(x[2]), negated(x[1]), negated(x[3])};
#pragma unroll
        for (int s = first; s < STEPS<T>; s++) {
            const W right[2] = {conj_if(conjugate, widen(at[t][s][0][lane()])),
                                conj_if(conjugate, widen(at[t][s][1][lane()]))};
            mma<IS_HOPPER>(sums[s], left, right);
        }
    }
};

/* The small triangles on the diagonal of a tile, one for each step. */
template <class T>
struct Diagonal {
    using W = Wide<T>;
    struct alignas(16) Pair {
        W at[2];
    };

    alignas(16) W rows[ROWS<T>][MMA_N];
    alignas(16) W reciprocals[ROWS<T>];
    double shifts[ROWS<T>];
    Pair given[WARPS][MMA_N / 2][MMA_M + 2], solved[WARPS][MMA_N / 2][WARP + 2];

    /* Returns whether this thread has found an element that needs its range_shift. */
    FLAG_DEVICE bool fill(const flag_view &l, int top, bool unit)
    {
        const int i = threadIdx.x % ROWS<T>, row = top + i, left = row - i % MMA_N;
        const W diagonal = row < l.m && !unit ? load<T>(l, row, row) : make<W>(1.0);
#pragma unroll
        for (int first = 0; first < MMA_N; first += THREADS / ROWS<T>) {
            const int j = first + threadIdx.x / ROWS<T>;
            rows[i][j] = row < l.m && left + j < row ? load<T>(l, row, left + j) : W{};
        }
        const double shift = range_shift<T>(diagonal);
        if (threadIdx.x < ROWS<T>) {
            reciprocals[i] = make<W>(1.0) / (diagonal * shift);
            shifts[i] = shift;
        }
        return shift != 1.0;
    }

    /* A lane solves step t for one right-hand side, whose unknowns it gets in shared memory. That
       is faster than shuffles between the lanes that hold them. Half of the lanes repeat the work
       of the others, which spares a branch. */
    template <bool IS_SHIFTED>
    FLAG_DEVICE void substitute(W (&x)[4], int t)
    {
        const int pair = sum_column(0) / 2;
#pragma unroll
        for (int e = 0; e < 4; e += 2)
            given[warp()][pair][sum_row(e)] = {x[e], x[e + 1]};
        __syncwarp();

        Pair y[MMA_N / 2];
#pragma unroll
        for (int p = 0; p < MMA_N / 2; p++)
            y[p] = given[warp()][p][lane() % MMA_M];
#pragma unroll
        for (int i = 0; i < MMA_N; i++) {
            const int row = t * MMA_N + i;
            W &unknown = y[i / 2].at[i % 2];
#pragma unroll
            for (int j = 0; j < i; j++)
                unknown = less_multiple(unknown, rows[row][j], y[j / 2].at[j % 2]);
            unknown = (IS_SHIFTED ? unknown * shifts[row] : unknown) * reciprocals[row];
        }
#pragma unroll
        for (int p = 0; p < MMA_N / 2; p++)
            solved[warp()][p][lane()] = y[p];
        __syncwarp();
#pragma unroll
        for (int e = 0; e < 4; e++)
            x[e] = solved[warp()][pair][sum_row(e)].at[e % 2];
    }
};

template <class T>
struct Shared {
    Operands<T> earlier[2], last;
    Diagonal<T> diagonal;
};

/* Takes the unknowns above row `top` off the sums. The first tile is under way. Parcels are fetched
   in twos, since that takes as long as to multiply the two before. */
template <class T>
FLAG_DEVICE void subtract_earlier(Wide<T> (&sums)[STEPS<T>][4], const flag_view &l, int top,
                                  const Box<T> *mail)
{
    auto &tiles = shared_as<Shared<T>>().earlier;
    Parcel<T> parcels[2] = {};
    const auto peek = [&] {
        parcels[0].peek(mail);
        parcels[1].peek(mail + 1);
    };
#pragma unroll 1
    for (int left = 0, now = 0; left < top; left += ROWS<T>, now ^= 1) {
        const bool is_nearest = left + ROWS<T> == top;
        await_copies<0>();
        if (!is_nearest)
            tiles[now ^ 1].fetch(l, top, left + ROWS<T>);
#pragma unroll 1
        for (int t = 0; t < STEPS<T>; t += 2) {
            while (!__all_sync(~0U, parcels[0].has_arrived() && parcels[1].has_arrived()))
                peek();
            Wide<T> x[2][4];
            parcels[0].open(x[0]);
            parcels[1].open(x[1]);
            mail += 2;
            if (!is_nearest || t + 2 < STEPS<T>)
                peek();
            tiles[now].subtract(sums, x[0], t, 0, l.conj);
            tiles[now].subtract(sums, x[1], t + 1, 0, l.conj);
        }
    }
}

template <bool IS_SHIFTED, class T>
FLAG_DEVICE void solve_diagonal(Wide<T> (&sums)[STEPS<T>][4], Box<T> *mail, bool conjugate)
{
    auto &shared = shared_as<Shared<T>>();
#pragma unroll
    for (int t = 0; t < STEPS<T>; t++) {
        shared.diagonal.template substitute<IS_SHIFTED>(sums[t], t);
        Parcel<T>::post(mail + t, sums[t]);
        shared.last.subtract(sums, sums[t], t, t + 1, conjugate);
    }
}

/* The mail has the steps of the first MMA_M right-hand sides, then those of the next, and so on. */
template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    thin_trsm_kernel(const flag_view l, const flag_view c, bool unit, const flag_scalar alpha,
                     Box<T> *all_mail)
{
    using W = Wide<T>;
    auto &shared = shared_as<Shared<T>>();
    const int down = pieces(c.m, ROWS<T>), across = pieces(c.n, SIDES);
    const Window<T> turned = {static_cast<T *>(c.data), c.cs, c.rs, int(c.n), int(c.m)};

    for (int number = blockIdx.x; number < down * across; number += gridDim.x) {
        const int top = number / across * ROWS<T>, strip = number % across * WARPS + warp();
        Box<T> *const mail = all_mail + strip * down * STEPS<T>;
        Window<T> own = turned.from(strip * MMA_M + sum_row(0), top + sum_column(0));
        shared.last.fetch(l, top, top);
        if (top > 0)
            shared.earlier[0].fetch(l, top, 0);

        W sums[STEPS<T>][4];
        const auto for_each = [&](auto f) {
#pragma unroll
            for (int s = 0; s < STEPS<T>; s++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    f(sums[s][e], e / 2 * 8, s * MMA_N + e % 2);
        };
        for_each([&](W &sum, int i, int j) { sum = widen(own.holds(i, j) ? own(i, j) : T{}); });
        const bool has_shift = shared.diagonal.fill(l, top, unit);
        const W scale = value_of<W>(alpha);
        for_each([&](W &sum, int, int) { sum = scaled(scale, sum); });
        await_copies<0>();
        const bool is_shifted = __syncthreads_or(has_shift);

        subtract_earlier<T>(sums, l, top, mail);
        if (sizeof(T) == sizeof(W) && is_shifted)
            solve_diagonal<true, T>(sums, mail + top / MMA_N, l.conj);
        else
            solve_diagonal<false, T>(sums, mail + top / MMA_N, l.conj);
        asm volatile("" : "+l"(own.data)); /* or the addresses would take registers all along */
        for_each([&](W &sum, int i, int j) {
            if (own.holds(i, j))
                own(i, j) = narrow<T>(sum);
        });
        __syncthreads();
    }
}

template <class T>
FLAG_Dim tiles_of(flag_view c)
{
    return pieces(c.m, ROWS<T>) * pieces(c.n, SIDES);
}

template <class T>
size_t mail_bytes(flag_view c)
{
    return tiles_of<T>(c) * WARPS * STEPS<T> * sizeof(Box<T>);
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    static_assert(sizeof(Shared<T>) <= HOPPER_SHARED_BYTES);
    Grid grid = {flag_min(tiles_of<T>(op.c), flag_gpu_of(device)->has.multiprocessors), THREADS,
                 sizeof(Shared<T>), mail_bytes<T>(op.c)};
    grid.meeting = flag_gpu_allocate(device, MEMORY_SCRATCH, grid.meeting_bytes);
    if (grid.meeting == nullptr)
        return FLAG_ERROR_MEMORY;
    const FLAG_Error error =
        launch_grid(device, thin_trsm_kernel<T>, grid, op.a, op.c, op.unit_diagonal, op.alpha,
                    static_cast<Box<T> *>(grid.meeting));
    flag_gpu_release(device, MEMORY_SCRATCH, grid.meeting);
    return error;
}

} // namespace
} // namespace flag

bool flag_gpu_thin_trsm_fits(const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type,
                     [&](auto t) { return mail_bytes<decltype(t)>(op->c) <= MOST_MAIL_BYTES; });
}

FLAG_Error flag_gpu_thin_trsm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type,
                     [&](auto t) { return launch<decltype(t)>(device, as_lower_solve(*op)); });
}
