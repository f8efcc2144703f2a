/* Moves a job's matrices into objects, runs its routine, and moves them back. */
#include "job.h"
#include "routines.h"

static int run( flame_job *job, FLA_Obj A, FLA_Obj B, FLA_Obj C )
{
  const char *name = job->routine;
  int *code = &job->code, nb = job->nb;

  *code = FLA_SUCCESS;
  if      ( !strcmp( name, "Chol_unb" ) )           *code = Chol_unb( A );
  else if ( !strcmp( name, "Chol_lower_blk" ) )     *code = Chol_lower_blk( A, nb );
  else if ( !strcmp( name, "Chol_upper_blk" ) )     *code = Chol_upper_blk( A, nb );
  else if ( !strcmp( name, "Chol_by_tree" ) )       *code = Chol_by_tree( A, nb, job->answers );
  else if ( !strcmp( name, "FLA_Chol" ) )           *code = FLA_Chol( FLA_LOWER_TRIANGULAR, A );
  else if ( !strcmp( name, "Trinv_unb" ) )          *code = Trinv_unb( A );
  else if ( !strcmp( name, "Trinv_backward_blk" ) ) *code = Trinv_backward_blk( A, nb );
  else if ( !strcmp( name, "Gemm_by_panels" ) )     *code = Gemm_by_panels( A, B, C, nb );
  else if ( !strcmp( name, "Herk_by_rows" ) )       *code = Herk_by_rows( B, A, nb );
  else if ( !strcmp( name, "LU_piv" ) )             *code = LU_piv( A, nb, job->answers );
  else if ( !strcmp( name, "Apply_pivots" ) )       Call_Apply_pivots( A, B, nb );
  else if ( !strcmp( name, "LU_solves" ) )          Call_LU_solves( A, B, C );
  else if ( !strcmp( name, "level1" ) )             Call_level1( A, B, C );
  else if ( !strcmp( name, "level2" ) )             Call_level2( A, B, C );
  else if ( !strcmp( name, "level3" ) )             Call_level3( A, B, C );
  else if ( !strcmp( name, "extra_blas" ) )         Call_extra_blas( A, B, C, job->answers );
  else if ( !strcmp( name, "equations" ) )          Call_equations( A, B, C, nb );
  else if ( !strcmp( name, "utilities" ) )          Call_utilities( A, B, C );
  else if ( !strcmp( name, "inverses" ) )           Call_inverses( A, B, C );
  else if ( !strcmp( name, "queries" ) )            Call_queries( A, job->answers );
  else return FALSE;
  return TRUE;
}

int run_flame_job( flame_job *job )
{
  static const FLA_Datatype types[] = { FLA_FLOAT, FLA_DOUBLE, FLA_COMPLEX, FLA_DOUBLE_COMPLEX };
  const dim_t n = job->n;
  FLA_Obj M[JOB_MATRICES];
  FLA_Error started;

  FLA_Init_safe( &started );
  for ( int k = 0; k < JOB_MATRICES; k++ ) {
    FLA_Obj_create( types[job->type], n, n, 0, 0, &M[k] );
    FLA_Copy_buffer_to_object( FLA_NO_TRANSPOSE, n, n, job->matrices[k], 1, n, 0, 0, M[k] );
  }
  const int known = run( job, M[0], M[1], M[2] );
  for ( int k = 0; k < JOB_MATRICES; k++ ) {
    FLA_Copy_object_to_buffer( FLA_NO_TRANSPOSE, 0, 0, M[k], n, n, job->matrices[k], 1, n );
    FLA_Obj_free( &M[k] );
  }
  FLA_Finalize_safe( started );
  return known;
}
