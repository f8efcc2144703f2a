/* FLAME/C that calls the UT transform, the plane rotations, the eigenvalues and the SVD. */
#include "FLAME.h"
#include "ut.h"

typedef struct operands {
  FLA_Obj A, B, C, D;
  dim_t m, n, k, nb;
} operands;

static FLA_Obj Block( FLA_Obj A, dim_t i, dim_t j, dim_t m, dim_t n )
{
  FLA_Obj TL, TR, BL, BR, block;
  FLA_Part_2x2( A, &TL, &TR, &BL, &BR, i, j, FLA_TL );
  FLA_Part_2x2( BR, &block, &TR, &BL, &TL, m, n, FLA_TL );
  return block;
}

/* Clears all of T but the triangles of k reflectors. libflame uses the rest as workspace. */
static void Keep_triangles( FLA_Obj T, dim_t k )
{
  const dim_t nb = FLA_Obj_length( T );
  for ( dim_t j = 0; j < FLA_Obj_width( T ); j++ ) {
    const dim_t kept = j < k ? j % nb + 1 : 0;
    FLA_Set( FLA_ZERO, Block( T, kept, j, nb - kept, 1 ) );
  }
}

/* A column at a time, or a row, with the taus in C and their blocks in D. */
static void By_reflectors( operands o, FLA_Side side )
{
  for ( dim_t j = 0; j < o.k; j++ ) {
    const FLA_Obj alpha11 = Block( o.A, j,     j,     1,           1 ),
                  a12t    = Block( o.A, j,     j + 1, 1,           o.n - j - 1 ),
                  a21     = Block( o.A, j + 1, j,     o.m - j - 1, 1 ),
                  A22     = Block( o.A, j + 1, j + 1, o.m - j - 1, o.n - j - 1 ),
                  tau1    = Block( o.C, j, 0, 1, 1 );
    const FLA_Obj x2 = side == FLA_LEFT ? a21 : a12t;

    if ( o.k > 1 )
      FLA_Househ2s_UT( side, alpha11, x2, Block( o.B, j, 0, 1, 1 ), Block( o.B, j, 1, 1, 1 ),
                       Block( o.C, j, 1, 1, 1 ) );
    FLA_Househ2_UT( side, alpha11, x2, tau1 );
    FLA_Apply_H2_UT( side, tau1, x2, side == FLA_LEFT ? a12t : a21, A22 );
  }
  FLA_Accum_T_UT( FLA_FORWARD, side == FLA_LEFT ? FLA_COLUMNWISE : FLA_ROWWISE, o.A,
                  Block( o.C, 0, 0, o.k, 1 ), Block( o.D, 0, 0, o.nb, o.k ) );
}

static void Columns( operands o ) { By_reflectors( o, FLA_LEFT ); }
static void Rows( operands o )    { By_reflectors( o, FLA_RIGHT ); }

/* Applies the reflectors to B in all ways, and adds the results to it with different weights. */
static void Apply_all_ways( FLA_Store storev, FLA_Obj A, FLA_Obj T, FLA_Obj B )
{
  FLA_Obj W, given, X;
  FLA_Apply_Q_UT_create_workspace( T, B, &W );
  FLA_Obj_create_copy_of( FLA_NO_TRANSPOSE, B, &given );
  FLA_Obj_create_conf_to( FLA_NO_TRANSPOSE, B, &X );
  for ( int way = 0; way < 8; way++ ) {
    FLA_Copy( given, X );
    FLA_Apply_Q_UT( way & 4 ? FLA_RIGHT : FLA_LEFT, way & 1 ? FLA_CONJ_TRANSPOSE : FLA_NO_TRANSPOSE,
                    way & 2 ? FLA_BACKWARD : FLA_FORWARD, storev, A, T, W, X );
    FLA_Scal( FLA_ONE_HALF, B );
    FLA_Axpy( FLA_ONE, X, B );
  }
  FLA_Obj_free( &X );
  FLA_Obj_free( &given );
  FLA_Obj_free( &W );
}

static void QR( operands o )
{
  const FLA_Obj T = Block( o.D, 0, 0, o.nb, o.n ), TL = Block( T, 0, 0, o.nb, o.k );
  FLA_QR_UT( o.A, T );
  Keep_triangles( T, o.k );
  Apply_all_ways( FLA_COLUMNWISE, o.A, TL, Block( o.B, 0, 0, o.m, o.m ) );
  FLA_QR_UT_form_Q( o.A, TL, Block( o.C, 0, 0, o.m, o.m ) );
}

