/* Columns of X that are nearly a multiple of a constant first column, as times in microseconds are.
   Beside their offsets they would pass for collinear, and a QR would round their variation away.
   So they lose the offsets, which changes only the coefficient of the constant. That is rare, and
   goes through the CPU. */
#include "selection.h"

#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "core/operand.h"

/* A column has an offset if it varies by less than this share of its norm. */
static const double MOST_VARIATION = 0x1p-10;

/* A column that may have been rounded is trusted to 1 / RESOLUTION of its variation, but never
   beyond LEAST_NOISE epsilons of its norm. */
enum { RESOLUTION = 1024, LEAST_NOISE = 2 };

/* A column in host memory. */
typedef struct column {
    double *values;
    FLAG_Dim m;
    int exponent; /* by which it was scaled */
} column;

/* The norm of the differences from the first element. */
static double variation_of(column x)
{
    double squares = 0.0;
    for (FLAG_Dim i = 0; i < x.m; i++)
        squares += (x.values[i] - x.values[0]) * (x.values[i] - x.values[0]);
    return sqrt(squares);
}

/* Whole numbers that a double holds are exact. */
static bool has_counts(column x)
{
    for (FLAG_Dim i = 0; i < x.m; i++) {
        const double value = ldexp(x.values[i], -x.exponent);
        if (value != rint(value) || fabs(value) > 0x1p53)
            return false;
    }
    return true;
}

/* The power of two by which a column grows without its offset: until its norm is near 1, or its
   noise is the tolerance. */
static int growth_of(column x, double tolerance)
{
    const double variation = variation_of(x);
    if (variation == 0.0 || tolerance == 0.0)
        return 0;
    const double noise = fmax(LEAST_NOISE * DBL_EPSILON,
                              fmin(USUAL_TOLERANCE * DBL_EPSILON, variation / RESOLUTION));
    return ilogb(has_counts(x) ? 1.0 / variation : fmin(1.0 / variation, tolerance / noise));
}

static bool is_constant(flag_call *call, FLAG_Obj x)
{
    const flag_view copy = flag_read_back(call, flag_resolve(call, "X", x));
    const double *values = copy.data;
    FLAG_Dim i = 0;
    while (i < copy.m && values[i] == values[0] && values[i] != 0.0)
        i++;
    flag_heap_release(copy.data);
    return i == FLAG_Obj_length(x);
}

bool flag_has_offsets(flag_call *call, FLAG_Obj X, FLAG_Obj T)
{
    const FLAG_Dim rows = FLAG_Obj_length(T), n = FLAG_Obj_width(X);
    return rows > 1 && n > 1 &&
           flag_extreme_norms(call, FLAG_Obj_view(T, 1, 1, rows - 1, n - 1)).least <
               MOST_VARIATION &&
           is_constant(call, flag_column_of(X, 0));
}

/* Takes the offset off a column, if it has one, and returns whether. */
static bool remove_offset(column x, double level, double tolerance, int *exponent, double *multiple)
{
    if (!(variation_of(x) < MOST_VARIATION * sqrt((double)x.m) * fabs(x.values[0])))
        return false;
    const int growth = growth_of(x, tolerance);
    const double offset = x.values[0];
    for (FLAG_Dim i = 0; i < x.m; i++)
        x.values[i] = ldexp(x.values[i] - offset, growth);
    *multiple = ldexp(offset / level, growth);
    *exponent += growth;
    return true;
}

void flag_remove_offsets(flag_call *call, FLAG_Obj A, double usual_tolerance, int *exponents,
                         double *offsets)
{
    const FLAG_Dim m = FLAG_Obj_length(A);
    const double level = flag_read_real(call, FLAG_Obj_view(A, 0, 0, 1, 1));
    double *values = flag_host_array(call, m, sizeof *values);
    for (FLAG_Dim j = 1; j < FLAG_Obj_width(A) && flag_ok(call); j++) {
        flag_get_doubles(call, flag_column_of(A, j), values);
        if (remove_offset((column){values, m, exponents[j]}, level, usual_tolerance, &exponents[j],
                          &offsets[j]))
            flag_put_doubles(call, values, flag_column_of(A, j));
    }
    flag_heap_release(values);
}
