/* Sparse products and triangular solves. They go by the nonzeros of the dense operand wherever a
   form of the matrix allows that. */
#include "backend/sparse.h"
#include "core/nonzeros.h"
#include "host/host.h"

/* These are compiled once more for doubles, with their type known. */
#define FOR_EACH_TYPE static inline __attribute__((always_inline))

enum { LISTED = 512 }; /* elements of x at a time */

/* Bisection in a column is worth this many of its elements. */
enum { SEARCH_COST = 24 };

FOR_EACH_TYPE flag_view column_at(const void *data, FLAG_Datatype type)
{
    return flag_dense((void *)data, type, 1, 1);
}

/* y := y + factor times column j */
FOR_EACH_TYPE void add_column(FLAG_Datatype type, double complex factor, const flag_compressed *a,
                              FLAG_Dim j, void *y_data)
{
    const flag_view values = column_at(a->values, type), y = column_at(y_data, type);
    const FLAG_Dim *rows = a->rows, end = a->ends[j];
#pragma GCC unroll 2
    for (FLAG_Dim k = a->starts[j]; k < end; k++)
        flag_store(y, rows[k], 0,
                   flag_load(y, rows[k], 0) + flag_times(flag_load(values, k, 0), factor));
}

/* y := y + alpha a x */
FOR_EACH_TYPE void scatter(FLAG_Datatype type, double complex alpha, const flag_compressed *a,
                           const void *x_data, void *y)
{
    const flag_view x = column_at(x_data, type);
    FLAG_Dim listed[LISTED];
    for (FLAG_Dim first = 0; first < a->n; first += LISTED) {
        const FLAG_Dim count = flag_list_nonzeros(x, first, flag_min(first + LISTED, a->n), listed);
        for (FLAG_Dim k = 0; k < count; k++)
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): `count` of them are set */
            add_column(type, flag_times(flag_load(x, listed[k], 0), alpha), a, listed[k], y);
    }
}

/* The first of the elements from k to `end` - 1 that lies in row i or below it. */
static FLAG_Dim search(const FLAG_Dim *rows, FLAG_Dim k, FLAG_Dim end, FLAG_Dim i)
{
    FLAG_Dim length = end - k;
    for (; length > 1; length -= length / 2)
        k += rows[k + length / 2 - 1] < i ? length / 2 : 0;
    return k + (length == 1 && rows[k] < i);
}

/* Lists all nonzeros of x and gives their number, if looking them up beats reading all of a.
   Otherwise it gives -1. */
FOR_EACH_TYPE FLAG_Dim list_if_few(flag_view x, const flag_compressed *a, FLAG_Dim *listed)
{
    FLAG_Dim length = 0, count = 0;
    for (FLAG_Dim j = 0; j < a->n; j++)
        length += a->ends[j] - a->starts[j];
    const FLAG_Dim most = length < a->m / 4 ? 0 : flag_min(length / (SEARCH_COST * a->n), LISTED);
    for (FLAG_Dim first = 0; first < a->m && count < most; first += LISTED)
        count += flag_list_nonzeros(x, first, flag_min(first + LISTED, a->m), listed + count);
    return count < most ? count : -1;
}

FOR_EACH_TYPE double complex term(const flag_compressed *a, FLAG_Dim k, flag_view x)
{
    return flag_times(flag_load(column_at(a->values, x.type), k, 0), flag_load(x, a->rows[k], 0));
}

/* Column j times x. Four terms at a time need not wait for the sum. */
FOR_EACH_TYPE double complex dot(const flag_compressed *a, FLAG_Dim j, flag_view x)
{
    double complex sum = 0.0;
    FLAG_Dim k = a->starts[j];
    for (; k + 4 <= a->ends[j]; k += 4)
        sum += (term(a, k, x) + term(a, k + 1, x)) + (term(a, k + 2, x) + term(a, k + 3, x));
    for (; k < a->ends[j]; k++)
        sum += term(a, k, x);
    return sum;
}

