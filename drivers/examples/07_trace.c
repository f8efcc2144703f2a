/* Tracing: what a variant did, and in which order. Events also have a start and a duration in
   seconds, which `flag run --trace` turns into a timeline. */
#include <flag.h>

/* The kinds that are left out say what the program asked for, with the arguments. */
static const char *work_of(FLAG_Event_kind kind)
{
    switch (kind) {
    case FLAG_EVENT_DOWNLOAD: return "download";
    case FLAG_EVENT_LEAF:     return "factor";
    case FLAG_EVENT_UPLOAD:   return "upload";
    case FLAG_EVENT_UPDATE:   return "update";
    default:                  return NULL;
    }
}

int main(void)
{
    FLAG_Obj A;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, 7, 7, &A);
    FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Set_strategy(FLAG_STRATEGY_IMP2);

    FLAG_Trace_start();
    FLAG_Trace_push("my range"); /* also an NVTX range, for NVIDIA's profilers */
    FLAG_Chol_blk_var3(A, 4);
    FLAG_Trace_pop();
    FLAG_Trace_stop();

    for (FLAG_Dim k = 0; FLAG_Trace_event(k) != NULL; k++) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (work_of(event->kind) != NULL)
            printf("%-8s %2d elements for %s, in %s\n", work_of(event->kind),
                   (int)(event->m * event->n), event->name, event->range);
    }

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
download 16 elements for FLAG_Chol_leaf, in diagonal block
factor   16 elements for FLAG_Chol_leaf, in diagonal block
upload   16 elements for FLAG_Chol_leaf, in diagonal block
update   12 elements for FLAG_Trsm, in my range
update    9 elements for FLAG_Herk, in my range
download  9 elements for FLAG_Chol_leaf, in diagonal block
factor    9 elements for FLAG_Chol_leaf, in diagonal block
upload    9 elements for FLAG_Chol_leaf, in diagonal block
*/
