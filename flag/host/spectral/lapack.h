/* The LAPACK layer of libflame, for tridiagonal and bidiagonal matrices. It prints when it meets a
   NaN, may then loop, and does not always scale. So it gets finite copies in double precision whose
   largest element is near 1. */
#ifndef FLAG_HOST_SPECTRAL_LAPACK_H
#define FLAG_HOST_SPECTRAL_LAPACK_H

#include "host/host.h"

int dsterf_(const int *n, double *d, double *e, int *info);
int dlasq1_(const int *n, double *d, double *e, double *work, int *info);
int dsteqr_(const char *compz, const int *n, double *d, double *e, double *z, const int *ldz,
            double *work, int *info);
int dstedc_(const char *compz, const int *n, double *d, double *e, double *z, const int *ldz,
            double *work, const int *lwork, int *iwork, const int *liwork, int *info);
int dbdsqr_(const char *uplo, const int *n, const int *ncvt, const int *nru, const int *ncc,
            double *d, double *e, double *vt, const int *ldvt, double *u, const int *ldu, double *c,
            const int *ldc, double *work, int *info);
int dbdsdc_(const char *uplo, const char *compq, const int *n, double *d, double *e, double *u,
            const int *ldu, double *vt, const int *ldvt, double *q, int *iq, double *work,
            int *iwork, int *info);

/* Goes before any of these, and flag_host_return_threads after it. */
flag_host_threads flag_host_take_lapack(void);

/* The diagonals of a matrix of order n, times 2^-exponent. Each array has n elements. */
typedef struct flag_host_diagonals {
    int n, exponent;
    double *d, *e;
    bool is_finite;
} flag_host_diagonals;

/* Copies the columns d and e to `room`, which takes two doubles for each element of d. */
flag_host_diagonals flag_host_scaled_diagonals(flag_view d, flag_view e, double *room);

/* to := those of t->d from `first` on, scaled back, or NaN unless they are `solved`. Records a
   failure if any is not finite. */
void flag_host_store_values(flag_device *device, const flag_host_diagonals *t, bool solved,
                            FLAG_Dim first, flag_view to);

#endif
