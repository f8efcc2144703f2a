/* The matrices that the options -m, -n, -k, --size, --kl, --ku and --batch ask for. */
#ifndef DRIVERS_SHAPES_H
#define DRIVERS_SHAPES_H

#include "core/text.h"
#include "operation.h"

/* Without rows the matrices are square, and without upper widths kl = ku. Each further size
   that is not given equals n. */
typedef struct Shapes {
    List rows, columns, lower, upper, members;
    List more[MAX_SIZES];
    bool narrow; /* a further size without a list is narrow_width(n), and not n */
} Shapes;

/* Any of the options may be NULL. One of a pair stands for both. */
Shapes shapes_parse(const Operation *operation, const char *m, const char *n, const char *kl,
                    const char *ku);

/* Adds -k, and --size as in "p=8,16,q=3". Either may be NULL. */
void shapes_parse_more(Shapes *shapes, const Operation *operation, const char *k,
                       const char *named);

/* Gives the sizes and the widths these values if the options left them open. */
void shapes_complete(Shapes *shapes, const Operation *operation, const char *n, const char *kl);

/* Every combination. The columns change slowest. */
FLAG_Dim shapes_count(const Shapes *shapes);
Shape shapes_at(const Shapes *shapes, FLAG_Dim k);

/* Appends the operation's sizes, as in "m = 9, n = 4, k = 2". The second leaves out m for a square
 * matrix. */
void shape_print(Text *text, const Operation *operation, Shape shape);
void shape_print_briefly(Text *text, const Operation *operation, Shape shape);

/* Refuses a type or a shape that the operation does not take. */
void shape_require(const Operation *operation, FLAG_Datatype type, Shape shape);

#endif
