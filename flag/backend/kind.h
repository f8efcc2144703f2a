/* The kinds of operations, and the traits by which the runtime handles each. */
#ifndef FLAG_KIND_H
#define FLAG_KIND_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each acts on the fields of a flag_op. Below, x' is the transpose, or the conjugate transpose if
 * `hermitian` is set. */
typedef enum flag_op_kind {
    /* Element by element, over `region` of c; nothing if b is a FLAG_INT but 0 */
    OP_FILL,       /* c := alpha */
    OP_COPY,       /* c := a */
    OP_SWAP,       /* c, a := a, c */
    OP_AXPY,       /* c := c + alpha a */
    OP_SCALE,      /* c := alpha c; a zero alpha clears c */
    OP_DIVIDE,     /* c := c / alpha, unless alpha is zero and `pivoting` is set */
    OP_SHIFT,      /* c := c + alpha */
    OP_REAL_PART,  /* c := re(c) */
    OP_RECIPROCAL, /* c := 1 / re(c) */
    OP_COUNT,      /* c(i, j) := c(i, j) + alpha (i + 1) */
    OP_PRODUCT,    /* c := a c. A column a serves all columns, and a may have c's real type. */
    OP_QUOTIENT,   /* c := c / a, likewise */
    OP_SIGN_ROWS,  /* c(i, j) := alpha sign(re(a(i))) c(i, j), for a column a */
    OP_UNIT_LOWER, /* c := a below the diagonal, ones on it and zeros above */
    OP_RANDOM,     /* c := the random matrix of `seed` */

    /* Reductions of a into a 1 x 1 c */
    OP_AMAX,
    OP_ASUM,
    OP_NORM1,
    OP_NORM_FROB,
    OP_MAX_ABS,
    OP_MAX_SKEW, /* the largest magnitude in a - a^H */

    /* c(j) := the sum or the largest of b(i) |a(i, j)|, for columns b and c of doubles. A b without
       data stands for ones. A NaN wins. */
    OP_COLUMN_SUMS,
    OP_COLUMN_MAXIMA,

    /* `region` of c := a, from one precision to the other. If b has data, it holds two columns of
       doubles, and c(i, j) := b(i, 0) a(i, j) b(j, 1). */
    OP_CONVERT,

    /* Products. None has an empty operand, or an alpha known to be zero. */
    OP_GEMM,  /* c := alpha a b + beta c */
    OP_GEMMT, /* the same for the lower triangle of a square c alone */
    OP_SYMM,  /* as OP_GEMM, where a = a' is stored in its lower triangle */
    OP_SYRK,  /* lower triangle of c := alpha a a' + beta c */
    OP_SYR2K, /* lower triangle of c := alpha a b' + (alpha a b')' + beta c */
    OP_TRMM,  /* c := alpha a c, where a is triangular in `region` */
    OP_TRSM,  /* c := alpha inv(a) c, likewise */

    /* Exchanges rows j and j + a(j) of c, for each j from the first, or from the last if
       `reversed`. For one with a `block`, see merged_swaps.h. */
    OP_PERMUTE,

    /* c := Q^H c, or Q c if `reversed`, for the reflectors below the diagonal of a, with tau b */
    OP_REFLECT,

    /* The first steps of the QR of c, a column at a time, with a := their tau */
    OP_QR_STEPS,

    /* The same with column pivoting, and b := the pivots. See `fuses_pivoting` for the shapes. */
    OP_QR_PIV,

    /* c(j) := the 2-norm of column j of a, for a real column c */
    OP_COLUMN_NORMS,

    /* c(j) := the sum of a(i, j) b(i, j), for a column c. A b without data stands for ones. */
    OP_COLUMN_DOTS,

    /* With a = [V A], where V has the columns of b: the first row of A leaves the norms in the
       first column of a real c. The second holds each norm as last computed in full. One that has
       lost too many digits is computed again, from the other rows of A - V b^H. */
    OP_DOWNDATE,

    /* Guards. A 1 x 1 FLAG_INT c := 1 if the upper triangle of a passes, and otherwise 0. */
    OP_DIAGONAL_IN_RANGE, /* each real part on the diagonal is finite, and at least alpha */
    OP_NEAR_IDENTITY,     /* it is within alpha of I, in the Frobenius norm */

    /* Plane rotations between n rows x and k others y, with c and s of the pair (i, l) in columns
       2l and 2l + 1 of row i of a table: (x, y) := (conj(c) x + conj(s) y, c y - s x). For each l
       in turn they go down the rows, or up if `reversed`. */
    OP_GIVENS_ROWS,    /* upper triangle of a square c := the R of [c; b], and a := the table */
    OP_GIVENS_COLUMNS, /* c = [P; S] := [0; S'], upward, for upper triangles S, S'; a likewise */
    OP_GIVENS_APPLY,   /* rotates `region` of c with the rows a, by the table b */

    /* For `banded` operations alone, with the factors that LAPACK's gbtrf leaves in a band: */
    OP_ELIMINATE, /* c := inv(L) P c, or its transpose applied if `reversed`; a holds L, and b
                     pivots */
    OP_UNSWAP, /* undoes, in each column of c, the later exchanges a of its block of `block`; redoes
                  them if `reversed` */
    OP_SOLVE,  /* c := inv(a) c in many parts at once; records a failure if a is singular. With
                  `pivoting`, if the backend fuses that, it is by LU, and b and the failures are as
                  below. */

    /* c := inv(T) b, or inv(T) c if b has no data. T has the column a on its diagonal, and the
       stored columns alpha and beta below and above it. Records a failure if T is singular, or if a
       pivot or c is not finite. */
    OP_TRIDIAGONAL,

    /* Records FLAG_ERROR_SINGULAR, as a leaf does, at the first zero or NaN of a column c. If
       `finite` is set, c is any matrix, and the failure is at column 0, for a NaN or an infinity
       anywhere in `region`. If `quiet` is set, a member that has failed before is passed over.
       Writes nothing. */
    OP_CHECK,

    /* Leaves of factorizations. They record a failure at `first_column` plus its place in c. */
    OP_SQRT, /* c := sqrt(re(c)), for a 1 x 1 c */
    OP_CHOL, /* lower triangle of c := its Cholesky factor */
    OP_LU,   /* c := its LU factors, and a := their pivots if `pivoting` is set */
    OP_QR, /* c := its QR factors, and a := their tau; nothing if b is a FLAG_INT but 0. For a b of
              c's type, see expanding.h. */
    OP_TRINV, /* lower triangle of c := its inverse */
    OP_TTMM,  /* lower triangle L of c := that of L^H L */

    /* OP_QR_PIV until no column is longer than alpha times the first pivot. A column is cleared
       once at most beta times its norm is left of it. Zeros fill a and b from there on. One more
       element of b := the number of steps, or -1 after a NaN or an infinity. */
    OP_QR_RANK,

    /* Row j of c := alpha times itself, times the 2-norm of column j of the upper triangle of a */
    OP_WEIGH_ROWS,

    /* For members that differ, with a 1 x 1 FLAG_INT b */
    OP_PAD,  /* the rows of c from number b on := those of alpha I */
    OP_PICK, /* `region` of c := the matrix that lies b `block` elements after a, if b >= 0 */

    /* A guard on all of a: each element's size is from alpha to beta, or 0 if `quiet` is set */
    OP_WITHIN,

    /* As many steps of hetrd on `region` of c as a has elements, with a := their tau. An upper
       triangle takes all steps. The second is gebrd on a c with m >= n, with a := the tau of U, and
       b := that of V. See `fuses_spectral` for the shapes. */
    OP_TO_TRIDIAGONAL,
    OP_TO_BIDIAGONAL,

    /* A lower band c of width kl := bidiagonal, or tridiagonal for REGION_LOWER; a and b := the
       reflectors, if they have data. See chase.h. */
    OP_CHASE,

    /* c := Q^H c, or Q c if `reversed`, for consecutive sweeps of a chase with `block` diagonals. a
       is their columns from the diagonal down, and c has the same rows. */
    OP_CHASE_APPLY,

    /* c := the eigenvalues from number `first_column` on, of the tridiagonal matrix with the
       diagonals a and b; or if `reversed` the largest singular values of that bidiagonal one. A
       FLAG_INT c := how many eigenvalues are below alpha. */
    OP_BISECT,

    /* a := the values of the real matrix whose diagonal it is, with the column alpha.stored beside
       that. One that is not finite fails. */
    OP_TRIDIAGONAL_EVD, /* c := the vectors, for ascending values */
    OP_BIDIAGONAL_SVD,  /* of an upper bidiagonal: c := U and b := V, for descending values */

    /* Of alpha.stored: c := the values, a := the vectors or U, and b := V, as far as they have
       data. The first reads the lower triangle, and the second needs m >= n. See `fuses_spectral`.
     */
    OP_HEVD,
    OP_SVD,

    /* The steps of a on an m x n c, as for the variants of hess.h. With a b, it is FLAG_Hess_panel
       with b := W, for a Hermitian c if `region` is the lower triangle. Likewise an
       OP_TO_BIDIAGONAL whose b has several columns is FLAG_Bidiag_panel_fused, with a := T. */
    OP_TO_HESSENBERG,

    /* Lower triangle of c := its L D L', a := the pivots and b := the subdiagonal of D; or a panel
       of that, or a conversion. See ldl.h. */
    OP_LDL,

    /* The step `block` of ldl_blocks.h, with the D whose diagonal is a and subdiagonal b */
    OP_LDL_BLOCKS,

    /* c := the X of a X + beta X B = b c, where B is the stored alpha, or of a Lyapunov equation,
       and b := the scale. See sylvester.h. */
    OP_SYLVESTER,

    /* Each column of a complex a is a sequence of rotations. Its c + i s in row j takes rows j and
       j + 1 of c from (x, y) to (c x + s y, c y - s x), for j rising, or falling if `reversed`. */
    OP_ROTATIONS,

    OP_KINDS
} flag_op_kind;

