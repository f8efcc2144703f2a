/* TRSM with a small triangle. A block takes a few right-hand sides of one member, as trsm.cuh says.
 */
#include "trsm.cuh"

namespace flag
{
namespace
{

template <class T>
__global__ void __launch_bounds__(SMALL_TRIANGLE / PANEL * WARP, 1)
    small_trsm_kernel(const flag_view all_l, const flag_view all_c, unsigned groups, bool unit,
                      const flag_scalar alpha)
{
    const unsigned member = blockIdx.x / groups, group = blockIdx.x - member * groups;
    const flag_view l = flag_member(all_l, member), c = flag_member(all_c, member);
    using W = Wide<T>;
    HeldRows<T> held;
    const FLAG_Dim left = FLAG_Dim(group) * SIDES<T> + sum_column(0);
    const int rows = int(c.m) - held.row, columns = flag_min(SIDES<T>, c.n - left);
    T *const corner = &element<T>(c, held.row, left);

    held.for_each([&](W &sum, int i, int j) {
        sum = widen(i < rows && j < columns ? corner[i * c.rs + j * c.cs] : T{});
    });
    const bool is_shifted = load_diagonal(held.own(), l, warp() * PANEL, unit);
    const W scale = value_of<W>(alpha);
    held.for_each([&](W &sum, int, int) { sum = scaled(scale, sum); });
    held.solve(l, is_shifted, 0, blockDim.x / WARP);
    held.for_each([&](W &, int i, int j) {
        if (i < rows && j < columns)
            corner[i * c.rs + j * c.cs] = narrow<T>(held.staged(i, j));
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
