/* What `flag try` finds wrong with a variant, and in which case. */
#ifndef DRIVERS_FINDING_H
#define DRIVERS_FINDING_H

#include <jansson.h>

#include "core/text.h"
#include "measure/operation.h"

/* One call of the variant. */
typedef struct Case {
    const Operation *operation;
    FLAG_Datatype type;
    FLAG_Strategy strategy;
    Shape shape;
    bool upper;          /* its triangles are transposed views of upper ones */
    FLAG_Dim nb;         /* 0 for an unblocked variant */
    FLAG_Dim zero_pivot; /* the column, from 1, whose diagonal element was zeroed; or 0 */
    bool zero_column;    /* the rest of that column was zeroed too */
    const char *file;    /* from which the first operand was read, or NULL */
    FLAG_Obj matrix;     /* that operand, which only the child has */
} Case;

/* That of the problem, under the context's strategy. */
Case case_of(const Problem *problem, const Variant *variant);

/* Whether all its sizes are equal. */
bool case_is_square(const Case *where);

/* For a factorization of an m x n matrix: the length of the diagonal, the last row that column j
   reaches, and the diagonals of a band's U or R, which for Cholesky are those of L^H. */
FLAG_Dim case_steps(const Case *where);
FLAG_Dim case_last_row(const Case *where, FLAG_Dim j);
FLAG_Dim case_right(const Case *where);

/* Appends "at n = 2, nb = 1 (type d, diag device)". */
void case_print(Text *text, const Case *where);

/* The members that tell it in a row of the variant `name`. */
json_t *case_row(const Case *where, const char *name);

/* Of an operand. It counts from 0 at the corner, and may lie outside. */
typedef struct Element {
    int operand;
    FLAG_Dim i, j;
} Element;

typedef enum Fault {
    FAULT_NONE,
    FAULT_WRONG_RESULT,
    FAULT_WRONG_PIVOT,
    FAULT_WRONG_REFLECTOR,
    FAULT_STRAY_WRITE,
    FAULT_STRAY_READ,
    FAULT_LEAK,
    FAULT_ERROR,
    FAULT_WRONG_STATUS,
    FAULT_DECLINED,
    FAULT_CRASH,
    FAULT_EXIT,
    FAULT_TIMEOUT
} Fault;

typedef struct Finding {
    Case where;   /* without a type before the first call */
    Fault fault;  /* the first that was added */
    bool in_file; /* the fault is that of the operation's file, and no variant's */
    Text lines;   /* each starts with a line break */
} Finding;

/* Starts a line about a fault. More of it may follow through text_print. */
void finding_add(Finding *finding, Fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Appends the case and the lines, about the variant `name`. */
void finding_print(Text *text, const Finding *finding, const char *name);

/* The finding as members of a row: the case, `fault`, and that text as `message`. Frees the
   lines. */
json_t *finding_row(Finding *finding, const char *name);

#endif
