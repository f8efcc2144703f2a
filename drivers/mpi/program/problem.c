#include "problem.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static bool is_complex(FLAG_Datatype type)
{
    return type == FLAG_COMPLEX || type == FLAG_DOUBLE_COMPLEX;
}

/* Parts in [-1, 1) with 24 bits, which every type holds exactly. */
static double complex noise(FLAG_Datatype type, FLAG_Dim i, FLAG_Dim j)
{
    uint64_t bits = ((uint64_t)j << 32) + (uint64_t)i + 1;
    for (int round = 0; round < 3; round++) {
        bits *= 0x9e3779b97f4a7c15;
        bits ^= bits >> 32;
    }
    const double re = (double)(bits >> 40) * 0x1p-23 - 1;
    const double im = (double)(bits & 0xffffff) * 0x1p-23 - 1;
    return is_complex(type) ? re + im * I : re;
}

/* Element (i, j) of [A b]. For Cholesky the diagonal outweighs the spectrum of the rest. */
static double complex element(const problem *p, FLAG_Dim i, FLAG_Dim j)
{
    if (p->op != CHOL || i > j || j == p->n)
        return noise(p->type, i, j);
    return i == j ? ceil(2 * sqrt((double)p->n)) + 4 : conj(noise(p->type, j, i));
}

static void store(const problem *p, FLAG_Dim k, double complex value)
{
    if (p->type == FLAG_FLOAT)
        ((float *)p->column)[k] = (float)creal(value);
    else if (p->type == FLAG_DOUBLE)
        ((double *)p->column)[k] = creal(value);
    else if (p->type == FLAG_COMPLEX)
        ((float complex *)p->column)[k] = (float complex)value;
    else
        ((double complex *)p->column)[k] = value;
}

static double complex load(const problem *p, FLAG_Dim k)
{
    if (p->type == FLAG_FLOAT)
        return ((const float *)p->column)[k];
    if (p->type == FLAG_DOUBLE)
        return ((const double *)p->column)[k];
    if (p->type == FLAG_COMPLEX)
        return ((const float complex *)p->column)[k];
    return ((const double complex *)p->column)[k];
}

FLAG_Error problem_create(FLAG_Grid *grid, const options *chosen, problem *p)
{
    *p = (problem){.op = chosen->op, .type = chosen->type, .m = chosen->m, .n = chosen->n};
    if (FLAG_Dist_create(grid, p->type, p->m, p->n, chosen->nb, &p->A) != FLAG_SUCCESS ||
        FLAG_Dist_create(grid, p->type, p->m, 1, chosen->nb, &p->b) != FLAG_SUCCESS)
        return FLAG_Status();

    const FLAG_Dim local_m = FLAG_Obj_length(FLAG_Dist_local(p->A));
    p->rows = calloc((size_t)local_m + 1, sizeof *p->rows);
    p->column = calloc((size_t)local_m + 1, FLAG_Obj_datatype_size(p->type));
    p->x = calloc((size_t)p->n, sizeof *p->x);
    p->r = calloc((size_t)p->m, sizeof *p->r);
    p->g = calloc((size_t)p->n, sizeof *p->g);
    if (p->rows == NULL || p->column == NULL || p->x == NULL || p->r == NULL || p->g == NULL)
        FLAG_Status_keep(FLAG_ERROR_MEMORY, 0, "no host memory for the vectors of the check");
    else
        for (FLAG_Dim k = 0; k < local_m; k++)
            p->rows[k] = FLAG_Dist_global_row(p->A, k);
    return FLAG_Grid_status(grid);
}

void problem_free(problem *p)
{
    free(p->g);
    free(p->r);
    free(p->x);
    free(p->column);
    free(p->rows);
    FLAG_Dist_free(p->b);
    FLAG_Dist_free(p->A);
}

