/* Recording errors. */
#ifndef FLAG_INTERNAL_STATUS_H
#define FLAG_INTERNAL_STATUS_H

#include <flag.h>
#include <stdarg.h>

struct flag_device;

typedef struct flag_status {
    FLAG_Error code;
    FLAG_Dim index;
    int32_t member; /* as in a flag_failure */
    int cause;      /* where the message goes on after the name of the call */
    char message[512];
} flag_status;

/* A status without a place, whose message is "<call>: <cause>". */
flag_status flag_status_of(FLAG_Error code, const char *call, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same at a column, counted from 1, or 0 for none. */
flag_status flag_status_at(FLAG_Error code, const char *call, const char *cause, FLAG_Dim column);

/* Adds a member of a batch, counted from 1, to a status. */
void flag_name_member(flag_status *status, int32_t member);

/* FLAG_Status_message without the name of the call. */
const char *flag_status_cause(void);

/* What has happened since the kept error. */
typedef struct flag_history {
    flag_status described;  /* the later error that was last returned, or FLAG_SUCCESS */
    flag_status unreported; /* the first error since the last report, or FLAG_SUCCESS */
    bool is_reported;       /* a call that waits has returned the kept error to the program */
    bool is_handled;        /* the program has also asked for an error's message or place */
    bool in_variant;        /* a variant has begun since the last report */
    FLAG_Dim open_steps;    /* Reparts whose Cont_with is still to come */
} flag_history;

/* Keeps "<call>: <message>" unless an earlier error is kept, and returns `code`. Works on a thread
   without a context too. */
FLAG_Error flag_fail(FLAG_Error code, const char *call, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
FLAG_Error flag_vfail(FLAG_Error code, const char *call, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* The same for a status from another context. */
FLAG_Error flag_keep(const flag_status *status);

/* Names a member of a batch, counted from 1, in the error that has just been kept. */
void flag_blame_member(int32_t member);

/* From the calls that variants make. They tell the FLAG_Status that ends an outermost variant from
   the program's own, and from that of a variant within a step of another. */
void flag_note_variant(void);
void flag_note_step_begun(void);
void flag_note_step_ended(void);

/* Waits for the device and keeps any numerical failure. Fails only if the wait itself does. */
FLAG_Error flag_wait(FLAG_Context *context, const char *call);

/* The same for one lane, with the other left running. */
FLAG_Error flag_wait_for(FLAG_Context *context, struct flag_device *lane, const char *call);

/* An algorithm runs inside a scope, which gives it a status of its own: whatever was kept before
   is set aside, and comes back afterwards as the earlier error. */
typedef struct flag_scope {
    flag_status outer;
    flag_history outer_history;
    const char *outer_name;
} flag_scope;

flag_scope flag_scope_open(const char *name);

/* The same after a wait, so that a failure of earlier work is never taken for its own. */
flag_scope flag_scope_open_idle(const char *name);

/* Returns the algorithm's own status. The outermost scope waits, except in asynchronous mode. */
FLAG_Error flag_scope_close(const flag_scope *scope);

/* Like flag_scope_open and flag_scope_close, but they wait in no mode. */
flag_scope flag_scope_open_queued(const char *name);
FLAG_Error flag_scope_close_queued(const flag_scope *scope);

#endif