static void LQ( operands o )
{
  const FLA_Obj T = Block( o.D, 0, 0, o.nb, o.m ), TL = Block( T, 0, 0, o.nb, o.k );
  FLA_LQ_UT( o.A, T );
  Keep_triangles( T, o.k );
  Apply_all_ways( FLA_ROWWISE, o.A, TL, Block( o.B, 0, 0, o.n, o.n ) );
  FLA_LQ_UT_form_Q( o.A, TL, Block( o.C, 0, 0, o.n, o.n ) );
}

/* With each library's own block size. */
static void Solve( operands o )
{
  const FLA_Obj B = Block( o.B, 0, 0, o.m, o.k ), X = Block( o.C, 0, 0, o.n, o.k );
  FLA_Obj T;
  if ( o.m >= o.n ) {
    FLA_QR_UT_create_T( o.A, &T );
    FLA_QR_UT( o.A, T );
    FLA_QR_UT_solve( o.A, T, B, X );
    FLA_QR_UT_recover_tau( T, Block( o.D, 0, 0, o.k, 1 ) );
  } else {
    FLA_LQ_UT_create_T( o.A, &T );
    FLA_LQ_UT( o.A, T );
    FLA_LQ_UT_solve( o.A, T, B, X );
    FLA_LQ_UT_recover_tau( T, Block( o.D, 0, 0, o.k, 1 ) );
  }
  FLA_Obj_free( &T );
}

static void Tridiag( operands o )
{
  const FLA_Obj T = Block( o.D, 0, 0, o.nb, o.n );
  FLA_Hermitianize( FLA_LOWER_TRIANGULAR, o.A );
  FLA_Tridiag_UT( FLA_LOWER_TRIANGULAR, o.A, T );
  Keep_triangles( T, o.n - 1 );
  FLA_Tridiag_UT_extract_diagonals( FLA_LOWER_TRIANGULAR, o.A, Block( o.B, 0, 0, o.n, 1 ),
                                    Block( o.B, 0, 1, o.n - 1, 1 ) );
  FLA_Tridiag_UT_form_Q( FLA_LOWER_TRIANGULAR, o.A, T, o.C );
}

static void Hess( operands o )
{
  const FLA_Obj T = Block( o.D, 0, 0, o.nb, o.n );
  FLA_Hess_UT( o.A, T );
  Keep_triangles( T, o.n - 1 );
  FLA_Hess_UT_recover_tau( T, Block( o.B, 0, 0, o.n - 1, 1 ) );
}

static void Bidiag( operands o )
{
  const FLA_Obj TU = Block( o.C, 0, 0, o.nb, o.k ), TV = Block( o.D, 0, 0, o.nb, o.k );
  FLA_Bidiag_UT( o.A, TU, TV );
  Keep_triangles( TU, o.k - ( o.m < o.n ) );
  Keep_triangles( TV, o.k - ( o.m >= o.n ) );
  FLA_Bidiag_UT_extract_diagonals( o.A, Block( o.B, 0, 0, o.k, 1 ), Block( o.B, 0, 1, o.k - 1, 1 ) );
}

static void Bidiag_vectors( operands o )
{
  FLA_Obj TU, TV;
  FLA_Bidiag_UT_create_T( o.A, &TU, &TV );
  FLA_Bidiag_UT( o.A, TU, TV );
  FLA_Bidiag_UT_form_U( o.A, TU, Block( o.B, 0, 0, o.m, o.k ) );
  FLA_Bidiag_UT_form_V( o.A, TV, Block( o.C, 0, 0, o.n, o.k ) );
  FLA_Obj_free( &TU );
  FLA_Obj_free( &TV );
}

static void Rotate( operands o, FLA_Side side, dim_t order )
{
  const FLA_Bool single = FLA_Obj_datatype_proj_to_real( o.A ) == FLA_FLOAT;
  FLA_Obj G;
  FLA_Obj_create( single ? FLA_COMPLEX : FLA_DOUBLE_COMPLEX, order - 1, o.nb, 0, 0, &G );
  for ( dim_t l = 0; l < o.nb; l++ )
    for ( dim_t j = 0; j + 1 < order; j++ ) {
      const double angle = ( double )( 3 * j + 7 * l );
      dcomplex twice = { cos( angle ), sin( angle ) };
      scomplex once = { ( float )twice.real, ( float )twice.imag };
      FLA_Copy_buffer_to_object( FLA_NO_TRANSPOSE, 1, 1, single ? ( void * )&once : &twice,
                                 1, 1, 0, 0, Block( G, j, l, 1, 1 ) );
    }
  FLA_Apply_G( side, FLA_FORWARD, G, o.A );
  FLA_Obj_free( &G );
}

