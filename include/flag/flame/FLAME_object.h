/* The objects of FLAME/C: making them, moving their elements and asking about them. Include
   FLAME.h. */
#ifndef FLAG_FLAME_OBJECT_H
#define FLAG_FLAME_OBJECT_H

#include <math.h>

#include "FLAME_types.h"

/* ---- Queries ---- */

#define FLA_Obj_length(A) ((dim_t)FLAG_Obj_length(A))
#define FLA_Obj_width(A) ((dim_t)FLAG_Obj_width(A))
#define FLA_Obj_min_dim(A) ((dim_t)FLAG_Obj_min_dim(A))
#define FLA_Obj_max_dim(A) ((dim_t)FLAG_Obj_max_dim(A))
#define FLA_Obj_row_offset(A) ((dim_t)FLAG_Obj_row_offset(A))
#define FLA_Obj_col_offset(A) ((dim_t)FLAG_Obj_col_offset(A))
#define FLA_Obj_row_stride(A) ((dim_t)FLAG_Obj_row_stride(A))
#define FLA_Obj_col_stride(A) ((dim_t)FLAG_Obj_col_stride(A))
#define FLA_Obj_datatype(A) ((FLA_Datatype)FLAG_Obj_datatype(A))
#define FLA_Obj_datatype_proj_to_real(A) ((FLA_Datatype)FLAG_Obj_datatype_proj_to_real(A))
#define FLA_Obj_datatype_size(type) ((dim_t)FLAG_Obj_datatype_size((FLAG_Datatype)(type)))
#define FLA_Obj_elem_size(A) FLA_Obj_datatype_size(FLA_Obj_datatype(A))

#define FLA_Obj_has_zero_dim(A) (FLA_Obj_min_dim(A) == 0)
#define FLA_Obj_is_col_major(A) (FLA_Obj_row_stride(A) == 1)
#define FLA_Obj_is_row_major(A) (FLA_Obj_col_stride(A) == 1)
#define FLA_Obj_is_constant(A) (FLA_Obj_datatype(A) == FLA_CONSTANT)
#define FLA_Obj_is_int(A) (FLA_Obj_datatype(A) == FLA_INT)

/* A constant suits every floating type, so each of these holds for it. */
static inline FLA_Bool flag_flame_is_either(FLA_Obj A, FLA_Datatype one, FLA_Datatype other)
{
    return FLA_Obj_datatype(A) == one || FLA_Obj_datatype(A) == other || FLA_Obj_is_constant(A);
}

#define FLA_Obj_is_real(A) flag_flame_is_either(A, FLA_FLOAT, FLA_DOUBLE)
#define FLA_Obj_is_complex(A) flag_flame_is_either(A, FLA_COMPLEX, FLA_DOUBLE_COMPLEX)
#define FLA_Obj_is_single_precision(A) flag_flame_is_either(A, FLA_FLOAT, FLA_COMPLEX)
#define FLA_Obj_is_double_precision(A) flag_flame_is_either(A, FLA_DOUBLE, FLA_DOUBLE_COMPLEX)

static inline FLA_Bool FLA_Obj_is_floating_point(FLA_Obj A)
{
    return FLA_Obj_datatype(A) >= FLA_FLOAT && FLA_Obj_datatype(A) <= FLA_DOUBLE_COMPLEX;
}

static inline FLA_Datatype FLA_Obj_datatype_proj_to_complex(FLA_Obj A)
{
    return FLA_Obj_is_single_precision(A) ? FLA_COMPLEX : FLA_DOUBLE_COMPLEX;
}

static inline FLA_Bool FLA_Obj_is_scalar(FLA_Obj A)
{
    return FLA_Obj_length(A) == 1 && FLA_Obj_width(A) == 1;
}

static inline FLA_Bool FLA_Obj_is_vector(FLA_Obj A)
{
    return FLA_Obj_length(A) == 1 || FLA_Obj_width(A) == 1;
}

