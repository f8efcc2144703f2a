/* FLAME's names for the parts of operands: ATL, A00, a10t, alpha11, BT, b1t. */
#ifndef DRIVERS_NAMES_H
#define DRIVERS_NAMES_H

#include "loop.h"

enum { PART_NAME_BYTES = 80 };

typedef struct Grid {
    int rows, columns;
    char name[3][3][PART_NAME_BYTES];
} Grid;

#define FOR_EACH_PART(i, j, grid)                                                                  \
    for (int(i) = 0; (i) < (grid)->rows; (i)++)                                                    \
        for (int(j) = 0; (j) < (grid)->columns; (j)++)

/* The parts of an operand between iterations, and during one. Both are empty if it stays whole. */
typedef struct Names {
    Grid halves, thirds;
} Names;

/* Names the parts of each operand. Where an operand's name is longer than a letter, or FLAME's
   names are taken, they are as in X_TL and X_11. */
void name_parts(const Loop *loop, Names names[static FLAG_MAX_OPERANDS]);

/* Whether an operand or a part has that name. */
bool name_is_used(const Loop *loop, const Names names[static FLAG_MAX_OPERANDS], const char *name);

#endif
