/* Bulge chasing, held against its definition. */
#ifndef TEST_CHASE_H
#define TEST_CHASE_H

#include "support/operand.h"

typedef enum chase_form { CHASE_LOWER, CHASE_UPPER, CHASE_BIDIAGONAL } chase_form;

#define FOR_EACH_CHASE(form)                                                                       \
    for (chase_form form = CHASE_LOWER; (form) <= CHASE_BIDIAGONAL; (form)++)

/* HU is not used for a Hermitian matrix. */
FLAG_Error chase(chase_form form, FLAG_Obj A, FLAG_Dim k, FLAG_Obj d, FLAG_Obj e,
                 const FLAG_Obj *HU, const FLAG_Obj *HV);

typedef struct chased {
    dense d, e, HU, HV;
} chased;

/* That the reflectors are unitary, and take the k diagonals of A to d and e. It takes O(n^2)
   operations, by acting on a few random columns. */
void assert_chased(chase_form form, FLAG_Datatype type, dense A, FLAG_Dim k, chased result);

/* Places the band of a square A among NaNs, chases it, and checks all operands. */
chased check_chase(chase_form form, FLAG_Datatype type, dense A, FLAG_Dim k);

#endif
