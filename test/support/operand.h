/* Operands: matrices given to the library as views inside a larger frame of NaN, together with what
   they held and what they should hold afterwards. They last until the end of the case. */
#ifndef TEST_OPERAND_H
#define TEST_OPERAND_H

#include "dense.h"

/* LAPACK's bound on an error that is scaled by epsilon. */
#define THRESHOLD 30.0

/* Where the frame lives and how the view lies in it. */
typedef enum layout {
    ALIGNED_COLUMNS, /* in an object, with every column on a 16-byte boundary */
    ALIGNED_ROWS,    /* the transpose of such a view */
    ODD_COLUMNS,     /* in an object, at an odd offset */
    ODD_ROWS,
    ATTACHED_COLUMNS, /* in the backend's memory, at an odd offset, with an odd stride */
    ATTACHED_ROWS,
    ATTACHED_STRIDED, /* neither stride is 1 */
    HOST_COLUMNS,     /* the same three in host memory */
    HOST_ROWS,
    HOST_STRIDED,
    LAYOUT_COUNT
} layout;

#define FOR_EACH_LAYOUT(where) for (layout where = 0; (where) < LAYOUT_COUNT; (where)++)

const char *layout_name(layout where);
layout any_layout(void);

/* A GPU stages host memory around each of a variant's many calls, which only small cases afford. */
layout backend_layout(void);

typedef struct operand {
    FLAG_Obj view;
    FLAG_Datatype type;
    dense value;    /* at the start, rounded to the type */
    dense expected; /* at first the same */
    struct frame *frame;
    struct operand *older; /* the one placed before it in this case */
} operand;

operand *place(FLAG_Datatype type, layout where, dense value);

/* From now to the end of the case, each view is a batch of `count` members, each in its own frame.
   By chance, attached frames interleave. The operand stands for member `subject`, and the others
   hold other multiples of its value. A count of 0 goes back to lone matrices. */
void place_in_batches(FLAG_Dim count, FLAG_Dim subject);

/* The same for a few members, by chance. */
void place_in_any_batches(void);

/* A block of an operand, which is checked with it. */
operand *block_of(const operand *whole, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n);

void expect(operand *A, dense value);

/* What the view holds now. Fails if any bit of the frame around it has changed, or if an element
   that is expected to stay NaN has. */
dense fetch(const operand *A);

/* Each element is within THRESHOLD epsilons of its gauge; so one without a gauge is exact. */
void assert_close(const char *what, FLAG_Datatype type, dense actual, dense expected);

/* Holds every operand of the case against what is expected of it. */
void check_operands(void);

/* LAPACK's test of a solution: |b - A x| / (|A| |x| eps) for each right-hand side. */
void check_solution(FLAG_Datatype type, dense A, dense X, dense B);

/* The last operand placed in this case, or NULL. */
operand *newest_operand(void);

/* ---- Plain objects ---- */

/* The value that a call such as FLAG_Norm1 gives. */
double norm_by(FLAG_Error (*call)(FLAG_Obj, FLAG_Obj), FLAG_Obj A);

/* Copies that last until the end of the case: as an object, and in host memory. */
FLAG_Obj duplicate(FLAG_Obj A);
dense contents(FLAG_Obj A);

#endif
