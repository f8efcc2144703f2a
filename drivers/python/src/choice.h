/* The three factorizations by the job's variant and block size, or else as FLAG chooses. */
#ifndef FLAG_PYTHON_CHOICE_H
#define FLAG_PYTHON_CHOICE_H

#include "job.h"

/* The name of variant k, from 0, of Cholesky, LU or QR. NULL past the last. */
const char *flag_py_variant(FLAG_Method method, int k);

/* Factors A in place. x gets the pivots of LU or the taus of QR; Cholesky takes the lower triangle,
   and ignores x. */
void flag_py_factor(const flag_py_job *job, FLAG_Method method, FLAG_Obj A, FLAG_Obj x);

#endif