/* The same by the listed nonzeros of x. */
FOR_EACH_TYPE double complex listed_dot(const flag_compressed *a, FLAG_Dim j, flag_view x,
                                        const FLAG_Dim *listed, FLAG_Dim count)
{
    double complex sum = 0.0;
    for (FLAG_Dim next = 0, k = a->starts[j]; next < count; next++)
        if ((k = search(a->rows, k, a->ends[j], listed[next])) < a->ends[j] &&
            a->rows[k] == listed[next])
            sum += term(a, k, x);
    return sum;
}

/* y := y + alpha a^T x */
FOR_EACH_TYPE void gather(FLAG_Datatype type, double complex alpha, const flag_compressed *a,
                          const void *x_data, void *y_data)
{
    const flag_view x = column_at(x_data, type), y = column_at(y_data, type);
    FLAG_Dim listed[2 * LISTED];
    const FLAG_Dim few = list_if_few(x, a, listed);
    for (FLAG_Dim j = 0; j < a->n; j++) {
        const double complex sum = few < 0 ? dot(a, j, x) : listed_dot(a, j, x, listed, few);
        flag_store(y, j, 0, flag_load(y, j, 0) + flag_times(alpha, sum));
    }
}

FOR_EACH_TYPE void add_products(FLAG_Datatype type, double complex alpha, const flag_sparse_op *op)
{
    const flag_compressed *rows = &op->a->host[BY_ROWS];
    flag_compressed columns = op->a->host[BY_COLUMNS];
    const bool has_rows = rows->starts != NULL && op->count == columns.n;
    columns.starts += op->first;
    columns.ends += op->first;
    columns.n = op->count;
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        const void *x = flag_address(op->b, 0, j);
        void *y = flag_address(op->c, 0, j);
        if (op->transposed && !has_rows)
            gather(type, alpha, &columns, x, y);
        else
            scatter(type, alpha, op->transposed ? rows : &columns, x, y);
    }
}

static FLAG_Error multiply(flag_device *device, const flag_sparse_op *op)
{
    if (!flag_scalar_is(op->beta, 1.0))
        flag_host_map(device, &(flag_op){.kind = OP_SCALE, .alpha = op->beta, .c = op->c});
    if (op->c.type == FLAG_DOUBLE)
        add_products(FLAG_DOUBLE, op->alpha.re, op);
    else
        add_products(op->c.type, flag_scalar_value(op->alpha), op);
    return FLAG_SUCCESS;
}

/* Substitution by columns: down a lower triangle if `step` is 1, and up an upper one if it is -1.
 */
FOR_EACH_TYPE void substitute(const flag_compressed *t, int step, double *x)
{
    for (FLAG_Dim done = 0; done < t->n; done += ZERO_RUN) {
        const FLAG_Dim length = flag_min(ZERO_RUN, t->n - done);
        const FLAG_Dim first = step > 0 ? done : t->n - done - length;
        if (length == ZERO_RUN && flag_is_zero_run(x + first))
            continue;
        for (FLAG_Dim k = 0, j = step > 0 ? first : first + length - 1; k < length; k++, j += step)
            if (x[j] != 0.0)
                add_column(FLAG_DOUBLE, -x[j], t, j, x);
    }
}

static FLAG_Error solve(flag_device *device, const flag_sparse_op *op)
{
    (void)device;
    for (FLAG_Dim j = 0; j < op->c.n; j++) {
        if (op->transposed)
            substitute(&op->a->host[BY_ROWS], -1, flag_address(op->c, 0, j));
        else
            substitute(&op->a->host[BY_COLUMNS], 1, flag_address(op->c, 0, j));
    }
    return FLAG_SUCCESS;
}

static FLAG_Error take(flag_device *device, flag_sparse *a)
{
    (void)device;
    memcpy(a->resident, a->host, sizeof a->resident);
    return FLAG_SUCCESS;
}

static void release(flag_sparse *a)
{
    (void)a;
}

const flag_sparse_backend flag_host_sparse = {
    .works_in_place = true, .take = take, .release = release, .multiply = multiply, .solve = solve};
