/* The fused QR panel, LAPACK's geqr2: up to PANEL_WIDTH columns of a tall matrix in one launch.

   A thread holds 8 rows of 4 real columns of a strip, or of 2 complex ones. For each column, the
   warps sum its products with all columns of the strip, which gives its norm, the update and a row
   of V^H V at once. After one barrier the block posts its sums, and its first warp turns those of
   all blocks into the reflector. A second barrier lets the others apply it. If the norm shows that
   squares have left the range, the step is repeated with the column scaled. */
#pragma once

#include "cuda/common/reflector.cuh"
#include "projection.cuh"

namespace flag
{
namespace
{

/* The warps that post a block's sums together. Every block has that many. */
constexpr int GROUP_SIZE = FEWEST_ROWS / WARP;

template <class W, class Exchange>
struct Shared {
    Later<W> later;
    Box sums[MOST_WARPS], totals[GROUP_SIZE];
    Box head_row; /* in the first block, the row of the diagonal element */
    Box factors;  /* what each later column loses of the current one, and the scale of that */
    W top[STRIP<W>][STRIP<W> + 1]; /* the head rows, finished */
    int exponent;
    typename Exchange::Memory exchange;
};

/* This lane's part of the sum of the boxes. */
FLAG_DEVICE double sum_of(const Box *boxes, int count)
{
    double sum = 0.0;
#pragma unroll 1
    for (const Box *box = boxes; box < boxes + count; box += 4) {
        double held[4];
#pragma unroll
        for (int k = 0; k < 4; k++)
            held[k] = box + k < boxes + count ? box[k].parts[lane()] : 0.0;
        sum += (held[0] + held[1]) + (held[2] + held[3]);
    }
    return sum;
}

/* Element lane % STRIP of a box of which each lane holds a part. */
template <class W>
FLAG_DEVICE W own_element(double part)
{
    if constexpr (is_complex<W>)
        return {from_lane(part, 2 * lane()), from_lane(part, 2 * lane() + 1)};
    else
        return part;
}

/* Adds up four numbers over four neighbouring lanes. Lane k gets the sum of the k-th. */
template <class W>
FLAG_DEVICE double sum_across_rows(const W (&sums)[4 / PARTS<W>])
{
    double p[4];
#pragma unroll
    for (int k = 0; k < 4; k++)
        p[k] = k % PARTS<W> == 0 ? real(sums[k / PARTS<W>]) : imag(sums[k / PARTS<W>]);
    const bool upper = lane() & 2, odd = lane() & 1;
    const double first = (upper ? p[2] : p[0]) + from_lane(upper ? p[0] : p[2], lane() ^ 2);
    const double second = (upper ? p[3] : p[1]) + from_lane(upper ? p[1] : p[3], lane() ^ 2);
    return (odd ? second : first) + from_lane(odd ? first : second, lane() ^ 1);
}

/* One thread's part in the factorization. If THREADS gives the size of a block, the grid may have
   blocks without rows, which only pass its barriers. */
template <class T, class Exchange, int THREADS = 0>
class Factorer
{
    using W = Wide<T>;
    static constexpr int ROWS = Held<T>::ROWS, COLUMNS = Held<T>::COLUMNS;

    const flag_op &op;
    Shared<W, Exchange> &shared = shared_as<Shared<W, Exchange>>();
    Exchange exchange;
    int exponent = 0; /* the guess for the next column is what suited the last */

    FLAG_DEVICE unsigned blocks() const
    {
        if constexpr (THREADS > 0)
            return (int(op.c.m) + THREADS - 1) / THREADS;
        else
            return gridDim.x;
    }

    /* From the warps' sums for column j of a strip to what they need in shared memory. */
    FLAG_DEVICE void agree(int j, int width)
    {
        __syncthreads();
        Box *totals = shared.totals + warp() % GROUP_SIZE, *head_row = &shared.head_row;
        if (warp() < GROUP_SIZE) {
            totals->parts[lane()] = sum_of(shared.sums, blockDim.x / WARP);
            __syncwarp();
        }
        if (blocks() > 1) {
            if (warp() < GROUP_SIZE)
                exchange.template post<WARP>(blockIdx.x, *totals, GROUP_SIZE);
            if (warp() < GROUP_SIZE && blockIdx.x == 0)
                exchange.template post<WARP>(blocks(), *head_row, GROUP_SIZE);
            totals = exchange.template await<WARP>(blocks() + 1);
            head_row = totals + blocks();
        }
        if (warp() < 2) {
            const int k = lane() % STRIP<T>;
            const W alpha = raised(head_row->at<W>(j), exponent), first = head_row->at<W>(k);
            const double part = sum_of(totals, blocks()), squares = from_lane(part, j * PARTS<T>);
            const W product = own_element<W>(part);
            if (warp() == 0 && lane() < STRIP<T>) {
                const Reflector<W> h(alpha, squares);
                const W share = h.share_of(first, product);
                shared.factors.template at<W>(k) = k == j ? h.scale : h.scale * share;
                shared.later.triangle[k][j] = share;
                shared.top[j][k] = k < j ? first : first - share;
                if (k == j) {
                    shared.top[j][j] = make<W>(raised(h.beta, -exponent));
                    shared.later.tau[j] = h.tau;
                }
            } else if (warp() == 1 && is_scaled<T>) {
                const bool is_extreme = k > j && k < width && !is_ordinary(first, product);
                const bool strictly = __ballot_sync(~0U, is_extreme) != 0 && squares != 0.0;
                if (lane() == 0)
                    shared.exponent =
                        better_exponent<T>(exponent, square(alpha) + squares, strictly);
            }
        }
        __syncthreads();
    }

