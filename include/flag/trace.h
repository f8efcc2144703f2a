/* Tracing: a record of what a context was asked to do, and of when and where it was done. It costs
   nothing while it is off. It cannot run during the capture of a CUDA graph.

   On a GPU, operations and ranges are NVTX ranges too, whether a trace is running or not. */
#ifndef FLAG_TRACE_H
#define FLAG_TRACE_H

#include "types.h"

typedef enum FLAG_Event_kind {
    /* What the program asked for, in its order. These have arguments, and no times. */
    FLAG_EVENT_REPART = 3000, /* the new blocks, row by row: "00" to "22", or "0" to "2" */
    FLAG_EVENT_CALL, /* a call on objects; find its arguments by their names in the headers */

    /* What was done. These have times, and bear the name of the call that caused them. */
    FLAG_EVENT_UPDATE, /* a BLAS or utility operation, or a piece of one */
    FLAG_EVENT_LEAF,   /* a leaf of a factorization, such as FLAG_Sqrt or FLAG_Chol_leaf */
    FLAG_EVENT_UPLOAD,
    FLAG_EVENT_DOWNLOAD,
    FLAG_EVENT_RANGE, /* from FLAG_Trace_push to FLAG_Trace_pop */

    /* A call was refused. Its own event comes just before, with the arguments as far as they were
       looked at, unless it has none. */
    FLAG_EVENT_ERROR
} FLAG_Event_kind;

/* The library owns these two structs. Later releases may add members at the end, and kinds. */

typedef struct FLAG_Event {
    FLAG_Event_kind kind;
    const char *name;
    const char *range;     /* the innermost range around the event, or NULL */
    const char *lane;      /* "CPU", or the name of a stream; NULL if the event has no times */
    double start, seconds; /* the start counts from FLAG_Trace_start */
    FLAG_Dim m, n;         /* the shape of what was written or moved */
    int64_t bytes;         /* of a transfer */
    int argument_count;
    int open_steps;      /* the earlier Reparts whose Cont_with is still to come: 0 outside loops */
    const char *message; /* of an error */
} FLAG_Event;

typedef struct FLAG_Argument {
    const char *name;
    int constant;            /* such as FLAG_LEFT, or 0 if the argument is an object */
    const void *matrix;      /* equal for views of one object, and NULL for a constant scalar */
    FLAG_Dim row, col, m, n; /* the view's shape, at FLAG_Obj_row_offset and _col_offset */
    double re, im;           /* of a constant scalar */
    const char *label;       /* that FLAG_Trace_label gave its object, or NULL */
    bool transposed; /* it is cut from the transpose of its object, or of the labelled view */
    bool diagonal;   /* it is from FLAG_Obj_diagonal; with a label, it starts at row, col */
} FLAG_Argument;

/* Waits for the device, forgets any earlier trace, and starts to record. */
FLAG_API FLAG_Error FLAG_Trace_start(void);

/* Waits for the device and ends the recording. Fails with FLAG_ERROR_MEMORY if events were lost. */
FLAG_API FLAG_Error FLAG_Trace_stop(void);

/* Event k of a finished trace, from 0, and its argument j. Each gives NULL after the last. They
   stay valid until the next FLAG_Trace_start or the end of the context. */
FLAG_API const FLAG_Event *FLAG_Trace_event(FLAG_Dim k);
FLAG_API const FLAG_Argument *FLAG_Trace_argument(const FLAG_Event *event, int j);

/* Names a view for the rest of the running trace. Arguments from the same object then bear the
   label, and their rows and columns count from the view's corner. The label must last as long as
   the trace, which takes up to 32. Does nothing while no trace runs. */
FLAG_API FLAG_Error FLAG_Trace_label(const char *label, FLAG_Obj A);

/* Open and close a named range of calls. The name must last as long as the trace. A range is timed
   on the context's stream. If look-ahead takes over any of its work, it reaches instead from the
   start of its first operation on any stream to the end of its last, and has the first's lane. */
FLAG_API FLAG_Error FLAG_Trace_push(const char *name);
FLAG_API FLAG_Error FLAG_Trace_pop(void);

/* The range around the work of FLAG_Chol_diag and its like, under every strategy. */
#define FLAG_RANGE_DIAGONAL "diagonal block"

#endif