static inline dim_t FLA_Obj_vector_dim(FLA_Obj x)
{
    return FLA_Obj_length(x) == 1 ? FLA_Obj_width(x) : FLA_Obj_length(x);
}

static inline dim_t FLA_Obj_vector_inc(FLA_Obj x)
{
    return FLA_Obj_length(x) == 1 ? FLA_Obj_col_stride(x) : FLA_Obj_row_stride(x);
}

/* Whether A has the shape of op(B). */
static inline FLA_Bool FLA_Obj_is_conformal_to(FLA_Trans trans, FLA_Obj A, FLA_Obj B)
{
    if (trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE)
        B = FLAG_Obj_transposed(B);
    return FLA_Obj_length(A) == FLA_Obj_length(B) && FLA_Obj_width(A) == FLA_Obj_width(B);
}

/* ---- Making and freeing ---- */

/* Strides of 0 leave the layout to the backend. */
static inline FLA_Error FLA_Obj_create(FLA_Datatype type, dim_t m, dim_t n, dim_t rs, dim_t cs,
                                       FLA_Obj *A)
{
    if (rs == 0 && cs == 0)
        return flag_flame_code(FLAG_Obj_create((FLAG_Datatype)type, (FLAG_Dim)m, (FLAG_Dim)n, A));
    return flag_flame_code(FLAG_Obj_create_strided((FLAG_Datatype)type, (FLAG_Dim)m, (FLAG_Dim)n,
                                                   (FLAG_Dim)rs, (FLAG_Dim)cs, A));
}

#define FLA_Obj_create_conf_to(...) flag_flame_code(FLAG_Obj_create_conf_to(__VA_ARGS__))
#define FLA_Obj_create_copy_of(...) flag_flame_code(FLAG_Obj_create_copy_of(__VA_ARGS__))
#define FLA_Obj_create_without_buffer(...)                                                         \
    flag_flame_code(FLAG_Obj_create_without_buffer(__VA_ARGS__))

static inline FLA_Error FLA_Obj_create_complex_constant(double re, double im, FLA_Obj *alpha)
{
    *alpha = FLAG_Scalar_complex(re, im);
    return FLA_SUCCESS;
}

#define FLA_Obj_create_constant(value, alpha) FLA_Obj_create_complex_constant(value, 0.0, alpha)

static inline FLA_Error FLA_Obj_free(FLA_Obj *A)
{
    return A != NULL && FLA_Obj_is_constant(*A) ? FLA_SUCCESS : flag_flame_code(FLAG_Obj_free(A));
}

#define FLA_Obj_free_without_buffer FLA_Obj_free

/* ---- Buffers. Two strides of 0 stand for columns without gaps. ---- */

typedef struct flag_flame_strides {
    FLAG_Dim rs, cs;
} flag_flame_strides;

static inline flag_flame_strides flag_flame_layout(dim_t m, dim_t rs, dim_t cs)
{
    const flag_flame_strides given = {(FLAG_Dim)rs, (FLAG_Dim)cs};
    const flag_flame_strides packed = {1, (FLAG_Dim)m};
    return rs == 0 && cs == 0 ? packed : given;
}

static inline FLA_Error FLA_Obj_attach_buffer(void *buffer, dim_t rs, dim_t cs, FLA_Obj *A)
{
    const flag_flame_strides s = flag_flame_layout(A != NULL ? FLA_Obj_length(*A) : 0, rs, cs);
    return flag_flame_code(FLAG_Obj_attach_buffer(buffer, s.rs, s.cs, A));
}

