/* The matrices that the options -m, -n, --kl, --ku and --batch ask for. */
#ifndef DRIVERS_SHAPES_H
#define DRIVERS_SHAPES_H

#include "operation.h"

/* Without rows the matrices are square, and without upper widths kl = ku. */
typedef struct Shapes {
    List rows, columns, lower, upper, members;
} Shapes;

/* Any of the options may be NULL. One of a pair stands for both. */
Shapes shapes_parse(const Operation *operation, const char *m, const char *n, const char *kl,
                    const char *ku);

/* Gives the sizes and the widths these values if the options left them open. */
void shapes_complete(Shapes *shapes, const Operation *operation, const char *n, const char *kl);

/* Every combination. The columns change slowest. */
FLAG_Dim shapes_count(const Shapes *shapes);
Shape shapes_at(const Shapes *shapes, FLAG_Dim k);

#endif
