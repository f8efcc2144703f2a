/* Variants that take control trees, and the trees for them. A is positive definite. */
#include "routines.h"

/* libflame needs a subtree for each call, where FLAG takes NULL. */
#ifdef FLAG_FLAME_H
#define LEAF( name ) NULL
#else
#define LEAF( name ) name
extern fla_chol_t     *fla_chol_cntl_leaf;
extern fla_eig_gest_t *fla_eig_gest_ix_cntl_leaf;
extern fla_gemm_t     *fla_gemm_cntl_blas;
extern fla_herk_t     *fla_herk_cntl_blas;
extern fla_lyap_t     *fla_lyap_cntl_leaf;
extern fla_sylv_t     *fla_sylv_cntl_leaf;
extern fla_trsm_t     *fla_trsm_cntl_blas;
#endif

/* Bordered Cholesky. It calls itself while the subtree is blocked, and notes each block size. */
static FLA_Error Chol_nested( FLA_Obj A, fla_chol_t *cntl, int depth, int **sizes )
{
  FLA_Obj ATL, ATR,    A00, A01, A02,
          ABL, ABR,    A10, A11, A12,
                       A20, A21, A22;

  FLA_Part_2x2( A, &ATL, &ATR,
                   &ABL, &ABR, 0, 0, FLA_TL );

  while ( FLA_Obj_length( ABR ) > 0 ) {
    dim_t b = FLA_Determine_blocksize( ABR, FLA_BR, FLA_Cntl_blocksize( cntl ) );
    fla_chol_t *inner = FLA_Cntl_sub_chol( cntl );
    *( *sizes )++ = 100 * depth + ( int ) b;

    FLA_Repart_2x2_to_3x3( ATL, ATR,    &A00, &A01, &A02,
                                        &A10, &A11, &A12,
                           ABL, ABR,    &A20, &A21, &A22, b, b, FLA_BR );

    FLA_Trsm_internal( FLA_RIGHT, FLA_LOWER_TRIANGULAR, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG,
                       FLA_ONE, A00, A10, FLA_Cntl_sub_trsm( cntl ) );
    FLA_Herk_internal( FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A10, FLA_ONE, A11,
                       FLA_Cntl_sub_herk( cntl ) );
    FLA_Error code = FLA_Cntl_variant( inner ) == FLA_BLOCKED_VARIANT1
                       ? Chol_nested( A11, inner, depth + 1, sizes )
                       : FLA_Chol_internal( FLA_LOWER_TRIANGULAR, A11, inner );
    if ( code != FLA_SUCCESS )
      return FLA_Obj_length( A00 ) + code;

    FLA_Cont_with_3x3_to_2x2( &ATL, &ATR,    A00, A01, A02,
                                             A10, A11, A12,
                              &ABL, &ABR,    A20, A21, A22, FLA_TL );
  }
  return FLA_SUCCESS;
}

static fla_chol_t *chol_node( fla_blocksize_t *sizes, fla_chol_t *inner )
{
  return FLA_Cntl_chol_obj_create( FLA_FLAT, FLA_BLOCKED_VARIANT1, sizes, inner,
                                   LEAF( fla_herk_cntl_blas ), LEAF( fla_trsm_cntl_blas ), NULL );
}

FLA_Error Chol_by_tree( FLA_Obj A, int nb_alg, int *answers )
{
  fla_blocksize_t *large = FLA_Blocksize_create( nb_alg, nb_alg + 1, nb_alg + 2, nb_alg + 3 );
  fla_blocksize_t *small = FLA_Blocksize_create_copy( large );
  FLA_Blocksize_scale( small, 0.5 );
  fla_chol_t *inner = chol_node( small, LEAF( fla_chol_cntl_leaf ) ), *outer = chol_node( large, inner );

  FLA_Error code = Chol_nested( A, outer, 0, &answers );

  FLA_Cntl_obj_free( outer );
  FLA_Cntl_obj_free( inner );
  FLA_Blocksize_free( small );
  FLA_Blocksize_free( large );
  return code;
}

