/* A case of flag bench, and its name. That of a built-in operation says all that it needs:

       [batch-]OP[-upper][-LAYOUT]-TYPE-[Mx]N[-kK][-countMEMBERS]

   K is the operation's size k, or the widths of a band as KL or KLxKU. */
#ifndef DRIVERS_BENCH_CASE_H
#define DRIVERS_BENCH_CASE_H

#include "measure/layout.h"

enum { CASE_NAME_BYTES = 160 };

typedef struct BenchCase {
    char name[CASE_NAME_BYTES];
    const Operation *operation; /* NULL for the nonlinear program */
    const Variant *variant;
    FLAG_Datatype type;
    FLAG_Uplo uplo;
    Layout layout;
    Shape shape;
    FLAG_Dim nb;
    bool alone;         /* it runs without a peer */
    double floor, goal; /* on an H100, or 0: the peer's time over FLAG's, or FLAG's ms if alone */
} BenchCase;

/* The default of an operation on the lower triangle, with no name or sizes yet. */
BenchCase case_start(const Operation *operation, FLAG_Datatype type);

/* The shape with every size but m and n at the value that a name leaves out. */
Shape case_usual_shape(const Operation *operation, FLAG_Dim m, FLAG_Dim n);

void case_name(BenchCase *bench);

/* Returns whether that is the name of a case that can run. */
bool case_parse(const char *name, BenchCase *bench);

#endif
