/* OP_SYLVESTER, a column of tiles at a time. The products go to BLIS, and a tile is solved by
   substitution in double precision. */
#include "backend/sylvester.h"

#include <float.h>

#include "core/element.h"
#include "host/host.h"

enum { TILE = 32 };

typedef struct problem {
    flag_device *device;
    flag_sylvester e;
    double sign, c_sign; /* of X r^T, and of c */
    double unit;         /* a power of two that takes the elements of l and r to about 1 */
    double least;        /* divisor, in that unit, that counts as zero */
} problem;

static bool is_finite(double _Complex x)
{
    return isfinite(creal(x)) && isfinite(cimag(x));
}

static double larger_part(double _Complex x)
{
    return is_finite(x) ? fmax(fabs(creal(x)), fabs(cimag(x))) : INFINITY;
}

static double largest_in_triangle(flag_view l)
{
    double largest = 0.0;
    for (FLAG_Dim j = 0; j < l.n; j++)
        for (FLAG_Dim i = j; i < l.m; i++)
            largest = fmax(largest, larger_part(flag_load(l, i, j)));
    return largest;
}

static double _Complex divisor(const problem *p, double _Complex l, double _Complex r)
{
    return l * p->unit + r * (p->sign * p->unit);
}

/* The first row of l whose eigenvalue makes the equation singular, or -1. */
static FLAG_Dim singular_row(const problem *p)
{
    for (FLAG_Dim i = 0; i < p->e.c.m; i++)
        for (FLAG_Dim j = 0; j < p->e.c.n; j++)
            if (larger_part(divisor(p, flag_load(p->e.l, i, i), flag_load(p->e.r, j, j))) <=
                p->least)
                return i;
    return -1;
}

/* An m x n matrix in `data` that runs in the directions of c. */
static flag_view like(flag_view c, void *data, FLAG_Dim m, FLAG_Dim n)
{
    return flag_backwards_if(c.rs < 0, c.cs < 0, flag_dense(data, c.type, m, n));
}

static flag_view forwards(flag_view v)
{
    return flag_backwards_if(v.rs < 0, v.cs < 0, v);
}

/* t := t - sign a b, where each index runs in one direction in all three. */
static void subtract(const problem *p, double sign, flag_view a, flag_view b, flag_view t)
{
    if (a.n > 0)
        flag_host_product(p->device, &(flag_op){.kind = OP_GEMM,
                                                .alpha = flag_value(-sign),
                                                .a = forwards(a),
                                                .b = forwards(b),
                                                .beta = flag_value(1.0),
                                                .c = forwards(t)});
}

/* t := `factor` times the tile of c at (top, left). */
static void fetch(const problem *p, double factor, FLAG_Dim top, FLAG_Dim left, flag_view t)
{
    const flag_view c = flag_block(p->e.c, top, left, t.m, t.n);
    const bool is_half = p->e.is_lyapunov && top == left;
    for (FLAG_Dim j = 0; j < t.n; j++)
        for (FLAG_Dim i = 0; i < t.m; i++) {
            const double _Complex x =
                is_half && i < j ? conj(flag_load(c, j, i)) : flag_load(c, i, j);
            flag_store(t, i, j, factor * (is_half && i == j ? creal(x) : x));
        }
}

/* Subtracts from t what the tiles left of (top, left) and above it contribute. */
static void update(const problem *p, FLAG_Dim top, FLAG_Dim left, flag_view t)
{
    const flag_view c = p->e.c, l = flag_block(p->e.l, top, 0, t.m, top);
    subtract(p, p->sign, flag_block(c, top, 0, t.m, left),
             flag_transposed(flag_block(p->e.r, left, 0, t.n, left)), t);

    FLAG_Dim stored = 0; /* the first row from which the column of X is stored as it is */
    if (p->e.is_lyapunov) {
        subtract(p, 1.0, flag_block(l, 0, 0, t.m, left),
                 flag_op_of(FLAG_CONJ_TRANSPOSE, flag_block(c, left, 0, t.n, left)), t);
        stored = flag_min(top, left + t.n);
        double _Complex data[TILE * TILE];
        const flag_view diagonal = like(c, data, t.n, t.n);
        if (top > left)
            fetch(p, 1.0, left, left, diagonal);
        subtract(p, 1.0, flag_block(l, 0, left, t.m, stored - left), diagonal, t);
    }
    subtract(p, 1.0, flag_block(l, 0, stored, t.m, top - stored),
             flag_block(c, stored, left, top - stored, t.n), t);
}

