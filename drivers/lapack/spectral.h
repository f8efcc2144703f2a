/* The routines for eigenvalues, singular values and least squares of any rank, as routines.h has
   the others. A NaN or an infinity in the matrix, or an iteration that fails, leaves the call to
   the next LAPACK, whose `info` for those differs from version to version. */
#ifndef LAPACK_SPECTRAL_H
#define LAPACK_SPECTRAL_H

#include "routines.h"

/* A scalar of the routine's real type. */
typedef const void *Real;

/* clang-format off */
#define SY_WORK_TAKES void *work, Int lwork, Integers *iwork, Int liwork, int *info
#define SY_WORK_GIVES work, lwork, iwork, liwork, info
#define HE_WORK_TAKES void *work, Int lwork, void *rwork, Int lrwork, Integers *iwork, Int liwork, \
                      int *info
#define HE_WORK_GIVES work, lwork, rwork, lrwork, iwork, liwork, info

#define EVD_TAKES Option jobz, Option uplo, Int n, void *a, Int lda, void *w
#define EVD_GIVES jobz, uplo, n, a, lda, w
#define EVR_TAKES Option jobz, Option range, Option uplo, Int n, void *a, Int lda, Real vl, \
                  Real vu, Int il, Int iu, Real abstol, Integers *m, void *w, void *z, Int ldz, \
                  Integers *isuppz
#define EVR_GIVES jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, m, w, z, ldz, isuppz
#define GVD_TAKES Int itype, Option jobz, Option uplo, Int n, void *a, Int lda, void *b, Int ldb, \
                  void *w
#define GVD_GIVES itype, jobz, uplo, n, a, lda, b, ldb, w

#define SYEVD_TAKES EVD_TAKES, SY_WORK_TAKES
#define SYEVD_GIVES EVD_GIVES, SY_WORK_GIVES
#define HEEVD_TAKES EVD_TAKES, HE_WORK_TAKES
#define HEEVD_GIVES EVD_GIVES, HE_WORK_GIVES
#define SYEVR_TAKES EVR_TAKES, SY_WORK_TAKES
#define SYEVR_GIVES EVR_GIVES, SY_WORK_GIVES
#define HEEVR_TAKES EVR_TAKES, HE_WORK_TAKES
#define HEEVR_GIVES EVR_GIVES, HE_WORK_GIVES
#define SYGVD_TAKES GVD_TAKES, SY_WORK_TAKES
#define SYGVD_GIVES GVD_GIVES, SY_WORK_GIVES
#define HEGVD_TAKES GVD_TAKES, HE_WORK_TAKES
#define HEGVD_GIVES GVD_GIVES, HE_WORK_GIVES

#define SVD_TAKES Int m, Int n, void *a, Int lda, void *s, void *u, Int ldu, void *vt, Int ldvt, \
                  void *work, Int lwork
#define SVD_GIVES m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork

#define GESDD_TAKES         Option jobz, SVD_TAKES, Integers *iwork, int *info
#define GESDD_GIVES         jobz, SVD_GIVES, iwork, info
#define COMPLEX_GESDD_TAKES Option jobz, SVD_TAKES, void *rwork, Integers *iwork, int *info
#define COMPLEX_GESDD_GIVES jobz, SVD_GIVES, rwork, iwork, info
#define GESVD_TAKES         Option jobu, Option jobvt, SVD_TAKES, int *info
#define GESVD_GIVES         jobu, jobvt, SVD_GIVES, info
#define COMPLEX_GESVD_TAKES Option jobu, Option jobvt, SVD_TAKES, void *rwork, int *info
#define COMPLEX_GESVD_GIVES jobu, jobvt, SVD_GIVES, rwork, info

#define SYSTEM_TAKES Int m, Int n, Int nrhs, void *a, Int lda, void *b, Int ldb
#define SYSTEM_GIVES m, n, nrhs, a, lda, b, ldb
#define RANK_TAKES   Real rcond, Integers *rank, void *work, Int lwork
#define RANK_GIVES   rcond, rank, work, lwork

#define GELSD_TAKES         SYSTEM_TAKES, void *s, RANK_TAKES, Integers *iwork, int *info
#define GELSD_GIVES         SYSTEM_GIVES, s, RANK_GIVES, iwork, info
#define COMPLEX_GELSD_TAKES SYSTEM_TAKES, void *s, RANK_TAKES, void *rwork, Integers *iwork, \
                            int *info
#define COMPLEX_GELSD_GIVES SYSTEM_GIVES, s, RANK_GIVES, rwork, iwork, info
#define GELSY_TAKES         SYSTEM_TAKES, Integers *jpvt, RANK_TAKES, int *info
#define GELSY_GIVES         SYSTEM_GIVES, jpvt, RANK_GIVES, info
#define COMPLEX_GELSY_TAKES SYSTEM_TAKES, Integers *jpvt, RANK_TAKES, void *rwork, int *info
#define COMPLEX_GELSY_GIVES SYSTEM_GIVES, jpvt, RANK_GIVES, rwork, info
/* clang-format on */

bool syevd(const Routine *routine, SYEVD_TAKES);
bool heevd(const Routine *routine, HEEVD_TAKES);
bool syevr(const Routine *routine, SYEVR_TAKES);
bool heevr(const Routine *routine, HEEVR_TAKES);
bool sygvd(const Routine *routine, SYGVD_TAKES);
bool hegvd(const Routine *routine, HEGVD_TAKES);
bool gesdd(const Routine *routine, GESDD_TAKES);
bool complex_gesdd(const Routine *routine, COMPLEX_GESDD_TAKES);
bool gesvd(const Routine *routine, GESVD_TAKES);
bool complex_gesvd(const Routine *routine, COMPLEX_GESVD_TAKES);
bool gelsd(const Routine *routine, GELSD_TAKES);
bool complex_gelsd(const Routine *routine, COMPLEX_GELSD_TAKES);
bool gelsy(const Routine *routine, GELSY_TAKES);
bool complex_gelsy(const Routine *routine, COMPLEX_GELSY_TAKES);

static inline FLAG_Datatype real_type(const Routine *routine)
{
    return routine->type == FLAG_FLOAT || routine->type == FLAG_COMPLEX ? FLAG_FLOAT : FLAG_DOUBLE;
}

static inline double real_at(const Routine *routine, const void *array, size_t index)
{
    return real_type(routine) == FLAG_FLOAT ? ((const float *)array)[index]
                                            : ((const double *)array)[index];
}

#endif
