/* The callers of variants that take the number k of a band's diagonals read it off the shapes. */
#ifndef DRIVERS_BAND_WIDTH_H
#define DRIVERS_BAND_WIDTH_H

#include "callers.h"

/* From the scalars of the reflectors beyond the band. If there is none, any k from n on serves. */
static inline FLAG_Dim band_width_of(FLAG_Obj A, FLAG_Obj t)
{
    const FLAG_Dim k = FLAG_Obj_width(A) - FLAG_Obj_length(t);
    return k > 1 ? k : 1;
}

/* clang-format off */
#define OBJECTS_A_k_t       FLAG_Obj A, FLAG_Obj t
#define ARGUMENTS_A_k_t     A, band_width_of(A, t), t
#define OBJECTS_A_k_tu_tv   FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv
#define ARGUMENTS_A_k_tu_tv A, band_width_of(A, tv), tu, tv
#define OBJECTS_A_k_t_B     FLAG_Obj A, FLAG_Obj t, FLAG_Obj B
#define ARGUMENTS_A_k_t_B   A, band_width_of(A, t), t, B
#define OBJECTS_H_k_B       FLAG_Obj H, FLAG_Obj B, FLAG_Obj v
#define ARGUMENTS_H_k_B     H, FLAG_Obj_length(v), B
/* clang-format on */

#endif
