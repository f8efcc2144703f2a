/* The list of routines, from which all exported symbols follow. A line has the name, for REAL and
   COMPLEX also the function that does the work, then the form of the arguments, their letters (see
   symbol.h), and the threshold. */
#ifndef LAPACK_LIST_H
#define LAPACK_LIST_H

#include "routines.h"

/* clang-format off */
#define ROUTINES(ALL, REAL, COMPLEX) \
    ALL(potrf,            POTRF, "Lnali",         1024, 64) \
    ALL(potrs,            POTRS, "Lnnalali",      1024, 64) \
    ALL(posv,             POTRS, "Lnnalali",      1024, 64) \
    ALL(getrf,            GETRF, "nnalai",        1024, 64) \
    ALL(getrs,            GETRS, "Nnnalaali",     1024, 64) \
    ALL(gesv,             GESV,  "nnalaali",      1024, 64) \
    ALL(geqrf,            GEQRF, "nnalaawi",      1024, 64) \
    REAL(orgqr, orgqr,    ORGQR, "nnnalaawi",     1024, 64) \
    COMPLEX(ungqr, orgqr, ORGQR, "nnnalaawi",     1024, 64) \
    REAL(ormqr, ormqr,    ORMQR, "LNnnnalaalawi", 1024, 64) \
    COMPLEX(unmqr, ormqr, ORMQR, "LNnnnalaalawi", 1024, 64) \
    ALL(gels,             GELS,  "Nnnnalalawi",   1024, 64) \
    ALL(gbtrf,            GBTRF, "nnnnalai",      1024, 64) \
    ALL(gbtrs,            GBTRS, "Nnnnnalaali",   1024, 64) \
    ALL(gbsv,             GBSV,  "nnnnalaali",    1024, 64) \
    ALL(pbtrf,            PBTRF, "Lnnali",        1024, 64) \
    ALL(pbtrs,            PBTRS, "Lnnnalali",     1024, 64)
/* clang-format on */

#endif
