/* The inverses, the triangular and the indefinite solves and pivoted QR, as in routines.h. */
#ifndef LAPACK_LINEAR_H
#define LAPACK_LINEAR_H

#include "routines.h"

/* clang-format off */
#define GETRI_TAKES Int n, void *a, Int lda, const Integers *ipiv, void *work, Int lwork, int *info
#define GETRI_GIVES n, a, lda, ipiv, work, lwork, info
#define TRTRI_TAKES Option uplo, Option diag, Int n, void *a, Int lda, int *info
#define TRTRI_GIVES uplo, diag, n, a, lda, info
#define TRTRS_TAKES Option uplo, Option trans, Option diag, Int n, Int nrhs, const void *a, \
                    Int lda, void *b, Int ldb, int *info
#define TRTRS_GIVES uplo, trans, diag, n, nrhs, a, lda, b, ldb, info

#define SYTRF_TAKES Option uplo, Int n, void *a, Int lda, Integers *ipiv, void *work, Int lwork, \
                    int *info
#define SYTRF_GIVES uplo, n, a, lda, ipiv, work, lwork, info
#define SYSV_TAKES  Option uplo, Int n, Int nrhs, void *a, Int lda, Integers *ipiv, void *b, \
                    Int ldb, void *work, Int lwork, int *info
#define SYSV_GIVES  uplo, n, nrhs, a, lda, ipiv, b, ldb, work, lwork, info

#define GEQP3_TAKES Int m, Int n, void *a, Int lda, Integers *jpvt, void *tau, void *work, \
                    Int lwork, int *info
#define GEQP3_GIVES m, n, a, lda, jpvt, tau, work, lwork, info
#define ZGEQP3_TAKES Int m, Int n, void *a, Int lda, Integers *jpvt, void *tau, void *work, \
                     Int lwork, const void *rwork, int *info
#define ZGEQP3_GIVES m, n, a, lda, jpvt, tau, work, lwork, rwork, info
/* clang-format on */

bool getri(const Routine *routine, GETRI_TAKES);
bool potri(const Routine *routine, POTRF_TAKES);
bool trtri(const Routine *routine, TRTRI_TAKES);
bool trtrs(const Routine *routine, TRTRS_TAKES);
bool sytrf(const Routine *routine, SYTRF_TAKES);
bool hetrf(const Routine *routine, SYTRF_TAKES);
bool sysv(const Routine *routine, SYSV_TAKES);
bool hesv(const Routine *routine, SYSV_TAKES);
bool dgeqp3(const Routine *routine, GEQP3_TAKES);
bool zgeqp3(const Routine *routine, ZGEQP3_TAKES);

/* A, t := the factors of geqp3. `pivots`, which is room for min(m, n), gets those of FLAG_QR_piv
   for the columns that jpvt leaves free. Gives their number. */
int factor_with_pivots(Job *job, const Integers *jpvt, FLAG_Obj A, FLAG_Obj t, int *pivots);

/* jpvt := the numbers of the columns, after the fixed ones have moved and then those steps. */
void number_columns(const Job *job, Integers *jpvt, int n, const int *pivots, int steps);

#endif
