#include "sparse.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "core/program.h"

Columns columns_of(FLAG_Obj A)
{
    const FLAG_Dim count = FLAG_Sparse_nonzeros(A);
    Columns a = {.m = FLAG_Obj_length(A), .n = FLAG_Obj_width(A)};
    a.starts = allocate((size_t)a.n + 1, sizeof *a.starts);
    a.rows = allocate((size_t)count, sizeof *a.rows);
    a.values = allocate((size_t)count, sizeof *a.values);
    require(FLAG_Sparse_get(A, a.starts, a.rows, a.values));
    for (FLAG_Dim k = FLAG_Obj_is_complex(A) ? 0 : count; k-- > 0;)
        a.values[k] = ((const double *)a.values)[k];
    return a;
}

void columns_free(Columns *a)
{
    free(a->starts);
    free(a->rows);
    free(a->values);
}

static int compare_rows(const void *p, const void *q)
{
    const FLAG_Dim i = *(const FLAG_Dim *)p, j = *(const FLAG_Dim *)q;
    return (i > j) - (i < j);
}

double complex columns_element(const Columns *a, FLAG_Dim i, FLAG_Dim j)
{
    const FLAG_Dim *found =
        bsearch(&i, a->rows + a->starts[j], (size_t)(a->starts[j + 1] - a->starts[j]), sizeof i,
                compare_rows);
    return found ? a->values[found - a->rows] : 0;
}

double sparse_norm(FLAG_Obj A)
{
    Columns a = columns_of(A);
    double norm = 0;
    for (FLAG_Dim j = 0; j < a.n; j++) {
        double sum = 0;
        for (FLAG_Dim k = a.starts[j]; k < a.starts[j + 1]; k++)
            sum += cabs(a.values[k]);
        norm = fmax(norm, sum);
    }
    columns_free(&a);
    return norm;
}

FLAG_Obj sparse_as_complex(FLAG_Obj A)
{
    Columns a = columns_of(A);
    FLAG_Obj B;
    require(FLAG_Sparse_create(FLAG_DOUBLE_COMPLEX, a.m, a.n, a.starts, a.rows, a.values, &B));
    columns_free(&a);
    return B;
}
