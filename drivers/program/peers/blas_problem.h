/* A problem of operations/blas.c in the terms of a BLAS, for its peers on the CPU and the GPU. */
#ifndef DRIVERS_PEERS_BLAS_PROBLEM_H
#define DRIVERS_PEERS_BLAS_PROBLEM_H

#include "measure/peer.h"

typedef enum BlasRoutine { GEMM, SYMM, SYRK, SYR2K, TRMM, TRSM, BLAS_ROUTINES } BlasRoutine;

/* For a table of peers. X gets the name of an operation, which is also that of its routine. */
#define EACH_BLAS_ROUTINE(X) X("gemm"), X("symm"), X("syrk"), X("syr2k"), X("trmm"), X("trsm")

/* The addresses of the peers in such a table. */
#define BLAS_PEERS(t) &(t)[GEMM], &(t)[SYMM], &(t)[SYRK], &(t)[SYR2K], &(t)[TRMM], &(t)[TRSM]

typedef struct BlasProblem {
    BlasRoutine routine;
    FLAG_Datatype type;
    int operands;
    FLAG_Dim m, n; /* the shape of the last operand, which is overwritten */
    FLAG_Dim k;    /* the columns of the first */
    FLAG_Dim ld[3];
    bool upper;      /* the triangle that is stored. An upper one is the transpose of L */
    const void *one; /* in host memory */
} BlasProblem;

static inline const void *blas_one(FLAG_Datatype type)
{
    static const _Alignas(16) float single_one[2] = {1};
    static const _Alignas(16) double double_one[2] = {1};
    return type == FLAG_FLOAT || type == FLAG_COMPLEX ? (const void *)single_one : double_one;
}

static inline BlasRoutine blas_routine(const Operation *operation)
{
#define AS_IS(name) name
    static const char *const names[] = {EACH_BLAS_ROUTINE(AS_IS)};
    BlasRoutine routine = GEMM;
    while (routine < TRSM && strcmp(names[routine], operation->name) != 0)
        routine++;
    return routine;
}

static inline BlasProblem blas_problem(const Problem *problem)
{
    BlasProblem blas = {.routine = blas_routine(problem->operation),
                        .type = problem->type,
                        .k = FLAG_Obj_width(problem->A),
                        .upper = problem->uplo == FLAG_UPPER_TRIANGULAR,
                        .one = blas_one(problem->type)};
    for (; problem->operation->operands[blas.operands].name; blas.operands++) {
        const FLAG_Obj X = problem->operand[blas.operands];
        blas.m = FLAG_Obj_length(X);
        blas.n = FLAG_Obj_width(X);
        blas.ld[blas.operands] = FLAG_Obj_col_stride(X) > 1 ? FLAG_Obj_col_stride(X) : 1;
    }
    return blas;
}

/* The CPU's, in the order of BlasRoutine. */
extern const Peer blas_peers[BLAS_ROUTINES];

#endif
