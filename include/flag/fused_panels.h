/* Steps for variants: the panels of the reductions in one stage, each in one kernel.

   A call returns false, and does nothing, if the device has no kernel for these shapes. After a
   failure it returns true, since no work is left. Each takes a batch, and queues its work. */
#ifndef FLAG_FUSED_PANELS_H
#define FLAG_FUSED_PANELS_H

#include "types.h"

/* FLAG_Hess_panel. A GPU takes up to 32 steps. */
FLAG_API bool FLAG_Hess_panel_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W);

/* The same for a Hermitian A, whose Hessenberg form is tridiagonal. It touches the lower triangle
   alone. */
FLAG_API bool FLAG_Tridiag_panel_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W);

/* The b steps of T = [tu tv] on an m x n matrix A with m >= n, like labrd: they finish its first b
   columns and rows. W := [L; R], with m + n rows and 2 b columns, and the rest of A is still to
   take the update by -L R^T. A GPU takes up to 16 steps. */
FLAG_API bool FLAG_Bidiag_panel_fused(FLAG_Obj A, FLAG_Obj T, FLAG_Obj W);

#endif
