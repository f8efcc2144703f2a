/* The loop of a new variant: which operands it partitions, and how. */
#ifndef DRIVERS_LOOP_H
#define DRIVERS_LOOP_H

#include "core/text.h"
#include "measure/operation.h"

typedef enum Partitioning {
    PART_NONE,
    PART_2x1 = 1, /* cuts the rows */
    PART_1x2 = 2, /* cuts the columns */
    PART_2x2 = PART_2x1 | PART_1x2
} Partitioning;

typedef struct Cut {
    const FLAG_Operand *operand;
    Partitioning how;
    bool bounds; /* the loop ends when nothing is left of it */
} Cut;

typedef struct Loop {
    const Operation *operation;
    Cut cuts[FLAG_MAX_OPERANDS + 1]; /* one for each operand, up to a NULL one */
    bool usual;                      /* it is the default, of which the operation's hints speak */
    bool blocked, backward;
} Loop;

#define FOR_EACH_CUT(cut, loop) for (const Cut *(cut) = (loop)->cuts; (cut)->operand; (cut)++)

/* `choice` is as in "A:1x2", or "1x2" for the first result unless the default is that, or NULL for
   the default. The other operands are partitioned conformally. Refuses an impossible choice. */
Loop loop_of(const Operation *operation, const char *choice);

/* Appends "A:2x1, C:2x1". */
void loop_print_cuts(Text *text, const Loop *loop);

const char *partitioning_name(Partitioning how);

/* What holds of an operand at every size. */
bool has_one_row(const FLAG_Operand *operand);
bool has_one_column(const FLAG_Operand *operand);
bool is_square(const FLAG_Operand *operand);

#endif
