/* An operand as a view inside a larger matrix, and copies of both in host memory. */
#ifndef DRIVERS_FRAME_H
#define DRIVERS_FRAME_H

#include <complex.h>

#include "try/finding.h"

/* The view lies this far inside its frame. An odd margin leaves the view unaligned. */
enum { MARGIN = 3 };

/* Which operands get NaNs in place of numbers, by a bit for each. Integers get a value that no
   pivot has. */
typedef struct Poison {
    uint32_t around; /* outside the matrix, its triangle and its band */
    uint32_t inside; /* for those that are not read */
} Poison;

/* Makes operand k of the problem a view with its input, and returns the frame for FLAG_Obj_free. A
   band lies in band storage amid numbers, and in full storage amid NaNs. */
FLAG_Obj frame_operand(Problem *problem, int k, const Case *where, Poison poison);

/* The members follow each other, each by columns and with all its zeros. */
typedef struct Snapshot {
    FLAG_Datatype type;
    FLAG_Dim m, n, margin;
    char *bytes; /* for free() */
} Snapshot;

/* Of a matrix without a margin, and of the frame of operand k. */
Snapshot snapshot_of(FLAG_Obj A, const Case *where);
Snapshot snapshot_of_frame(FLAG_Obj frame, int k, const Case *where);

const void *snapshot_at(const Snapshot *snapshot, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j);

/* An integer that is still unwritten counts as NaN. */
double complex snapshot_value(const Snapshot *snapshot, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j);

#endif
