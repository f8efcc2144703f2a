/* TRSM with a small lower triangle. A block takes a few right-hand sides of one member, and each
   warp holds PANEL rows of them as sums of the tensor cores. The warps solve their rows in turn, in
   shared memory. A barrier says that a warp has done so, and the later ones then take those rows
   off their own, with a block of the triangle that they fetched while they waited.

   Like the other solves, it multiplies by the reciprocals of the diagonal, after a range_shift
   where those would leave the range. */
#include "cuda/tile/flow.cuh"
#include "cuda/tile/panel.cuh"

namespace flag
{
namespace
{

template <class T>
constexpr int SIDES = WARP / PARTS<T>;

template <class T>
struct alignas(16) Stage {
    using W = Wide<T>;
    static constexpr int PITCH = padded<W>(SIDES<T>);

    W x[PANEL * PITCH]; /* by rows */
    W l[PANEL * PANEL]; /* the conjugate of the diagonal block, by columns */
    W reciprocals[PANEL];
    double shifts[PANEL];
};

/* Returns whether any element needs its shift. */
template <class T>
FLAG_DEVICE bool load_diagonal(Stage<T> &stage, const flag_view &l, int top, bool unit)
{
    using W = Wide<T>;
    constexpr int EACH = PANEL * PANEL / WARP;
    const int i = lane() % PANEL, left = lane() / PANEL;
    const bool exists = top + i < l.m;
    T held[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
        held[k] = exists && left + 2 * k < i ? element<T>(l, top + i, top + left + 2 * k) : T{};
    const W diagonal = exists && !unit ? load<T>(l, top + i, top + i) : make<W>(1.0);
#pragma unroll
    for (int k = 0; k < EACH; k++)
        stage.l[lane() + k * WARP] = conj_if(!l.conj, widen(held[k]));
    const double shift = range_shift<T>(diagonal);
    if (lane() < PANEL) {
        stage.reciprocals[i] = make<W>(1.0) / (diagonal * shift);
        stage.shifts[i] = shift;
    }
    return __any_sync(~0U, shift != 1.0);
}

template <class T>
__global__ void __launch_bounds__(SMALL_TRIANGLE / PANEL * WARP, 1)
    small_trsm_kernel(const flag_view all_l, const flag_view all_c, unsigned groups, bool unit,
                      const flag_scalar alpha)
{
    const unsigned member = blockIdx.x / groups, group = blockIdx.x - member * groups;
    const flag_view l = flag_member(all_l, member), c = flag_member(all_c, member);
    using W = Wide<T>;
    constexpr int PITCH = Stage<T>::PITCH, TILES = SIDES<T> / MMA_N, STEPS = PANEL / MMA_K,
                  SOLVED = 1;
    Stage<T> *stages = &shared_as<Stage<T>>(), &own = stages[warp()];
    const int warps = blockDim.x / WARP, row = warp() * PANEL + sum_row(0);
    const FLAG_Dim left = FLAG_Dim(group) * SIDES<T> + sum_column(0);
    const int rows = int(c.m) - row, columns = flag_min(SIDES<T>, c.n - left);
    T *const corner = &element<T>(c, row, left);
    W *const staged = own.x + sum_row(0) * PITCH + sum_column(0);

    W sums[TILES][4];
    const auto for_each = [&](auto f) {
#pragma unroll
        for (int n = 0; n < TILES; n++)
#pragma unroll
            for (int e = 0; e < 4; e++)
                f(sums[n][e], e / 2 * 8, n * MMA_N + e % 2);
    };
    for_each([&](W &sum, int i, int j) {
        sum = widen(i < rows && j < columns ? corner[i * c.rs + j * c.cs] : T{});
    });
    const bool is_shifted = load_diagonal(own, l, warp() * PANEL, unit);
    const W scale = value_of<W>(alpha);
    for_each([&](W &sum, int, int) { sum = scaled(scale, sum); });

    const T *next = &element<T>(l, row, lane() % 4);
#pragma unroll 1
    for (int s = 0; s < warp(); s++, next += PANEL * l.cs) {
        T held[STEPS][4];
#pragma unroll
        for (int k = 0; k < STEPS; k++)
#pragma unroll
            for (int e = 0; e < 4; e++)
                held[k][e] = e % 2 * 8 < rows
                                 ? next[e % 2 * 8 * l.rs + (k * MMA_K + e / 2 * 4) * l.cs]
                                 : T{};
        await<SOLVED>(warps - s);
#pragma unroll
        for (int k = 0; k < STEPS; k++) {
            W a[4], x[2];
#pragma unroll
            for (int e = 0; e < 4; e++)
                a[e] = negated(conj_if(l.conj, widen(held[k][e])));
#pragma unroll
            for (int n = 0; n < TILES; n++) {
                load_right<1, PITCH>(x, stages[s].x + k * MMA_K * PITCH + n * MMA_N, false);
                mma<IS_HOPPER>(sums[n], a, x);
            }
        }
    }

    for_each([&](W &sum, int i, int j) { staged[i * PITCH + j] = sum; });
    __syncwarp();
    if (is_shifted)
        solve_block<PITCH, PANEL, SIDES<T>>(own.x, own.l, own.reciprocals, own.shifts);
    else
        solve_block<PITCH, PANEL, SIDES<T>>(own.x, own.l, own.reciprocals);
    signal<SOLVED>(warps - warp());
    for_each([&](W &, int i, int j) {
        if (i < rows && j < columns)
            corner[i * c.rs + j * c.cs] = narrow<T>(staged[i * PITCH + j]);
    });
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_small_trsm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_op lower = as_lower_solve(*op);
    const int warps = pieces(op->c.m, PANEL);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const unsigned groups = pieces(op->c.n, SIDES<T>);
        const Grid grid = {groups * flag_member_count(op->c), warps * WARP,
                           warps * sizeof(Stage<T>), 0, true};
        return launch_grid(device, small_trsm_kernel<T>, grid, lower.a, lower.c, groups,
                           op->unit_diagonal, op->alpha);
    });
}
