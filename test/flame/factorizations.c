/* Cholesky and the triangular inverse, written as users of libflame write them. */
#include "routines.h"

FLA_Error Chol_unb( FLA_Obj A )
{
  FLA_Obj ATL, ATR,    A00,  a01,     A02,
          ABL, ABR,    a10t, alpha11, a12t,
                       A20,  a21,     A22;

  FLA_Part_2x2( A, &ATL, &ATR,
                   &ABL, &ABR, 0, 0, FLA_TL );

  while ( FLA_Obj_length( ATL ) < FLA_Obj_length( A ) ) {
    FLA_Repart_2x2_to_3x3( ATL, /**/ ATR,    &A00,  /**/ &a01,     &A02,
                        /* *********** */ /* *************************** */
                                             &a10t, /**/ &alpha11, &a12t,
                           ABL, /**/ ABR,    &A20,  /**/ &a21,     &A22, 1, 1, FLA_BR );

    FLA_Dotcs_external( FLA_CONJUGATE, FLA_MINUS_ONE, a10t, a10t, FLA_ONE, alpha11 );
    FLA_Gemvc_external( FLA_NO_TRANSPOSE, FLA_CONJUGATE, FLA_MINUS_ONE, A20, a10t, FLA_ONE, a21 );
    if ( FLA_Sqrt( alpha11 ) == FLA_FAILURE )
      return FLA_Obj_length( A00 );
    FLA_Inv_scal_external( alpha11, a21 );

    FLA_Cont_with_3x3_to_2x2( &ATL, &ATR,    A00,  a01,     A02,
                                             a10t, alpha11, a12t,
                              &ABL, &ABR,    A20,  a21,     A22, FLA_TL );
  }
  return FLA_SUCCESS;
}

/* Right-looking. The diagonal block goes to the library for the upper triangle. */
static FLA_Error Chol_blk( FLA_Uplo uplo, FLA_Obj A, int nb_alg )
{
  FLA_Obj ATL, ATR,    A00, A01, A02,
          ABL, ABR,    A10, A11, A12,
                       A20, A21, A22;

  FLA_Part_2x2( A, &ATL, &ATR,
                   &ABL, &ABR, 0, 0, FLA_TL );

  while ( FLA_Obj_min_dim( ABR ) > 0 ) {
    dim_t b = min( FLA_Obj_length( ABR ), ( dim_t ) nb_alg );

    FLA_Repart_2x2_to_3x3( ATL, ATR,    &A00, &A01, &A02,
                                        &A10, &A11, &A12,
                           ABL, ABR,    &A20, &A21, &A22, b, b, FLA_BR );

    int r_val = uplo == FLA_LOWER_TRIANGULAR ? Chol_unb( A11 ) : FLA_Chol_unb_external( uplo, A11 );
    if ( r_val != FLA_SUCCESS )
      return FLA_Obj_length( A00 ) + r_val;

    if ( uplo == FLA_LOWER_TRIANGULAR ) {
      FLA_Trsm( FLA_RIGHT, uplo, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, A11, A21 );
      FLA_Herk( uplo, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, FLA_ONE, A22 );
    } else {
      FLA_Trsm_external( FLA_LEFT, uplo, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, A11, A12 );
      FLA_Herk_external( uplo, FLA_CONJ_TRANSPOSE, FLA_MINUS_ONE, A12, FLA_ONE, A22 );
    }

    FLA_Cont_with_3x3_to_2x2( &ATL, &ATR,    A00, A01, A02,
                                             A10, A11, A12,
                              &ABL, &ABR,    A20, A21, A22, FLA_TL );
  }
  return FLA_SUCCESS;
}

FLA_Error Chol_lower_blk( FLA_Obj A, int nb_alg )
{
  return Chol_blk( FLA_LOWER_TRIANGULAR, A, nb_alg );
}

FLA_Error Chol_upper_blk( FLA_Obj A, int nb_alg )
{
  return Chol_blk( FLA_UPPER_TRIANGULAR, A, nb_alg );
}

/* The inverse of the lower triangle, from the bottom right. An nb_alg of 0 takes single elements
   and inverts them here. */
FLA_Error Trinv_backward_blk( FLA_Obj A, int nb_alg )
{
  FLA_Obj ATL, ATR,    A00, A01, A02,
          ABL, ABR,    A10, A11, A12,
                       A20, A21, A22;
  dim_t nb = max( nb_alg, 1 );
  fla_blocksize_t *sizes = FLA_Blocksize_create( nb, nb, nb, nb );

  FLA_Part_2x2( A, &ATL, &ATR,
                   &ABL, &ABR, 0, 0, FLA_BR );

  while ( FLA_Obj_width( ABR ) < FLA_Obj_width( A ) ) {
    dim_t b = FLA_Determine_blocksize( ATL, FLA_TL, sizes );

    FLA_Repart_2x2_to_3x3( ATL, ATR,    &A00, &A01, &A02,
                                        &A10, &A11, &A12,
                           ABL, ABR,    &A20, &A21, &A22, b, b, FLA_TL );

    if ( nb_alg == 0 ) {
      FLA_Invert( FLA_NO_CONJUGATE, A11 );
      FLA_Trmv( FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, A22, A21 );
      FLA_Scal( A11, A21 );
      FLA_Negate( A21 );
    } else {
      FLA_Trinv_unb_external( FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A11 );
      FLA_Trmm( FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG,
                FLA_MINUS_ONE, A22, A21 );
      FLA_Trmm( FLA_RIGHT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG,
                FLA_ONE, A11, A21 );
    }

    FLA_Cont_with_3x3_to_2x2( &ATL, &ATR,    A00, A01, A02,
                                             A10, A11, A12,
                              &ABL, &ABR,    A20, A21, A22, FLA_BR );
  }
  FLA_Blocksize_free( sizes );
  return FLA_SUCCESS;
}

FLA_Error Trinv_unb( FLA_Obj A )
{
  return Trinv_backward_blk( A, 0 );
}
