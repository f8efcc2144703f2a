/* From a Hermitian matrix to a real tridiagonal one, A = Q T Q^H, and back. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_TRIDIAGONAL_H
#define FLAG_ALGORITHMS_SPECTRAL_TRIDIAGONAL_H

#include "scale.h"

/* All of it lasts as long as the job. */
typedef struct flag_tridiagonal_form {
    flag_scale scale;
    FLAG_Obj d, e; /* of T, for the scaled matrix */

    FLAG_Obj F, t, H; /* the reflectors of the first stage, and of the chase */
    FLAG_Dim k;       /* the diagonals between the two */
    bool has_first_stage, has_chase;
} flag_tridiagonal_form;

/* For an A that is not empty. A dense one is overwritten only if `may_overwrite`. */
flag_tridiagonal_form flag_to_tridiagonal(flag_job *job, FLAG_Uplo uplo, FLAG_Obj A,
                                          bool may_overwrite, bool has_vectors);

/* Z := Q Z */
void flag_back_from_tridiagonal(flag_job *job, const flag_tridiagonal_form *form, FLAG_Obj Z);

#endif
