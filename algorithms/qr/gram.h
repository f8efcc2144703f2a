/* The steps of CholeskyQR2, which QR and least squares share:

       R1^H R1 = A^H A, a little shifted       Q1 = A inv(R1)
       R2^H R2 = Q1^H Q1                       Q = Q1 inv(R2), and R = R2 R1

   Q1 R1 is A to working precision in every column, however poor R1 is, because the shift keeps Q1
   bounded. And Q is orthogonal to working precision if Q1 is roughly so, which the guard tests. */
#ifndef FLAG_ALGORITHMS_GRAM_H
#define FLAG_ALGORITHMS_GRAM_H

#include "core/call.h"

typedef struct flag_gram {
    FLAG_Obj R1, R2;         /* upper triangles, with zeros below */
    FLAG_Obj spare;          /* n x n, for the caller */
    FLAG_Obj has_R1;         /* whether R1 is more than I: a 1 x 1 FLAG_INT */
    FLAG_Obj passed;         /* the guard's verdict, likewise */
    FLAG_Obj storage, flags; /* of the matrices, and of those two */
} flag_gram;

/* The workspace for n columns, with zeros in all three matrices. */
flag_gram flag_gram_open(flag_call *call, FLAG_Datatype type, FLAG_Dim n);
void flag_gram_close(flag_gram *gram);

/* Adds the Gram matrix of some rows of A to R1. */
void flag_gram_measure_rows(const flag_gram *gram, FLAG_Obj rows);

/* Turns that sum into R1, or into I if the factorization fails or a square leaves the range. */
void flag_gram_precondition(flag_call *call, const flag_gram *gram);

/* Turns some rows of A into those of Q1, and adds their Gram matrix to R2. */
void flag_gram_add_rows(const flag_gram *gram, FLAG_Obj rows);

/* Once all rows are in: `passed` := whether that sum is close to I. */
void flag_gram_guard(flag_call *call, const flag_gram *gram);

/* Waits, and reads `passed`. False if the call fails. */
bool flag_gram_has_passed(flag_call *call, const flag_gram *gram);

/* For a Q1 that has not passed: turns the sum into a shifted R2. The singular values of R2 R1 are
   then those of A down to about the shift, but there is no Q. This waits, and returns whether the
   factorization succeeds. */
bool flag_gram_finish_roughly(flag_call *call, const flag_gram *gram);

/* For a Q1 that has not passed: takes the first step again, from that sum. Q1 R1 stays A, Q1 gets
   far closer to orthogonal, and the sum and `passed` are those of the new one. This waits. It
   returns false, with Q1 and R1 as they were, if the factorization fails. */
bool flag_gram_repeat(flag_call *call, const flag_gram *gram, FLAG_Obj Q1);

/* Turns the sum into R2, or into I if it has not passed. */
void flag_gram_finish(flag_call *call, const flag_gram *gram);

#endif
