/* Sparse matrices in the program's own memory. A failure ends the program. */
#ifndef DRIVERS_SPARSE_H
#define DRIVERS_SPARSE_H

#include <flag.h>

/* As FLAG_Sparse_get gives them, but in double complex. */
typedef struct Columns {
    FLAG_Dim m, n, *starts, *rows;
    double _Complex *values;
} Columns;

/* Of a matrix of doubles, real or complex. */
Columns columns_of(FLAG_Obj A);
void columns_free(Columns *a);

double _Complex columns_element(const Columns *a, FLAG_Dim i, FLAG_Dim j);

/* The 1-norm, and a copy in double complex. */
double sparse_norm(FLAG_Obj A);
FLAG_Obj sparse_as_complex(FLAG_Obj A);

#endif
