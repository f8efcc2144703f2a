/* Cholesky and LU of a matrix in one thread's registers, as LAPACK's potf2 and getf2. */
#pragma once

#include "scalars.cuh"

namespace flag::tiny
{

/* Each `factor` returns the first column that fails, from 1, or else 0. It
   leaves any pivots in `beside`. */
struct Chol {
    static constexpr flag_region REGION = REGION_LOWER;
    static constexpr FLAG_Error FAILURE = FLAG_ERROR_NOT_POSITIVE_DEFINITE;
    template <class T>
    using Beside = T;

    template <class T, int N>
    FLAG_DEVICE static int factor(T (&a)[N][N], int, int n, bool, T (&)[N])
    {
#pragma unroll
        for (int j = 0; j < N; j++) {
            if (j >= n)
                break;
            const Real<T> pivot = real(a[j][j]), scale = reciprocal_root(pivot);
            a[j][j] = make<T>(pivot > 0 ? sqrt(pivot) : pivot);
            if (!(pivot > 0))
                return j + 1;
#pragma unroll
            for (int i = j + 1; i < N; i++) {
                a[i][j] = a[i][j] * scale;
#pragma unroll
                for (int k = j + 1; k <= i; k++)
                    a[i][k] = less_product(a[i][k], a[i][j], a[k][j]);
            }
        }
        return 0;
    }
};

struct Lu {
    static constexpr flag_region REGION = REGION_ALL;
    static constexpr FLAG_Error FAILURE = FLAG_ERROR_SINGULAR;
    template <class>
    using Beside = int32_t;

    /* Returns how far below row j the pivot was. */
    template <class T, int N>
    FLAG_DEVICE static int take_pivot(T (&a)[N][N], int m, int j)
    {
        Candidate best = candidate(a[j][j], j);
#pragma unroll
        for (int i = j + 1; i < N; i++) {
            const Candidate next = candidate(a[i][j], i);
            if (i < m && next.size() > best.size())
                best = next;
        }
#pragma unroll
        for (int i = j + 1; i < N; i++) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                const T upper = a[j][k], lower = a[i][k];
                a[j][k] = i == best.position ? lower : upper;
                a[i][k] = i == best.position ? upper : lower;
            }
        }
        return best.position - j;
    }

    template <class T, int N>
    FLAG_DEVICE static int factor(T (&a)[N][N], int m, int n, bool pivoting, int32_t (&beside)[N])
    {
        int bad = 0;
#pragma unroll
        for (int j = 0; j < N; j++) {
            if (j >= min(m, n))
                break;
            if (pivoting)
                beside[j] = take_pivot(a, m, j);
            const T pivot = a[j][j];
            if (__builtin_expect(is_moderate(pivot), true)) {
                const T factor = inverse(pivot);
#pragma unroll
                for (int i = j + 1; i < N; i++)
                    a[i][j] = a[i][j] * factor;
            } else {
                bad = bad == 0 && is_bad_pivot(pivot) ? j + 1 : bad;
#pragma unroll
                for (int i = j + 1; i < N; i++)
                    a[i][j] = quotient(a[i][j], pivot);
            }
#pragma unroll
            for (int i = j + 1; i < N; i++)
#pragma unroll
                for (int k = j + 1; k < N; k++)
                    a[i][k] = less_multiple(a[i][k], a[i][j], a[j][k]);
        }
        return bad;
    }
};

} // namespace flag::tiny
