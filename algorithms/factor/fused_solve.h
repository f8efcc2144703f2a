/* Solves and inverses as one step of the backend, with the checks of finite.h. Each
   returns whether the backend has such a step for these operands. If not, it has done nothing. */
#ifndef FLAG_ALGORITHMS_FUSED_SOLVE_H
#define FLAG_ALGORITHMS_FUSED_SOLVE_H

#include "backend/factored.h"
#include "system.h"

/* X := inv(M) B, with those checks or without any */
bool flag_solves_in_one_step(flag_call *call, const flag_system *M, bool checks, FLAG_Obj B,
                             FLAG_Obj X);

/* A := the inverse of the matrix whose LU factors it holds, with TRANSPOSED_LU. With NO_FACTORS it
   holds the matrix itself, and p gets the pivots. */
bool flag_inverts_in_one_step(flag_call *call, flag_factors factors, FLAG_Obj A, FLAG_Obj p);

/* The same for the lower triangle of L, which is a triangle, a Cholesky factor, or with NO_FACTORS
   that of a positive definite matrix. A loop that the tuning table names goes first. */
bool flag_inverts_lower_in_one_step(flag_call *call, flag_factors factors, FLAG_Obj L);

#endif
