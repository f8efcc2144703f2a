/* Batches whose members differ in kind, to be held against the same matrices alone. */
#ifndef TEST_MEMBERS_H
#define TEST_MEMBERS_H

#include "support/operand.h"

typedef enum member_kind {
    GENERAL,
    DEFINITE,
    INDEFINITE, /* but Hermitian */
    WITH_ZERO_COLUMN,
    BADLY_SCALED, /* positive definite, and singular to working precision */
    WITH_NAN,
    WITH_INFINITY,
    NEAR_UNDERFLOW,
    NEAR_OVERFLOW,
    GROWING, /* Wilkinson's matrix */
    MEMBER_KINDS
} member_kind;

/* For an order of 2 or more. */
dense member_of_kind(member_kind kind, FLAG_Datatype type, FLAG_Dim n);

/* A batch of m x n in that layout, which lasts until the end of the case. */
FLAG_Obj batch_in(layout where, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count);

void set_member(FLAG_Obj A, FLAG_Dim k, dense value);

/* Member k of a 1 x 1 batch. */
double complex scalar_of(FLAG_Obj alpha, FLAG_Dim k);

/* Whether two figures differ by at most that part of the second, or are both NaN. */
bool agree(double figure, double expected, double part);

#endif