/* M := the columns of [A b] from `first` on. */
static void fill(const problem *p, const FLAG_Dist *M, FLAG_Dim first)
{
    const FLAG_Obj local = FLAG_Dist_local(M);
    const FLAG_Dim m = FLAG_Obj_length(local);
    for (FLAG_Dim c = 0; c < FLAG_Obj_width(local); c++) {
        const FLAG_Dim j = first + FLAG_Dist_global_col(M, c);
        for (FLAG_Dim k = 0; k < m; k++)
            store(p, k, element(p, p->rows[k], j));
        const FLAG_Obj target = FLAG_Obj_view(local, 0, c, m, 1);
        FLAG_Obj_set_from_buffer(p->column, &target);
    }
}

FLAG_Error problem_fill(FLAG_Grid *grid, const problem *p)
{
    fill(p, p->A, 0);
    fill(p, p->b, p->n);
    return FLAG_Grid_status(grid);
}

static void add_over_ranks(double complex *v, FLAG_Dim count)
{
    MPI_Allreduce(MPI_IN_PLACE, v, (int)count, MPI_C_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD);
}

static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static double norm_of(const double complex *v, FLAG_Dim count)
{
    double sum = 0;
    for (FLAG_Dim k = 0; k < count; k++)
        sum += squared(v[k]);
    return sqrt(sum);
}

static void collect_solution(const problem *p)
{
    const FLAG_Obj local = FLAG_Dist_local(p->b);
    if (FLAG_Obj_width(local) > 0 && FLAG_get_from_Obj(&local, p->column) == FLAG_SUCCESS)
        for (FLAG_Dim k = 0; k < FLAG_Obj_length(local) && p->rows[k] < p->n; k++)
            p->x[p->rows[k]] = load(p, k);
    add_over_ranks(p->x, p->n);
}

/* r := -A x. Returns |A|. */
static double multiply(const problem *p)
{
    const FLAG_Obj local = FLAG_Dist_local(p->A);
    const FLAG_Dim m = FLAG_Obj_length(local);
    double complex squares = 0;
    for (FLAG_Dim c = 0; c < FLAG_Obj_width(local); c++) {
        const FLAG_Dim j = FLAG_Dist_global_col(p->A, c);
        for (FLAG_Dim k = 0; k < m; k++) {
            const double complex a = element(p, p->rows[k], j);
            p->r[p->rows[k]] -= a * p->x[j];
            squares += squared(a);
        }
    }
    add_over_ranks(p->r, p->m);
    add_over_ranks(&squares, 1);
    return sqrt(creal(squares));
}

/* r := r + b. Returns |b|. */
static double add_right_side(const problem *p)
{
    double squares = 0;
    for (FLAG_Dim i = 0; i < p->m; i++) {
        const double complex b = element(p, i, p->n);
        p->r[i] += b;
        squares += squared(b);
    }
    return sqrt(squares);
}

/* g := A^H r. */
static void multiply_by_adjoint(const problem *p)
{
    const FLAG_Obj local = FLAG_Dist_local(p->A);
    const FLAG_Dim m = FLAG_Obj_length(local);
    for (FLAG_Dim c = 0; c < FLAG_Obj_width(local); c++) {
        const FLAG_Dim j = FLAG_Dist_global_col(p->A, c);
        for (FLAG_Dim k = 0; k < m; k++)
            p->g[j] += conj(element(p, p->rows[k], j)) * p->r[p->rows[k]];
    }
    add_over_ranks(p->g, p->n);
}

double problem_residual(const problem *p)
{
    const bool is_single = p->type == FLAG_FLOAT || p->type == FLAG_COMPLEX;
    const double unit = sqrt((double)p->m) * (is_single ? FLT_EPSILON : DBL_EPSILON) / 2;
    collect_solution(p);
    const double x = norm_of(p->x, p->n);
    const double a = multiply(p);
    const double b = add_right_side(p);
    if (p->op != LSTSQ)
        return norm_of(p->r, p->m) / (unit * a * x);
    multiply_by_adjoint(p);
    return norm_of(p->g, p->n) / (unit * a * (a * x + b));
}
