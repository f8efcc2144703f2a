/* The LU factors of members, as LAPACK's getrf. A thread group has one member in shared memory, and
   goes through it by panels. After each, a thread to a column exchanges rows and solves, and then
   all update the trailing matrix. A barrier of the group follows each of the three.

   Within a panel rows do not move. A thread tracks where LAPACK's exchanges would have taken its
   rows, and stores them there. For each column every warp offers its best row in shared memory, and
   after the column's one barrier all take the best offer. Two sets of offers take turns, so that no
   second barrier is needed. */
#include "scalars.cuh"
#include "update.cuh"

namespace flag
{
namespace
{

template <class T>
struct Offer {
    Strip<T> row;
    int position;
};

/* What follows a member in shared memory. */
template <class T>
struct Exchange {
    Strip<int, NB<T>> pivots;
    Offer<T> offers[MOST_GROUP_THREADS / WARP][2]; /* as far as the group has warps */
};

template <int LANES>
FLAG_DEVICE unsigned largest(unsigned x)
{
#pragma unroll
    for (int distance = LANES % WARP / 2; distance > 0; distance /= 2)
        x = max(x, __shfl_xor_sync(~0U, x, distance));
    return LANES == WARP ? __reduce_max_sync(~0U, x) : x;
}

/* The number of a thread's row p within its warp. */
FLAG_DEVICE unsigned ticket(int p)
{
    return lane() + p * WARP;
}

/* The ticket of the best row that a group has in this warp. Rows before j do not stand. The leading
   bits of the sizes nearly always decide, so the tickets travel in the place of the others. */
template <int LANES, class T, int ROWS>
FLAG_DEVICE unsigned best_ticket(const T (&x)[ROWS], const int (&rows)[ROWS], int j)
{
    constexpr unsigned TICKET = 0xff;
    unsigned keys[ROWS];
    bool stands[ROWS], is_tied = false;
    const auto best_key = [&](auto key) {
        unsigned best = 0;
#pragma unroll
        for (int p = 0; p < ROWS; p++) {
            keys[p] = stands[p] ? key(candidate(x[p], 0), p) : 0;
            best = max(best, keys[p]);
        }
        return largest<LANES>(best);
    };
    const auto narrow_down = [&](auto key) {
        const unsigned best = best_key(key);
#pragma unroll
        for (int p = 0; p < ROWS; p++)
            stands[p] &= keys[p] == best;
    };
#pragma unroll
    for (int p = 0; p < ROWS; p++)
        stands[p] = rows[p] >= j;
    const unsigned best =
        best_key([](Candidate c, int p) { return (c.high & ~TICKET) | ticket(p); });
#pragma unroll
    for (int p = 0; p < ROWS; p++)
        is_tied |= (keys[p] ^ best) - 1 < TICKET;
    if (__builtin_expect(!__any_sync(~0U, is_tied | (best <= TICKET)), true))
        return best & TICKET;

    narrow_down([](Candidate c, int) { return c.high; });
    if (!is_single<T>)
        narrow_down([](Candidate c, int) { return c.low; });
    return best_key([&](Candidate, int p) { return ~unsigned(rows[p]) << 8 | ticket(p); }) & TICKET;
}

template <class T, int LANES, int ROWS>
FLAG_DEVICE void offer_row(const Group<LANES> &group, const Panel<T, LANES, ROWS> &panel, int q,
                           int j, bool pivoting, Exchange<T> &exchange)
{
    using Vector = Strip<T, VECTOR<T>>;
    T column[ROWS];
#pragma unroll
    for (int p = 0; p < ROWS; p++)
        column[p] = panel.a[p][q];
    const unsigned best = pivoting ? best_ticket<LANES>(column, panel.rows, j) : 0;
    Offer<T> &own = exchange.offers[LANES < WARP ? 0 : group.rank / WARP][q % 2];
#pragma unroll
    for (int p = 0; p < ROWS; p++) {
        if (pivoting ? ticket(p) == best : panel.rows[p] == j) {
#pragma unroll
            for (int r = q / VECTOR<T> * VECTOR<T>; r < NB<T>; r += VECTOR<T>)
                Vector::at(own.row[r]) = reinterpret_cast<const Vector &>(panel.a[p][r]);
            own.position = panel.rows[p];
        }
    }
}

template <class T>
FLAG_DEVICE const Offer<T> &best_offer(const Exchange<T> &exchange, int warps, int q, int j)
{
    int winner = 0;
    if (warps > 1) {
        const Offer<T> &other = exchange.offers[min(lane(), warps - 1)][q % 2];
        winner = best_ticket<WARP>({other.row[q]}, {lane() < warps ? other.position : -1}, j);
    }
    return exchange.offers[winner][q % 2];
}

/* Lowers `bad` to the first column with a bad pivot. */
template <class T, int LANES, int ROWS>
FLAG_DEVICE void factor_panel(const Group<LANES> &group, const Rectangle<T> &c, int k, int steps,
                              bool pivoting, Exchange<T> &exchange, int &bad)
{
    Panel<T, LANES, ROWS> panel(group, c, k);
#pragma unroll
    for (int q = 0; q < NB<T>; q++) {
        if (q >= steps)
            break;
        const int j = k + q;
        if (panel.has_rows)
            offer_row(group, panel, q, j, pivoting, exchange);
        panel.sync();
        if (!panel.has_rows)
            continue;
        const Offer<T> &chosen = best_offer(exchange, pivoting ? panel.warps : 1, q, j);
        const Strip<T> u = chosen.row;
        const int from = chosen.position;
        if (group.rank == 0)
            exchange.pivots[q] = from;

        T multipliers[ROWS];
        const T factor = inverse(u[q]);
#pragma unroll
        for (int p = 0; p < ROWS; p++)
            multipliers[p] = panel.a[p][q] * factor;
        if (__builtin_expect(!is_moderate(u[q]), false)) {
#pragma unroll
            for (int p = 0; p < ROWS; p++)
                multipliers[p] = quotient(panel.a[p][q], u[q]);
            bad = is_bad_pivot(u[q]) ? min(bad, j) : bad;
        }
#pragma unroll
        for (int p = 0; p < ROWS; p++) {
            int &row = panel.rows[p];
            row = row == from ? j : row == j ? from : row;
            if (row > j) {
                panel.a[p][q] = multipliers[p];
#pragma unroll
                for (int r = q + 1; r < NB<T>; r++)
                    panel.a[p][r] = less_multiple(panel.a[p][r], multipliers[p], u[r]);
            }
        }
    }
    panel.store(c, k);
}

/* Exchanges the rows on both sides of the panel, and solves for those of U. */
template <class T, int LANES>
FLAG_DEVICE void finish_rows(const Group<LANES> &group, const Rectangle<T> &c, int k, int steps,
                             bool pivoting, const Strip<int, NB<T>> pivots)
{
    const int others = max(k, c.n - NB<T>);
#pragma unroll 1
    for (int other = group.rank + (pivoting ? 0 : k); other < others; other += group.size) {
        const int j = other < k ? other : other + NB<T>;
#pragma unroll
        for (int q = 0; q < NB<T>; q++) {
            if (pivoting && q < steps) {
                const T upper = c(k + q, j), lower = c(pivots[q], j);
                c(k + q, j) = lower;
                c(pivots[q], j) = upper;
            }
        }
        if (j > k)
            substitute(
                c.strip(k, j), [&](int q) { return c.strip(k, k + q); },
                [](int, T x) { return x; });
    }
}

/* With one row to a thread, a warp has a whole member, and a multiprocessor needs many of those. */
template <int ROWS>
constexpr int MOST_THREADS = ROWS == 1 ? MOST_HELPED_THREADS : MOST_GROUP_THREADS;
template <class T, int ROWS>
constexpr int LEAST_BLOCKS = ROWS > 1                ? 0
                             : sizeof(T) < sizeof(Z) ? 3
                                                     : 2;

template <class T, int LANES, int ROWS>
__global__ void __launch_bounds__(MOST_THREADS<ROWS>, LEAST_BLOCKS<T, ROWS>)
    lu_kernel(const __grid_constant__ flag_op op, const Groups groups, const Report report)
{
    const Group<LANES> group(groups);
    const Rectangle<T> c(group.template memory<T>(), op.c);
    auto &exchange = *group.template memory<Exchange<T>>(c.bytes(c.m, c.n));
    const bool exists = group.member < op.c.count;
    const int count = min(c.m, c.n);
    load_members<T, Rectangle<T>>(groups, op.c);

    int bad = NOWHERE;
#pragma unroll 1
    for (int k = 0; k < count; k += NB<T>) {
        const int steps = min(NB<T>, count - k);
        if (Panel<T, LANES, ROWS>::takes_part(group, c.m - k))
            factor_panel<T, LANES, ROWS>(group, c, k, steps, op.pivoting, exchange, bad);
        group.sync();
#pragma unroll 1
        for (int q = group.rank; q < steps && op.pivoting && exists; q += group.size)
            member_element<int32_t>(op.a, group.member, k + q) = exchange.pivots[q] - k - q;
        finish_rows(group, c, k, steps, op.pivoting, exchange.pivots);
        if (k + NB<T> < count) {
            group.sync();
            update_trailing(group, c, k, k + NB<T>,
                            [&](int j) -> Strip<T> & { return c.strip(k, j); });
            group.sync();
        }
    }
    store_members<T, Rectangle<T>>(groups, op.c);
    if (group.rank == 0 && exists)
        report.member(group.member, bad != NOWHERE ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS,
                      op.first_column + bad + 1);
}

struct Kernels {
    static constexpr int FEWEST_ROWS = 1;

    /* A whole warp is quicker than half of one, but mostly does less in that time. */
    template <class T>
    static int rows_per_thread(const flag_device *device, const flag_view &c)
    {
        constexpr int LEAST_ROWS_FOR_A_WARP = 22;
        if (c.m >= LEAST_ROWS_FOR_A_WARP && c.m <= WARP &&
            (std::is_same_v<T, double> || are_few(device, c.count)))
            return 1;
        return c.m <= FEW_ROWS * MOST_GROUP_THREADS ? FEW_ROWS : MANY_ROWS;
    }

    template <class T, int LANES, int ROWS>
    static auto kernel()
    {
        return lu_kernel<T, LANES, ROWS>;
    }
    template <class T>
    static int extra_bytes(int, int warps)
    {
        return int(offsetof(Exchange<T>, offers) + 2 * warps * sizeof(Offer<T>));
    }
};

} // namespace
} // namespace flag

FLAG_Dim flag_gpu_widest_batch_lu(flag_view c, size_t shared_bytes)
{
    return flag::widest_rectangle<flag::Kernels>(c, shared_bytes);
}

FLAG_Error flag_gpu_batch_lu(flag_device *device, const flag_op *op)
{
    return flag::launch_rectangles<flag::Kernels>(device, *op);
}