static inline FLA_Error FLA_Copy_buffer_to_object(FLA_Trans trans, dim_t m, dim_t n,
                                                  const void *buffer, dim_t rs, dim_t cs, dim_t i,
                                                  dim_t j, FLA_Obj A)
{
    const flag_flame_strides s = flag_flame_layout(m, rs, cs);
    return flag_flame_code(FLAG_Copy_buffer_to_object((FLAG_Trans)trans, (FLAG_Dim)m, (FLAG_Dim)n,
                                                      buffer, s.rs, s.cs, (FLAG_Dim)i, (FLAG_Dim)j,
                                                      A));
}

static inline FLA_Error FLA_Copy_object_to_buffer(FLA_Trans trans, dim_t i, dim_t j, FLA_Obj A,
                                                  dim_t m, dim_t n, void *buffer, dim_t rs,
                                                  dim_t cs)
{
    const flag_flame_strides s = flag_flame_layout(m, rs, cs);
    return flag_flame_code(FLAG_Copy_object_to_buffer((FLAG_Trans)trans, (FLAG_Dim)i, (FLAG_Dim)j,
                                                      A, (FLAG_Dim)m, (FLAG_Dim)n, buffer, s.rs,
                                                      s.cs));
}

/* ---- Reading elements. These wait for the device, and give NaN for a bad argument. ---- */

#define FLA_Obj_show(...) flag_flame_code(FLAG_Obj_show(__VA_ARGS__))
#define FLA_Obj_fshow(...) flag_flame_code(FLAG_Obj_fshow(__VA_ARGS__))

static inline void FLA_Obj_extract_complex_scalar(FLA_Obj alpha, dcomplex *value)
{
    if (FLAG_Obj_get_scalar(alpha, &value->real, &value->imag) != FLAG_SUCCESS)
        value->real = value->imag = NAN;
}

static inline void FLA_Obj_extract_real_scalar(FLA_Obj alpha, double *value)
{
    if (FLAG_Obj_get_scalar(alpha, value, NULL) != FLAG_SUCCESS)
        *value = NAN;
}

/* The largest magnitude in A - B. */
static inline double FLA_Max_elemwise_diff(FLA_Obj A, FLA_Obj B)
{
    double largest = NAN;
    FLA_Obj D;
    FLA_Obj norm;
    if (FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &D) != FLAG_SUCCESS)
        return largest;
    if (FLAG_Obj_create(FLAG_Obj_datatype_proj_to_real(A), 1, 1, &norm) == FLAG_SUCCESS) {
        if (FLAG_Axpy(FLAG_MINUS_ONE, B, D) == FLAG_SUCCESS &&
            FLAG_Max_abs_value(D, norm) == FLAG_SUCCESS)
            FLA_Obj_extract_real_scalar(norm, &largest);
        FLAG_Obj_free(&norm);
    }
    FLAG_Obj_free(&D);
    return largest;
}

static inline FLA_Bool FLA_Obj_equals(FLA_Obj A, FLA_Obj B)
{
    if (!FLA_Obj_is_scalar(A))
        return FLA_Max_elemwise_diff(A, B) == 0.0;
    dcomplex a;
    dcomplex b;
    FLA_Obj_extract_complex_scalar(A, &a);
    FLA_Obj_extract_complex_scalar(B, &b);
    return a.real == b.real && a.imag == b.imag;
}

static inline double flag_flame_real(FLA_Obj alpha)
{
    double value;
    FLA_Obj_extract_real_scalar(alpha, &value);
    return value;
}

/* These compare real scalars. */
#define FLA_Obj_lt(alpha, beta) (flag_flame_real(alpha) < flag_flame_real(beta))
#define FLA_Obj_le(alpha, beta) (flag_flame_real(alpha) <= flag_flame_real(beta))
#define FLA_Obj_gt(alpha, beta) (flag_flame_real(alpha) > flag_flame_real(beta))
#define FLA_Obj_ge(alpha, beta) (flag_flame_real(alpha) >= flag_flame_real(beta))

/* The other of FLA_ONE and FLA_MINUS_ONE. */
#define FLA_NEGATE(sign) FLAG_Scalar(-flag_flame_real(sign))

#endif
