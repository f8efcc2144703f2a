/* Batches whose members differ in kind, to be held against the same matrices alone. */
#ifndef TEST_MEMBERS_H
#define TEST_MEMBERS_H

#include "support/harness.h"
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

/* ---- All members at once ---- */

/* Room for so many matrices. */
dense *new_members(FLAG_Dim count);

/* A batch of them, stored by columns or by rows as chance has it. They are rounded in place. */
FLAG_Obj batch_of(FLAG_Datatype type, const dense *members, FLAG_Dim count);

/* What the members hold now. */
dense *members_of(FLAG_Obj A);

/* The status of each member. */
typedef struct statuses {
    FLAG_Error *codes;
    FLAG_Dim *indices;
} statuses;

statuses statuses_of(FLAG_Obj A);

/* Equal elements, or NaN in the same places. */
bool are_same(dense A, dense B);

/* ---- Tests that run once more on batches ---- */

/* An entry for a library test in which `begin_batches` places operands in batches until
   `end_batches`. Elsewhere those do nothing. */
#define batched_test(function)                                                                     \
    ((struct CMUnitTest){#function "_in_a_batch", function, enter_batched_test,                    \
                         leave_batched_test, NULL})

enum { BATCHED_MEMBERS = 3, BATCHED_SUBJECT = 1 };

int enter_batched_test(void **state);
int leave_batched_test(void **state);
void begin_batches(void);
void end_batches(void);

/* Of the ranks that a call on A has given, that of the operand. */
static inline FLAG_Dim rank_of_subject(FLAG_Obj A, const FLAG_Dim ranks[BATCHED_MEMBERS])
{
    return ranks[FLAG_Obj_is_batch(A) ? BATCHED_SUBJECT : 0];
}

#endif
