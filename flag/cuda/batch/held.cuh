/* For kernels that hold a member in registers. They exist once for real and once for complex
   numbers, and meet the precision of the elements only when they load and store. */
#pragma once

#include "batch.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

/* Calls f with a value of the wide type of `type`. */
template <class F>
auto with_wide_type(FLAG_Datatype type, F f)
{
    return flag_type_is_complex(type) ? f(Z{}) : f(double{});
}

/* Calls f with a value of the element type, which widens to W. */
template <class W, class F>
FLAG_DEVICE void with_precision(FLAG_Datatype type, F f)
{
    if (flag_type_real(type) == FLAG_FLOAT)
        f(std::conditional_t<is_complex<W>, Complex<float>, float>{});
    else
        f(W{});
}

/* Between a register and an element that need not exist. Then the register starts as zero. */
struct Read {
    template <class T>
    FLAG_DEVICE void operator()(Wide<T> &x, const T *element, bool exists) const
    {
        x = widen(exists ? *element : T{});
    }
};

struct Write {
    template <class T>
    FLAG_DEVICE void operator()(Wide<T> x, T *element, bool exists) const
    {
        const T narrowed = narrow<T>(x);
        if (exists)
            *element = narrowed;
    }
};

/* A block's registers. Rows go round the lanes and columns round the warps, so a column lies in one
   warp, and the work stays even as the trailing matrix shrinks. */
template <class Number, int ROWS_PER_LANE, int WARP_COUNT, int COLUMNS_PER_WARP>
struct Sheet {
    using W = Number;
    static constexpr int ROWS = ROWS_PER_LANE, WARPS = WARP_COUNT, COLUMNS = COLUMNS_PER_WARP;
    static constexpr int M = ROWS * WARP, N = COLUMNS * WARPS, THREADS = WARPS * WARP;

    W a[ROWS][COLUMNS];

    FLAG_DEVICE static int row(int p)
    {
        return lane() + p * WARP;
    }
    FLAG_DEVICE static int column(int q)
    {
        return (WARPS > 1 ? warp() : 0) + q * WARPS;
    }

    /* The rows of a matrix with m of them, in their own order. */
    FLAG_DEVICE static void number(int (&rows)[ROWS], int m)
    {
#pragma unroll
        for (int p = 0; p < ROWS; p++)
            rows[p] = row(p) < m ? row(p) : -1;
    }

    /* Reads or writes a[p][q] as element (rows[p], column(q)) of c, if that row is not negative and
       `wanted(p, q)`. */
    template <class F, class G>
    FLAG_DEVICE void transfer(const flag_view &c, const int (&rows)[ROWS], F wanted, G visit)
    {
        const int n = c.n;
        with_precision<W>(c.type, [&](auto t) {
#pragma unroll
            for (int p = 0; p < ROWS; p++) {
                auto *next = &element<decltype(t)>(c, rows[p], column(0));
#pragma unroll
                for (int q = 0; q < COLUMNS; q++, next += WARPS * c.cs)
                    visit(a[p][q], next, rows[p] >= 0 && column(q) < n && wanted(p, q));
            }
        });
    }
};

/* Sheets from the smallest on. */
template <class... Sheet>
struct Sheets {
    /* Calls f with the first that holds c. */
    template <class F>
    static FLAG_Error with_first(flag_view c, F f)
    {
        FLAG_Error error = FLAG_ERROR_BACKEND;
        (void)((c.m <= Sheet::M && c.n <= Sheet::N && (error = f(Sheet{}), true)) || ...);
        return error;
    }

    static FLAG_Dim widest(FLAG_Dim m)
    {
        FLAG_Dim n = 0;
        ((n = m <= Sheet::M ? flag_max(n, Sheet::N) : n), ...);
        return n;
    }
};

} // namespace flag
