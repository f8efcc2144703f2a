/* The method and the workspace of the updates. */
#ifndef FLAG_ALGORITHMS_UPDATE_WORK_H
#define FLAG_ALGORITHMS_UPDATE_WORK_H

#include "core/settings.h"

/* On a very tall Q the products of block rotations win from a lower rank. */
enum { TALL_Q_ROWS = 32768, TALL_Q_GIVENS_RANK = 16 };

/* Whether plane rotations beat block rotations on n rows and k others, with a Q of m rows. */
static inline bool flag_prefers_givens(const flag_call *call, FLAG_Dim n, FLAG_Dim k, FLAG_Dim m)
{
    return k > 0 && k <= flag_min(n, flag_advise(call).givens_rank) &&
           (m <= TALL_Q_ROWS || k <= TALL_Q_GIVENS_RANK);
}

/* FLAG_Rotation_workspace with the best block size. A rotation has the device's least order however
   small k is, which saves launches on a GPU. A block of at least k keeps the cost linear in k. */
static inline FLAG_Rotation_work flag_rotations_for(const flag_call *call, FLAG_Workspace *space,
                                                    FLAG_Obj R, FLAG_Dim k, FLAG_Dim m)
{
    return FLAG_Rotation_workspace(space, R, k, m, flag_max(flag_advise(call).update_size - k, k));
}

/* Whether all workspace so far was granted. A failure becomes the call's. Within a scope this waits
   for nothing. */
static inline bool flag_has_workspace(flag_call *call)
{
    if (flag_ok(call))
        call->error = FLAG_Status();
    return flag_ok(call);
}

#endif
