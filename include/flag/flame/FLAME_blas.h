/* The BLAS and the utilities of FLAME/C. They queue their work and do not wait. Include FLAME.h. */
#ifndef FLAG_FLAME_BLAS_H
#define FLAG_FLAME_BLAS_H

#include "FLAME_object.h"

/* ---- Level 1 ---- */

#define FLA_Amax(...) flag_flame_code(FLAG_Amax(__VA_ARGS__))
#define FLA_Asum(...) flag_flame_code(FLAG_Asum(__VA_ARGS__))
#define FLA_Axpy(...) flag_flame_code(FLAG_Axpy(__VA_ARGS__))
#define FLA_Axpyrt(...) flag_flame_code(FLAG_Axpyrt(__VA_ARGS__))
#define FLA_Axpys(...) flag_flame_code(FLAG_Axpys(__VA_ARGS__))
#define FLA_Axpyt(...) flag_flame_code(FLAG_Axpyt(__VA_ARGS__))
#define FLA_Copyr(...) flag_flame_code(FLAG_Copyr(__VA_ARGS__))
#define FLA_Copyrt(...) flag_flame_code(FLAG_Copyrt(__VA_ARGS__))
#define FLA_Copyt(...) flag_flame_code(FLAG_Copyt(__VA_ARGS__))
#define FLA_Dot(...) flag_flame_code(FLAG_Dot(__VA_ARGS__))
#define FLA_Dot2cs(...) flag_flame_code(FLAG_Dot2cs(__VA_ARGS__))
#define FLA_Dot2s(...) flag_flame_code(FLAG_Dot2s(__VA_ARGS__))
#define FLA_Dotc(...) flag_flame_code(FLAG_Dotc(__VA_ARGS__))
#define FLA_Dotcs(...) flag_flame_code(FLAG_Dotcs(__VA_ARGS__))
#define FLA_Dots(...) flag_flame_code(FLAG_Dots(__VA_ARGS__))
#define FLA_Inv_scal(...) flag_flame_code(FLAG_Inv_scal(__VA_ARGS__))
#define FLA_Inv_scalc(...) flag_flame_code(FLAG_Inv_scalc(__VA_ARGS__))
#define FLA_Inv_scal_elemwise(...) flag_flame_code(FLAG_Inv_scal_elemwise(__VA_ARGS__))
#define FLA_Nrm2(...) flag_flame_code(FLAG_Nrm2(__VA_ARGS__))
#define FLA_Scal(...) flag_flame_code(FLAG_Scal(__VA_ARGS__))
#define FLA_Scalc(...) flag_flame_code(FLAG_Scalc(__VA_ARGS__))
#define FLA_Scal_elemwise(...) flag_flame_code(FLAG_Scal_elemwise(__VA_ARGS__))
#define FLA_Swap(...) flag_flame_code(FLAG_Swap(__VA_ARGS__))
#define FLA_Swapt(...) flag_flame_code(FLAG_Swapt(__VA_ARGS__))

/* The source may be a constant, such as FLA_ONE. */
static inline FLA_Error FLA_Copy(FLA_Obj A, FLA_Obj B)
{
    const bool constant = FLAG_Obj_datatype(A) == FLAG_CONSTANT;
    return flag_flame_code(constant ? FLAG_Set(A, B) : FLAG_Copy(A, B));
}

/* Scales a triangle of a square A, as an update of rank 0. */
static inline FLA_Error FLA_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A)
{
    const FLA_Obj no_columns = FLAG_Obj_view(A, 0, 0, FLAG_Obj_length(A), 0);
    return flag_flame_code(
        FLAG_Syrk((FLAG_Uplo)uplo, FLAG_NO_TRANSPOSE, FLAG_ZERO, no_columns, alpha, A));
}

/* ---- Level 2 ---- */

