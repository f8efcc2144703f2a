/* The stages of eig.h and svd.h: which are taken, and how far they have come. Each stage is also a
   range of the trace, with the same name. */
#ifndef FLAG_STAGES_H
#define FLAG_STAGES_H

#include "types.h"

/* Is told the name of a stage, such as "to band", when the work before it is done. It must not call
   FLAG. A batch that goes in chunks passes through the stages once for each. */
typedef void FLAG_Stage_watcher(const char *stage, void *data);

/* An option of the context. With a watcher each stage starts with a wait, except in asynchronous
   mode, where it is told as the stage is queued. NULL, the default, is none. */
FLAG_API FLAG_Error FLAG_Set_stage_watcher(FLAG_Stage_watcher *watcher, void *data);

/* How a dense matrix becomes tridiagonal or bidiagonal. The results differ by rounding alone. */
typedef enum FLAG_Reduction {
    FLAG_REDUCTION_AUTO = 4300, /* the fastest, and for a small matrix all in one kernel */
    FLAG_REDUCTION_ONE_STAGE,   /* by reduce.h */
    FLAG_REDUCTION_TWO_STAGES   /* by to_band.h and chase.h */
} FLAG_Reduction;

FLAG_API FLAG_Error FLAG_Set_reduction(FLAG_Reduction reduction);
FLAG_API FLAG_Reduction FLAG_Get_reduction(void);

#endif
