/* The operands of one timed computation, as FLAG and its peers both see them. */
#ifndef DRIVERS_PROBLEM_H
#define DRIVERS_PROBLEM_H

#include <flag/operation.h>
#include <string.h>

typedef FLAG_Operation Operation;

enum { MAX_SIZES = 16 };

/* Where a band is factored. */
typedef enum Storage { STORAGE_BAND, STORAGE_FULL } Storage;

typedef struct Shape {
    FLAG_Dim m, n;
    FLAG_Dim kl, ku;          /* for an operation on bands */
    FLAG_Dim members;         /* of a batch, or 0 */
    FLAG_Dim more[MAX_SIZES]; /* an operation's other sizes; see shape_size */
} Shape;

/* For a batch, all of its objects are batches. `input` and `A` name the first operand. */
typedef struct Problem {
    const Operation *operation;
    FLAG_Datatype type;
    Shape shape;
    union { /* the inputs, which no run changes; a band is in band storage */
        FLAG_Obj given[FLAG_MAX_OPERANDS], input;
    };
    union { /* they start each run as copies of those, and end as the results */
        FLAG_Obj operand[FLAG_MAX_OPERANDS], A;
    };
    FLAG_Obj store; /* the object that holds A: a dense one for a band in full storage */
    FLAG_Obj spare; /* 1 x 1 */
    bool from_file; /* the input was read */
    FLAG_Uplo uplo;
    FLAG_Dim nb;
} Problem;

/* The operand of that name, or the spare one if there is none. */
static inline FLAG_Obj problem_operand(const Problem *problem, const char *name)
{
    for (int k = 0; problem->operation->operands[k].name; k++)
        if (strcmp(problem->operation->operands[k].name, name) == 0)
            return problem->operand[k];
    return problem->spare;
}

/* The |b - A x| / |b| at which an iteration ends. */
static inline double iteration_tolerance(FLAG_Obj A)
{
    return FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT ? 1e-5 : 1e-8;
}

#endif
