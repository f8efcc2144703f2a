/* Operands as users hold them, in memory of their own. */
#ifndef DRIVERS_LAYOUT_H
#define DRIVERS_LAYOUT_H

#include "operation.h"

typedef enum Layout {
    LAYOUT_USUAL,      /* as FLAG makes them, by columns that may be padded */
    LAYOUT_PACKED,     /* by columns without padding, as the members of a batch always are */
    LAYOUT_ROWS,       /* the same by rows */
    LAYOUT_INTERLEAVED /* an element of all members of a batch, and then the next */
} Layout;

/* The words packed, rows and interleaved. */
extern const Choice layout_names[];

typedef struct Attached {
    Problem problem;
    FLAG_Obj memory[FLAG_MAX_OPERANDS];
    bool owns[FLAG_MAX_OPERANDS];
} Attached;

/* A problem with the inputs of another one, and dense operands in that layout. The two share their
   pivots and workspace. */
Attached layout_attach(const Problem *problem, Layout layout);
void layout_detach(Attached *attached);

/* Copy the inputs, or the results, between the operands of two such problems. */
void layout_copy_inputs(const Problem *from, const Problem *to);
void layout_copy_results(const Problem *from, const Problem *to);

#endif
