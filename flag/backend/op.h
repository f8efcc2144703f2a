/* One operation, in the few normal forms that backends implement. The public calls reach these by
   transposing and conjugating views: level 2 is level 3 on vectors, and every side is the left. */
#ifndef FLAG_OP_H
#define FLAG_OP_H

#include "core/random.h"
#include "core/view.h"

/* A numerical failure. */
typedef struct flag_failure {
    FLAG_Error code;
    int32_t member;  /* from 1, or 0 for a lone matrix */
    FLAG_Dim column; /* from 1 */
} flag_failure;

/* Below, x' is the transpose, or the conjugate transpose if `hermitian` is set. */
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
    OP_SCALE_ROWS, /* c(i, j) := a(i) c(i, j), for a column a */
    OP_SIGN_ROWS,  /* c(i, j) := alpha sign(re(a(i))) c(i, j), likewise */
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
    OP_SYMM,  /* the same, where a = a' is stored in its lower triangle */
    OP_SYRK,  /* lower triangle of c := alpha a a' + beta c */
    OP_SYR2K, /* lower triangle of c := alpha a b' + (alpha a b')' + beta c */
    OP_TRMM,  /* c := alpha a c, where a is triangular in `region` */
    OP_TRSM,  /* c := alpha inv(a) c, likewise */

    /* Exchanges rows j and j + a(j) of c, for each j from the first, or from the last if
       `reversed`. For one with a `block`, see stairs.h. */
    OP_PERMUTE,

    /* c := Q^H c, or Q c if `reversed`, for the reflectors below the diagonal of a, with tau b */
    OP_REFLECT,

    /* The first steps of the QR of c, a column at a time, with a := their tau */
    OP_QR_STEPS,

    /* c(j) := the 2-norm of column j of a, for a real column c */
    OP_COLUMN_NORMS,

    /* With a = [V A], where V has the columns of b: the first row of A leaves the norms in the
       first column of a real c. The second holds each norm as last computed in full. One that has
       lost too many digits is computed again, from the other rows of A - V b^H. */
    OP_DOWNDATE,

    /* Guards. A 1 x 1 FLAG_INT c := 1 if the upper triangle of a passes, and otherwise 0. */
    OP_DIAGONAL_IN_RANGE, /* each real part on the diagonal is finite, and at least alpha */
    OP_NEAR_IDENTITY,     /* it is within alpha of I, in the Frobenius norm */

    /* For `banded` operations alone, with the factors that LAPACK's gbtrf leaves in a band: */
    OP_ELIMINATE, /* c := inv(L) P c, or its transpose applied if `reversed`; a holds L, and b
                     pivots */
    OP_UNSWAP, /* undoes, in each column of c, the later exchanges a of its block of `block`; redoes
                  them if `reversed` */
    OP_SOLVE,  /* c := inv(a) c in many parts at once; records a failure if a is singular */

    /* Records FLAG_ERROR_SINGULAR, as a leaf does, at the first zero or NaN of a column c. If
       `finite` is set, c is any matrix, and the failure is at column 0, for a NaN or an infinity
       anywhere in `region`. If `quiet` is set, a member that has failed before is passed over.
       Writes nothing. */
    OP_CHECK,

    /* Leaves of factorizations. They record a failure at `first_column` plus its place in c. */
    OP_SQRT,  /* c := sqrt(re(c)), for a 1 x 1 c */
    OP_CHOL,  /* lower triangle of c := its Cholesky factor */
    OP_LU,    /* c := its LU factors, and a := their pivots if `pivoting` is set */
    OP_QR,    /* c := its QR factors, and a := their tau; nothing if b is a FLAG_INT but 0 */
    OP_TRINV, /* lower triangle of c := its inverse */
    OP_TTMM   /* lower triangle L of c := that of L^H L */
} flag_op_kind;

typedef struct flag_op {
    flag_op_kind kind;
    flag_view a, b; /* read; apart from c, except that an element-wise a may be c itself */
    flag_view c;    /* written; never conjugated */
    flag_scalar alpha, beta;
    flag_region region;
    bool hermitian; /* set for complex types alone */
    bool unit_diagonal, pivoting, reversed, finite;
    bool quiet; /* OP_CHOL records no failure, and leaves a bad pivot, a zero or a NaN to show it */
    bool shifted;  /* OP_LU, without pivoting, first turns each pivot p into p + sign(re(p)) */
    bool below_r;  /* the a of OP_REFLECT is a panel as its leaf left it, with R on top */
    bool mirrored; /* a is c^T, and the region a strict triangle, so no element is in both */

    /* The operation's matrix, which is a for those that apply it to c, counts on diagonals -ku to
       kl alone, and nothing else is touched. These have that form:
       - OP_FILL, OP_COPY, OP_AXPY, OP_RANDOM with the shape of a, OP_NORM1 and OP_MAX_ABS;
       - OP_GEMM, OP_TRSM and OP_REFLECT;
       - OP_LU and OP_QR, where U or R fills kl diagonals more that start as zeros;
       - OP_CHOL, which may also use `block` diagonals of zeros below the band. */
    bool banded;
    FLAG_Dim kl, ku, block;

    FLAG_Dim first_column;
    uint64_t seed;

    /* If c is a batch, each member is an operation of its own, and its first failure is also kept
       here, in the backend's memory. May be NULL. */
    flag_failure *failures;
} flag_op;

/* The operation on member k. */
FLAG_INLINE flag_op flag_member_op(const flag_op *op, FLAG_Dim k)
{
    flag_op member = *op;
    member.a = flag_member(op->a, k);
    member.b = flag_member(op->b, k);
    member.c = flag_member(op->c, k);
    member.alpha.stored = flag_member(op->alpha.stored, k);
    member.beta.stored = flag_member(op->beta.stored, k);
    member.seed = flag_random_bits(op->seed, (uint64_t)k);
    member.failures = NULL;
    return member;
}

FLAG_INLINE bool flag_is_elementwise(flag_op_kind kind)
{
    return kind <= OP_RANDOM;
}

FLAG_INLINE bool flag_writes_a(flag_op_kind kind)
{
    return kind == OP_SWAP || kind == OP_LU || kind == OP_QR || kind == OP_QR_STEPS;
}

FLAG_INLINE bool flag_is_leaf(flag_op_kind kind)
{
    return kind >= OP_SQRT;
}

#endif
