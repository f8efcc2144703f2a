/* All eigenvectors of a real tridiagonal matrix, and all singular vectors of a bidiagonal one. */
#ifndef FLAG_DIVIDE_H
#define FLAG_DIVIDE_H

#include "types.h"

/* T = Z diag(d) Z^T, as stedc. d := the eigenvalues, ascending. Z is real, and e is overwritten. */
FLAG_API FLAG_Error FLAG_Tevd(FLAG_Obj d, FLAG_Obj e, FLAG_Obj Z);

/* B = U diag(d) V^T for an upper bidiagonal B, as bdsdc. d := the singular values, descending. */
FLAG_API FLAG_Error FLAG_Bsvd(FLAG_Obj d, FLAG_Obj e, FLAG_Obj U, FLAG_Obj V);

#endif