/* c - a b, without the library call by which C's product looks after infinities. */
static double _Complex less_multiple(double _Complex c, double _Complex a, double _Complex b)
{
    return c - flag_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                            creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* t := the X of l X + sign X r^T = t. If that is Hermitian, its two halves are averaged. */
static void substitute(const problem *p, flag_view l, flag_view r, flag_view t, bool is_hermitian)
{
    double _Complex x[TILE][TILE], l_row[TILE], r_rows[TILE][TILE];
    for (FLAG_Dim j = 0; j < t.n; j++)
        for (FLAG_Dim k = 0; k <= j; k++)
            r_rows[j][k] = (k < j ? p->sign : 1.0) * flag_load(r, j, k);
    for (FLAG_Dim i = 0; i < t.m; i++) {
        for (FLAG_Dim k = 0; k <= i; k++)
            l_row[k] = flag_load(l, i, k);
        for (FLAG_Dim j = 0; j < t.n; j++) {
            double _Complex rest = flag_load(t, i, j);
            for (FLAG_Dim k = 0; k < i; k++)
                rest = less_multiple(rest, l_row[k], x[k][j]);
            for (FLAG_Dim k = 0; k < j; k++)
                rest = less_multiple(rest, r_rows[j][k], x[i][k]);
            x[i][j] = flag_quotient(rest * p->unit, divisor(p, l_row[i], r_rows[j][j]));
        }
    }
    for (FLAG_Dim j = 0; j < t.n; j++)
        for (FLAG_Dim i = 0; i < t.m; i++)
            flag_store(t, i, j, is_hermitian ? 0.5 * x[i][j] + 0.5 * conj(x[j][i]) : x[i][j]);
}

/* Returns whether the tile is finite, and otherwise leaves c as it is. */
static bool solve_tile(const problem *p, FLAG_Dim top, FLAG_Dim left)
{
    const flag_view c = p->e.c;
    const bool is_half = p->e.is_lyapunov && top == left;
    double _Complex data[TILE * TILE];
    const flag_view t = like(c, data, flag_min(TILE, c.m - top), flag_min(TILE, c.n - left));
    fetch(p, p->c_sign, top, left, t);
    update(p, top, left, t);
    substitute(p, flag_block(p->e.l, top, top, t.m, t.m), flag_block(p->e.r, left, left, t.n, t.n),
               t, is_half);
    for (FLAG_Dim j = 0; j < t.n; j++)
        for (FLAG_Dim i = 0; i < t.m; i++)
            if (!is_finite(flag_load(t, i, j)))
                return false;
    for (FLAG_Dim j = 0; j < t.n; j++)
        for (FLAG_Dim i = is_half ? j : 0; i < t.m; i++)
            flag_store(c, top + i, left + j, flag_load(t, i, j));
    return true;
}

static void shrink(const flag_sylvester *e, double factor)
{
    for (FLAG_Dim j = 0; j < e->c.n; j++)
        for (FLAG_Dim i = e->is_lyapunov ? j : 0; i < e->c.m; i++)
            flag_store(e->c, i, j, factor * flag_load(e->c, i, j));
}

/* Returns whether a scale, or 1 if that has no data, keeps X finite. */
static bool solve(const problem *p, flag_view scale)
{
    const double factor = flag_shrinking_factor(p->e.c.type);
    int shrinkings = 0;
    for (FLAG_Dim left = 0; left < p->e.c.n; left += TILE)
        for (FLAG_Dim top = p->e.is_lyapunov ? left : 0; top < p->e.c.m; top += TILE)
            while (!solve_tile(p, top, left)) {
                if (scale.data == NULL || ++shrinkings > MOST_SHRINKINGS)
                    return false;
                shrink(&p->e, factor);
            }
    if (scale.data != NULL)
        flag_store(scale, 0, 0, pow(factor, shrinkings));
    return true;
}

FLAG_Error flag_host_sylvester(flag_device *device, const flag_op *op)
{
    const flag_sylvester e = flag_sylvester_of(op);
    const double sign = creal(flag_scalar_value(op->beta));
    const double largest = fmax(largest_in_triangle(e.l), largest_in_triangle(e.r));
    if (fabs(sign) != 1.0 || isinf(largest)) {
        flag_host_record(device, FLAG_ERROR_SINGULAR, 0);
        return FLAG_SUCCESS;
    }
    const double unit = ldexp(1.0, -ilogb(fmax(largest, DBL_MIN)));
    const double epsilon = flag_type_real(e.c.type) == FLAG_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    const problem p = {.device = device,
                       .e = e,
                       .sign = e.is_lyapunov ? 1.0 : sign,
                       .c_sign = e.is_lyapunov ? sign : 1.0,
                       .unit = unit,
                       .least = epsilon * (largest * unit)};
    const FLAG_Dim row = singular_row(&p);
    if (row >= 0)
        flag_host_record(device, FLAG_ERROR_SINGULAR, flag_sylvester_column(op, row));
    else if (!solve(&p, op->b))
        flag_host_record(device, FLAG_ERROR_SINGULAR, 0);
    return FLAG_SUCCESS;
}
