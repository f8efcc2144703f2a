/* Products that partition by rows and by columns. */
#include "routines.h"

/* C := C + A B, by panels of A from the right and of B from the bottom. Each type has a block size
   of its own. */
FLA_Error Gemm_by_panels( FLA_Obj A, FLA_Obj B, FLA_Obj C, int nb_alg )
{
  FLA_Obj AL, AR,    A0, A1, A2;
  FLA_Obj BT,        B0,
          BB,        B1,
                     B2;
  fla_blocksize_t sizes;

  FLA_Blocksize_set( &sizes, nb_alg, nb_alg + 1, nb_alg + 2, nb_alg + 3 );
  FLA_Part_1x2( A, &AL, &AR, 0, FLA_RIGHT );
  FLA_Part_2x1( B, &BT,
                   &BB, 0, FLA_BOTTOM );

  while ( FLA_Obj_width( AR ) < FLA_Obj_width( A ) ) {
    dim_t b = FLA_Determine_blocksize( AL, FLA_LEFT, &sizes );

    FLA_Repart_1x2_to_1x3( AL, /**/ AR,    &A0, &A1, /**/ &A2, b, FLA_LEFT );
    FLA_Repart_2x1_to_3x1( BT,    &B0,
                                  &B1,
                           BB,    &B2, FLA_Determine_blocksize( BT, FLA_TOP, &sizes ), FLA_TOP );

    FLA_Gemm( FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, A1, B1, FLA_ONE, C );

    FLA_Cont_with_1x3_to_1x2( &AL, /**/ &AR,    A0, /**/ A1, A2, FLA_RIGHT );
    FLA_Cont_with_3x1_to_2x1( &BT,    B0,
                                      B1,
                              &BB,    B2, FLA_BOTTOM );
  }
  return FLA_SUCCESS;
}

/* The lower triangle of C := C / 2 + A A^H, by rows of A. */
FLA_Error Herk_by_rows( FLA_Obj A, FLA_Obj C, int nb_alg )
{
  FLA_Obj AT, AB,    A0, A1, A2;
  FLA_Obj CTL, CTR, CBL, CBR,    C10, C11, C20, C21;

  FLA_Scalr( FLA_LOWER_TRIANGULAR, FLA_ONE_HALF, C );
  FLA_Part_2x1( A, &AT,
                   &AB, 0, FLA_TOP );

  while ( !FLA_Obj_has_zero_dim( AB ) ) {
    dim_t done = FLA_Obj_length( AT ), b = min( FLA_Obj_length( AB ), ( dim_t ) nb_alg );

    FLA_Repart_2x1_to_3x1( AT,    &A0,
                                  &A1,
                           AB,    &A2, b, FLA_BOTTOM );
    FLA_Part_2x2( C, &CTL, &CTR,
                     &CBL, &CBR, done, done + b, FLA_TL );
    FLA_Part_2x2( CBL, &C10, &C11,
                       &C20, &C21, b, done, FLA_TL );

    FLA_Gemm_external( FLA_NO_TRANSPOSE, FLA_CONJ_TRANSPOSE, FLA_ONE, A1, A0, FLA_ONE, C10 );
    FLA_Herk( FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_ONE, A1, FLA_ONE, C11 );

    FLA_Merge_2x1( A0, A1, &AT );
    AB = A2;
  }
  return FLA_SUCCESS;
}
