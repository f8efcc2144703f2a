/* What the backends share of OP_CHASE, which reduces a lower band c with kl >= 1 diagonals below
   a real one to a real lower bidiagonal matrix: c := P^H c Q. If the region is REGION_LOWER, c is
   that triangle of a Hermitian matrix and Q is P. Otherwise c is triangular. Only those two
   diagonals are defined afterwards. a and b, if they have data, get the reflectors of P and Q in
   the form of flag/chase.h. c has zeros on 2 kl - 1 diagonals below and kl - 1 above, for bulges.

   Sweep j cuts the rows and columns from j + 1 on into pieces of kl. Its step s works on the rows
   of piece s: on the diagonal block D, and the block B left of it, which for s = 0 is column j. A
   reflector from the left clears the first column of B, and acts on B and D. One from the right
   acts on D and on the next B, which it fills. It is the same reflector for a Hermitian matrix,
   and otherwise clears the first row of D. The rest of each bulge stays for the later sweeps. */
#ifndef FLAG_BACKEND_CHASE_H
#define FLAG_BACKEND_CHASE_H

#include "op.h"

FLAG_INLINE bool flag_chases_hermitian(const flag_op *op)
{
    return op->region == REGION_LOWER;
}

#endif
