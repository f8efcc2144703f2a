/* The routines for any type, with LAPACK's arguments. Each returns whether the call is done. */
#ifndef LAPACK_ROUTINES_H
#define LAPACK_ROUTINES_H

#include "job.h"

/* Fortran passes everything by reference. */
typedef const char *Option;
typedef const int *Int;

/* clang-format off */
#define POTRF_TAKES Option uplo, Int n, void *a, Int lda, int *info
#define POTRF_GIVES uplo, n, a, lda, info
#define POTRS_TAKES Option uplo, Int n, Int nrhs, void *a, Int lda, void *b, Int ldb, int *info
#define POTRS_GIVES uplo, n, nrhs, a, lda, b, ldb, info
#define GETRF_TAKES Int m, Int n, void *a, Int lda, Integers *ipiv, int *info
#define GETRF_GIVES m, n, a, lda, ipiv, info
#define GESV_TAKES  Int n, Int nrhs, void *a, Int lda, Integers *ipiv, void *b, Int ldb, \
                    int *info
#define GESV_GIVES  n, nrhs, a, lda, ipiv, b, ldb, info
#define GETRS_TAKES Option trans, GESV_TAKES
#define GETRS_GIVES trans, GESV_GIVES

#define GEQRF_TAKES Int m, Int n, void *a, Int lda, void *tau, void *work, Int lwork, int *info
#define GEQRF_GIVES m, n, a, lda, tau, work, lwork, info
#define ORGQR_TAKES Int m, Int n, Int k, void *a, Int lda, const void *tau, void *work, Int lwork, \
                    int *info
#define ORGQR_GIVES m, n, k, a, lda, tau, work, lwork, info
#define ORMQR_TAKES Option side, Option trans, Int m, Int n, Int k, const void *a, Int lda, \
                    const void *tau, void *c, Int ldc, void *work, Int lwork, int *info
#define ORMQR_GIVES side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, info
#define GELS_TAKES  Option trans, Int m, Int n, Int nrhs, void *a, Int lda, void *b, Int ldb, \
                    void *work, Int lwork, int *info
#define GELS_GIVES  trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info

#define GBTRF_TAKES Int m, Int n, Int kl, Int ku, void *ab, Int ldab, Integers *ipiv, int *info
#define GBTRF_GIVES m, n, kl, ku, ab, ldab, ipiv, info
#define GBSV_TAKES  Int n, Int kl, Int ku, Int nrhs, void *ab, Int ldab, Integers *ipiv, void *b, \
                    Int ldb, int *info
#define GBSV_GIVES  n, kl, ku, nrhs, ab, ldab, ipiv, b, ldb, info
#define GBTRS_TAKES Option trans, GBSV_TAKES
#define GBTRS_GIVES trans, GBSV_GIVES
#define PBTRF_TAKES Option uplo, Int n, Int kd, void *ab, Int ldab, int *info
#define PBTRF_GIVES uplo, n, kd, ab, ldab, info
#define PBTRS_TAKES Option uplo, Int n, Int kd, Int nrhs, const void *ab, Int ldab, void *b, \
                    Int ldb, int *info
#define PBTRS_GIVES uplo, n, kd, nrhs, ab, ldab, b, ldb, info
/* clang-format on */

bool potrf(const Routine *routine, POTRF_TAKES);
bool potrs(const Routine *routine, POTRS_TAKES);
bool posv(const Routine *routine, POTRS_TAKES);
bool getrf(const Routine *routine, GETRF_TAKES);
bool getrs(const Routine *routine, GETRS_TAKES);
bool gesv(const Routine *routine, GESV_TAKES);
bool geqrf(const Routine *routine, GEQRF_TAKES);
bool orgqr(const Routine *routine, ORGQR_TAKES);
bool ormqr(const Routine *routine, ORMQR_TAKES);
bool gels(const Routine *routine, GELS_TAKES);
bool gbtrf(const Routine *routine, GBTRF_TAKES);
bool gbtrs(const Routine *routine, GBTRS_TAKES);
bool gbsv(const Routine *routine, GBSV_TAKES);
bool pbtrf(const Routine *routine, PBTRF_TAKES);
bool pbtrs(const Routine *routine, PBTRS_TAKES);

/* As the length of the workspace, it asks for the best one. */
enum { QUERY = -1 };

static inline bool is_plain_or_adjoint(const Routine *routine, Option trans)
{
    return is_one_of(trans, is_complex(routine) ? "NC" : "NT");
}

static inline FLAG_Uplo uplo_of(Option uplo)
{
    return is_one_of(uplo, "U") ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR;
}

/* How step 0 or 1 of a solve takes a Cholesky factor. FLAG's solve in one call would not do: in
   LAPACK a zero or a NaN is no error. */
static inline FLAG_Trans cholesky_step(Option uplo, int step)
{
    return is_one_of(uplo, "L") == (step == 0) ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
}

static inline FLAG_Trans trans_of(Option trans)
{
    if (is_one_of(trans, "N"))
        return FLAG_NO_TRANSPOSE;
    return is_one_of(trans, "T") ? FLAG_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
}

#endif
