/* Between a problem of LDL and sytrf or hetrf on its triangle, outside the time. Both the program
   and the plugin use it. */
#ifndef DRIVERS_PEERS_SYTRF_FORM_H
#define DRIVERS_PEERS_SYTRF_FORM_H

#include "measure/problem.h"

static inline bool sytrf_is_hermitian(const Problem *problem)
{
    return FLAG_Obj_is_complex(problem->A) &&
           problem->operation->operands->structure == FLAG_HERMITIAN;
}

/* LAPACK goes backward through an upper triangle. */
static inline void sytrf_prepare_problem(const Problem *problem)
{
    if (problem->uplo == FLAG_UPPER_TRIANGULAR)
        FLAG_LDL_flip(FLAG_UPPER_TRIANGULAR, problem->A);
}

/* Gives it the factors of ldl.h, with pivots that are row numbers. Returns the cause of a failure,
   or NULL. */
static inline const char *sytrf_finish_problem(const Problem *problem)
{
    const FLAG_Obj p = problem_operand(problem, "p");
    FLAG_LDL_from_LAPACK(problem->uplo, FLAG_BUNCH_KAUFMAN, problem->A,
                         problem_operand(problem, "e"), p);
    FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p);
    if (FLAG_Sync() == FLAG_SUCCESS)
        return NULL;
    FLAG_Status_clear();
    return "its pivots belong to no factorization";
}

#endif
