/* Values alone, of a real tridiagonal or bidiagonal matrix with the diagonals d and e. */
#ifndef FLAG_BISECT_H
#define FLAG_BISECT_H

#include "types.h"

/* l := as many eigenvalues as it has elements, ascending, from number `first`, counted from 0. */
FLAG_API FLAG_Error FLAG_Tevd_values(FLAG_Obj d, FLAG_Obj e, FLAG_Dim first, FLAG_Obj l);

/* s := the largest singular values, descending. */
FLAG_API FLAG_Error FLAG_Bsvd_values(FLAG_Obj d, FLAG_Obj e, FLAG_Obj s);

#endif
