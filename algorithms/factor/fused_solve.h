/* Solves and inverses of a batch as one step of the backend, with the checks of finite.h. Each
   returns whether the backend has such a step for these operands. If not, it has done nothing. */
#ifndef FLAG_ALGORITHMS_FUSED_SOLVE_H
#define FLAG_ALGORITHMS_FUSED_SOLVE_H

#include "backend/factored.h"
#include "system.h"

/* X := inv(M) B, with those checks or without any */
bool flag_solves_in_one_step(flag_call *call, const flag_system *M, bool checks, FLAG_Obj B,
                             FLAG_Obj X);

/* A := the inverse of the matrix whose LU factors it holds */
bool flag_inverts_in_one_step(flag_call *call, FLAG_Obj A, FLAG_Obj p);

/* The same for the lower triangle of L, which is a triangle or a Cholesky factor */
bool flag_inverts_lower_in_one_step(flag_call *call, flag_factors factors, FLAG_Obj L);

#endif