static void Rotations( operands o )
{
  Rotate( o, FLA_LEFT, o.m );
  Rotate( o, FLA_RIGHT, o.n );
}

/* The vectors are not unique, so they are multiplied out again: B := U diag(s)^2 V^H. */
static void Square_values( FLA_Obj U, FLA_Obj s, FLA_Obj V, FLA_Obj B )
{
  FLA_Obj US;
  FLA_Obj_create_copy_of( FLA_NO_TRANSPOSE, U, &US );
  FLA_Apply_diag_matrix( FLA_RIGHT, FLA_NO_CONJUGATE, s, US );
  FLA_Apply_diag_matrix( FLA_RIGHT, FLA_NO_CONJUGATE, s, US );
  FLA_Gemm( FLA_NO_TRANSPOSE, FLA_CONJ_TRANSPOSE, FLA_ONE, US, V, FLA_ZERO, B );
  FLA_Obj_free( &US );
}

static void Hevd( operands o )
{
  FLA_Obj l;
  FLA_Obj_create( FLA_Obj_datatype_proj_to_real( o.A ), o.n, 1, 0, 0, &l );
  FLA_Hermitianize( FLA_LOWER_TRIANGULAR, o.A );
  FLA_Hevd( FLA_EVD_WITH_VECTORS, FLA_LOWER_TRIANGULAR, o.A, l );
  Square_values( o.A, l, o.A, o.B );
  FLA_Set( FLA_ZERO, o.A );
  FLA_Obj_free( &l );
}

static void Svd( operands o )
{
  const FLA_Obj U = Block( o.C, 0, 0, o.m, o.m ), V = Block( o.D, 0, 0, o.n, o.n );
  FLA_Obj s;
  FLA_Obj_create( FLA_Obj_datatype_proj_to_real( o.A ), o.k, 1, 0, 0, &s );
  FLA_Svd( FLA_SVD_VECTORS_MIN_COPY, FLA_SVD_VECTORS_MIN_COPY, o.A, s, U, V );
  Square_values( Block( U, 0, 0, o.m, o.k ), s, Block( V, 0, 0, o.n, o.k ), Block( o.B, 0, 0, o.m, o.n ) );
  FLA_Set( FLA_ZERO, U );
  FLA_Set( FLA_ZERO, V );
  FLA_Set( FLA_ONE, o.A );
  FLA_Apply_diag_matrix( FLA_LEFT, FLA_NO_CONJUGATE, s, Block( o.A, 0, 0, o.k, o.k ) );
  FLA_Obj_free( &s );
}

int run_ut_job( ut_job *job )
{
  static const FLA_Datatype types[] = { FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX, FLA_DOUBLE_COMPLEX };
  static const struct {
    const char *name;
    void ( *run )( operands );
  } routines[] = { { "Columns", Columns }, { "Rows", Rows },       { "QR", QR },     { "LQ", LQ },
                   { "Solve", Solve },     { "Tridiag", Tridiag }, { "Hess", Hess }, { "Bidiag", Bidiag },
                   { "Bidiag_vectors", Bidiag_vectors },           { "Hevd", Hevd }, { "Svd", Svd },
                   { "Rotations", Rotations } };
  const dim_t m = job->m, n = job->n, order = max( m, n );
  FLA_Obj M[UT_MATRICES];
  FLA_Error started;
  int known = FALSE;

  FLA_Init_safe( &started );
  for ( int k = 0; k < UT_MATRICES; k++ ) {
    FLA_Obj_create( types[job->type], order, order, 0, 0, &M[k] );
    FLA_Copy_buffer_to_object( FLA_NO_TRANSPOSE, order, order, job->matrices[k], 1, order, 0, 0, M[k] );
  }
  for ( size_t r = 0; r < sizeof routines / sizeof *routines; r++ )
    if ( !strcmp( job->routine, routines[r].name ) ) {
      routines[r].run( ( operands ){ Block( M[0], 0, 0, m, n ), M[1], M[2], M[3], m, n, min( m, n ), job->nb } );
      known = TRUE;
    }
  for ( int k = 0; k < UT_MATRICES; k++ ) {
    FLA_Copy_object_to_buffer( FLA_NO_TRANSPOSE, 0, 0, M[k], order, order, job->matrices[k], 1, order );
    FLA_Obj_free( &M[k] );
  }
  FLA_Finalize_safe( started );
  return known;
}
