/* Indefinite matrices of known inertia, and their factors. */
#ifndef TEST_INDEFINITE_H
#define TEST_INDEFINITE_H

#include "members.h"

#define FOR_EACH_CONJ(conj)                                                                        \
    for (FLAG_Conj conj = FLAG_NO_CONJUGATE; (conj) <= FLAG_CONJUGATE; (conj)++)

/* [w I, C'; C, 0] for a well-conditioned C of k x n, where k <= n and w > 0. It is Hermitian or
   symmetric as `conj` says. The Hermitian one has the inertia (n, k, 0), and for a small w it needs
   blocks of order 2. */
dense saddle_point(FLAG_Conj conj, double w, FLAG_Dim n, FLAG_Dim k);

/* Such a matrix of order n with a small w, whose rows and columns are shuffled. Its k is n / 2. */
dense indefinite(FLAG_Conj conj, FLAG_Dim n);

/* A matrix or a batch A, and the factors of a copy. */
typedef struct ldl_factors {
    FLAG_Uplo uplo;
    FLAG_Conj conj;
    FLAG_Obj A, F, e, p;
    dense whole;        /* a lone A, rounded to its type */
    FLAG_Error outcome; /* of the factorization, whose status is cleared */
} ldl_factors;

/* The triangle, the pivoting and the layouts are by chance. The other triangles hold NaN. */
ldl_factors ldl_of(FLAG_Datatype type, FLAG_Conj conj, dense A);
ldl_factors ldl_of_members(FLAG_Datatype type, FLAG_Conj conj, const dense *members,
                           FLAG_Dim count);

static inline FLAG_Error solve_with(const ldl_factors *f, FLAG_Obj B, FLAG_Obj X)
{
    return FLAG_LDL_solve(f->uplo, f->conj, f->F, f->e, f->p, B, X);
}

#endif
