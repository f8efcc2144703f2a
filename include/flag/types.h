/* The types and constants that the whole interface shares. */
#ifndef FLAG_TYPES_H
#define FLAG_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLAG_VERSION "0.2.0"

#ifdef __cplusplus
#define FLAG_API extern "C" __attribute__((visibility("default")))
#else
#define FLAG_API __attribute__((visibility("default")))
#endif

/* A size, stride, offset or index. */
typedef int64_t FLAG_Dim;

/* A view on a matrix. Pass it by value; its contents are private. */
typedef struct FLAG_Obj {
    uint64_t opaque[16];
} FLAG_Obj;

/* What a call returns. Later releases may add codes. */
typedef enum FLAG_Error {
    FLAG_SUCCESS = 0,
    FLAG_ERROR_NOT_INITIALIZED = 1, /* the thread has no context */
    FLAG_ERROR_ARGUMENT = 2,        /* a bad constant, size or pointer */
    FLAG_ERROR_OBJECT = 3,          /* not a live object, or not one that the call takes */
    FLAG_ERROR_SHAPE = 4,           /* the operands' shapes do not match */
    FLAG_ERROR_TYPE = 5,            /* the operands' datatypes do not match */
    FLAG_ERROR_MEMORY = 6,          /* too little memory, or a size that overflows */
    FLAG_ERROR_BACKEND = 7,         /* no such GPU, or CUDA reported a fault */
    FLAG_ERROR_FILE = 8,            /* a file cannot be read, parsed or written */

    /* Numerical failures count from 100. FLAG_Status_index says where. */
    FLAG_ERROR_NOT_POSITIVE_DEFINITE = 100,
    FLAG_ERROR_SINGULAR = 101,

    /* The result is there, but the matrix is singular to working precision. It has no index. */
    FLAG_WARNING_ILL_CONDITIONED = 102,

    /* An iteration ended without its answer. It has no index. */
    FLAG_ERROR_NO_CONVERGENCE = 103,

    /* No point that meets the constraints was found. It has no index. */
    FLAG_ERROR_INFEASIBLE = 104
} FLAG_Error;

/* No two constants below share a value, so swapped arguments are reported. */

typedef enum FLAG_Datatype {
    FLAG_FLOAT = 1000,
    FLAG_DOUBLE,
    FLAG_COMPLEX,        /* two floats: real part, imaginary part */
    FLAG_DOUBLE_COMPLEX, /* two doubles */
    FLAG_INT,            /* 32 bits, for indices */
    FLAG_CONSTANT        /* FLAG_ONE and other host values, which suit every type */
} FLAG_Datatype;

typedef enum FLAG_Side { FLAG_LEFT = 1100, FLAG_RIGHT, FLAG_TOP, FLAG_BOTTOM } FLAG_Side;

typedef enum FLAG_Quadrant { FLAG_TL = 1200, FLAG_TR, FLAG_BL, FLAG_BR } FLAG_Quadrant;

typedef enum FLAG_Uplo { FLAG_LOWER_TRIANGULAR = 1300, FLAG_UPPER_TRIANGULAR } FLAG_Uplo;

typedef enum FLAG_Trans {
    FLAG_NO_TRANSPOSE = 1400,
    FLAG_TRANSPOSE,
    FLAG_CONJ_TRANSPOSE,
    FLAG_CONJ_NO_TRANSPOSE
} FLAG_Trans;

typedef enum FLAG_Conj { FLAG_NO_CONJUGATE = 1500, FLAG_CONJUGATE } FLAG_Conj;

/* FLAG_ZERO_DIAG is for FLAG_Triangularize alone. */
typedef enum FLAG_Diag { FLAG_NONUNIT_DIAG = 1600, FLAG_UNIT_DIAG, FLAG_ZERO_DIAG } FLAG_Diag;

#endif
