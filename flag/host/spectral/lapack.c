#include "lapack.h"

#include <pthread.h>

#include "core/element.h"

double dlamch_(const char *which);

/* The first call of dlamch fills its table, which is all the state that these routines keep. */
static void start_lapack(void)
{
    flag_host_serialize_blas();
    dlamch_("E");
}

flag_host_threads flag_host_take_lapack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const flag_host_threads one = flag_host_take_threads(0.0);
    pthread_once(&once, start_lapack);
    return one;
}

flag_host_diagonals flag_host_scaled_diagonals(flag_view d, flag_view e, double *room)
{
    flag_host_diagonals t = {.n = (int)d.m, .d = room, .e = room + d.m, .is_finite = true};
    for (FLAG_Dim i = 0; i < d.m; i++) {
        room[i] = creal(flag_load(d, i, 0));
        room[d.m + i] = i < e.m ? creal(flag_load(e, i, 0)) : 0.0;
    }
    double largest = 0.0;
    for (FLAG_Dim i = 0; i < 2 * d.m; i++) {
        t.is_finite &= isfinite(room[i]) != 0;
        largest = fmax(largest, fabs(room[i]));
    }
    if (t.is_finite)
        frexp(largest, &t.exponent);
    for (FLAG_Dim i = 0; i < 2 * d.m; i++)
        room[i] = ldexp(room[i], -t.exponent);
    return t;
}

void flag_host_store_values(flag_device *device, const flag_host_diagonals *t, bool solved,
                            FLAG_Dim first, flag_view to)
{
    const FLAG_Error cause =
        t->is_finite && !solved ? FLAG_ERROR_NO_CONVERGENCE : FLAG_ERROR_SINGULAR;
    for (FLAG_Dim i = 0; i < to.m; i++) {
        /* The sum turns the -0 that LAPACK may give as a singular value into 0. */
        flag_store(to, i, 0, solved ? ldexp(t->d[first + i], t->exponent) + 0.0 : NAN);
        if (!isfinite(creal(flag_load(to, i, 0))))
            flag_host_record(device, cause, 0);
    }
}
