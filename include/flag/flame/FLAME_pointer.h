/* The addresses of elements, which the CPU may use on any backend. Include FLAME.h. */
#ifndef FLAG_FLAME_POINTER_H
#define FLAG_FLAME_POINTER_H

#include "FLAME_program.h"

/* A program would follow NULL, so that ends it with the cause. An empty object has no address. */
static inline void *FLA_Obj_buffer_at_view(FLA_Obj A)
{
    void *data = FLAG_Obj_expose(A);
    if (data == NULL && FLAG_Obj_min_dim(A) > 0)
        flag_flame_exit_on(FLAG_Status());
    return data;
}

/* Its name in older programs */
#define FLA_Obj_buffer FLA_Obj_buffer_at_view

/* The value of a constant, in the type that is asked for */
typedef union flag_flame_value {
    int whole;
    scomplex single;
    dcomplex twice;
} flag_flame_value;

static inline void *flag_flame_address(FLA_Obj A, FLA_Datatype type, flag_flame_value *room)
{
    if (FLAG_Obj_datatype(A) != FLAG_CONSTANT)
        return FLA_Obj_buffer_at_view(A);
    dcomplex x = {0.0, 0.0};
    FLAG_Obj_get_scalar(A, &x.real, &x.imag);
    if (type == FLA_INT)
        room->whole = (int)x.real;
    else if (type == FLA_FLOAT || type == FLA_COMPLEX)
        room->single.real = (float)x.real, room->single.imag = (float)x.imag;
    else
        room->twice = x;
    return room;
}

/* That of a constant lasts until the end of the enclosing block. */
#define FLAG_FLAME_PTR(A, type) flag_flame_address(A, type, &(flag_flame_value){0})
#define FLA_FLOAT_PTR(A) ((float *)FLAG_FLAME_PTR(A, FLA_FLOAT))
#define FLA_DOUBLE_PTR(A) ((double *)FLAG_FLAME_PTR(A, FLA_DOUBLE))
#define FLA_COMPLEX_PTR(A) ((scomplex *)FLAG_FLAME_PTR(A, FLA_COMPLEX))
#define FLA_DOUBLE_COMPLEX_PTR(A) ((dcomplex *)FLAG_FLAME_PTR(A, FLA_DOUBLE_COMPLEX))
#define FLA_INT_PTR(A) ((int *)FLAG_FLAME_PTR(A, FLA_INT))

#endif
