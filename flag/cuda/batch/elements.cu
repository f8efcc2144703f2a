/* Element-wise operations on a batch. Where the members make up one matrix, its kernel serves.
   Otherwise a block takes a box of elements, in the order of the result's memory. A copy first
   reads the box into shared memory in the order of the source's, and its one barrier lies between.
 */
#include "elements.h"

#include "box.cuh"
#include "cuda/blas/map.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256, COPIES_IN_FLIGHT = 8, UPDATES_IN_FLIGHT = 4;

template <class Bits>
__global__ void __launch_bounds__(THREADS)
    copy_kernel(const flag_view a, const flag_view c, const __grid_constant__ Boxes boxes)
{
    constexpr int ELEMENTS = THREADS * COPIES_IN_FLIGHT;
    __shared__ Bits held[ELEMENTS + ELEMENTS / WARP];
    const auto slot = [&](unsigned e) -> Bits & { return held[e + e / WARP]; };
    const Box box(boxes);
    const Bits *from = box.corner_in<Bits>(a);
    Bits *to = box.corner_in<Bits>(c);

    Bits loaded[COPIES_IN_FLIGHT];
    int places[COPIES_IN_FLIGHT];
#pragma unroll
    for (int q = 0, e = threadIdx.x; q < COPIES_IN_FLIGHT; q++, e += THREADS) {
        const Spot spot(boxes, boxes.of_a, e);
        places[q] = e < boxes.elements && box.holds(spot) ? spot.number_in(boxes.of_c) : -1;
        if (places[q] >= 0)
            loaded[q] = from[box.offset_in(a, spot)];
    }
#pragma unroll
    for (int q = 0; q < COPIES_IN_FLIGHT; q++)
        if (places[q] >= 0)
            slot(places[q]) = loaded[q];
    __syncthreads();
#pragma unroll
    for (int q = 0, e = threadIdx.x; q < COPIES_IN_FLIGHT; q++, e += THREADS)
        if (const Spot spot(boxes, boxes.of_c, e); e < boxes.elements && box.holds(spot))
            to[box.offset_in(c, spot)] = slot(e);
}

template <class T>
__global__ void __launch_bounds__(THREADS)
    update_kernel(const __grid_constant__ flag_op op, const __grid_constant__ Boxes boxes)
{
    const Box box(boxes);
    const auto visit = [&](int q, auto f) {
        const int e = threadIdx.x + q * THREADS;
        if (const Spot spot(boxes, boxes.of_c, e); e < boxes.elements && box.holds(spot))
            f(flag_member_op(&op, box.k + spot.x[2]), box.i + box.row_of(spot), box.j + spot.x[1]);
    };
    typename Map<T>::Inputs held[UPDATES_IN_FLIGHT];
#pragma unroll
    for (int q = 0; q < UPDATES_IN_FLIGHT; q++)
        visit(q, [&](const flag_op &member, FLAG_Dim i, FLAG_Dim j) {
            held[q] = Map<T>::read(member, i, j);
        });
#pragma unroll
    for (int q = 0; q < UPDATES_IN_FLIGHT; q++)
        visit(q, [&](const flag_op &member, FLAG_Dim i, FLAG_Dim j) {
            if (member.b.data == nullptr || element<int32_t>(member.b, 0, 0) == 0)
                Map<T>::write(member, value_of<Wide<T>>(member.alpha), {}, held[q], i, j);
        });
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

FLAG_Error launch_copy(flag_device *device, const flag_op &op)
{
    const Boxes boxes = boxes_for(op, THREADS * COPIES_IN_FLIGHT);
    const FLAG_Dim size = flag_type_size(op.c.type);
    const auto kernel = size == 4   ? copy_kernel<int>
                        : size == 8 ? copy_kernel<int2>
                                    : copy_kernel<int4>;
    return launch_kernel(device, kernel, boxes.count(), THREADS, op.a, op.c, boxes);
}

template <class T>
FLAG_Error launch_update(flag_device *device, const flag_op &op)
{
    const Boxes boxes = boxes_for(op, THREADS * UPDATES_IN_FLIGHT);
    return launch_kernel(device, update_kernel<T>, boxes.count(), THREADS, op, boxes);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_batch_elements(flag_device *device, const flag_op *op)
{
    if (flag_op whole = *op; is_uniform(whole) && fold(whole))
        return flag_gpu_map(device, &whole);
    if (is_plain_copy(*op))
        return launch_copy(device, *op);
    if (op->c.type == FLAG_INT)
        return launch_update<int32_t>(device, *op);
    return with_type(op->c.type, [&](auto t) { return launch_update<decltype(t)>(device, *op); });
}
