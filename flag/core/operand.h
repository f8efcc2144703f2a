/* From the handles that a call was given to checked views. After a failure of the call each gives
   an empty one. */
#ifndef FLAG_OPERAND_H
#define FLAG_OPERAND_H

#include "call.h"

/* As in the source, for messages. */
const char *flag_type_name(FLAG_Datatype type);

/* The storage of a live object, with no note of it in messages or in the trace. */
flag_view flag_resolve(flag_call *call, const char *name, FLAG_Obj object);

/* A live object of any type. */
flag_view flag_object(flag_call *call, const char *name, FLAG_Obj object);

/* One of the call's type, which may be FLAG_INT. */
flag_view flag_array(flag_call *call, const char *name, FLAG_Obj object);

/* Their steps for an operand that has only a shape and a type. The first keeps the shape for
   messages, and the second checks the call's type, which the first operand sets. */
void flag_note_operand(flag_call *call, const char *name, flag_view v);
void flag_check_type(flag_call *call, const char *name, flag_view v);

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

/* A column of the call's type, for what lies beside the diagonal of D in the LDL of `a`. */
flag_view flag_subdiagonal_of(flag_call *call, FLAG_Obj e, flag_view a);

/* A 1 x 1 object of the given type. */
flag_view flag_result(flag_call *call, const char *name, FLAG_Obj object, FLAG_Datatype type);

/* A scalar that can act on the call's type. Check the matrices first. */
flag_scalar flag_coefficient(flag_call *call, const char *name, FLAG_Obj object);
flag_scalar flag_real_coefficient(flag_call *call, const char *name, FLAG_Obj object);

/* A square A, with right-hand sides B and their solutions X. Gives A. */
flag_view flag_check_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* A view of all of A, from which the columns of failures count. */
static inline FLAG_Obj flag_reset_origin(FLAG_Obj A)
{
    return FLAG_Obj_view(A, 0, 0, FLAG_Obj_length(A), FLAG_Obj_width(A));
}

#endif
