/* Checking the arguments of a public call. After the first error, each function here does nothing
   and returns an empty value, so a call reads straight down and looks at `error` once. */
#ifndef FLAG_CALL_H
#define FLAG_CALL_H

#include "context.h"

enum { MOST_OPERANDS = 6 };

typedef struct flag_call {
    const char *name;
    flag_range range; /* of the trace, in which the call was made */
    FLAG_Context *context;
    FLAG_Error error;
    FLAG_Datatype type; /* of the first matrix, which the others must share */
    const char *type_source;
    bool takes_band; /* whether the next operand may be a band */
    bool takes_batches;
    const char *batch_source; /* the first batch, whose number of members the others must share */
    FLAG_Dim members;
    bool is_query;
    bool traced; /* whether the trace has an event for the call */
    int operand_count;
    struct {
        const char *name;
        FLAG_Dim m, n;
    } operands[MOST_OPERANDS];
} flag_call;

/* Fails unless the thread has a context. */
flag_call flag_call_begin(const char *name);

/* The same for a call whose operands may be batches. */
flag_call flag_call_begin_batched(const char *name);

/* The same for one that only looks at their shapes, and so has no place in the trace. */
flag_call flag_call_begin_query(const char *name);

static inline bool flag_ok(const flag_call *call)
{
    return call->error == FLAG_SUCCESS;
}

void flag_call_fail(flag_call *call, FLAG_Error code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Conditions. Each returns whether the call is still sound. ---- */

/* `rule` says what must hold. The message adds the shapes of the operands so far. */
bool flag_check_shapes(flag_call *call, bool holds, const char *rule);
bool flag_check_square(flag_call *call, flag_view a);
bool flag_check_doubles(flag_call *call, const char *name, flag_view v);
bool flag_check_apart(flag_call *call, const char *name, flag_view v, const char *other,
                      flag_view w);
bool flag_check_pointer(flag_call *call, const char *name, const void *pointer);
bool flag_check_backend(flag_call *call, const flag_device *device, FLAG_Error result);

/* That a result is a batch if any operand so far is. */
bool flag_check_members(flag_call *call, flag_view result);

/* That the caller's strides give each element of v its own address, within reach. */
bool flag_check_strides(flag_call *call, flag_view v);

bool flag_check_constant(flag_call *call, const char *name, int value, int first, int last,
                         const char *choices);
#define FLAG_CHECK_CONSTANT(call, value, first, last)                                              \
    flag_check_constant(call, #value, (int)(value), first, last, #first " .. " #last)

/* ---- Operands ---- */

/* The storage of a live object, with no note of it in messages or in the trace. */
flag_view flag_resolve(flag_call *call, const char *name, FLAG_Obj object);

/* A live object of any type. */
flag_view flag_object(flag_call *call, const char *name, FLAG_Obj object);

/* One of the call's type, which may be FLAG_INT. */
flag_view flag_array(flag_call *call, const char *name, FLAG_Obj object);

/* One of the call's type, which is a floating one. */
flag_view flag_matrix(flag_call *call, const char *name, FLAG_Obj object);

/* The same with one row or one column, as a column. */
flag_view flag_vector(flag_call *call, const char *name, FLAG_Obj object);

/* A column of FLAG_INT, with an element for each step of factoring `a` in the second form. */
flag_view flag_pivots(flag_call *call, FLAG_Obj p);
flag_view flag_pivots_of(flag_call *call, FLAG_Obj p, flag_view a);

/* A column of the call's type, with an element for each step of the QR of `a`, or for its first
   steps. It must lie apart from `a`, which for a band is its reach, unless it is only read. */
flag_view flag_taus(flag_call *call, FLAG_Obj t, flag_view a);
flag_view flag_some_taus(flag_call *call, FLAG_Obj t, flag_view a);
flag_view flag_given_taus(flag_call *call, FLAG_Obj t, flag_view a);

/* A 1 x 1 object of the given type. */
flag_view flag_result(flag_call *call, const char *name, FLAG_Obj object, FLAG_Datatype type);

/* A scalar that can act on the call's type. Check the matrices first. */
flag_scalar flag_coefficient(flag_call *call, const char *name, FLAG_Obj object);
flag_scalar flag_real_coefficient(flag_call *call, const char *name, FLAG_Obj object);

/* A square A, with right-hand sides B and their solutions X. Gives A. */
flag_view flag_check_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* A view of all of A, from which the columns of failures count. */
static inline FLAG_Obj flag_in_its_own_right(FLAG_Obj A)
{
    return FLAG_Obj_view(A, 0, 0, FLAG_Obj_length(A), FLAG_Obj_width(A));
}

/* ---- Constants ---- */

/* The macros name the constant after the variable that holds it. */
flag_view flag_apply_trans(flag_call *call, const char *name, FLAG_Trans trans, flag_view v);
flag_view flag_apply_conj(flag_call *call, const char *name, FLAG_Conj conj, flag_view v);
#define FLAG_APPLY_TRANS(call, trans, v) flag_apply_trans(call, #trans, trans, v)
#define FLAG_APPLY_CONJ(call, conj, v) flag_apply_conj(call, #conj, conj, v)

flag_scalar flag_conj_scalar(flag_call *call, FLAG_Conj conj, flag_scalar s);
flag_region flag_triangle(flag_call *call, FLAG_Uplo uplo);
bool flag_is_right(flag_call *call, FLAG_Side side);

/* ---- Workspace ---- */

/* A matrix for the length of a call, in the backend's scratch memory. FLAG_Obj_free ends it without
   a wait. Gives a handle that every call refuses if this one has failed. */
FLAG_Obj flag_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* The same for a batch, whose members keep no status. */
FLAG_Obj flag_batch_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                              FLAG_Dim count);

/* A batch like the call's if it has any, and otherwise a matrix. */
FLAG_Obj flag_member_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

#endif
