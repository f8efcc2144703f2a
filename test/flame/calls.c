/* The calls that no variant here makes. Each leaves its mark on the result, so one that means
   something else in FLAG shows. A is positive definite, and B and C are any matrices. */
#include "routines.h"

#define LOWER FLA_LOWER_TRIANGULAR
#define UPPER FLA_UPPER_TRIANGULAR

static FLA_Obj block( FLA_Obj A, dim_t i, dim_t j, dim_t m, dim_t n )
{
  FLA_Obj TL, TR, BL, BR, rest;
  FLA_Part_2x2( A,    &TL, &TR, &BL, &rest, i, j, FLA_TL );
  FLA_Part_2x2( rest, &TL, &TR, &BL, &BR,   m, n, FLA_TL );
  return TL;
}

static FLA_Obj element( FLA_Obj A, dim_t i, dim_t j )
{
  return block( A, i, j, 1, 1 );
}

static FLA_Obj column( FLA_Obj A, dim_t j )
{
  return block( A, 0, j, FLA_Obj_length( A ), 1 );
}

static FLA_Obj row( FLA_Obj A, dim_t i )
{
  return block( A, i, 0, 1, FLA_Obj_width( A ) );
}

/* to := the real scalar `norm` */
static void record( FLA_Obj norm, FLA_Obj to )
{
  double value;
  FLA_Obj constant;
  FLA_Obj_extract_real_scalar( norm, &value );
  FLA_Obj_create_constant( value, &constant );
  FLA_Copy( constant, to );
  FLA_Obj_free( &constant );
}

void Call_level1( FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  FLA_Obj alpha, norm, index, x = column( A, 1 ), y = row( A, 2 );
  int largest = 0;

  FLA_Obj_create_complex_constant( 0.5, FLA_Obj_is_complex( A ) ? -1.5 : 0.0, &alpha );
  FLA_Axpy( alpha, B, C );
  FLA_Axpyt( FLA_CONJ_TRANSPOSE, FLA_MINUS_TWO, B, C );
  FLA_Scalc( FLA_CONJUGATE, element( A, 1, 0 ), column( C, 1 ) );
  FLA_Inv_scalc( FLA_CONJUGATE, alpha, column( C, 2 ) );
  FLA_Swap( column( B, 3 ), column( C, 3 ) );
  FLA_Copyt( FLA_CONJ_NO_TRANSPOSE, column( B, 4 ), column( C, 4 ) );
  FLA_Copyr( UPPER, A, B );
  FLA_Copy( y, column( C, 5 ) );

  FLA_Scal_elemwise( FLA_CONJ_TRANSPOSE, B, C );
  FLA_Inv_scal_elemwise( FLA_NO_TRANSPOSE, element( A, 3, 3 ), element( C, 2, 1 ) );
  FLA_Apply_diag_matrix( FLA_RIGHT, FLA_CONJUGATE, column( B, 2 ), C );
  FLA_Set_diagonal_vector( B, column( C, 0 ) );
  FLA_Set_diagonal_matrix( column( C, 1 ), B );
  FLA_Scale_diag( FLA_NO_CONJUGATE, FLA_TWO, B );
  FLA_Set_offdiag( 2, FLA_THREE, B );
  FLA_Set_diag( FLA_MINUS_ONE, block( C, 1, 2, 2, 2 ) );

  FLA_Dot( x, y, element( B, 1, 0 ) );
  FLA_Dotc( FLA_CONJUGATE, x, y, element( B, 2, 0 ) );
  FLA_Dots( alpha, x, y, FLA_THREE, element( B, 3, 0 ) );

  FLA_Obj_create( FLA_Obj_datatype_proj_to_real( A ), 1, 1, 0, 0, &norm );
  FLA_Asum( x, norm );
  record( norm, element( B, 4, 0 ) );
  FLA_Nrm2( y, norm );
  record( norm, element( B, 5, 0 ) );

  FLA_Obj_create_without_buffer( FLA_INT, 1, 1, &index );
  FLA_Obj_attach_buffer( &largest, 1, 1, &index );
  FLA_Amax( y, index );
  FLA_Set( FLA_MINUS_THREE, element( C, *FLA_INT_PTR( index ), 0 ) );

  FLA_Obj_free_without_buffer( &index );
  FLA_Obj_free( &norm );
  FLA_Obj_free( &alpha );
}

void Call_level2( FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  FLA_Obj alpha = element( A, 1, 0 ), x = column( B, 0 ), y = column( B, 1 );

  FLA_Gemv( FLA_CONJ_TRANSPOSE, alpha, C, x, FLA_TWO, column( B, 2 ) );
  FLA_Symv( LOWER, alpha, C, x, FLA_ONE, column( B, 3 ) );
  FLA_Hemv( UPPER, alpha, A, y, FLA_MINUS_ONE_HALF, column( B, 4 ) );
  FLA_Trsv( UPPER, FLA_TRANSPOSE, FLA_NONUNIT_DIAG, A, column( B, 5 ) );

  FLA_Ger( alpha, x, y, C );
  FLA_Gerc( FLA_CONJUGATE, FLA_NO_CONJUGATE, alpha, x, y, C );
  FLA_Syr( LOWER, alpha, x, C );
  FLA_Syr2( UPPER, alpha, x, y, C );
  FLA_Her( LOWER, FLA_TWO, x, A );
  FLA_Herc( UPPER, FLA_CONJUGATE, FLA_MINUS_ONE, y, A );
  FLA_Her2( LOWER, element( C, 0, 1 ), x, y, A );
}

