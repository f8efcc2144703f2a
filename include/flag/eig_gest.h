/* From a Hermitian pencil with a definite B to one matrix, as LAPACK's hegst. */
#ifndef FLAG_EIG_GEST_H
#define FLAG_EIG_GEST_H

#include "types.h"

typedef enum FLAG_Inv { FLAG_NO_INVERSE = 3200, FLAG_INVERSE } FLAG_Inv;

/* With B's Cholesky factor L: A := inv(L) A inv(L)^H, or L^H A L. */
FLAG_API FLAG_Error FLAG_Eig_gest(FLAG_Inv inv, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B);

#endif
