/* The formulas in which an operation states the shapes of its operands, and its condition. */
#ifndef DRIVERS_FORMULA_H
#define DRIVERS_FORMULA_H

/* The value of a size, or NaN if there is no such size. */
typedef double SizeLookup(void *context, const char *name);

/* A formula has sizes, whole numbers, +, -, *, brackets, min(a, b) and max(a, b). Anything else
   gives NaN. */
double formula_value(const char *text, SizeLookup *lookup, void *context);

/* For comparisons of formulas by <=, >=, < and >, with commas between them: 1 if all of them hold,
   0 if not, and NaN for any other text. */
double formula_truth(const char *text, SizeLookup *lookup, void *context);

#endif