void Call_level3( FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  FLA_Obj alpha = element( B, 1, 0 );

  FLA_Symm( FLA_LEFT, UPPER, alpha, A, B, FLA_TWO, C );
  FLA_Hemm( FLA_RIGHT, LOWER, alpha, A, B, FLA_ONE_HALF, C );
  FLA_Syrk( LOWER, FLA_TRANSPOSE, alpha, B, FLA_ONE, C );
  FLA_Syr2k( UPPER, FLA_NO_TRANSPOSE, alpha, A, B, FLA_ONE, C );
  FLA_Her2k( LOWER, FLA_CONJ_TRANSPOSE, alpha, B, C, FLA_ONE, A );
}

void Call_extra_blas( FLA_Obj A, FLA_Obj B, FLA_Obj C, int *answers )
{
  FLA_Obj alpha = element( A, 1, 0 ), beta = element( A, 2, 1 ), x = column( A, 3 ), y = row( A, 4 );
  FLA_Obj norm;

  FLA_Trmmsx( FLA_RIGHT, LOWER, FLA_CONJ_TRANSPOSE, FLA_UNIT_DIAG, alpha, A, B, FLA_TWO, C );
  FLA_Trsmsx( FLA_LEFT, UPPER, FLA_TRANSPOSE, FLA_NONUNIT_DIAG, alpha, A, C, FLA_MINUS_ONE, B );
  FLA_Axpys( alpha, beta, B, FLA_ONE_HALF, C );
  unsigned level = FLA_Check_error_level_set( FLA_NO_ERROR_CHECKING );
  FLA_Axpyrt( LOWER, FLA_CONJ_TRANSPOSE, alpha, B, C ); /* libflame's check refuses every uplo */
  FLA_Check_error_level_set( level );
  FLA_Copyrt( UPPER, FLA_TRANSPOSE, block( C, 0, 0, 3, 3 ), block( B, 1, 2, 3, 3 ) );
  FLA_Swapt( FLA_CONJ_TRANSPOSE, block( B, 3, 0, 2, 3 ), block( C, 1, 1, 3, 2 ) );
  FLA_Setr( UPPER, beta, block( C, 3, 3, 3, 3 ) );

  FLA_Trmvsx( UPPER, FLA_CONJ_TRANSPOSE, FLA_UNIT_DIAG, alpha, A, x, FLA_TWO, column( B, 6 ) );
  FLA_Trsvsx( LOWER, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, alpha, A, x, beta, column( B, 7 ) );
  FLA_Hemvc( LOWER, FLA_CONJUGATE, alpha, A, column( C, 0 ), FLA_ONE, column( B, 8 ) );
  FLA_Dot2s( alpha, x, y, FLA_TWO, element( C, 6, 0 ) );
  FLA_Dot2cs( FLA_CONJUGATE, alpha, x, y, beta, element( C, 7, 0 ) );
  FLA_Mult_add( alpha, beta, element( C, 8, 0 ) );
  FLA_Mult_add( alpha, FLA_TWO, element( C, 8, 1 ) );
  FLA_Mult_add( FLA_THREE, FLA_TWO, element( C, 8, 2 ) );
  FLA_Her2c( UPPER, FLA_CONJUGATE, element( C, 0, 1 ), column( B, 0 ), column( B, 1 ), A );

  FLA_Obj_create( FLA_Obj_datatype_proj_to_real( A ), 1, 1, 0, 0, &norm );
  for ( int k = 0; k < 3; k++ ) {
    FLA_Set( k == 0 ? FLA_ZERO : k == 1 ? FLA_ONE : FLA_TWO, norm );
    *answers++ = FLA_Obj_lt( norm, FLA_ONE );
    *answers++ = FLA_Obj_le( norm, FLA_ONE );
    *answers++ = FLA_Obj_gt( norm, FLA_ONE );
    *answers++ = FLA_Obj_ge( norm, FLA_ONE );
  }
  FLA_Obj_free( &norm );
}