#define FLA_Gemv(...) flag_flame_code(FLAG_Gemv(__VA_ARGS__))
#define FLA_Gemvc(...) flag_flame_code(FLAG_Gemvc(__VA_ARGS__))
#define FLA_Ger(...) flag_flame_code(FLAG_Ger(__VA_ARGS__))
#define FLA_Gerc(...) flag_flame_code(FLAG_Gerc(__VA_ARGS__))
#define FLA_Hemv(...) flag_flame_code(FLAG_Hemv(__VA_ARGS__))
#define FLA_Hemvc(...) flag_flame_code(FLAG_Hemvc(__VA_ARGS__))
#define FLA_Her(...) flag_flame_code(FLAG_Her(__VA_ARGS__))
#define FLA_Herc(...) flag_flame_code(FLAG_Herc(__VA_ARGS__))
#define FLA_Her2(...) flag_flame_code(FLAG_Her2(__VA_ARGS__))
#define FLA_Her2c(...) flag_flame_code(FLAG_Her2c(__VA_ARGS__))
#define FLA_Symv(...) flag_flame_code(FLAG_Symv(__VA_ARGS__))
#define FLA_Syr(...) flag_flame_code(FLAG_Syr(__VA_ARGS__))
#define FLA_Syr2(...) flag_flame_code(FLAG_Syr2(__VA_ARGS__))
#define FLA_Trmv(...) flag_flame_code(FLAG_Trmv(__VA_ARGS__))
#define FLA_Trmvsx(...) flag_flame_code(FLAG_Trmvsx(__VA_ARGS__))
#define FLA_Trsv(...) flag_flame_code(FLAG_Trsv(__VA_ARGS__))
#define FLA_Trsvsx(...) flag_flame_code(FLAG_Trsvsx(__VA_ARGS__))

/* ---- Level 3 ---- */

#define FLA_Gemm(...) flag_flame_code(FLAG_Gemm(__VA_ARGS__))
#define FLA_Hemm(...) flag_flame_code(FLAG_Hemm(__VA_ARGS__))
#define FLA_Herk(...) flag_flame_code(FLAG_Herk(__VA_ARGS__))
#define FLA_Her2k(...) flag_flame_code(FLAG_Her2k(__VA_ARGS__))
#define FLA_Symm(...) flag_flame_code(FLAG_Symm(__VA_ARGS__))
#define FLA_Syrk(...) flag_flame_code(FLAG_Syrk(__VA_ARGS__))
#define FLA_Syr2k(...) flag_flame_code(FLAG_Syr2k(__VA_ARGS__))
#define FLA_Trmm(...) flag_flame_code(FLAG_Trmm(__VA_ARGS__))
#define FLA_Trmmsx(...) flag_flame_code(FLAG_Trmmsx(__VA_ARGS__))
#define FLA_Trsm(...) flag_flame_code(FLAG_Trsm(__VA_ARGS__))
#define FLA_Trsmsx(...) flag_flame_code(FLAG_Trsmsx(__VA_ARGS__))

/* ---- Utilities ---- */

#define FLA_Absolute_square(...) flag_flame_code(FLAG_Absolute_square(__VA_ARGS__))
#define FLA_Apply_diag_matrix(...) flag_flame_code(FLAG_Apply_diag_matrix(__VA_ARGS__))
#define FLA_Conjugate(...) flag_flame_code(FLAG_Conjugate(__VA_ARGS__))
#define FLA_Hermitianize(...) flag_flame_code(FLAG_Hermitianize(__VA_ARGS__))
#define FLA_Max_abs_value(...) flag_flame_code(FLAG_Max_abs_value(__VA_ARGS__))
#define FLA_Norm1(...) flag_flame_code(FLAG_Norm1(__VA_ARGS__))
#define FLA_Norm_frob(...) flag_flame_code(FLAG_Norm_frob(__VA_ARGS__))
#define FLA_Norm_inf(...) flag_flame_code(FLAG_Norm_inf(__VA_ARGS__))
#define FLA_Random_matrix(...) flag_flame_code(FLAG_Random_matrix(__VA_ARGS__))
#define FLA_Random_spd_matrix(...) flag_flame_code(FLAG_Random_spd_matrix(__VA_ARGS__))
#define FLA_Set(...) flag_flame_code(FLAG_Set(__VA_ARGS__))
#define FLA_Setr(...) flag_flame_code(FLAG_Setr(__VA_ARGS__))
#define FLA_Set_to_identity(...) flag_flame_code(FLAG_Set_to_identity(__VA_ARGS__))
#define FLA_Shift_diag(...) flag_flame_code(FLAG_Shift_diag(__VA_ARGS__))
#define FLA_Symmetrize(...) flag_flame_code(FLAG_Symmetrize(__VA_ARGS__))
#define FLA_Transpose(...) flag_flame_code(FLAG_Transpose(__VA_ARGS__))
#define FLA_Triangularize(...) flag_flame_code(FLAG_Triangularize(__VA_ARGS__))
#define FLA_Negate(A) FLA_Scal(FLA_MINUS_ONE, A)
#define FLA_Scale_diag(conj, alpha, A) FLA_Scalc(conj, alpha, FLAG_Obj_diagonal(A, 0))
#define FLA_Set_diag(alpha, A) FLA_Set(alpha, FLAG_Obj_diagonal(A, 0))
#define FLA_Set_offdiag(offset, alpha, A) FLA_Set(alpha, FLAG_Obj_diagonal(A, offset))
#define FLA_Set_diagonal_matrix(d, A) FLA_Copy(d, FLAG_Obj_diagonal(A, 0))
#define FLA_Set_diagonal_vector(A, d) FLA_Copy(FLAG_Obj_diagonal(A, 0), d)

