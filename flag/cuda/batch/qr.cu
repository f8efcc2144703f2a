/* The QR factors of members, as LAPACK's geqrf. A thread group has one member in shared memory, and
   goes through it by panels. Each column of a panel takes two sums over the rows: for its norm, and
   for its products with the columns beyond. Where several warps hold the panel, a sum has one
   barrier, and each of the two has its own place in shared memory.

   The panel's reflectors V then act on the trailing matrix C as backend/reflect.c describes: the
   group forms V^H [V C], substitutes, and updates, with a barrier after each. Meanwhile the ones
   and zeros of V lie in the place of R. */
#include "scalars.cuh"
#include "update.cuh"

namespace flag
{
namespace
{

/* What follows a member in shared memory. */
template <class T>
struct Workspace {
    Strip<T> *taus;
    Strip<T> *products; /* for each column from the panel on; R waits in the upper triangle */
    Strip<T> *sums;     /* for each warp: the norm's first, and then the products' */

    FLAG_DEVICE explicit Workspace(const Rectangle<T> &c)
        : taus(&c.strip(0, c.n)), products(taus + 1), sums(products + c.n)
    {
    }
};

/* Turns x, from `first` on, into its sums over the panel. Element r of each warp's strip carries
 * x[r]. */
template <class T, int LANES, int ROWS, class W, int COUNT>
FLAG_DEVICE void sum_over_panel(const Panel<T, LANES, ROWS> &panel, W (&x)[COUNT], int first,
                                Strip<T> *sums)
{
    if (panel.has_rows)
        sum_over_lanes<WARP>(x, first, LANES);
    if (panel.warps > 1 && panel.has_rows && lane() == 0) {
#pragma unroll
        for (int r = first; r < COUNT; r++)
            reinterpret_cast<W &>(sums[warp()][r]) = x[r];
    }
    panel.sync();
    if (panel.warps == 1)
        return;
    W total = {};
    if (lane() >= first && lane() < COUNT) {
#pragma unroll 4
        for (int w = 0; w < panel.warps; w++)
            total = total + reinterpret_cast<const W &>(sums[w][lane()]);
    }
#pragma unroll
    for (int r = first; r < COUNT; r++)
        x[r] = from_lane(total, r);
}

/* Turns register q of the panel into the reflector of column j. Its vector, with the one and the
   zeros, is also left in v. The head of the column reaches all threads through c(j, j). */
template <class T, int LANES, int ROWS>
FLAG_DEVICE T make_reflector(Panel<T, LANES, ROWS> &panel, const Rectangle<T> &c, int q, int j,
                             Strip<T> *sums, T (&v)[ROWS])
{
#pragma unroll
    for (int p = 0; p < ROWS; p++) {
        if (panel.rows[p] == j)
            c(j, j) = panel.a[p][q];
        v[p] = panel.rows[p] > j ? panel.a[p][q] : T{};
    }
    Rescaling<T> rescaling;
    Real<T> squares[1];
    T head;
#pragma unroll 1
    for (bool is_first = true;; is_first = false) {
        squares[0] = square(v[0]);
#pragma unroll
        for (int p = 1; p < ROWS; p++)
            squares[0] += square(v[p]);
        sum_over_panel(panel, squares, 0, sums);
        head = c(j, j) * rescaling.factor;
        const Real<T> total = square(head) + squares[0];
        if (!is_first || !__any_sync(~0U, Rescaling<T>::is_needed(total)))
            break;
        rescaling = Rescaling<T>(total);
#pragma unroll
        for (int p = 0; p < ROWS; p++)
            v[p] = v[p] * rescaling.factor;
        panel.sync();
    }
    const Reflector<T> h(head, squares[0]);
#pragma unroll
    for (int p = 0; p < ROWS; p++) {
        v[p] = panel.rows[p] == j ? make<T>(1) : v[p] * h.scale;
        if (panel.rows[p] >= j)
            panel.a[p][q] = panel.rows[p] == j ? make<T>(h.beta * rescaling.undo) : v[p];
    }
    return h.tau;
}

template <class T, int LANES, int ROWS>
FLAG_DEVICE void factor_panel(const Group<LANES> &group, const Rectangle<T> &c, int k, int steps,
                              const Workspace<T> &work)
{
    Panel<T, LANES, ROWS> panel(group, c, k);
#pragma unroll
    for (int q = 0; q < NB<T>; q++) {
        if (q >= steps)
            break;
        T v[ROWS];
        const T tau = make_reflector(panel, c, q, k + q, work.sums, v);
        if (group.rank == 0)
            (*work.taus)[q] = tau;
        if (q + 1 == NB<T> || k + q + 1 == c.n)
            break;

        T products[NB<T>] = {};
#pragma unroll
        for (int r = q + 1; r < NB<T>; r++)
#pragma unroll
            for (int p = 0; p < ROWS; p++)
                products[r] = plus_dot(products[r], v[p], panel.a[p][r]);
        sum_over_panel(panel, products, q + 1, work.sums);
#pragma unroll
        for (int p = 0; p < ROWS; p++) {
            const T share = conj_if(true, tau) * v[p];
#pragma unroll
            for (int r = q + 1; r < NB<T>; r++)
                if (panel.rows[p] >= k + q)
                    panel.a[p][r] = less_multiple(panel.a[p][r], share, products[r]);
        }
    }
    panel.sync();
    panel.store(c, k);
}

/* Calls visit(place, element, whether on the diagonal) for the panel's R. A thread has the same
   rows that it stored. */
template <class T, int LANES, class F>
FLAG_DEVICE void for_each_of_r(const Group<LANES> &group, const Rectangle<T> &c, int k,
                               const Workspace<T> &work, F visit)
{
#pragma unroll 1
    for (int i = group.rank; i < min(NB<T>, c.m - k); i += group.size)
#pragma unroll
        for (int q = 0; q < NB<T>; q++)
            if (q >= i)
                visit(work.products[q][i], c(k + i, k + q), q == i);
}

template <class T, int LANES>
FLAG_DEVICE void reflect_trailing(const Group<LANES> &group, const Rectangle<T> &c, int k,
                                  int steps, const Workspace<T> &work)
{
    for_each_of_r(group, c, k, work, [](T &place, T &element, bool is_diagonal) {
        place = element;
        element = make<T>(is_diagonal);
    });
    group.sync();
    project(group, c, k, [&](int q, int j, T x) {
        if (j >= NB<T> || q > j)
            work.products[j][q] = x;
    });
    group.sync();
#pragma unroll 1
    for (int j = NB<T> + group.rank; j < c.n - k; j += group.size)
        substitute(
            work.products[j], [&](int q) { return work.products[q]; },
            [&](int q, T x) { return q < steps ? conj_if(true, (*work.taus)[q]) * x : T{}; });
    group.sync();
    update_trailing(group, c, k, k, [&](int j) -> Strip<T> & { return work.products[j - k]; });
    group.sync();
    for_each_of_r(group, c, k, work, [](T &place, T &element, bool) { element = place; });
}

template <class T, int LANES, int ROWS>
__global__ void __launch_bounds__(MOST_GROUP_THREADS)
    qr_kernel(const __grid_constant__ flag_op op, const Groups groups, const Report report)
{
    const Group<LANES> group(groups);
    const Rectangle<T> c(group.template memory<T>(), op.c);
    const Workspace<T> work(c);
    const int count = min(c.m, c.n);
#pragma unroll 1
    for (int i = c.m; i % NB<T> != 0; i++) /* which `project` reads */
#pragma unroll 1
        for (int j = group.rank; j < c.n; j += group.size)
            c(i, j) = T{};
    load_members<T, Rectangle<T>>(groups, op.c);

#pragma unroll 1
    for (int k = 0; k < count; k += NB<T>) {
        const int steps = min(NB<T>, count - k);
        if (Panel<T, LANES, ROWS>::takes_part(group, c.m - k))
            factor_panel<T, LANES, ROWS>(group, c, k, steps, work);
#pragma unroll 1
        for (int q = group.rank; q < steps && group.member < op.c.count; q += group.size)
            member_element<T>(op.a, group.member, k + q) = (*work.taus)[q];
        if (k + NB<T> < c.n)
            reflect_trailing(group, c, k, steps, work);
    }
    store_members<T, Rectangle<T>>(groups, op.c);
    if (group.rank == 0 && group.member < op.c.count)
        report.member(group.member, FLAG_SUCCESS, 0);
}

struct Kernels {
    static constexpr int FEWEST_ROWS = FEW_ROWS;

    /* Each warp adds to the cost of a sum. */
    template <class>
    static int rows_per_thread(const flag_device *, const flag_view &c)
    {
        constexpr int MOST_WARPS = 6;
        return c.m <= FEW_ROWS * MOST_WARPS * WARP ? FEW_ROWS : MANY_ROWS;
    }

    template <class T, int LANES, int ROWS>
    static auto kernel()
    {
        return qr_kernel<T, LANES, ROWS>;
    }
    template <class T>
    static int extra_bytes(int n, int warps)
    {
        return (1 + n + warps) * int(sizeof(Strip<T>));
    }
};

} // namespace
} // namespace flag

FLAG_Dim flag_gpu_widest_batch_qr(flag_view c, size_t shared_bytes)
{
    return flag::widest_rectangle<flag::Kernels>(c, shared_bytes);
}

FLAG_Error flag_gpu_batch_qr(flag_device *device, const flag_op *op)
{
    return flag::launch_rectangles<flag::Kernels>(device, *op);
}