void Call_utilities( FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  FLA_Obj norm, D;

  FLA_Obj_create( FLA_Obj_datatype_proj_to_real( A ), 1, 1, 1, 1, &norm );
  if ( FLA_Obj_is_real( B ) ) { /* libflame adds up |re| + |im|, and FLAG the moduli */
    FLA_Norm1( B, norm );
    record( norm, element( A, 0, 0 ) );
    FLA_Norm_inf( B, norm );
    record( norm, element( A, 1, 0 ) );
  }
  FLA_Norm_frob( B, norm );
  record( norm, element( A, 2, 0 ) );
  FLA_Max_abs_value( B, norm );
  record( norm, element( A, 3, 0 ) );
  FLA_Absolute_square( element( A, 4, 0 ) );
  FLA_Invert( FLA_CONJUGATE, element( A, 5, 0 ) );
  FLA_Set_to_identity( block( A, 0, 1, 3, 4 ) );
  FLA_Conjugate( row( A, 4 ) );

  FLA_Obj_create_copy_of( FLA_CONJ_TRANSPOSE, C, &D );
  FLA_Triangularize( UPPER, FLA_UNIT_DIAG, D );
  FLA_Shift_diag( FLA_CONJUGATE, element( B, 0, 1 ), D );
  FLA_Transpose( D );
  FLA_Symmetrize( LOWER, B );
  FLA_Hermitianize( UPPER, C );
  FLA_Axpy( FLA_ONE, D, C );
  FLA_Obj_free( &D );
  FLA_Obj_free( &norm );
}

void Call_inverses( FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  FLA_Obj F;

  FLA_Obj_create_conf_to( FLA_NO_TRANSPOSE, A, &F );
  FLA_Copy( A, F );
  FLA_Chol( UPPER, F );
  FLA_Chol_solve( UPPER, F, B, C );
  FLA_Copy( F, B );
  FLA_Trinv( UPPER, FLA_NONUNIT_DIAG, B );
  FLA_Ttmm_unb_external( UPPER, B );
  FLA_Trinv_unb_external( LOWER, FLA_UNIT_DIAG, C );
  FLA_SPDinv( LOWER, A );
  FLA_Ttmm( LOWER, A );
  FLA_Obj_free( &F );
}

static int *ask_type( FLA_Obj X, int *next )
{
  *next++ = FLA_Obj_datatype( X ) - FLA_FLOAT;
  *next++ = FLA_Obj_is_int( X );
  *next++ = FLA_Obj_is_constant( X );
  *next++ = FLA_Obj_is_floating_point( X );
  *next++ = FLA_Obj_is_real( X );
  *next++ = FLA_Obj_is_complex( X );
  *next++ = FLA_Obj_is_single_precision( X );
  *next++ = FLA_Obj_is_double_precision( X );
  return next;
}

static int *ask_shape( FLA_Obj X, FLA_Obj Y, int *next )
{
  *next++ = FLA_Obj_max_dim( X );
  *next++ = FLA_Obj_row_offset( X );
  *next++ = FLA_Obj_col_offset( X );
  *next++ = FLA_Obj_is_scalar( X );
  *next++ = FLA_Obj_is_vector( X );
  *next++ = FLA_Obj_is_vector( X ) ? FLA_Obj_vector_dim( X ) : 0;
  *next++ = FLA_Obj_is_conformal_to( FLA_NO_TRANSPOSE, X, Y );
  *next++ = FLA_Obj_is_conformal_to( FLA_TRANSPOSE, X, Y );
  return next;
}

void Call_queries( FLA_Obj A, int *answers )
{
  double buffer[] = { 1, 2, 3, 4, 5, 6 };
  FLA_Obj H, merged;
  int *next = ask_type( FLA_ONE, ask_type( A, answers ) );

  next = ask_shape( row( A, 2 ), column( A, 0 ), next );
  next = ask_shape( element( A, 3, 4 ), A, next );
  FLA_Merge_1x2( column( A, 1 ), column( A, 2 ), &merged );
  next = ask_shape( merged, merged, next );
  *next++ = FLA_Obj_datatype_proj_to_complex( A ) - FLA_FLOAT;
  *next++ = FLA_Obj_elem_size( A );
  *next++ = FLA_Obj_equals( A, A );
  *next++ = FLA_Obj_equals( column( A, 0 ), column( A, 1 ) );
  if ( FLA_Obj_is_real( A ) ) /* libflame takes the larger of the two parts */
    *next++ = 1000 * FLA_Max_elemwise_diff( column( A, 0 ), column( A, 1 ) );

  /* By default a buffer holds columns without gaps. */
  for ( dim_t by_rows = 0; by_rows <= 1; by_rows++ ) {
    FLA_Obj_create_without_buffer( FLA_DOUBLE, 2, 3, &H );
    FLA_Obj_attach_buffer( buffer, 3 * by_rows, by_rows, &H );
    *next++ = FLA_Obj_row_stride( H );
    *next++ = FLA_Obj_col_stride( H );
    *next++ = FLA_Obj_is_col_major( H );
    *next++ = FLA_Obj_is_row_major( H );
    *next++ = FLA_Obj_vector_inc( row( H, 1 ) );
    *next++ = *FLA_DOUBLE_PTR( element( H, 1, 1 ) );
    *next++ = FLA_Obj_equals( element( H, 0, 1 ), FLA_TWO );
    FLA_Obj_free_without_buffer( &H );
  }
}
