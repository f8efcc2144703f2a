/* The blocks that one traced repartitioning made: their FLAME names, and their picture. */
#ifndef DRIVERS_PARTITION_H
#define DRIVERS_PARTITION_H

#include "notation.h"

enum { MAX_BLOCKS = 9, NO_BLOCK = -1, PIVOT_LETTER = 'p', TAU_LETTER = 't' };

typedef enum Use { USE_NONE, USE_READ, USE_WRITTEN } Use;

/* What a step in a band reaches beyond its diagonal block. */
typedef struct Window {
    bool banded;
    FLAG_Dim below, right;
} Window;

typedef struct Partition {
    int rows, columns;       /* of blocks: 3 x 3, 3 x 1 or 1 x 3 */
    const FLAG_Event *event; /* its arguments are the blocks, row by row */
    FLAG_Argument whole;
    char letter;
    bool unblocked;  /* its middle blocks are vectors and a scalar */
    bool lower_only; /* its picture leaves out the upper triangle, unless that is used */
    Window window;
    Use use[MAX_BLOCKS];
} Partition;

Partition partition_of(const FLAG_Event *repartitioning, char letter);
const FLAG_Argument *partition_block(const Partition *partition, int k);
const FLAG_Argument *partition_middle(const Partition *partition);

/* Whether `next` is the partition of the following iteration. */
bool partition_continues(const Partition *partition, const Partition *next);

/* The place of the block that a view is, or NO_BLOCK. */
int partition_find(const Partition *partition, const FLAG_Argument *view);

/* Block k under its name: A21, or a21, a10t and alpha11 in an unblocked loop. */
Operand partition_operand(const Partition *partition, int k);

/* Names an operand that is a block, a part of a band's window W, or blocks that were merged: AB1 is
 * A11 over A21, A1 is A01 over that, and AB is the rows from A11 down. Returns false, and leaves it
 * as it is, if it is neither.
 */
bool partition_name(const Partition *partition, Operand *operand);

/* Adds the picture, whose lines are equally wide. */
void partition_draw(Text *text, const Partition *partition);

/* Says what the marks in the picture mean. */
extern const char partition_legend[];

bool view_equals(const FLAG_Argument *a, const FLAG_Argument *b);
bool view_contains(const FLAG_Argument *outer, const FLAG_Argument *inner);
bool view_overlaps(const FLAG_Argument *a, const FLAG_Argument *b);
bool view_is_empty(const FLAG_Argument *view);

#endif