/* A X + sign X B = C, by panels of columns. */
static void Sylv_by_columns( FLA_Obj sign, FLA_Obj A, FLA_Obj B, FLA_Obj C, FLA_Obj scale,
                             fla_sylv_t *cntl )
{
  FLA_Obj BTL, BTR,    B00, B01, B02,
          BBL, BBR,    B10, B11, B12,
                       B20, B21, B22;
  FLA_Obj CL,  CR,     C0,  C1,  C2;

  FLA_Part_2x2( B, &BTL, &BTR,
                   &BBL, &BBR, 0, 0, FLA_TL );
  FLA_Part_1x2( C, &CL, &CR, 0, FLA_LEFT );

  while ( FLA_Obj_width( CR ) > 0 ) {
    dim_t b = FLA_Determine_blocksize( CR, FLA_RIGHT, FLA_Cntl_blocksize( cntl ) );

    FLA_Repart_2x2_to_3x3( BTL, BTR,    &B00, &B01, &B02,
                                        &B10, &B11, &B12,
                           BBL, BBR,    &B20, &B21, &B22, b, b, FLA_BR );
    FLA_Repart_1x2_to_1x3( CL, CR,      &C0, &C1, &C2, b, FLA_RIGHT );

    FLA_Sylv_internal( FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, sign, A, B11, C1, scale,
                       FLA_Cntl_sub_sylv1( cntl ) );
    FLA_Gemm_internal( FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_NEGATE( sign ), C1, B12, FLA_ONE, C2,
                       FLA_Cntl_sub_gemm1( cntl ) );

    FLA_Cont_with_3x3_to_2x2( &BTL, &BTR,    B00, B01, B02,
                                             B10, B11, B12,
                              &BBL, &BBR,    B20, B21, B22, FLA_TL );
    FLA_Cont_with_1x3_to_1x2( &CL, &CR,      C0, C1, C2, FLA_LEFT );
  }
}

void Call_equations( FLA_Obj A, FLA_Obj B, FLA_Obj C, int nb_alg )
{
  fla_blocksize_t *sizes = FLA_Blocksize_create( nb_alg, nb_alg, nb_alg, nb_alg );
  fla_sylv_t *cntl = FLA_Cntl_sylv_obj_create( FLA_FLAT, FLA_BLOCKED_VARIANT17, sizes,
                                               LEAF( fla_sylv_cntl_leaf ), NULL, NULL,
                                               LEAF( fla_gemm_cntl_blas ), NULL, NULL, NULL, NULL,
                                               NULL, NULL, NULL );
  FLA_Obj scale, L, Y;

  FLA_Obj_create( FLA_Obj_datatype( A ), 1, 1, 0, 0, &scale );
  FLA_Obj_create_copy_of( FLA_NO_TRANSPOSE, A, &L );
  FLA_Obj_create_conf_to( FLA_NO_TRANSPOSE, A, &Y );
  FLA_Set( FLA_ONE, scale );

  FLA_Negate( L );
  Sylv_by_columns( FLA_MINUS_ONE, A, L, C, scale, cntl );
  FLA_Sylv( FLA_CONJ_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, A, A, C, scale );

  FLA_Hermitianize( FLA_UPPER_TRIANGULAR, B );
  FLA_Lyap( FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A, B, scale );
  FLA_Lyap_internal( FLA_CONJ_TRANSPOSE, FLA_ONE, A, B, scale, LEAF( fla_lyap_cntl_leaf ) );
  FLA_Setr( FLA_LOWER_TRIANGULAR, FLA_ZERO, B );

  FLA_Copy( A, L );
  FLA_Chol( FLA_LOWER_TRIANGULAR, L );
  FLA_Eig_gest( FLA_NO_INVERSE, FLA_LOWER_TRIANGULAR, A, L );
  FLA_Eig_gest_internal( FLA_INVERSE, FLA_LOWER_TRIANGULAR, A, Y, L,
                         LEAF( fla_eig_gest_ix_cntl_leaf ) );

  FLA_Obj_free( &Y );
  FLA_Obj_free( &L );
  FLA_Obj_free( &scale );
  FLA_Cntl_obj_free( cntl );
  FLA_Blocksize_free( sizes );
}
