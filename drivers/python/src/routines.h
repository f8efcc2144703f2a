/* The package's functions on objects. Each comment lists the operands, inputs before the arrow, and
   then the job's options that count. Inputs are only read. Pivots are row numbers from 0. */
#ifndef FLAG_PYTHON_ROUTINES_H
#define FLAG_PYTHON_ROUTINES_H

#include "job.h"

typedef struct flag_py_entry {
    const char *name;
    flag_py_routine *run;
    FLAG_Method method; /* whose variants it takes, or 0 */
    bool can_fail;      /* numerically; otherwise a call has no reason to wait */
    bool fuses;         /* a GPU takes a small matrix in fewer launches as a batch of one */
} flag_py_entry;

/* All of them, up to one without a name. */
extern const flag_py_entry flag_py_entries[];

/* ---- systems.c ---- */

flag_py_routine flag_py_cholesky;         /* A -> L; upper */
flag_py_routine flag_py_cho_solve;        /* L, B -> X; upper */
flag_py_routine flag_py_lu_factor;        /* A -> LU, pivots */
flag_py_routine flag_py_lu_solve;         /* LU, pivots, B -> X; trans */
flag_py_routine flag_py_solve;            /* A, B -> X */
flag_py_routine flag_py_inv;              /* A -> X */
flag_py_routine flag_py_det;              /* A -> determinant */
flag_py_routine flag_py_slogdet;          /* A -> sign, logarithm */
flag_py_routine flag_py_solve_triangular; /* A, B -> X; upper, trans, unit_diagonal */
flag_py_routine flag_py_solve_banded;     /* AB, B -> X; kl, ku */

/* ---- orthogonal.c. Results in brackets may be left out. ---- */

flag_py_routine flag_py_qr_raw;      /* A -> reflectors, taus */
flag_py_routine flag_py_qr;          /* A -> R, [Q] */
flag_py_routine flag_py_qr_pivoted;  /* A -> order of the columns, R, [Q] */
flag_py_routine flag_py_eigh;        /* A -> values, [vectors]; upper */
flag_py_routine flag_py_svd;         /* A -> values, [U, V^H]; hermitian */
flag_py_routine flag_py_pinv;        /* A -> X; tolerance, hermitian */
flag_py_routine flag_py_matrix_rank; /* A -> rank; tolerance, is_absolute, hermitian */
flag_py_routine flag_py_lstsq;       /* A, B -> X, squared residuals, rank, [values; tolerance] */

#endif
