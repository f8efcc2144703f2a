/* Indefinite factorizations, and the checks of their factors. */
#ifndef TEST_LDL_FACTORS_H
#define TEST_LDL_FACTORS_H

#include "support/operand.h"

#define FOR_EACH_CONJ(conj)                                                                        \
    for (FLAG_Conj conj = FLAG_NO_CONJUGATE; (conj) <= FLAG_CONJUGATE; (conj)++)
#define FOR_EACH_PIVOTING(pivoting)                                                                \
    for (FLAG_Pivoting pivoting = FLAG_BUNCH_KAUFMAN; (pivoting) <= FLAG_ROOK; (pivoting)++)

typedef struct ldl_case {
    FLAG_Datatype type;
    FLAG_Uplo uplo;
    FLAG_Conj conj;
    FLAG_Pivoting pivoting;
    const operand *A, *e, *p;
} ldl_case;

/* With all but the type by chance, and no operands yet. */
ldl_case any_ldl(FLAG_Datatype type);

/* Places the matrix for which the lower triangle of `value` stands, with NaN in the triangle that
   is not to be touched. */
void place_ldl(ldl_case *c, layout where, dense value);

/* Block sizes that stand for FLAG_LDL or FLAG_LDL_rook, and for the unblocked variant */
enum { LDL_DEFAULT = -1, LDL_UNBLOCKED = -2 };

FLAG_Error factor_ldl(const ldl_case *c, FLAG_Dim nb);

/* The format, the residual, and the bound of rook pivoting on L. Gives the number of blocks of
   order 2. */
FLAG_Dim check_ldl(const ldl_case *c);

/* All of these on a random matrix, after which the case ends. */
void try_ldl(ldl_case c, layout where, FLAG_Dim n, FLAG_Dim nb);

#endif
