/* The description of an operation, for the flag program. A C file that defines

       const FLAG_Operation operation = {...};

   stands wherever a command takes OP, and `flag new operation NAME` writes one. The built-in
   operations are described in the same way. Name the members that you set: the others are 0, which
   is their default, and later releases may add more. */
#ifndef FLAG_OPERATION_H
#define FLAG_OPERATION_H

#include <float.h>
#include <math.h>

#include "../flag.h"

enum { FLAG_MAX_OPERANDS = 16, FLAG_MAX_VARIANTS = 32 };

/* ---- Operands ---- */

/* What a variant does with one. An output starts as NaN, and a workspace holds no result. The last
 * is an input that a variant may destroy. */
typedef enum FLAG_Access {
    FLAG_IN = 2600,
    FLAG_OUT,
    FLAG_IN_OUT,
    FLAG_WORK,
    FLAG_IN_WORK
} FLAG_Access;

/* A variant may touch just one triangle of all but a general matrix. That of a symmetric or a
   Hermitian one is the lower. */
typedef enum FLAG_Structure {
    FLAG_GENERAL = 0,
    FLAG_LOWER = 2800,
    FLAG_UPPER,
    FLAG_SYMMETRIC,
    FLAG_HERMITIAN
} FLAG_Structure;

/* The type that --type chooses, its real type, FLAG_INT, as for pivots, or its complex type. */
typedef enum FLAG_Elements {
    FLAG_SCALARS = 0,
    FLAG_REALS = 2900,
    FLAG_INTEGERS,
    FLAG_COMPLEXES
} FLAG_Elements;

/* As in {"A", "n", "n", FLAG_IN_OUT, .structure = FLAG_HERMITIAN, .becomes = FLAG_LOWER}. */
typedef struct FLAG_Operand {
    const char *name;

    /* Formulas in sizes that you name: "n", "1", "min(m, n)", "max(m, n)", "2 * k + 1". A negative
       value counts as 0. */
    const char *rows, *columns;

    FLAG_Access access;
    FLAG_Structure structure;
    FLAG_Structure becomes; /* that of the result, if it is another one in the same triangle */
    FLAG_Elements elements;
    bool band; /* with the widths kl and ku; for the first operand alone */
} FLAG_Operand;

/* ---- Variants ---- */

/* The last is for FLAG's own algorithms, such as FLAG_Chol, which choose a variant themselves. */
typedef enum FLAG_Variant_kind { FLAG_BLOCKED, FLAG_UNBLOCKED, FLAG_DEFAULT } FLAG_Variant_kind;

/* FLAG_VARIANT makes one. */
typedef struct FLAG_Variant {
    const char *name;
    void (*function)(void);
    int operands; /* how many the function takes, or 0 if it has no variant's signature */
    FLAG_Variant_kind kind;

    /* The rest is the program's. An adapter is called in place of the function. */
    const char *driver;
    bool tall;
    FLAG_Error (*adapter)(const struct FLAG_Variant *self, const FLAG_Obj *operands, FLAG_Dim nb);
} FLAG_Variant;

/* For a function that takes the operands in their order, and then a block size if it is blocked:

       FLAG_Error f(FLAG_Obj A, FLAG_Obj B, ..., FLAG_Dim nb)
       FLAG_Error f(FLAG_Obj A, FLAG_Obj B, ...)                                                  */
#define FLAG_VARIANT(f)                                                                            \
    {                                                                                              \
        .name = #f, FLAG_FUNCTION(f), .kind = FLAG_KIND_OF(f)                                      \
    }

/* ---- Operations. Their functions get arrays with one object for each operand. ---- */

