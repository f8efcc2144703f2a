/* The block diagonal D of an LDL' factorization, for a system that has one. */
#ifndef FLAG_ALGORITHMS_BLOCKS_H
#define FLAG_ALGORITHMS_BLOCKS_H

#include "backend/ldl_blocks.h"
#include "system.h"

/* Checks `uplo`, `conj`, the factors A and e, and gives their system without its exchanges. */
flag_system flag_ldl_system(flag_call *call, FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A,
                            FLAG_Obj e);

/* Checks the rest of a system with exchanges, whose F is f, for solutions X. */
void flag_check_ldl_system(flag_call *call, const flag_system *M, flag_view f, FLAG_Obj X);

/* Factors F. A numerical failure stays with the scope, since it leaves factors to examine, and any
   other fails the call. */
void flag_factor_by_ldl(flag_call *call, const flag_system *M);

/* X := inv(D) X, or inv(D^H) X */
void flag_solve_with_blocks(flag_call *call, const flag_system *M, bool adjoint, FLAG_Obj X);

/* Workspace with the column of BLOCKS_PIVOTS. It is a batch just if F is. */
FLAG_Obj flag_pivots_of_blocks(flag_call *call, const flag_system *M);

/* `counts` := the inertia, from that column. */
void flag_count_signs(flag_call *call, flag_view pivots, flag_view counts);

#endif
