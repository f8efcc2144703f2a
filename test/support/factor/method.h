/* Variants and algorithms that overwrite one triangle, behind one way of calling them. */
#ifndef TEST_METHOD_H
#define TEST_METHOD_H

#include "variants.h"

/* It has one of the three functions. */
typedef struct method {
    const char *name;
    FLAG_Error (*unblocked)(FLAG_Obj A);
    FLAG_Error (*blocked)(FLAG_Obj A, FLAG_Dim nb);
    FLAG_Error (*algorithm)(FLAG_Uplo uplo, FLAG_Obj A);
} method;

/* clang-format off */
#define UNBLOCKED(function) {.name = #function, .unblocked = (function)}
#define BLOCKED(function)   {.name = #function, .blocked = (function)}
#define ALGORITHM(function) {.name = #function, .algorithm = (function)}

/* The same for a line in variants/variants.h. */
#define LISTED_UNBLOCKED(name, driver, operands, function) UNBLOCKED(function),
#define LISTED_BLOCKED(name, driver, operands, function)   BLOCKED(function),
/* clang-format on */

FLAG_Uplo any_uplo(void);

/* Names the case, with the context's options, and works on the `uplo` triangle. */
FLAG_Error apply(const method *how, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim nb);

/* The call returned that numerical failure, which is kept with its column. Clears the status. */
void assert_failure(FLAG_Error returned, FLAG_Error code, FLAG_Dim column);

#endif
