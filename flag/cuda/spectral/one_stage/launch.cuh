/* The launches of a reduction in one stage. Each takes the steps until a row of tiles is done, and
   writes the rest of the matrix back. The next spreads that anew, over fewer blocks or in smaller
   shares. A batch goes in waves of as many block groups as the device holds.

   A Reduction names its kernel and its shared memory for each shape, and the size of its mailboxes.
 */
#pragma once

#include "backend/reduction.h"
#include "cuda/common/launch.cuh"
#include "layout.cuh"

namespace flag::one_stage
{

/* With fewer warps in a block, its exchanges cost more than its share of the work saves. */
constexpr int LEAST_WARPS = 8;

using Kernel = void (*)(Job);

template <class T, class F>
auto with_shape(Form form, F f)
{
    return form == SMALL    ? f(Shape<T, SMALL>{})
           : form == SINGLE ? f(Shape<T, SINGLE>{})
                            : f(Shape<T, BLOCK_GROUP>{});
}

template <class T, class Reduction>
size_t shared_bytes(const Layout &layout)
{
    const size_t seconds = (layout.panels - 1) * layout.rows * layout.columns / 2 * sizeof(T);
    return seconds + with_shape<T>(layout.form, [](auto s) {
               return sizeof(typename Reduction::template Shared<decltype(s)>);
           });
}

template <class T>
Layout layout_of(Form form, int row_warps, int groups, int blocks, int panels)
{
    const int rows = row_warps * with_shape<T>(form, [](auto s) { return decltype(s)::TILE_ROWS; });
    const int columns = groups * panels * Shape<T, BLOCK_GROUP>::W;
    return {form, row_warps, groups, blocks, panels, rows, columns, groups * row_warps * WARP};
}

/* It has no blocks if the matrix does not fit. */
template <class T, class Reduction>
Layout layout_for(const flag_device *device, flag_view a)
{
    using S = Shape<T, BLOCK_GROUP>;
    if (a.m > S::ROWS || a.n > a.m)
        return {};
    const int panels = pieces(a.n, S::W), row_warps = pieces(a.m, S::TILE_ROWS);
    if (row_warps == 1) /* with a thread for each row */
        return layout_of<T>(a.m <= Shape<T, SMALL>::ROWS ? SMALL : SINGLE, 1,
                            flag_max(panels, pieces(a.m, WARP)), 1, 1);

    /* A few members spread out over the idle multiprocessors. */
    const int multiprocessors = flag_gpu_of(device)->has.multiprocessors;
    const int most_blocks = min(multiprocessors, MOST_BLOCKS), most_groups = S::WARPS / row_warps;
    const int share = flag_min(flag_max(multiprocessors / flag_member_count(a), 1), most_blocks);
    const int wanted = flag_max(pieces(panels, share), pieces(LEAST_WARPS, row_warps));
    const int groups = panels <= most_groups ? panels : min(wanted, most_groups);
    const int each = panels > groups * most_blocks ? 2 : 1;
    const Layout spread =
        layout_of<T>(BLOCK_GROUP, row_warps, groups, pieces(panels, groups * each), each);
    const size_t room =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    return spread.blocks <= most_blocks && shared_bytes<T, Reduction>(spread) <= room ? spread
                                                                                      : Layout{};
}

/* The steps of the next launch. A Hessenberg form keeps its rows, so only block groups shrink. */
template <class T>
int steps_of(const flag_op &op, const Layout &layout)
{
    constexpr int TILE_ROWS = Shape<T, BLOCK_GROUP>::TILE_ROWS;
    if (op.kind == OP_TO_HESSENBERG)
        return layout.blocks > 1 ? flag_min(op.a.m, TILE_ROWS) : op.a.m;
    const int next_rows = layout.form == BLOCK_GROUP ? layout.rows - TILE_ROWS
                          : layout.form == SINGLE    ? Shape<T, SMALL>::ROWS
                                                     : 0;
    return flag_min(op.a.m, op.c.m - next_rows);
}

template <class T, class Reduction>
FLAG_Error launch_steps(flag_device *device, const flag_op &op, const Layout &layout, int steps)
{
    const auto kernel = with_shape<T>(layout.form, [](auto s) { return Reduction::kernel(s); });
    const flag_gpu *gpu = flag_gpu_of(device);
    const int mail_bytes = layout.blocks > 1 ? Reduction::template mail_bytes<T>(layout) : 0;
    const FLAG_Dim count = flag_member_count(op.c);
    const FLAG_Dim wave = layout.blocks == 1 ? count
                                             : min(gpu->has.multiprocessors / layout.blocks,
                                                   GPU_WORKSPACE_BYTES / mail_bytes);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim first = 0; first < count && error == FLAG_SUCCESS; first += wave) {
        const FLAG_Dim members = flag_min(wave, count - first);
        const flag_op some = flag_members_op(&op, first, members);
        const Grid grid = {members * layout.blocks, layout.threads,
                           shared_bytes<T, Reduction>(layout), size_t(members * mail_bytes), true};
        error = launch_grid(device, kernel, grid,
                            Job{some.c, some.a, some.b, layout, steps,
                                static_cast<char *>(gpu->workspace), mail_bytes});
    }
    return error;
}

/* Whether the matrix fits. What is left of it then does too. */
template <class Reduction>
bool fits(const flag_device *device, flag_view a)
{
    return with_type(a.type, [&](auto t) {
        using T = decltype(t);
        return flag_is_empty(a) || layout_for<T, Reduction>(device, a).blocks > 0;
    });
}

template <class Reduction>
FLAG_Error reduce(flag_device *device, flag_op op)
{
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        FLAG_Error error = FLAG_SUCCESS;
        while (op.a.m > 0 && error == FLAG_SUCCESS) {
            const Layout layout = layout_for<T, Reduction>(device, op.c);
            if (layout.blocks == 0)
                return flag_gpu_check(device, cudaErrorLaunchOutOfResources);
            const int steps = steps_of<T>(op, layout);
            error = launch_steps<T, Reduction>(device, op, layout, steps);
            op = flag_rest_of_reduction(op, steps);
        }
        return error;
    });
}

} // namespace flag::one_stage
