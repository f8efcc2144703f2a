/* The blocks that one traced repartitioning made, and their FLAME names. */
#ifndef DRIVERS_PARTITION_H
#define DRIVERS_PARTITION_H

#include "notation.h"
#include "view.h"

enum { PARTS = 3, MIDDLE = 1, MAX_BLOCKS = PARTS * PARTS, NO_BLOCK = -1 };

typedef enum Use { USE_NONE, USE_READ, USE_WRITTEN } Use;

/* What a step in a band reaches beyond its diagonal block. */
typedef struct Window {
    const char *name; /* NULL for a dense matrix */
    FLAG_Dim below, right;
} Window;

typedef struct Partition {
    int rows, columns;               /* of blocks: 3 x 3, 3 x 1, 1 x 3, or 1 x 1 for a whole */
    FLAG_Argument block[MAX_BLOCKS]; /* row by row */
    FLAG_Argument whole;
    const char *stem;   /* the name of its matrix */
    bool of_vector;     /* its matrix is one, at every size */
    bool unblocked;     /* its middle blocks are vectors and a scalar */
    FLAG_Uplo triangle; /* that counts, or 0 for both */
    Window window;
    Use use[MAX_BLOCKS];
} Partition;

Partition partition_of(const FLAG_Event *repartitioning, const char *stem);
Partition partition_of_whole(const FLAG_Argument *view, const char *stem);

int partition_count(const Partition *partition);
const FLAG_Argument *partition_middle(const Partition *partition);

/* Whether both cut the same view into the same grid. */
bool partition_is_alike(const Partition *a, const Partition *b);

/* Whether `next` is the partition of the following iteration. */
bool partition_continues(const Partition *partition, const Partition *next);

/* Block k under its name: A21, or a21, a10t and alpha11 in an unblocked loop. */
Term partition_term(const Partition *partition, int k);

/* Names a term that is a block, a part of a band's window W, or blocks that were merged: AB1 is
   A11 over A21, A1 is A01 over that, and AB is the rows from A11 down. Returns false, and leaves it
   as it is, if it is neither. */
bool partition_name(const Partition *partition, Term *term);

#endif
