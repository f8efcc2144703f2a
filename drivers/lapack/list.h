/* The list of routines, from which all exported symbols follow. A line has the name, for REAL and
   COMPLEX also the function that does the work, then the form of the arguments, their letters (see
   symbol.h), and the threshold. */
#ifndef LAPACK_LIST_H
#define LAPACK_LIST_H

#include "linear.h"
#include "routines.h"
#include "spectral.h"

/* clang-format off */
#define ROUTINES(ALL, REAL, COMPLEX) \
    ALL(potrf,            POTRF, "Lnali",         1024, 64) \
    ALL(potrs,            POTRS, "Lnnalali",      1024, 64) \
    ALL(posv,             POTRS, "Lnnalali",      1024, 64) \
    ALL(potri,            POTRF, "Lnali",         1024, 64) \
    ALL(getrf,            GETRF, "nnalai",        1024, 64) \
    ALL(getrs,            GETRS, "Nnnalaali",     1024, 64) \
    ALL(gesv,             GESV,  "nnalaali",      1024, 64) \
    ALL(getri,            GETRI, "nalaawi",       768, 64) \
    ALL(trtri,            TRTRI, "LNnali",        1536, 64) \
    ALL(trtrs,            TRTRS, "LNNnnalali",    1024, 128) \
    ALL(sytrf,            SYTRF, "Lnalaawi",      1024, 64) \
    COMPLEX(hetrf, hetrf, SYTRF, "Lnalaawi",      1024, 64) \
    ALL(sysv,             SYSV,  "Lnnalaalawi",   1024, 64) \
    COMPLEX(hesv, hesv,   SYSV,  "Lnnalaalawi",   1024, 64) \
    ALL(geqrf,            GEQRF, "nnalaawi",      1024, 64) \
    REAL(orgqr, orgqr,    ORGQR, "nnnalaawi",     1024, 64) \
    COMPLEX(ungqr, orgqr, ORGQR, "nnnalaawi",     1024, 64) \
    REAL(ormqr, ormqr,    ORMQR, "LNnnnalaalawi", 1024, 64) \
    COMPLEX(unmqr, ormqr, ORMQR, "LNnnnalaalawi", 1024, 64) \
    REAL(geqp3, dgeqp3,   GEQP3, "nnalaaawi",     512, 64) \
    COMPLEX(geqp3, zgeqp3, ZGEQP3, "nnalaaawai",  512, 64) \
    ALL(gels,             GELS,  "Nnnnalalawi",   1024, 64) \
    ALL(gbtrf,            GBTRF, "nnnnalai",      1024, 64) \
    ALL(gbtrs,            GBTRS, "Nnnnnalaali",   1024, 64) \
    ALL(gbsv,             GBSV,  "nnnnalaali",    1024, 64) \
    ALL(pbtrf,            PBTRF, "Lnnali",        1024, 64) \
    ALL(pbtrs,            PBTRS, "Lnnnalali",     1024, 64) \
    REAL(syevd, syevd,            SYEVD,         "NLnalaawawi",             512, 64) \
    COMPLEX(heevd, heevd,         HEEVD,         "NLnalaawawawi",           512, 64) \
    REAL(syevr, syevr,            SYEVR,         "NALnalaannaaaalaawawi",   512, 64) \
    COMPLEX(heevr, heevr,         HEEVR,         "NALnalaannaaaalaawawawi", 512, 64) \
    REAL(sygvd, sygvd,            SYGVD,         "lNLnalalaawawi",          512, 64) \
    COMPLEX(hegvd, hegvd,         HEGVD,         "lNLnalalaawawawi",        512, 64) \
    REAL(gesdd, gesdd,            GESDD,         "Nnnalaalalawai",          512, 64) \
    COMPLEX(gesdd, complex_gesdd, COMPLEX_GESDD, "Nnnalaalalawaai",         512, 64) \
    REAL(gesvd, gesvd,            GESVD,         "NNnnalaalalawi",          512, 64) \
    COMPLEX(gesvd, complex_gesvd, COMPLEX_GESVD, "NNnnalaalalawai",         512, 64) \
    REAL(gelsd, gelsd,            GELSD,         "nnnalalaaaawai",          512, 64) \
    COMPLEX(gelsd, complex_gelsd, COMPLEX_GELSD, "nnnalalaaaawaai",         512, 64) \
    REAL(gelsy, gelsy,            GELSY,         "nnnalalaaaawi",           1024, 64) \
    COMPLEX(gelsy, complex_gelsy, COMPLEX_GELSY, "nnnalalaaaawai",          1024, 64)
/* clang-format on */

#endif
