/* Sequences of plane rotations between neighbouring rows or columns, as the QR algorithm makes
   them: LAPACK's lasr with a variable pivot, for many sequences at once.

   G is complex, with the precision of A, and has a column for each sequence. Its element c + i s in
   row j takes the rows or columns j and j + 1 of A from (x, y) to (c x + s y, c y - s x). So G has
   a row less than A has of those, or none if A has none. Nothing checks that c^2 + s^2 = 1.

   Each call takes a batch, as batch.h says. */
#ifndef FLAG_ROTATIONS_H
#define FLAG_ROTATIONS_H

#include "types.h"

typedef enum FLAG_Direct { FLAG_FORWARD = 5700, FLAG_BACKWARD } FLAG_Direct;

/* Rotates the rows of A on the left, or its columns on the right, by each sequence in turn. Within
   a sequence j rises, or falls with FLAG_BACKWARD. A NaN or an infinity in A may spread past a
   rotation that is the identity. This queues its work, like the BLAS. */
FLAG_API FLAG_Error FLAG_Apply_G(FLAG_Side side, FLAG_Direct direct, FLAG_Obj G, FLAG_Obj A);

/* ---- The variants, on the left and forward. Each returns FLAG_Status(). ---- */

/* A rotation at a time. */
FLAG_API FLAG_Error FLAG_Apply_G_unb_var1(FLAG_Obj G, FLAG_Obj A);

/* nb sequences at a time, which cross A together as a wavefront. */
FLAG_API FLAG_Error FLAG_Apply_G_blk_var1(FLAG_Obj G, FLAG_Obj A, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* G, if it suits the rows of A. Otherwise the call fails, so a variant that starts with it writes
   nothing. */
FLAG_API FLAG_Obj FLAG_Matching_rotations(FLAG_Obj G, FLAG_Obj A);

#endif
