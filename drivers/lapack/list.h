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
    ALL(potrf,                    POTRF,         "Lnali",                   2048,  256) \
    ALL(potrs,                    POTRS,         "Lnnalali",                2048, 1024) \
    ALL(posv,                     POTRS,         "Lnnalali",                2048,  256) \
    ALL(potri,                    POTRF,         "Lnali",                   1536,  256) \
    ALL(getrf,                    GETRF,         "nnalai",                  1024,  512) \
    ALL(getrs,                    GETRS,         "Nnnalaali",               2048, 1024) \
    ALL(gesv,                     GESV,          "nnalaali",                1024,  256) \
    ALL(getri,                    GETRI,         "nalaawi",                 1024,  256) \
    ALL(trtri,                    TRTRI,         "LNnali",                  2048, 1024) \
    ALL(trtrs,                    TRTRS,         "LNNnnalali",              3072, 1536) \
    ALL(sytrf,                    SYTRF,         "Lnalaawi",                1024,   64) \
    COMPLEX(hetrf, hetrf,         SYTRF,         "Lnalaawi",                1024,   64) \
    ALL(sysv,                     SYSV,          "Lnnalaalawi",             1024,   64) \
    COMPLEX(hesv, hesv,           SYSV,          "Lnnalaalawi",             1024,   64) \
    ALL(geqrf,                    GEQRF,         "nnalaawi",                 512,   64) \
    REAL(orgqr, orgqr,            ORGQR,         "nnnalaawi",                512,  128) \
    COMPLEX(ungqr, orgqr,         ORGQR,         "nnnalaawi",                512,  128) \
    REAL(ormqr, ormqr,            ORMQR,         "LNnnnalaalawi",            512,  256) \
    COMPLEX(unmqr, ormqr,         ORMQR,         "LNnnnalaalawi",            512,  256) \
    REAL(geqp3, dgeqp3,           GEQP3,         "nnalaaawi",                512,   32) \
    COMPLEX(geqp3, zgeqp3,        ZGEQP3,        "nnalaaawai",               512,   32) \
    ALL(gels,                     GELS,          "Nnnnalalawi",              512,   32) \
    ALL(gbtrf,                    GBTRF,         "nnnnalai",                1024,  512) \
    ALL(gbtrs,                    GBTRS,         "Nnnnnalaali",              512,   32) \
    ALL(gbsv,                     GBSV,          "nnnnalaali",              1024,  512) \
    ALL(pbtrf,                    PBTRF,         "Lnnali",                   768,  160) \
    ALL(pbtrs,                    PBTRS,         "Lnnnalali",                512,   32) \
    REAL(syevd, syevd,            SYEVD,         "NLnalaawawi",              384,   16) \
    COMPLEX(heevd, heevd,         HEEVD,         "NLnalaawawawi",            384,   16) \
    REAL(syevr, syevr,            SYEVR,         "NALnalaannaaaalaawawi",    384,   16) \
    COMPLEX(heevr, heevr,         HEEVR,         "NALnalaannaaaalaawawawi",  384,   16) \
    REAL(sygvd, sygvd,            SYGVD,         "lNLnalalaawawi",           384,   16) \
    COMPLEX(hegvd, hegvd,         HEGVD,         "lNLnalalaawawawi",         384,   16) \
    REAL(gesdd, gesdd,            GESDD,         "Nnnalaalalawai",           384,   16) \
    COMPLEX(gesdd, complex_gesdd, COMPLEX_GESDD, "Nnnalaalalawaai",          384,   16) \
    REAL(gesvd, gesvd,            GESVD,         "NNnnalaalalawi",           384,   16) \
    COMPLEX(gesvd, complex_gesvd, COMPLEX_GESVD, "NNnnalaalalawai",          384,   16) \
    REAL(gelsd, gelsd,            GELSD,         "nnnalalaaaawai",           512,   32) \
    COMPLEX(gelsd, complex_gelsd, COMPLEX_GELSD, "nnnalalaaaawaai",          512,   32) \
    REAL(gelsy, gelsy,            GELSY,         "nnnalalaaaawi",            512,   32) \
    COMPLEX(gelsy, complex_gelsy, COMPLEX_GELSY, "nnnalalaaaawai",           512,   32)
/* clang-format on */

#endif
