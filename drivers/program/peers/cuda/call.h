/* The state of a peer that has one form, and calls cuBLAS or cuSOLVER on the problem's operands. */
#ifndef DRIVERS_PEERS_CUDA_CALL_H
#define DRIVERS_PEERS_CUDA_CALL_H

#include "peers/blas_problem.h"
#include "solver.h"

/* What a routine needs made before it is timed. */
typedef enum Wants {
    WANTS_SOLVER = 1, /* cuSOLVER, whose version then starts its name. Or else it gets cuBLAS */
    WANTS_BLAS = 2,   /* cuBLAS in any case */
    WANTS_ARRAYS = 4, /* the addresses of each operand's members */
    WANTS_RESULT =
        8 /* pivots, and a dense matrix for a result that the first operand cannot hold */
} Wants;

typedef struct Operand {
    void *first, *array;
    int ld;
    long long stride; /* between members */
} Operand;

typedef struct Call {
    const Problem *problem;
    char name[PEER_NAME_BYTES];
    Solver solver;
    Blas blas;
    cudaStream_t stream;

    FLAG_Datatype type;
    cublasFillMode_t uplo;
    int m, n, count; /* of the first operand */
    Operand x[FLAG_MAX_OPERANDS], out;
    FLAG_Obj result; /* what `out` describes */
    int *pivots, *infos;
    BlasProblem product; /* for GEMM alone */
} Call;

/* For the members of a Peer. The last copies `result` to the first operand. */
const char *call_open(const Problem *problem, const char *name, Wants wants, void **state);
bool call_choose(void *state, int form, char name[static PEER_NAME_BYTES]);
void call_close(void *state);
const char *call_finish(void *state);

/* Queues result := I. */
void call_start_from_identity(const Call *call);

/* Waits for the routine of cuBLAS that returned `status`. */
const char *call_wait(const Call *call, cublasStatus_t status);

#endif
