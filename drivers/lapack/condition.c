/* Bischof's incremental condition estimation. A sharper estimate would give other ranks than
   LAPACK's wherever the singular values have no gap. Each step needs the one before, and takes one
   column, so the CPU does them. */
#include "condition.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "spectral.h"

/* A unit vector x, and the norm of x^H R for the triangle so far. */
typedef struct Estimate {
    double norm;
    double complex *x;
} Estimate;

static double complex element_at(const Routine *routine, const void *array, size_t index)
{
    if (!is_complex(routine))
        return real_at(routine, array, index);
    return real_at(routine, array, 2 * index) + real_at(routine, array, 2 * index + 1) * I;
}

/* Takes in column j, which is [w; gamma]. The best vector of the form [s x; c] has for [s; c] a
   left singular vector of [norm, x^H w; 0, gamma]. As in any QR factor, gamma is real. */
static void extend(Estimate *e, bool is_largest, const double complex *column, int j)
{
    double complex alpha = 0;
    for (int i = 0; i < j; i++)
        alpha += conj(e->x[i]) * column[i];
    const double gamma = creal(column[j]), unit = fmax(e->norm, fmax(cabs(alpha), fabs(gamma)));
    const double f = e->norm / unit, g = cabs(alpha) / unit, h = gamma / unit;
    const double largest = (hypot(f + h, g) + hypot(f - h, g)) / 2;
    const double angle = atan2(2 * g * h, f * f + g * g - h * h) / 2;
    const double complex phase = g > 0 ? conj(alpha) / cabs(alpha) : 1;

    const double s = is_largest ? cos(angle) : -sin(angle);
    for (int i = 0; i < j; i++)
        e->x[i] *= s;
    e->x[j] = phase * (is_largest ? sin(angle) : cos(angle));
    const double share = fmax(f, fabs(h)) / largest; /* the two values have the product f |h| */
    e->norm = is_largest ? largest * unit : share * fmin(e->norm, fabs(gamma));
}

/* Returns whether the triangle that ends with column j still counts. */
static bool take_column(Estimate *least, Estimate *most, const double complex *column, int j,
                        double rcond)
{
    if (column[j] == 0)
        return false;
    if (j == 0) {
        least->norm = most->norm = cabs(column[0]);
        least->x[0] = most->x[0] = 1;
        return true;
    }
    extend(least, false, column, j);
    extend(most, true, column, j);
    return most->norm * rcond <= least->norm;
}

int well_conditioned_order(const Routine *routine, FLAG_Obj R, double rcond)
{
    enum { VECTORS = 3, WIDTH = 256 };
    const int k = (int)FLAG_Obj_min_dim(R);
    double complex *const column = malloc(sizeof *column * k * (VECTORS + lesser(WIDTH, k)));
    if (!column) {
        FLAG_Status_keep(FLAG_ERROR_MEMORY, 0, "no host memory");
        return 0;
    }
    Estimate least = {0, column + k}, most = {0, least.x + k};
    void *const panel = most.x + k;
    int j = 0;
    for (; j < k; j++) {
        if (j % WIDTH == 0) {
            const int width = lesser(WIDTH, k - j);
            download(FLAG_Obj_view(R, 0, j, j + width, width), panel, k);
            if (FLAG_Sync() != FLAG_SUCCESS)
                break;
        }
        for (int i = 0; i <= j; i++)
            column[i] = element_at(routine, panel, (size_t)(j % WIDTH) * k + i);
        if (!take_column(&least, &most, column, j, rcond))
            break;
    }
    free(column);
    return j;
}
