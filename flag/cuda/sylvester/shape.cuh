/* The tiles of a Sylvester equation, and a warp's products on parts of them. */
#pragma once

#include "cuda/tile/mma.cuh"

namespace flag::sylvester
{

/* A block of threads works on a tile of SIZE x SIZE elements, which consists of squares of PANEL x
   PANEL. Several blocks share a multiprocessor, so that one multiplies while another substitutes.
 */
template <class Element, int SIDE>
struct Shape {
    using T = Element;
    static constexpr int SIZE = SIDE, PITCH = padded<T>(SIZE);
    static constexpr int WARPS = SIZE == PANEL ? 1 : 4, THREADS = WARPS * WARP;
    static constexpr int STAGES = 3; /* the buffers of a product */

    /* The blocks that the registers and the shared memory of a multiprocessor are to hold */
    static constexpr int RESIDENT = SIZE == PANEL ? (std::is_same_v<T, Z> ? 8 : 12)
                                    : std::is_same_v<T, Complex<float>> ? 4
                                                                        : 2;

    /* Calls f(i, j, element) for all places in a tile, with neighbouring threads on neighbouring
       elements. A place beyond the matrix gets the nearest element, and one above the diagonal of
       an `is_lower` tile gets its mirror image. So no branch keeps the loads apart. */
    template <class F>
    FLAG_DEVICE static void read(const Window<T> &tile, bool is_lower, F f)
    {
        constexpr int AT_ONCE = SHARE < 16 ? SHARE : 16;
#pragma unroll 1
        for (int first = 0; first < SHARE; first += AT_ONCE) {
            T held[AT_ONCE];
            for_some<AT_ONCE>(tile, first, [&](int i, int j, int k) {
                i = min(i, tile.m - 1);
                j = min(j, tile.n - 1);
                held[k] = tile(is_lower ? max(i, j) : i, is_lower ? min(i, j) : j);
            });
            for_some<AT_ONCE>(tile, first, [&](int i, int j, int k) { f(i, j, held[k]); });
        }
    }

    /* tile(i, j) := f(i, j), within the matrix and its triangle. */
    template <class F>
    FLAG_DEVICE static void write(const Window<T> &tile, bool is_lower, F f)
    {
#pragma unroll 1
        for (int first = 0; first < SHARE; first += 8)
            for_some<8>(tile, first, [&](int i, int j, int) {
                if (tile.holds(i, j) && (!is_lower || i >= j))
                    tile(i, j) = f(i, j);
            });
    }

private:
    static constexpr int SHARE = SIZE * SIZE / THREADS;

    template <int COUNT, class F>
    FLAG_DEVICE static void for_some(const Window<T> &tile, int first, F f)
    {
        const bool by_rows = tile.runs_along_rows();
        const int place = threadIdx.x % SIZE;
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
            const int line = (first + k) * (THREADS / SIZE) + threadIdx.x / SIZE;
            f(by_rows ? line : place, by_rows ? place : line, k);
        }
    }
};

/* A matrix in shared memory. */
template <class T, int RS, int CS>
struct Strided {
    T *data;

    FLAG_DEVICE T &operator()(int i, int j) const
    {
        return data[i * RS + j * CS];
    }
    FLAG_DEVICE Strided from(int i, int j) const
    {
        return {&(*this)(i, j)};
    }
    FLAG_DEVICE Strided<T, CS, RS> transposed() const
    {
        return {data};
    }
};

/* SIDE x SIDE sums in the registers of a warp. Double precision goes to the tensor cores, and
   single precision stays single. */
template <class T, int SIDE>
struct WarpSums {
    static constexpr int ROWS = SIDE / MMA_M, COLUMNS = SIDE / MMA_N;

    T at[ROWS][COLUMNS][4] = {};

    /* Calls f(sum, i, j) for this lane's elements. */
    template <class F>
    FLAG_DEVICE void for_each(F f)
    {
#pragma unroll
        for (int m = 0; m < ROWS; m++)
#pragma unroll
            for (int n = 0; n < COLUMNS; n++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    f(at[m][n][e], m * MMA_M + sum_row(e), n * MMA_N + sum_column(e));
    }

    /* Adds a b^T or a b^H, where both have PANEL columns. */
    template <int A_RS, int A_CS, int B_RS, int B_CS>
    FLAG_DEVICE void add(Strided<T, A_RS, A_CS> a, Strided<T, B_RS, B_CS> b, bool conjugate = false)
    {
        if constexpr (std::is_same_v<T, Wide<T>>) {
#pragma unroll
            for (int k = 0; k < PANEL; k += MMA_K) {
                T left[ROWS][4], right[2];
#pragma unroll
                for (int m = 0; m < ROWS; m++)
                    load_left<A_RS, A_CS>(left[m], &a(m * MMA_M, k));
#pragma unroll
                for (int n = 0; n < COLUMNS; n++) {
                    load_right<B_RS, B_CS>(right, &b(n * MMA_N, k), conjugate);
#pragma unroll
                    for (int m = 0; m < ROWS; m++)
                        mma<IS_HOPPER>(at[m][n], left[m], right);
                }
            }
        } else {
#pragma unroll 4
            for (int k = 0; k < PANEL; k++)
                for_each([&](T &sum, int i, int j) {
                    sum = plus_multiple(sum, a(i, k), conj_if(conjugate, b(j, k)));
                });
        }
    }
};

} // namespace flag::sylvester
