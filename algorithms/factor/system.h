/* A square system with the means to solve it, for the algorithms that solve it again and again. */
#ifndef FLAG_ALGORITHMS_SYSTEM_H
#define FLAG_ALGORITHMS_SYSTEM_H

#include "common/chunk.h"

typedef enum flag_means {
    BY_CHOL,
    BY_LU,
    BY_UNPIVOTED_LU,
    BY_LDL,
    BY_UNPIVOTED_LDL,
    BY_TRIANGLE,
    BY_BAND_CHOL,
    BY_BAND_LU,
    BY_PARTITIONS
} flag_means;

/* A matrix A with its factors F. Cholesky's use `uplo`, and LU's use p and stand for op(A). LDL's
   use `uplo`, `conj`, e and p. A triangle F uses `uplo` and `diag`, and stands for op(F). A band
   for the partitioned solver has none. */
typedef struct flag_system {
    flag_means means;
    FLAG_Uplo uplo;
    FLAG_Trans trans;
    FLAG_Diag diag;
    FLAG_Conj conj;
    FLAG_Obj A, F, e, p;
    bool is_whole;       /* both triangles of a Hermitian A hold it */
    bool has_own_pivots; /* the call has made them, so they need no check */
} flag_system;

/* The systems of some members. */
static inline flag_system flag_system_in(const flag_chunk *chunk, const flag_system *M)
{
    flag_system some = *M;
    some.A = flag_chunk_of(chunk, M->A);
    some.F = flag_chunk_of(chunk, M->F);
    some.e = flag_chunk_of(chunk, M->e);
    some.p = flag_chunk_of(chunk, M->p);
    return some;
}

static inline bool flag_has_blocks(const flag_system *M)
{
    return M->means == BY_LDL || M->means == BY_UNPIVOTED_LDL;
}

/* Whether one triangle holds a dense A, and its factors. */
static inline bool flag_is_halved(const flag_system *M)
{
    return M->means == BY_CHOL || flag_has_blocks(M);
}

/* Whether a solve divides by the diagonal of F, or by its blocks. */
static inline bool flag_has_pivots(const flag_system *M)
{
    return M->means != BY_PARTITIONS && M->diag != FLAG_UNIT_DIAG;
}

/* The pivots of such a system: that diagonal, or workspace in which two stand for each block. */
typedef struct flag_divisors {
    flag_view column;
    FLAG_Obj workspace;
} flag_divisors;

flag_divisors flag_divisors_open(flag_call *call, const flag_system *M);
void flag_divisors_close(flag_divisors *divisors);

/* The check of finite.h, that they are finite and hold no zero. */
void flag_system_check(flag_call *call, const flag_system *M);

static inline FLAG_Trans flag_adjoint_of(FLAG_Trans trans)
{
    if (flag_transposes(trans))
        return trans == FLAG_TRANSPOSE ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE;
    return trans == FLAG_NO_TRANSPOSE ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;
}

/* X := inv(M) B, or inv(M^H) B. With factors it makes no check, so X may not be finite. */
void flag_system_solve(flag_call *call, const flag_system *M, bool adjoint, FLAG_Obj B, FLAG_Obj X);

/* X := inv(M) B from factors, with the checks of finite.h. */
void flag_system_solve_checked(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X);

/* R := R - M X. This reads the whole of a band, and one triangle if the system is halved. */
FLAG_Error flag_system_subtract(const flag_system *M, FLAG_Obj X, FLAG_Obj R);

/* As flag_estimate_rcond, with numbers. */
void flag_system_rcond(flag_call *call, const flag_system *M, double norm, double *rcond);

#endif