typedef enum flag_role {
    ELEMENTWISE, /* one kernel serves all of these, and a may be c itself */
    UPDATE,
    LEAF /* look-ahead runs it beside the updates, and imp1 and imp2 may take it to the CPU */
} flag_role;

/* An operation reads every operand that it has, and may do more. */
enum {
    WRITES_C = 1,
    WRITES_A = 2,
    READS_TRIANGLE = 4, /* of a, the `region` alone */
    CAN_FAIL = 8,       /* it may record a failure */
    WRITES_B = 16
};

/* How look-ahead cuts out the part that writes some columns of c. */
typedef enum flag_split_rule {
    WHOLE,
    SPLITS_C,       /* the same operation on those columns */
    SPLITS_C_AND_B, /* and on those of b */
    SPLITS_TRIANGLE /* the same on their diagonal block, and an OP_GEMM below that */
} flag_split_rule;

typedef struct flag_traits {
    const char *name;
    flag_role role;
    flag_split_rule split;
    unsigned effects;
} flag_traits;

extern const flag_traits flag_kinds[OP_KINDS];

static inline bool flag_is_elementwise(flag_op_kind kind)
{
    return flag_kinds[kind].role == ELEMENTWISE;
}

static inline bool flag_is_leaf(flag_op_kind kind)
{
    return flag_kinds[kind].role == LEAF;
}

static inline bool flag_has_effect(flag_op_kind kind, unsigned effect)
{
    return (flag_kinds[kind].effects & effect) != 0;
}

#ifdef __cplusplus
}
#endif

#endif
