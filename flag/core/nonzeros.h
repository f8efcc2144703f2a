/* Finding the nonzeros of a column in host memory, most of which may be zeros. */
#ifndef FLAG_NONZEROS_H
#define FLAG_NONZEROS_H

#include "element.h"

enum { ZERO_RUN = 8 };

/* Whether ZERO_RUN doubles are all zeros. */
static inline bool flag_is_zero_run(const double *x)
{
    uint64_t any = 0;
#pragma GCC unroll 8
    for (int k = 0; k < ZERO_RUN; k++) {
        uint64_t bits;
        memcpy(&bits, x + k, sizeof bits);
        any |= bits;
    }
    return any << 1 == 0;
}

/* Lists the rows from `first` to `end` - 1 that hold no zero in x, and gives their number. `rows`
   needs room for them all. No branch depends on a single element, since it would be mispredicted.
 */
static inline FLAG_Dim flag_list_nonzeros(flag_view x, FLAG_Dim first, FLAG_Dim end, FLAG_Dim *rows)
{
    FLAG_Dim count = 0, i = first;
    for (; x.type == FLAG_DOUBLE && x.rs == 1 && i + ZERO_RUN <= end; i += ZERO_RUN) {
        const double *run = (const double *)x.data + i;
        if (flag_is_zero_run(run))
            continue;
#pragma GCC unroll 8
        for (int k = 0; k < ZERO_RUN; k++) {
            rows[count] = i + k;
            count += run[k] != 0.0;
        }
    }
    for (; i < end; i++) {
        rows[count] = i;
        count += flag_load(x, i, 0) != 0.0;
    }
    return count;
}

#endif
