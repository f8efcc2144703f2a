/* The FLAME/C routines that a job can name. */
#ifndef TEST_FLAME_ROUTINES_H
#define TEST_FLAME_ROUTINES_H

#include "FLAME.h"

/* Debian builds libflame without the calls that go to LAPACK. Its own stand in for them. */
#if !defined(FLAG_FLAME_H) && !defined(FLA_ENABLE_EXTERNAL_LAPACK_INTERFACES)
#define FLA_Chol_unb_external  FLA_Chol
#define FLA_Trinv_unb_external FLA_Trinv
#define FLA_Ttmm_unb_external  FLA_Ttmm
#define FLA_LU_piv_unb_external FLA_LU_piv
#endif

/* Variants, in factorizations.c and products.c */
FLA_Error Chol_unb( FLA_Obj A );
FLA_Error Chol_lower_blk( FLA_Obj A, int nb_alg );
FLA_Error Chol_upper_blk( FLA_Obj A, int nb_alg );
FLA_Error Trinv_unb( FLA_Obj A );
FLA_Error Trinv_backward_blk( FLA_Obj A, int nb_alg );
FLA_Error Gemm_by_panels( FLA_Obj A, FLA_Obj B, FLA_Obj C, int nb_alg );
FLA_Error Herk_by_rows( FLA_Obj A, FLA_Obj C, int nb_alg );

/* In trees.c */
FLA_Error Chol_by_tree( FLA_Obj A, int nb_alg, int *answers );
void Call_equations( FLA_Obj A, FLA_Obj B, FLA_Obj C, int nb_alg );

/* In lu.c */
FLA_Error LU_piv( FLA_Obj A, int nb_alg, int *answers );
void Call_Apply_pivots( FLA_Obj A, FLA_Obj B, int form );
void Call_LU_solves( FLA_Obj A, FLA_Obj B, FLA_Obj C );

/* The remaining calls, in calls.c. The matrices have an order of 6 at least. */
void Call_level1( FLA_Obj A, FLA_Obj B, FLA_Obj C );
void Call_level2( FLA_Obj A, FLA_Obj B, FLA_Obj C );
void Call_level3( FLA_Obj A, FLA_Obj B, FLA_Obj C );
void Call_extra_blas( FLA_Obj A, FLA_Obj B, FLA_Obj C, int *answers );
void Call_utilities( FLA_Obj A, FLA_Obj B, FLA_Obj C );
void Call_inverses( FLA_Obj A, FLA_Obj B, FLA_Obj C );
void Call_queries( FLA_Obj A, int *answers );

#endif
