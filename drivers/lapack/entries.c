/* The exported symbols. Fortran adds the lengths of a call's options after its other arguments, and
   a routine with fewer than two ignores the rest. */
#include "routines.h"

#define ENTRY(name, type, generic, FORM)                                                           \
    __attribute__((visibility("default"))) void name##_(FORM##_TAKES)                              \
    {                                                                                              \
        static Routine routine = {#name, type, NULL};                                              \
        if (!generic(&routine, FORM##_GIVES))                                                      \
            ((void (*)(FORM##_TAKES, size_t, size_t))routine.next)(FORM##_GIVES, 1, 1);            \
    }

#define ENTRIES(generic, complex_name, FORM)                                                       \
    ENTRY(s##generic, FLAG_FLOAT, generic, FORM)                                                   \
    ENTRY(d##generic, FLAG_DOUBLE, generic, FORM)                                                  \
    ENTRY(c##complex_name, FLAG_COMPLEX, generic, FORM)                                            \
    ENTRY(z##complex_name, FLAG_DOUBLE_COMPLEX, generic, FORM)

ENTRIES(potrf, potrf, POTRF)
ENTRIES(potrs, potrs, POTRS)
ENTRIES(posv, posv, POTRS)
ENTRIES(getrf, getrf, GETRF)
ENTRIES(getrs, getrs, GETRS)
ENTRIES(gesv, gesv, GESV)
ENTRIES(geqrf, geqrf, GEQRF)
ENTRIES(orgqr, ungqr, ORGQR)
ENTRIES(ormqr, unmqr, ORMQR)
ENTRIES(gels, gels, GELS)
ENTRIES(gbtrf, gbtrf, GBTRF)
ENTRIES(gbtrs, gbtrs, GBTRS)
ENTRIES(gbsv, gbsv, GBSV)
ENTRIES(pbtrf, pbtrf, PBTRF)
ENTRIES(pbtrs, pbtrs, PBTRS)
