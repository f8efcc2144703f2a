/* Some eigenpairs of a Hermitian matrix, within a call that has a scope. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_HEVD_H
#define FLAG_ALGORITHMS_SPECTRAL_HEVD_H

#include "interval.h"

typedef struct flag_eigenproblem {
    FLAG_Uplo uplo;
    FLAG_Obj A, l;
    const FLAG_Obj *Z;             /* NULL for the values alone */
    bool is_whole;                 /* all values are wanted, and any Z is A itself */
    FLAG_Dim first;                /* the number of the first value */
    const flag_interval *interval; /* which decides in its place, unless it is NULL */
} flag_eigenproblem;

/* The problem of FLAG_Hevd. It points to *A. */
flag_eigenproblem flag_whole_eigenproblem(flag_call *call, FLAG_Evd_type jobz, FLAG_Uplo uplo,
                                          const FLAG_Obj *A, FLAG_Obj l);

void flag_check_eigenproblem(flag_call *call, const flag_eigenproblem *problem);
void flag_solve_eigenproblem(flag_call *call, const flag_eigenproblem *problem);

#endif
