/* Element-wise operations on a batch, and OP_SQRT. Where the members make up one matrix, its kernel
   serves. Otherwise a block takes a box of elements, in the order of the result's memory. A copy
   first reads the box into shared memory in the order of the source's, and its one barrier lies
   between.
 */
#include <cuda_pipeline_primitives.h>

#include "batch.h"
#include "box.cuh"
#include "cuda/blas/map.cuh"
#include "cuda/common/launch.cuh"
#include "report.cuh"

namespace flag
{
namespace
{

template <class Bits>
constexpr int COPIES_IN_FLIGHT = sizeof(Bits) < 16 ? 16 : 8;
constexpr int UPDATES_IN_FLIGHT = 8;

constexpr flag_op_kind ANY_KIND = OP_KINDS;

/* The box lies in shared memory in the order of the axes, with odd strides. */
template <class Bits>
__global__ void __launch_bounds__(2 * BOX_THREADS)
    copy_kernel(const flag_view a, const flag_view c, const __grid_constant__ Boxes boxes,
                int column, int member)
{
    constexpr int MOVES = COPIES_IN_FLIGHT<Bits>;
    const auto place = [&](const int *x) { return x[0] + x[1] * column + x[2] * member; };
    const Box box(boxes);

    const Path<MOVES> in(boxes, box, boxes.of_a);
    const Bits *from = static_cast<const Bits *>(a.data) + in.start_in(a);
    Bits *held = &shared_as<Bits>() + place(in.x);
#pragma unroll
    for (int q = 0; q < MOVES; q++, from += in.stride_in(a), held += place(boxes.of_a.move))
        if (in.has(q))
            __pipeline_memcpy_async(held, from, sizeof(Bits));
    __pipeline_commit();

    const Path<MOVES> out(boxes, box, boxes.of_c);
    Bits *to = static_cast<Bits *>(c.data) + out.start_in(c);
    held = &shared_as<Bits>() + place(out.x);
    __pipeline_wait_prior(0);
    __syncthreads();
#pragma unroll
    for (int q = 0; q < MOVES; q++, to += out.stride_in(c), held += place(boxes.of_c.move))
        if (out.has(q))
            *to = *held;
}

/* Map<T> gets views of one element, whatever its place. The common kinds have a kernel each, for no
 * condition b and an alpha of c's type. It does not choose among them for each element, and loads
 * all its elements before it stores the first. */
template <class T, flag_op_kind KIND>
__global__ void __launch_bounds__(2 * BOX_THREADS)
    update_kernel(const __grid_constant__ flag_op op, const __grid_constant__ Boxes boxes)
{
    constexpr int MOVES = KIND == ANY_KIND ? 1 : UPDATES_IN_FLIGHT;
    const Path<UPDATES_IN_FLIGHT> path(boxes, Box(boxes), boxes.of_c);
    const int a_size = is_complex<T> && op.a.type != op.c.type ? sizeof(Real<T>) : sizeof(T);
    const auto narrowed = [&](int q) {
        flag_op one = op;
        one.kind = KIND == ANY_KIND ? op.kind : KIND;
        one.a.data = static_cast<char *>(op.a.data) + path.start_in(op.a) * a_size +
                     q * (path.stride_in(op.a) * a_size);
        one.c.data = static_cast<T *>(op.c.data) + path.start_in(op.c) + q * path.stride_in(op.c);
        one.a.rs = one.a.cs = one.c.rs = one.c.cs = 0;
        return one;
    };
    const auto alpha_of = [&](FLAG_Dim k) {
        const T *stored = static_cast<const T *>(op.alpha.stored.data);
        return stored != nullptr
                   ? conj_if(op.alpha.stored.conj, widen(stored[k * op.alpha.stored.ms]))
                   : make<Wide<T>>(op.alpha.re, op.alpha.im);
    };

#pragma unroll 1
    for (int first = 0; first < UPDATES_IN_FLIGHT; first += MOVES) {
        if (KIND == ANY_KIND && op.b.data != nullptr && path.has(first) &&
            element<int32_t>(flag_member(op.b, path.k + first * path.dk), 0, 0) != 0)
            continue;
        typename Map<T>::Inputs held[MOVES];
#pragma unroll
        for (int q = first; q < first + MOVES; q++)
            if (path.has(q))
                held[q - first] = Map<T>::read(narrowed(q), 0, 0);
#pragma unroll
        for (int q = first; q < first + MOVES; q++) {
            if (!path.has(q))
                continue;
            flag_op one = narrowed(q);
            const flag_op member = flag_member_op(&op, path.k + q * path.dk);
            one.seed = member.seed;
            const Wide<T> alpha =
                KIND == ANY_KIND ? value_of<Wide<T>>(member.alpha) : alpha_of(path.k + q * path.dk);
            Map<T>::write(one, alpha, {}, held[q - first], path.i + q * path.di,
                          path.j + q * path.dj);
        }
    }
}

template <class T>
__global__ void root_kernel(const flag_view c, FLAG_Dim column, const Report report)
{
    const FLAG_Dim k = FLAG_Dim(blockIdx.x) * BOX_THREADS + threadIdx.x;
    if (k >= c.count)
        return;
    flag_failure failure = {};
    take_root<T>(flag_member(c, k), column, &failure);
    report.member(k, failure.code, failure.column);
}

/* Whether every element gets the same treatment, wherever it is. */
bool is_uniform(const flag_op &op)
{
    const bool by_place = op.kind == OP_COUNT || op.kind == OP_UNIT_LOWER || op.kind == OP_RANDOM ||
                          op.region != REGION_ALL || op.banded;
    return !by_place && !flag_is_batch(op.alpha.stored) && !flag_is_batch(op.b) &&
           (op.a.data == nullptr || (flag_is_batch(op.a) && op.a.n == op.c.n));
}

/* Turns a uniform operation into one on a matrix, if a and c make up one in the same way. */
bool fold(flag_op &op)
{
    const flag_order order = flag_order_of(flag_axes_of(op.c));
    const flag_view c = flag_reordered(op.c, order);
    const flag_view a = op.a.data != nullptr ? flag_reordered(op.a, order) : c;
    for (const flag_fold way : {MEMBERS_AS_COLUMNS, MEMBERS_SIDE_BY_SIDE}) {
        if (!flag_can_fold(a, way) || !flag_can_fold(c, way) || a.rs != c.rs)
            continue;
        op.c = flag_folded(c, way);
        flag_view from = flag_folded(a, way);
        if (from.cs == from.m * from.rs && op.c.cs == from.cs) { /* and even one column */
            from.m = op.c.m *= op.c.n;
            from.n = op.c.n = 1;
            from.cs = op.c.cs = from.m * from.rs;
        }
        op.a = op.a.data != nullptr ? from : op.a;
        return true;
    }
    return false;
}

bool is_plain_copy(const flag_op &op)
{
    return op.kind == OP_COPY && !op.a.conj && op.a.type == op.c.type && op.a.n == op.c.n &&
           op.b.data == nullptr;
}

template <class Bits>
FLAG_Error launch_copy(flag_device *device, const flag_op &op)
{
    const Boxes boxes = boxes_for(op, COPIES_IN_FLIGHT<Bits>);
    const int column = boxes.side[0] | 1, member = (column * boxes.side[1]) | 1;
    const Grid grid = {boxes.count(), boxes.threads(), member * boxes.side[2] * sizeof(Bits), 0,
                       true};
    return launch_grid(device, copy_kernel<Bits>, grid, op.a, op.c, boxes, column, member);
}

template <class T, flag_op_kind... KINDS>
FLAG_Error launch_update(flag_device *device, flag_op op)
{
    auto kernel = update_kernel<T, ANY_KIND>;
    if (op.b.data == nullptr &&
        (op.alpha.stored.data == nullptr || op.alpha.stored.type == op.c.type))
        ((kernel = op.kind == KINDS ? update_kernel<T, KINDS> : kernel), ...);
    if (op.a.n == 1)
        op.a.cs = 0;
    const Boxes boxes = boxes_for(op, UPDATES_IN_FLIGHT);
    return launch_kernel(device, kernel, boxes.count(), boxes.threads(), op, boxes);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_batch_map(flag_device *device, const flag_op *op)
{
    if (op->kind == OP_SQRT)
        return with_type(op->c.type, [&](auto t) {
            return launch_kernel(device, root_kernel<decltype(t)>, pieces(op->c.count, BOX_THREADS),
                                 BOX_THREADS, op->c, op->first_column, report_of(device, *op));
        });
    if (flag_op whole = *op; is_uniform(whole) && fold(whole))
        return flag_gpu_map(device, &whole);
    if (const FLAG_Dim size = flag_type_size(op->c.type); is_plain_copy(*op))
        return (size == 4   ? launch_copy<int>
                : size == 8 ? launch_copy<int2>
                            : launch_copy<int4>)(device, *op);
    if (op->c.type == FLAG_INT)
        return launch_update<int32_t>(device, *op);
    return with_type(op->c.type, [&](auto t) {
        return launch_update<decltype(t), OP_FILL, OP_AXPY, OP_SCALE>(device, *op);
    });
}
