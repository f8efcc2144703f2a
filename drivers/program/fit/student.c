/* The tails are the regularized incomplete beta function I_x(n/2, 1/2) at x = n / (n + t^2).
   Extended precision covers the cancellation in its logarithms for large n. */
#include "student.h"

#include <float.h>
#include <math.h>

enum { MAX_TERMS = 100000 };

/* I_x(a, b) for y = 1 - x, by the continued fraction 1 / (1 + d1 / (1 + d2 / ...)) in Lentz's
   way. It converges fast for x below the mean a / (a + b). */
static long double incomplete_beta(long double x, long double y, long double a, long double b)
{
    long double fraction = 1, above = 1, below = 0, change = 0;
    for (int k = 1; k < MAX_TERMS && fabsl(change - 1) > LDBL_EPSILON; k++) {
        const long double m = floorl(k / 2.0L);
        const long double d =
            x * (k % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + k - 1) * (a + k));
        above = 1 + d / above;
        below = 1 / (1 + d * below);
        change = above * below;
        fraction *= change;
    }
    const long double log_beta = lgammal(a) + lgammal(b) - lgammal(a + b);
    return expl(a * logl(x) + b * logl(y) - log_beta) / (a * fraction);
}

double student_tails(double t, double freedom)
{
    if (!isfinite(t))
        return isnan(t) ? NAN : 0;
    const long double square = (long double)t * t, a = freedom / 2;
    const long double x = freedom / (freedom + square), y = square / (freedom + square);
    return (double)(x < (a + 1) / (a + 2.5L) ? incomplete_beta(x, y, a, 0.5L)
                                             : 1 - incomplete_beta(y, x, 0.5L, a));
}
