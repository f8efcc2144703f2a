/* Eigenvalues of Hermitian matrices and of definite pencils. */
#ifndef FLAG_EIG_H
#define FLAG_EIG_H

#include "types.h"

typedef enum FLAG_Evd_type { FLAG_EVD_WITHOUT_VECTORS = 3000, FLAG_EVD_WITH_VECTORS } FLAG_Evd_type;

/* l := the eigenvalues, ascending, and A := the vectors if they are asked for. */
FLAG_API FLAG_Error FLAG_Hevd(FLAG_Evd_type jobz, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj l);

/* As many as l has elements, from number `first`, counted from 0. Z may be NULL. A may be a band. */
FLAG_API FLAG_Error FLAG_Hevd_range(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim first, FLAG_Obj l,
                                    const FLAG_Obj *Z);

/* A x = lambda B x. B := its Cholesky factor. */
FLAG_API FLAG_Error FLAG_Hevd_general(FLAG_Evd_type jobz, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B,
                                      FLAG_Obj l);

#endif
