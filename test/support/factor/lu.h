/* The ways to compute an LU factorization, matrices to factor, and checks of the result. */
#ifndef TEST_LU_H
#define TEST_LU_H

#include "support/operand.h"

/* It has one of the four functions. */
typedef struct lu_method {
    const char *name;
    FLAG_Error (*nopiv)(FLAG_Obj A);
    FLAG_Error (*nopiv_blocked)(FLAG_Obj A, FLAG_Dim nb);
    FLAG_Error (*piv)(FLAG_Obj A, FLAG_Obj p);
    FLAG_Error (*piv_blocked)(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);
    bool is_step; /* leaves a numerical failure to FLAG_Status */
} lu_method;

/* It ends with an entry without a name. */
extern const lu_method lu_methods[];

#define FOR_EACH_LU(how) for (const lu_method *(how) = lu_methods; (how)->name != NULL; (how)++)

/* The method with that name, which follows "FLAG_LU_". */
const lu_method *lu_named(const char *name);

bool is_pivoting(const lu_method *how);
bool is_blocked(const lu_method *how);

/* Names the case, with the context's options, and returns the status of the factorization. */
FLAG_Error factor_lu(const lu_method *how, FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);

/* A random matrix. For a method that does not pivot, its diagonal is just large enough. */
dense lu_input(const lu_method *how, FLAG_Dim m, FLAG_Dim n);
FLAG_Obj lu_input_object(const lu_method *how, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* Room for the pivots of A, which a method that does not pivot finds at zero. */
operand *place_pivots(const lu_method *how, layout where, dense A);
FLAG_Obj pivots_object(FLAG_Obj A);

/* P A, or P^T A, by naive loops. Fails if a pivot is out of range. */
dense permuted(FLAG_Trans trans, dense p, dense A);

/* op(P) A or A op(P) */
dense permuted_on(FLAG_Side side, FLAG_Trans trans, dense pivots, dense A);

/* By naive loops: A and p hold the factors and the pivots of what A held. */
void check_lu(const lu_method *how, const operand *A, const operand *p);

/* Factors a random matrix, checks it in that way, and ends the case. */
void try_lu(const lu_method *how, FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n,
            FLAG_Dim nb);

/* For large matrices, by the library's own FLAG_Gemm: F and p hold those of A. */
void check_large_lu(const lu_method *how, FLAG_Obj F, FLAG_Obj p, FLAG_Obj A);

#endif
