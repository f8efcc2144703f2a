/* One operation, in the few normal forms that backends implement. The public calls reach these by
   transposing and conjugating views: level 2 is level 3 on vectors, and every side is the left. */
#ifndef FLAG_OP_H
#define FLAG_OP_H

#include "core/random.h"
#include "core/view.h"
#include "kind.h"

/* Between host memory and the backend's. */
typedef enum flag_direction { UPLOAD, DOWNLOAD } flag_direction;

/* A numerical failure. */
typedef struct flag_failure {
    FLAG_Error code;
    int32_t member;  /* from 1, or 0 for a lone matrix */
    FLAG_Dim column; /* from 1 */
} flag_failure;

typedef struct flag_op {
    flag_op_kind kind;
    flag_view a, b; /* read; apart from c, except that an element-wise a may be c itself */
    flag_view c;    /* written; never conjugated */
    flag_scalar alpha, beta;
    flag_region region;
    bool hermitian; /* set for complex types alone */
    bool unit_diagonal, pivoting, reversed, finite;
    bool quiet;    /* OP_CHOL and OP_LU record no failure, and leave a bad pivot to show it */
    bool shifted;  /* OP_LU, without pivoting, first turns each pivot p into p + sign(re(p)), or p +
                      p / |p| if `hermitian` is set */
    bool below_r;  /* the a of OP_REFLECT is a panel as its leaf left it, with R on top */
    bool mirrored; /* a is c^T, and the region a strict triangle, so no element is in both */
    bool restarts; /* a leaf that starts at column 0 first clears `failures` */

    /* The operation's matrix, which is a for those that apply it to c, counts on diagonals -ku to
       kl alone, and nothing else is touched. These have that form:
       - the element-wise kinds, OP_RANDOM with the shape of a; OP_NORM1 and OP_MAX_ABS;
       - OP_GEMM, OP_TRSM and OP_REFLECT;
       - OP_LU and OP_QR, where U or R fills kl diagonals more, which the leaf clears itself;
       - OP_CHOL, which may also use `block` diagonals of zeros below the band. */
    bool banded;
    FLAG_Dim kl, ku, block;

    FLAG_Dim first_column;
    uint64_t seed;

    /* If c is a batch, each member is an operation of its own, and its first failure is also kept
       here, in the backend's memory. May be NULL. */
    flag_failure *failures;
    FLAG_Dim first_member; /* of c, in the batch whose failure is reported */

    /* What earlier OP_REFLECTs on this device have kept of the same reflectors. May be NULL. */
    struct flag_wy *wy;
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

/* The operation on some members. */
FLAG_INLINE flag_op flag_members_op(const flag_op *op, FLAG_Dim first, FLAG_Dim count)
{
    flag_op some = *op;
    some.a = flag_members(op->a, first, count);
    some.b = flag_members(op->b, first, count);
    some.c = flag_members(op->c, first, count);
    some.alpha.stored = flag_members(op->alpha.stored, first, count);
    some.beta.stored = flag_members(op->beta.stored, first, count);
    some.failures = op->failures != NULL ? op->failures + first : NULL;
    some.first_member += first;
    return some;
}

#endif
