/* The exported symbols. Fortran adds the lengths of a call's options after its other arguments, and
   a routine with fewer than two ignores the rest. */
#include "routines.h"

/* For the probes. The lower half of an integer comes first, so these read alike in either width. */
static const union {
    int64_t whole;
    int halves[2];
} zero = {0}, one = {1};

#define ZERO zero.halves
#define ONE one.halves
#define ROOM ((void *)(double[2]){0})

#define CALL(function, FORM, ...)                                                                  \
    ((void (*)(FORM##_TAKES, size_t, size_t))(function))(__VA_ARGS__, 1, 1)

#define ENTRY(name, type, generic, FORM)                                                           \
    __attribute__((visibility("default"))) void name##_(FORM##_TAKES)                              \
    {                                                                                              \
        static Symbol symbol = {#name "_", probe_##generic, NULL};                                 \
        if (next_is_echo(&symbol))                                                                 \
            return;                                                                                \
        const Routine routine = {#name, type, next_routine(&symbol, __builtin_return_address(0))}; \
        if (job_is_possible(&routine) && generic(&routine, FORM##_GIVES))                          \
            return;                                                                                \
        const Nesting outer = next_enter();                                                        \
        CALL(routine.next.function, FORM, FORM##_GIVES);                                           \
        next_leave(outer);                                                                         \
    }

/* The last arguments are those of an empty problem. */
#define ENTRIES(generic, complex_name, FORM, ...)                                                  \
    static void probe_##generic(void *function, int *info)                                         \
    {                                                                                              \
        CALL(function, FORM, __VA_ARGS__, info);                                                   \
    }                                                                                              \
    ENTRY(s##generic, FLAG_FLOAT, generic, FORM)                                                   \
    ENTRY(d##generic, FLAG_DOUBLE, generic, FORM)                                                  \
    ENTRY(c##complex_name, FLAG_COMPLEX, generic, FORM)                                            \
    ENTRY(z##complex_name, FLAG_DOUBLE_COMPLEX, generic, FORM)

ENTRIES(potrf, potrf, POTRF, "L", ZERO, ROOM, ONE)
ENTRIES(potrs, potrs, POTRS, "L", ZERO, ZERO, ROOM, ONE, ROOM, ONE)
ENTRIES(posv, posv, POTRS, "L", ZERO, ZERO, ROOM, ONE, ROOM, ONE)
ENTRIES(getrf, getrf, GETRF, ZERO, ZERO, ROOM, ONE, ROOM)
ENTRIES(getrs, getrs, GETRS, "N", ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE)
ENTRIES(gesv, gesv, GESV, ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE)
ENTRIES(geqrf, geqrf, GEQRF, ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE)
ENTRIES(orgqr, ungqr, ORGQR, ZERO, ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE)
ENTRIES(ormqr, unmqr, ORMQR, "L", "N", ZERO, ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE, ROOM, ONE)
ENTRIES(gels, gels, GELS, "N", ZERO, ZERO, ZERO, ROOM, ONE, ROOM, ONE, ROOM, ONE)
ENTRIES(gbtrf, gbtrf, GBTRF, ZERO, ZERO, ZERO, ZERO, ROOM, ONE, ROOM)
ENTRIES(gbtrs, gbtrs, GBTRS, "N", ZERO, ZERO, ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE)
ENTRIES(gbsv, gbsv, GBSV, ZERO, ZERO, ZERO, ZERO, ROOM, ONE, ROOM, ROOM, ONE)
ENTRIES(pbtrf, pbtrf, PBTRF, "L", ZERO, ZERO, ROOM, ONE)
ENTRIES(pbtrs, pbtrs, PBTRS, "L", ZERO, ZERO, ZERO, ROOM, ONE, ROOM, ONE)
