/* The plane rotations of kind.h, on a strip of columns at a time. */
#include <math.h>

#include "core/element.h"
#include "host/host.h"

enum { WIDE_STRIP = 512, NARROW_STRIP = 16 };

/* Columns that lie apart evict each other from the cache if their stride is a power of two. */
static FLAG_Dim strip_width(flag_view c)
{
    return c.cs == 1 ? WIDE_STRIP : NARROW_STRIP;
}

typedef struct rotation {
    double complex c, s;
} rotation;

/* The one that takes (x, y) to its norm and zero. The range of long double holds all squares. */
static rotation rotation_of(long double complex x, long double complex y)
{
    const long double norm = sqrtl(creall(x * conjl(x)) + creall(y * conjl(y)));
    return norm == 0.0L ? (rotation){1.0, 0.0}
                        : (rotation){(double complex)(x / norm), (double complex)(y / norm)};
}

static void store_rotation(flag_view table, FLAG_Dim i, FLAG_Dim l, rotation g)
{
    flag_store(table, i, 2 * l, g.c);
    flag_store(table, i, 2 * l + 1, g.s);
}

/* Rotates row i of a, from column `first` on, with the same elements of w. Near 1 or -1, c is split
   into that and a rest, which follows from s with far more digits than c has. */
static void rotate(rotation g, flag_view a, FLAG_Dim i, FLAG_Dim first, double complex *w)
{
    const bool is_complex = flag_type_is_complex(a.type);
    const double square = creal(g.s * conj(g.s));
    const double whole = cimag(g.c) == 0.0 && square < 0.25 ? copysign(1.0, creal(g.c)) : 0.0;
    const double complex rest = whole != 0.0 ? -square / (whole + creal(g.c)) : g.c;
    const double c = creal(rest), s = creal(g.s);
    for (FLAG_Dim j = first; j < a.n && is_complex; j++) {
        const double complex x = flag_load(a, i, j), y = w[j];
        flag_store(a, i, j, whole * x + (conj(rest) * x + conj(g.s) * y));
        w[j] = whole * y + (rest * y - g.s * x);
    }
    for (FLAG_Dim j = first; j < a.n && !is_complex; j++) {
        const double x = creal(flag_load(a, i, j)), y = creal(w[j]);
        flag_store(a, i, j, whole * x + (c * x + s * y));
        w[j] = whole * y + (c * y - s * x);
    }
}

/* Rotates row l of `others` with the strip of c from column `left` on. */
static void sweep(const flag_op *op, flag_view others, flag_view table, FLAG_Dim l, FLAG_Dim left)
{
    const bool makes = op->kind == OP_GIVENS_ROWS, is_upper = op->region == REGION_UPPER;
    const FLAG_Dim n = flag_min(strip_width(op->c), op->c.n - left);
    const FLAG_Dim m = is_upper ? flag_min(op->c.m, left + n) : op->c.m;
    const flag_view strip = flag_block(op->c, 0, left, m, n);
    double complex w[WIDE_STRIP];
    for (FLAG_Dim j = 0; j < n; j++)
        w[j] = flag_load(others, l, left + j);

    for (FLAG_Dim step = 0; step < m; step++) {
        const FLAG_Dim i = op->reversed ? m - 1 - step : step;
        const FLAG_Dim first = is_upper ? flag_max(i - left, 0) : 0;
        const bool is_new = makes && i >= left;
        if (is_new)
            store_rotation(table, i, l, rotation_of(flag_load(strip, i, first), w[first]));
        const rotation g = {flag_load(table, i, 2 * l), flag_load(table, i, 2 * l + 1)};
        rotate(g, strip, i, first, w);
        if (is_new)
            flag_store(strip, i, first, creal(flag_load(strip, i, first)));
    }
    for (FLAG_Dim j = 0; j < n && !makes; j++)
        flag_store(others, l, left + j, w[j]);
}

FLAG_Error flag_host_givens_sweep(flag_device *device, const flag_op *op)
{
    (void)device;
    const bool makes = op->kind == OP_GIVENS_ROWS;
    const flag_view others = makes ? op->b : op->a, table = makes ? op->a : op->b;
    for (FLAG_Dim left = 0; left < op->c.n; left += strip_width(op->c))
        for (FLAG_Dim l = 0; l < others.m; l++)
            sweep(op, others, table, l, left);
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_givens_columns(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c, table = op->a;
    const FLAG_Dim n = table.m;
    for (FLAG_Dim l = 0; l < c.n; l++) {
        long double complex pivot = flag_load(c, n + l, l);
        for (FLAG_Dim i = n - 1; i >= 0; i--) {
            const long double complex p = flag_load(c, i, l);
            store_rotation(table, i, l, rotation_of(conjl(pivot), -conjl(p)));
            pivot = hypotl(cabsl(pivot), cabsl(p));
            flag_store(c, i, l, 0.0);
        }
        flag_store(c, n + l, l, (double complex)pivot);

        const FLAG_Dim later = c.n - l - 1;
        flag_host_givens_sweep(device, &(flag_op){.kind = OP_GIVENS_APPLY,
                                                  .a = flag_block(c, n + l, l + 1, 1, later),
                                                  .b = flag_block(table, 0, 2 * l, n, 2),
                                                  .c = flag_block(c, 0, l + 1, n, later),
                                                  .reversed = true});
    }
    return FLAG_SUCCESS;
}
