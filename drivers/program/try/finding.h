/* What `flag try` finds wrong with a variant, and in which case. */
#ifndef DRIVERS_FINDING_H
#define DRIVERS_FINDING_H

#include <jansson.h>

#include "core/text.h"
#include "measure/operation.h"

/* One call of the variant. */
typedef struct Case {
    FLAG_Datatype type;
    FLAG_Strategy strategy;
    FLAG_Dim m, n;
    bool banded;
    FLAG_Dim kl, ku;
    FLAG_Dim right;      /* the diagonals of U or R, which for Cholesky are those of L^H */
    FLAG_Dim nb;         /* 0 for an unblocked variant */
    FLAG_Dim zero_pivot; /* the column, from 1, whose diagonal element was zeroed; or 0 */
    bool zero_column;    /* the rest of that column was zeroed too */
} Case;

/* The length of the diagonal. */
FLAG_Dim case_steps(const Case *where);

Shape case_shape(const Case *where);

/* The last row that column j reaches. */
FLAG_Dim case_last_row(const Case *where, FLAG_Dim j);

/* Gives the case the sizes and widths of the problem. */
void case_take_shape(Case *where, const Operation *operation, const Problem *problem);

/* What one call left behind, in host memory. */
typedef struct Factors {
    const Case *where;
    const void *elements; /* by columns */
    FLAG_Dim ld;
    const int32_t *pivots; /* if the operation has any */
    const void *scalars;   /* of its reflectors, likewise */
} Factors;

typedef enum Fault {
    FAULT_NONE,
    FAULT_WRONG_RESULT,
    FAULT_WRONG_PIVOT,
    FAULT_WRONG_REFLECTOR,
    FAULT_STRAY_WRITE,
    FAULT_STRAY_READ,
    FAULT_ERROR,
    FAULT_WRONG_STATUS,
    FAULT_CRASH,
    FAULT_EXIT,
    FAULT_TIMEOUT
} Fault;

typedef struct Finding {
    Case where;  /* all zeros before the first call */
    Fault fault; /* the first that was added */
    Text lines;  /* each starts with a line break */
} Finding;

/* Starts a line about a fault. More of it may follow through text_print. */
void finding_add(Finding *finding, Fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The finding as members of a row: the case, `fault`, and a `message` about the variant `name`.
   Frees the lines. */
json_t *finding_row(Finding *finding, const char *name);

#endif