/* gamma := gamma + alpha beta, for scalars. Either factor may be a constant. */
static inline FLA_Error FLA_Mult_add(FLA_Obj alpha, FLA_Obj beta, FLA_Obj gamma)
{
    if (!FLA_Obj_is_constant(beta))
        return FLA_Axpy(alpha, beta, gamma);
    if (!FLA_Obj_is_constant(alpha))
        return FLA_Axpy(beta, alpha, gamma);
    dcomplex a;
    dcomplex b;
    FLA_Obj_extract_complex_scalar(alpha, &a);
    FLA_Obj_extract_complex_scalar(beta, &b);
    const FLA_Obj product =
        FLAG_Scalar_complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
    return FLA_Shift_diag(FLA_NO_CONJUGATE, product, gamma);
}

/* A whole random matrix, cut to its structure. */
#define FLA_Random_herm_matrix(uplo, A) (FLA_Random_matrix(A), FLA_Hermitianize(uplo, A))
#define FLA_Random_symm_matrix(uplo, A) (FLA_Random_matrix(A), FLA_Symmetrize(uplo, A))
#define FLA_Random_tri_matrix(uplo, diag, A)                                                       \
    (FLA_Random_matrix(A), FLA_Triangularize(uplo, diag, A))

/* ---- In libflame these go straight to the BLAS. Here every call does. ---- */

#define FLA_Amax_external FLA_Amax
#define FLA_Asum_external FLA_Asum
#define FLA_Axpy_external FLA_Axpy
#define FLA_Axpyrt_external FLA_Axpyrt
#define FLA_Axpys_external FLA_Axpys
#define FLA_Axpyt_external FLA_Axpyt
#define FLA_Copy_external FLA_Copy
#define FLA_Copyr_external FLA_Copyr
#define FLA_Copyrt_external FLA_Copyrt
#define FLA_Copyt_external FLA_Copyt
#define FLA_Dot_external FLA_Dot
#define FLA_Dot2cs_external FLA_Dot2cs
#define FLA_Dot2s_external FLA_Dot2s
#define FLA_Dotc_external FLA_Dotc
#define FLA_Dotcs_external FLA_Dotcs
#define FLA_Dots_external FLA_Dots
#define FLA_Inv_scal_external FLA_Inv_scal
#define FLA_Inv_scalc_external FLA_Inv_scalc
#define FLA_Nrm2_external FLA_Nrm2
#define FLA_Scal_external FLA_Scal
#define FLA_Scalc_external FLA_Scalc
#define FLA_Scalr_external FLA_Scalr
#define FLA_Swap_external FLA_Swap
#define FLA_Swapt_external FLA_Swapt

#define FLA_Gemv_external FLA_Gemv
#define FLA_Gemvc_external FLA_Gemvc
#define FLA_Ger_external FLA_Ger
#define FLA_Gerc_external FLA_Gerc
#define FLA_Hemv_external FLA_Hemv
#define FLA_Hemvc_external FLA_Hemvc
#define FLA_Her_external FLA_Her
#define FLA_Herc_external FLA_Herc
#define FLA_Her2_external FLA_Her2
#define FLA_Her2c_external FLA_Her2c
#define FLA_Symv_external FLA_Symv
#define FLA_Syr_external FLA_Syr
#define FLA_Syr2_external FLA_Syr2
#define FLA_Trmv_external FLA_Trmv
#define FLA_Trmvsx_external FLA_Trmvsx
#define FLA_Trsv_external FLA_Trsv
#define FLA_Trsvsx_external FLA_Trsvsx

#define FLA_Gemm_external FLA_Gemm
#define FLA_Hemm_external FLA_Hemm
#define FLA_Herk_external FLA_Herk
#define FLA_Her2k_external FLA_Her2k
#define FLA_Symm_external FLA_Symm
#define FLA_Syrk_external FLA_Syrk
#define FLA_Syr2k_external FLA_Syr2k
#define FLA_Trmm_external FLA_Trmm
#define FLA_Trmmsx_external FLA_Trmmsx
#define FLA_Trsm_external FLA_Trsm
#define FLA_Trsmsx_external FLA_Trsmsx

#endif
