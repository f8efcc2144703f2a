/* A whole solve or inverse from the factors of a batch, as one step. */
#ifndef FLAG_FACTORED_H
#define FLAG_FACTORED_H

#include "op.h"

typedef enum flag_factors {
    LU_FACTORS,      /* a holds L and U, for P^T L U */
    TRANSPOSED_LU,   /* a is the transpose of that, and stands for the transposed matrix */
    CHOLESKY_FACTOR, /* the lower triangle of a is L, for L L^H */
    TRIANGLE,        /* the lower triangle of a stands for itself */
    UNIT_TRIANGLE,   /* likewise, with ones for its diagonal */

    /* a is a matrix with m >= n, and c gets the least-squares solution. If the step cannot prove
       that 1 / `growth` is below the singular values of a with its columns scaled, or a column of a
       or b is near an end of the range, c := NaN and the step fails. It clears `failures`.

       With a b without data, a is inverted instead, which starts a new status. If there are pivots,
       a is the transpose of the matrix and they are a result. Otherwise it is the lower triangle of
       a positive definite matrix. */
    NO_FACTORS
} flag_factors;

/* c := inv(the matrix) b, where b is c or lies apart from it. A b without data stands for the
   identity, and then c is a, of which the same part is written. A member fails with
   FLAG_ERROR_SINGULAR at a zero or a NaN on its diagonal, or at column 0 if that or its result is
   not finite. One that has failed before is reported again only for a bad pivot in an inverse. */
typedef struct flag_factored_op {
    flag_factors factors;
    flag_view a, pivots; /* without rows if there are none */
    flag_view b, c;
    flag_failure *failures;
    bool is_unchecked; /* then no member fails, and the pivots must be in range */
    double growth;
} flag_factored_op;

#endif