typedef struct FLAG_Operation {
    const char *name;    /* that of the file by default */
    const char *summary; /* what it computes, in a line */
    FLAG_Operand operands[FLAG_MAX_OPERANDS + 1];
    const char *condition; /* on the sizes, as in "m >= n" or "k <= m, k <= n" */
    bool real_only;        /* it takes the types s and d alone */

    /* Makes a random instance. The inputs arrive uniform in [-1, 1), or 0 if they are integers, and
       may stay so if this is NULL. Only the triangle that a variant may touch counts. */
    void (*randomize)(const FLAG_Obj *in);

    /* The flops on real operands of these shapes. Complex ones count 4 times. */
    double (*flops)(const FLAG_Obj *in);

    /* The scaled residual, which passes below 30, from the operands before and after a variant ran.
       It may overwrite both. They arrive whole: a triangular matrix with its zeros, and a symmetric
       or Hermitian one with both triangles. */
    double (*residual)(const FLAG_Obj *in, const FLAG_Obj *out);

    /* The first is the reference. */
    FLAG_Variant variants[FLAG_MAX_VARIANTS + 1];

    /* A result must pass the residual, and also agree with the reference's element by element. Set
       this if right results may differ, as by signs. An output of integers implies it. */
    bool not_unique;

    /* For the comments that `flag new` writes: what a variant does, and the call that handles the
       diagonal block or element. */
    const char *goal, *blocked_hint, *unblocked_hint;

    const struct FLAG_Builtin *builtin; /* the program's */
} FLAG_Operation;

/* ---- For residuals ---- */

/* The 1-norm of A, on the host. NaN if a call fails. */
static inline double FLAG_Norm_of(FLAG_Obj A)
{
    double value = NAN;
    FLAG_Obj norm;
    FLAG_Obj_create(FLAG_Obj_datatype_proj_to_real(A), 1, 1, &norm);
    if ((FLAG_Obj_is_band(A) ? FLAG_Band_norm1 : FLAG_Norm1)(A, norm) == FLAG_SUCCESS)
        FLAG_Obj_get_scalar(norm, &value, NULL);
    FLAG_Obj_free(&norm);
    return value;
}

/* |R| / (n size eps), as in LAPACK's tests, where n is the longer side of R. R should be zero, and
   `size` is the norm of the terms that cancel in it: |A| for A - L U, or |A| |X| for B - A X. */
static inline double FLAG_Scaled_residual(FLAG_Obj R, double size)
{
    const bool single = FLAG_Obj_datatype_proj_to_real(R) == FLAG_FLOAT;
    const double eps = (single ? FLT_EPSILON : DBL_EPSILON) / 2, norm = FLAG_Norm_of(R);
    if (!isfinite(size) || size < 0)
        return NAN;
    return norm == 0 ? 0 : norm / size / ((double)FLAG_Obj_max_dim(R) * eps);
}

/* ---- How FLAG_VARIANT tells a signature: by twice its operands, and one more without nb. ---- */

/* clang-format off */
#define FLAG_FUNCTION(f) .function = (void (*)(void))(f), .operands = FLAG_SIGNATURE(f) / 2
#define FLAG_KIND_OF(f) (FLAG_SIGNATURE(f) % 2 ? FLAG_UNBLOCKED : FLAG_BLOCKED)
#define FLAG_SIGNATURE(f) _Generic((f), FLAG_EACH_COUNT(FLAG_SIGNATURES, FLAG_Obj) default: 0)
#define FLAG_SIGNATURES(count, ...) \
    FLAG_Error (*)(__VA_ARGS__, FLAG_Dim): 2 * (count), FLAG_Error (*)(__VA_ARGS__): 2 * (count) + 1,

/* X(1, T) X(2, T, T) and so on, up to FLAG_MAX_OPERANDS. */
#define FLAG_EACH_COUNT(X, T) \
    FLAG_FOUR_COUNTS(X, T,  1,  2,  3,  4, T) \
    FLAG_FOUR_COUNTS(X, T,  5,  6,  7,  8, T, T, T, T, T) \
    FLAG_FOUR_COUNTS(X, T,  9, 10, 11, 12, T, T, T, T, T, T, T, T, T) \
    FLAG_FOUR_COUNTS(X, T, 13, 14, 15, 16, T, T, T, T, T, T, T, T, T, T, T, T, T)
#define FLAG_FOUR_COUNTS(X, T, a, b, c, d, ...) \
    X(a, __VA_ARGS__) X(b, __VA_ARGS__, T) X(c, __VA_ARGS__, T, T) X(d, __VA_ARGS__, T, T, T)
/* clang-format on */

#endif
