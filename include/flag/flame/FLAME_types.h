/* The types, constants and return codes of FLAME/C. Include FLAME.h. */
#ifndef FLAG_FLAME_TYPES_H
#define FLAG_FLAME_TYPES_H

#include "../../flag.h"

typedef FLAG_Obj FLA_Obj;
typedef unsigned long dim_t;
typedef int integer;

typedef int FLA_Bool;
typedef int FLA_Conj;
typedef int FLA_Datatype;
typedef int FLA_Diag;
typedef int FLA_Error;
typedef int FLA_Pivot_type;
typedef int FLA_Quadrant;
typedef int FLA_Side;
typedef int FLA_Trans;
typedef int FLA_Uplo;

typedef struct scomplex {
    float real, imag;
} scomplex;

typedef struct dcomplex {
    double real, imag;
} dcomplex;

/* ---- Return codes. A factorization that fails returns the column, counted from 0. ---- */

#define FLA_SUCCESS (-1)
#define FLA_FAILURE (-2)
#define FLA_NOT_YET_IMPLEMENTED (-3)

/* Returned where libflame would abort; FLAG_Status keeps the error and its message. A variant adds
   an offset to the code of its block, and no offset turns this one into success or a column. */
#define FLAG_FLAME_ERROR (-0x40000000)

/* Ends each call. The program may hold a pointer to an operand, and use it next. */
static inline FLA_Error flag_flame_code(FLAG_Error error)
{
    return FLAG_Sync_exposed() == FLAG_SUCCESS && error == FLAG_SUCCESS ? FLA_SUCCESS
                                                                        : FLAG_FLAME_ERROR;
}

/* ---- Constants. Their values are FLAG's. ---- */

#define FLA_FLOAT FLAG_FLOAT
#define FLA_DOUBLE FLAG_DOUBLE
#define FLA_COMPLEX FLAG_COMPLEX
#define FLA_DOUBLE_COMPLEX FLAG_DOUBLE_COMPLEX
#define FLA_INT FLAG_INT
#define FLA_CONSTANT FLAG_CONSTANT

#define FLA_LEFT FLAG_LEFT
#define FLA_RIGHT FLAG_RIGHT
#define FLA_TOP FLAG_TOP
#define FLA_BOTTOM FLAG_BOTTOM

#define FLA_TL FLAG_TL
#define FLA_TR FLAG_TR
#define FLA_BL FLAG_BL
#define FLA_BR FLAG_BR

#define FLA_LOWER_TRIANGULAR FLAG_LOWER_TRIANGULAR
#define FLA_UPPER_TRIANGULAR FLAG_UPPER_TRIANGULAR

#define FLA_NO_TRANSPOSE FLAG_NO_TRANSPOSE
#define FLA_TRANSPOSE FLAG_TRANSPOSE
#define FLA_CONJ_TRANSPOSE FLAG_CONJ_TRANSPOSE
#define FLA_CONJ_NO_TRANSPOSE FLAG_CONJ_NO_TRANSPOSE

#define FLA_NO_CONJUGATE FLAG_NO_CONJUGATE
#define FLA_CONJUGATE FLAG_CONJUGATE

#define FLA_NONUNIT_DIAG FLAG_NONUNIT_DIAG
#define FLA_UNIT_DIAG FLAG_UNIT_DIAG
#define FLA_ZERO_DIAG FLAG_ZERO_DIAG

#define FLA_NATIVE_PIVOTS FLAG_NATIVE_PIVOTS
#define FLA_LAPACK_PIVOTS FLAG_LAPACK_PIVOTS

#define FLA_THREE FLAG_Scalar(3.0)
#define FLA_TWO FLAG_TWO
#define FLA_ONE FLAG_ONE
#define FLA_ONE_HALF FLAG_ONE_HALF
#define FLA_ZERO FLAG_ZERO
#define FLA_MINUS_ONE_HALF FLAG_MINUS_ONE_HALF
#define FLA_MINUS_ONE FLAG_MINUS_ONE
#define FLA_MINUS_TWO FLAG_MINUS_TWO
#define FLA_MINUS_THREE FLAG_Scalar(-3.0)

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

#undef min
#undef max
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#endif
