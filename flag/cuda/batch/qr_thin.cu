/* The QR factors of members with a few columns, as LAPACK's geqr2. A panel in registers would be
   mostly empty, and have too little work for each sum. So the member stays in shared memory, where
   up to a warp goes through it. A lane keeps to its own rows, and needs no barrier. */
#include "panel.cuh"
#include "scalars.cuh"

namespace flag
{
namespace
{

constexpr int ROWS_PER_LANE = 12; /* if a warp has the lanes for that */

template <class T>
struct ThinQr {
    const Rectangle<T> c;
    const int rank, lanes;

    /* Calls f(i) for this lane's rows below j. */
    template <class F>
    FLAG_DEVICE void for_rows_below(int j, F f) const
    {
#pragma unroll 2
        for (int i = j + 1 + ((rank - j - 1) & (lanes - 1)); i < c.m; i += lanes)
            f(i);
    }

    template <class W, class F>
    FLAG_DEVICE W sum_below(int j, W first, F add) const
    {
        W sum[1] = {first};
        for_rows_below(j, [&](int i) { sum[0] = add(sum[0], i); });
        sum_over_lanes<1>(sum, 0, lanes);
        return sum[0];
    }

    FLAG_DEVICE bool has_row(int i) const
    {
        return rank == (i & (lanes - 1));
    }

    FLAG_DEVICE T make_reflector(int j) const
    {
        const auto tail_squares = [&](Real<T> factor) {
            return sum_below(j, Real<T>(0),
                             [&](Real<T> sum, int i) { return sum + square(c(i, j) * factor); });
        };
        const T head = from_lane(has_row(j) ? c(j, j) : T{}, lane() - rank + (j & (lanes - 1)));
        Real<T> squares = tail_squares(1);
        const Rescaling<T> rescaling(square(head) + squares);
        if (__any_sync(~0U, rescaling.factor != 1))
            squares = tail_squares(rescaling.factor);
        const Reflector<T> h(head * rescaling.factor, squares);
        for_rows_below(j, [&](int i) { c(i, j) = c(i, j) * rescaling.factor * h.scale; });
        if (has_row(j))
            c(j, j) = make<T>(h.beta * rescaling.undo);
        return h.tau;
    }

    FLAG_DEVICE void reflect(int j, T tau, int k) const
    {
        const T product = sum_below(j, has_row(j) ? c(j, k) : T{},
                                    [&](T sum, int i) { return plus_dot(sum, c(i, j), c(i, k)); });
        const T share = conj_if(true, tau) * product;
        for_rows_below(j, [&](int i) { c(i, k) = less_multiple(c(i, k), c(i, j), share); });
        if (has_row(j))
            c(j, k) = c(j, k) - share;
    }
};

template <class T>
__global__ void __launch_bounds__(MOST_HELPED_THREADS)
    thin_qr_kernel(const __grid_constant__ flag_op op, const Groups groups, const Report report)
{
    const Group<> group(groups);
    const ThinQr<T> qr = {{group.memory<T>(), op.c}, group.rank, min(group.size, WARP)};
    const bool speaks = group.rank == 0 && group.member < op.c.count;
    load_members<T, Rectangle<T>>(groups, op.c);
    if (__any_sync(~0U, group.rank < WARP)) {
#pragma unroll 1
        for (int j = 0; j < qr.c.n; j++) {
            const T tau = qr.make_reflector(j);
            if (speaks)
                member_element<T>(op.a, group.member, j) = tau;
#pragma unroll 1
            for (int k = j + 1; k < qr.c.n; k++)
                qr.reflect(j, tau, k);
        }
    }
    store_members<T, Rectangle<T>>(groups, op.c);
    if (speaks)
        report.member(group.member, FLAG_SUCCESS, 0);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_thin_qr(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const int m = int(op->c.m), n = int(op->c.n);
    const int lanes =
        int(flag_min(are_few(device, op->c.count) ? m : pieces(m, ROWS_PER_LANE), WARP));
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return Groups::of<T>(device, op->c.count, lanes, Rectangle<T>::bytes(m, n))
            .launch(device, thin_qr_kernel<T>, *op);
    });
}
