/* What to call the matrices of a trace: the operands by their names, and others by free letters. */
#ifndef DRIVERS_NAMING_H
#define DRIVERS_NAMING_H

#include "measure/operation.h"
#include "partition.h"

enum { MAX_MATRICES = 48 };

typedef struct Matrix {
    const char *name;
    FLAG_Argument whole; /* of another matrix than an operand, the first view that was seen */
    FLAG_Uplo triangle;  /* that counts, or 0 for both */
    bool is_vector;
    bool is_hidden; /* from pictures: pivots, and the scalars of reflectors */
} Matrix;

typedef struct Naming {
    Matrix matrix[MAX_MATRICES]; /* the operands come first, in their order */
    int operands, count;
    Window window; /* of the first */
    bool is_complex;
    int origin; /* the number of the first row and column */
    const void *pivots, *taus;
} Naming;

/* Starts a trace in which the problem's operands bear their names. */
void naming_start_trace(const Problem *problem);

/* For that trace, once it is finished. */
Naming naming_of(const Problem *problem, int origin);

const Matrix *naming_matrix(Naming *naming, const FLAG_Argument *view);
Partition naming_partition(Naming *naming, const FLAG_Event *repartitioning);

/* Names a term as a block of these partitions if it is one, and otherwise by its matrix and its
   first and last rows and columns. */
void naming_term(Naming *naming, Term *term, const Partition *partitions, int count);

/* The call of event k, with its terms named in that way. */
Call naming_call(Naming *naming, FLAG_Dim k, const Partition *partitions, int count);

/* Whether the repartitioning of event k belongs to the same iteration as these partitions, whose
   loop started with `outer` open steps, and does not start a loop inside it. */
bool naming_is_companion(FLAG_Dim k, const Partition *partitions, int count, int outer);

#endif
