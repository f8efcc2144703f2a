/* What follows a strip of the fused QR panel, with the reflectors V and the later columns C. The
   blocks form V^H C for their rows, and add those up in global memory. A barrier of the whole grid
   must separate the three phases. */
#pragma once

#include "strip.cuh"

namespace flag
{
namespace
{

/* V^H C is formed in chunks of MMA_N columns, stored as the tensor cores hold them. */
template <class T>
constexpr int CHUNK = STRIP<T> *MMA_N;

/* The workspace after the exchange's: V^H C in total, and then from each block. */
template <class W>
using Products = W[(PANEL_WIDTH - STRIP<W>)*STRIP<W>];

constexpr size_t PRODUCTS_START = GridExchange::SLOTS * GridExchange::BYTES_PER_SLOT;
static_assert(PRODUCTS_START + (1 + PANEL_MOST_BLOCKS) * sizeof(Products<Z>) <=
              GPU_WORKSPACE_BYTES);

template <class T>
FLAG_DEVICE Products<Wide<T>> *products_in(char *workspace)
{
    return reinterpret_cast<Products<Wide<T>> *>(workspace + PRODUCTS_START);
}

template <class W>
struct Later {
    union {
        System<W> system;
        struct {
            W triangle[STRIP<W>][System<W>::PITCH];
            W chunks[MOST_WARPS][CHUNK<W>]; /* in the place of the right-hand sides */
        };
    };
    W tau[STRIP<W>];
};

/* A thread's part of a strip: element (i, c) is at row 4 i + lane % 4 of the warp's and column
   8 c + lane / 4, which is how the tensor cores take the transpose. */
template <class T>
struct Held {
    static constexpr int ROWS = WARP / 4, COLUMNS = STRIP<T> / 8;

    Wide<T> at[ROWS][COLUMNS];

    /* Calls f(held, stored) where the window has elements, from its row `top` on. */
    template <class F>
    FLAG_DEVICE void for_each(Window<T> strip, int top, F f)
    {
        strip = strip.from(lane() % 4, lane() / 4);
#pragma unroll
        for (int c = 0; c < COLUMNS; c++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                if (4 * i >= top - lane() % 4 && strip.holds(4 * i, 8 * c))
                    f(at[i][c], strip(4 * i, 8 * c));
    }
};

/* Leaves V^H C for this block's rows in `products`. The window and `diagonal` are as for
   update_rows. One chunk of C loads while the warps' sums for another are added up. */
template <class T>
FLAG_PHASE void project_rows(const Window<T> a, int diagonal, Wide<T> *products)
{
    using W = Wide<T>;
    constexpr int ROWS = Held<T>::ROWS, COLUMNS = Held<T>::COLUMNS;
    auto &chunks = shared_as<Later<W>>().chunks;

    Held<T> v = {};
    v.for_each(a, -diagonal, [](W &held, const T &stored) { held = widen(stored); });
    if (diagonal < STRIP<T>) {
#pragma unroll
        for (int e = 0; e < ROWS * COLUMNS; e++) {
            const int below = diagonal + e % ROWS * 4 + lane() % 4 - e / ROWS * 8 - lane() / 4;
            if (below <= 0)
                v.at[e % ROWS][e / ROWS] = make<W>(below == 0);
        }
    }

    Window<T> c = a.from(lane() % 4, STRIP<T> + lane() / 4);
    T ahead[ROWS];
    const auto fetch = [&] {
        asm volatile("" : "+l"(c.data));
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            ahead[i] = 4 * i >= -diagonal && c.holds(4 * i, 0) ? c(4 * i, 0) : T{};
        c = c.from(0, MMA_N);
    };
    fetch();
#pragma unroll 1
    for (int left = STRIP<T>; left < a.n; left += MMA_N, products += CHUNK<T>) {
        W sums[COLUMNS / 2][4] = {};
#pragma unroll
        for (int i = 0; i < ROWS; i += 2) {
#pragma unroll
            for (int m = 0; m < COLUMNS; m += 2) {
                const W x[4] = {v.at[i][m], v.at[i][m + 1], v.at[i + 1][m], v.at[i + 1][m + 1]};
                const W y[2] = {conj_if(true, widen(ahead[i])), conj_if(true, widen(ahead[i + 1]))};
                mma<IS_HOPPER>(sums[m / 2], x, y);
            }
        }
        fetch();
        __syncthreads();
#pragma unroll
        for (int e = 0; e < CHUNK<T> / WARP; e++)
            chunks[warp()][e * WARP + lane()] = sums[e / 4][e % 4];
        __syncthreads();
#pragma unroll 1
        for (int e = threadIdx.x; e < CHUNK<T>; e += blockDim.x) {
            W sum = {};
#pragma unroll 1
            for (int w = 0; w < blockDim.x / WARP; w += 4)
                sum = sum +
                      ((chunks[w][e] + chunks[w + 1][e]) + (chunks[w + 2][e] + chunks[w + 3][e]));
            products[e] = conj_if(true, sum);
        }
    }
}

/* The blocks share out the adding of their products. */
template <class W>
FLAG_PHASE void add_products(Products<W> *products, int count)
{
    constexpr int BATCH = 16;
    for (int e = (warp() * gridDim.x + blockIdx.x) * WARP + lane(); e < count;
         e += gridDim.x * blockDim.x) {
        W sum = {};
#pragma unroll 1
        for (int first = 0; first < gridDim.x; first += BATCH) {
            W held[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                held[k] = first + k < gridDim.x ? products[1 + first + k][e] : W{};
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                sum = sum + held[k];
        }
        products[0][e] = sum;
    }
}

/* The right-hand sides are diag(tau)^H V^H C. */
template <class W>
FLAG_PHASE void load_sides(const W *total, int count)
{
    constexpr int BATCH = 12;
    Later<W> &later = shared_as<Later<W>>();
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += BATCH * blockDim.x) {
        W held[BATCH];
#pragma unroll
        for (int k = 0, e = first; k < BATCH; k++, e += blockDim.x)
            held[k] = e < count ? total[e] : W{};
#pragma unroll
        for (int k = 0, e = first; k < BATCH && e < count; k++, e += blockDim.x) {
            const int i = e % CHUNK<W> / (4 * WARP) * MMA_M + sum_row(warp() % 4);
            const int j = e / CHUNK<W> * MMA_N + sum_column(warp() % 4);
            later.system.columns[STRIP<W> + j][i] = conj_if(true, later.tau[i]) * held[k];
        }
    }
}

} // namespace
} // namespace flag
