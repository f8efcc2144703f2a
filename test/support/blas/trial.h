/* Trials: one call of one operation, with its operands and the reference's answer. The operations
   stand in tables, so that each kind of test is written once for all of them. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "support/harness.h"
#include "support/operand.h"

typedef struct trial trial;

/* What an operation takes. */
enum {
    SIDE = 1 << 0,
    UPLO = 1 << 1,
    TRANS = 1 << 2,
    TRANSB = 1 << 3,
    DIAG = 1 << 4,
    CONJ = 1 << 5,
    CONJY = 1 << 6,
    LAST_OPTION = CONJY,
    OPTIONS = 2 * LAST_OPTION - 1,
    ZERO_DIAG = 1 << 7, /* FLAG_ZERO_DIAG too */
    ALPHA = 1 << 8,     /* an alpha that may be zero */
    BETA = 1 << 9,
    INTEGERS = 1 << 10,  /* FLAG_INT too */
    ANY_SHAPE = 1 << 11, /* no other operand fixes the shape of its matrix */
    ANY_TYPE = 1 << 12,  /* or its type */
    DISJOINT = 1 << 13,  /* its operands must not overlap */
    HERMITIAN = 1 << 14, /* the Hermitian twin of a symmetric operation */
    INVERSE = 1 << 15    /* the dividing twin of a multiplying one */
};

typedef struct operation {
    const char *name;
    unsigned takes;
    /* Places the operands, states what is expected of them, and returns the library's answer. */
    FLAG_Error (*call)(trial *t);
} operation;

/* Each ends with an entry without a name. */
extern const operation level1_operations[], level2_operations[], level3_operations[],
    utility_operations[];

/* The operation with this number over all tables, or NULL. */
const operation *operation_number(size_t number);

const operation *find_operation(const char *name);

struct trial {
    const operation *operation;
    FLAG_Datatype type;
    FLAG_Side side;
    FLAG_Uplo uplo;
    FLAG_Trans trans, transb;
    FLAG_Diag diag;
    FLAG_Conj conj, conjy;
    FLAG_Dim m, n, k;
    double complex alpha, beta;

    layout last_layout;    /* operands take layouts up to this one, by chance */
    const operand *shared; /* if set, operands are overlapping blocks of this one instead */

    /* If set, operand number `victim`, not counting alpha and beta, gives way to another view. */
    FLAG_Obj (*impostor)(const operand *A);
    int victim;
    int operand_count;
};

/* The number of combinations of an operation's side, uplo, trans, diag and conj arguments. */
int combination_count(const operation *what);

/* That combination, with sizes from 1 to `largest` and nonzero scalars, all by chance. */
trial new_trial(const operation *what, FLAG_Datatype type, int combination, FLAG_Dim largest);

/* The same with any combination. */
trial any_trial(const operation *what, FLAG_Datatype type, FLAG_Dim largest);

/* The same with these sizes, in any layout. */
trial sized_trial(const operation *what, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k);

/* Names the case and makes the call. */
FLAG_Error start_trial(trial *t);

/* Makes the call, checks every operand and ends the case. */
void run_trial(trial t);

/* Calls `trials` as on a GPU with so many multiprocessors. Its context outlasts each trial. */
void run_on_multiprocessors(int count, void (*trials)(void));

/* One trial of each operation in each type, on lone matrices if `members` is 0. */
void try_each_operation(FLAG_Dim members);

/* A test whose state points to an operation. It suits those that take one of `needs`, if any are
   named, and none of `excludes`. */
typedef struct operation_test {
    struct CMUnitTest test;
    unsigned needs, excludes;
} operation_test;

/* The body of a main: runs each of the tests on each operation that it suits. */
int run_on_operations(const operation_test *tests, size_t count, int argc, char **argv);

#endif
