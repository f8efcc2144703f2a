/* LU and its pivots, written as users of libflame write them. */
#include "routines.h"

/* Right-looking, and goes on after a zero pivot. */
static FLA_Error LU_piv_blk( FLA_Obj A, FLA_Obj p, int nb_alg )
{
  FLA_Obj ATL, ATR,    AB1, AB2,    A12,    p1,
          ABL, ABR,    A11, A21,    A22,    p2 = p;
  FLA_Error r_val = FLA_SUCCESS;

  for ( dim_t k = 0; k < FLA_Obj_min_dim( A ); k += nb_alg ) {
    dim_t b = min( FLA_Obj_min_dim( A ) - k, ( dim_t ) nb_alg );

    FLA_Part_2x2( A, &ATL, &ATR, &ABL, &ABR, k, k, FLA_TL );
    FLA_Part_2x2( ABR, &A11, &A12, &A21, &A22, b, b, FLA_TL );
    FLA_Part_1x2( ABR, &AB1, &AB2, b, FLA_LEFT );
    FLA_Part_2x1( p2, &p1, &p2, b, FLA_TOP );

    FLA_Error r_val_sub = FLA_LU_piv_unb_external( AB1, p1 );
    if ( r_val == FLA_SUCCESS && r_val_sub >= 0 )
      r_val = k + r_val_sub;

    FLA_Apply_pivots( FLA_LEFT, FLA_NO_TRANSPOSE, p1, ABL );
    FLA_Apply_pivots( FLA_LEFT, FLA_NO_TRANSPOSE, p1, AB2 );
    FLA_Trsm( FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, A11, A12 );
    FLA_Gemm( FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, A12, FLA_ONE, A22 );
  }
  return r_val;
}

static FLA_Obj create_pivots( FLA_Obj A )
{
  FLA_Obj p;

  FLA_Obj_create( FLA_INT, FLA_Obj_min_dim( A ), 1, 0, 0, &p );
  return p;
}

static int *ask_pivots( FLA_Obj p, int *next )
{
  FLA_Obj q;

  FLA_Obj_create_without_buffer( FLA_INT, FLA_Obj_length( p ), 1, &q );
  FLA_Obj_attach_buffer( next, 1, FLA_Obj_length( p ), &q );
  FLA_Copy( p, q );
  FLA_Obj_free_without_buffer( &q );
  return next + FLA_Obj_length( p );
}

/* An nb_alg of 0 calls the library. */
FLA_Error LU_piv( FLA_Obj A, int nb_alg, int *answers )
{
  FLA_Obj p = create_pivots( A );
  const FLA_Error r_val = nb_alg ? LU_piv_blk( A, p, nb_alg ) : FLA_LU_piv( A, p );

  answers = ask_pivots( p, answers );
  FLA_Shift_pivots_to( FLA_LAPACK_PIVOTS, p );
  answers = ask_pivots( p, answers );
  FLA_Shift_pivots_to( FLA_NATIVE_PIVOTS, p );
  answers = ask_pivots( p, answers );
  *answers = FLA_LU_find_zero_on_diagonal( A );
  FLA_Obj_free( &p );
  return r_val;
}

/* `form` is 0 to 3: left and right, each without and with a transpose. */
void Call_Apply_pivots( FLA_Obj A, FLA_Obj B, int form )
{
  FLA_Obj p = create_pivots( A );

  FLA_LU_piv( A, p );
  FLA_Apply_pivots( form / 2 ? FLA_RIGHT : FLA_LEFT, form % 2 ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE,
                    p, B );
  FLA_Obj_free( &p );
}

/* A must need no pivoting. It is shuffled for the calls that pivot. */
void Call_LU_solves( FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  FLA_Obj F, p = create_pivots( A );

  FLA_Obj_create_copy_of( FLA_NO_TRANSPOSE, C, &F );
  FLA_LU_piv( F, p );
  FLA_Copy( A, F );
  FLA_Apply_pivots( FLA_LEFT, FLA_NO_TRANSPOSE, p, F );
  FLA_LU_piv( F, p );
  FLA_LU_piv_solve( F, p, B, C );
  FLA_LU_nopiv( A );
  FLA_LU_nopiv_solve( A, C, B );
  FLA_Obj_free( &F );
  FLA_Obj_free( &p );
}