    /* Moves a row of the warp's to shared memory, and leaves zeros, which no later step changes. */
    FLAG_DEVICE void retire(W (&a)[ROWS][COLUMNS], int row)
    {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            if (row == 4 * i + lane() % 4) {
#pragma unroll
                for (int c = 0; c < COLUMNS; c++) {
                    shared.head_row.template at<W>(8 * c + lane() / 4) = a[i][c];
                    a[i][c] = W{};
                }
            }
        }
    }

    /* Column j of the strip, which lies in the registers' column C. Returns false if the step must
       be tried again. */
    template <int C>
    FLAG_DEVICE bool step(W (&a)[ROWS][COLUMNS], int j, int width)
    {
        const int beyond = lane() / 4 - (j - 8 * C); /* this lane's column C, counted from j */
        W x[ROWS], sums[COLUMNS] = {};
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            x[i] = from_lane(a[i][C], lane() - 4 * beyond);
        if (exponent != 0) {
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                x[i] = raised(x[i], exponent);
        }
#pragma unroll
        for (int i = 0; i < ROWS; i++)
#pragma unroll
            for (int c = 0; c < COLUMNS; c++)
                sums[c] = plus_dot(sums[c], x[i], a[i][c]);
        if (exponent != 0 && beyond == 0) {
            sums[C] = W{};
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                sums[C] = plus_dot(sums[C], x[i], x[i]);
        }
        const int column = lane() % 4 / PARTS<T> * 8 + lane() / 4;
        shared.sums[warp()].parts[column * PARTS<T> + lane() % PARTS<T>] = sum_across_rows(sums);

        agree(j, width);
        W factors[COLUMNS];
#pragma unroll
        for (int c = C; c < COLUMNS; c++)
            factors[c] = shared.factors.template at<W>(8 * c + lane() / 4);
        if (is_scaled<T> && shared.exponent != exponent) {
            exponent = shared.exponent;
            return false;
        }
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
#pragma unroll
            for (int c = C; c < COLUMNS; c++)
                if (c > C || beyond > 0)
                    a[i][c] = less_multiple(a[i][c], x[i], factors[c]);
            if (beyond == 0)
                a[i][C] = x[i] * factors[C];
        }
        return true;
    }

    /* `top` is the strip's first row, counted from the warp's. */
    template <int C = 0>
    FLAG_DEVICE void factor(W (&a)[ROWS][COLUMNS], int top, int width)
    {
#pragma unroll 1
        for (int j = 8 * C; j < min(8 * C + 8, width); j++) {
            if (unsigned(top) < WARP)
                retire(a, top + j);
            while (!step<C>(a, j, width)) {
            }
        }
        if constexpr (C + 1 < COLUMNS)
            factor<C + 1>(a, top, width);
    }

    FLAG_DEVICE void factor_strip(int first, int width)
    {
        Held<T> a = {};
        const int top = first - top_row();
        Window<T> strip = window_of<T>(op.c, top_row(), first);
        a.for_each(strip, top, [](W &held, T &stored) { held = widen(stored); });
        factor(a.at, top, width);
        asm volatile("" : "+l"(strip.data)); /* or all the addresses are kept from the load */
        a.for_each(strip, top + width, [](W &held, T &stored) { stored = narrow<T>(held); });
        if (unsigned(top) < WARP && lane() < width) {
            store<T>(op.a, first + lane(), 0, shared.later.tau[lane()]);
#pragma unroll 4
            for (int k = 0; k < width; k++)
                strip(top + lane(), k) = narrow<T>(shared.top[lane()][k]);
        }
        __syncwarp();
    }

    FLAG_DEVICE void update(int first, Products<W> *products)
    {
        const int count = pieces(op.c.n - first - STRIP<T>, MMA_N) * CHUNK<T>;
        const int row = top_row() + lane();
        project_rows(window_of<T>(op.c, top_row(), first), top_row() - first,
                     products[1 + blockIdx.x]);
        exchange.sync();
        add_products<W>(products, count);
        exchange.sync();
        load_sides(products[0], count);
        solve_system<W>(op.c.n - first - STRIP<T>);
        update_rows(window_of<T>(op.c, top_row(), first),
                    __ballot_sync(~0U, row >= first && row < op.c.m), top_row() - first);
    }

public:
    FLAG_DEVICE Factorer(const flag_op &op, void *workspace)
        : op(op), exchange(shared.exchange, workspace)
    {
    }

    FLAG_DEVICE void run(Products<W> *products)
    {
        for (int first = 0; first < op.c.n; first += STRIP<T>) {
            if (THREADS == 0 || blockIdx.x < blocks())
                factor_strip(first, min(STRIP<T>, int(op.c.n) - first));
            if (first + STRIP<T> < op.c.n)
                update(first, products);
        }
        exchange.sync();
    }
};

} // namespace
} // namespace flag
