/* Least squares, for the calls that offer it. */
#ifndef FLAG_ALGORITHMS_LSTSQ_H
#define FLAG_ALGORITHMS_LSTSQ_H

#include "core/call.h"

/* An A of any shape, with right-hand sides B and their solutions X. Gives A. */
flag_view flag_check_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* The vector for the norms of their residuals. */
void flag_check_residuals(flag_call *call, FLAG_Obj residuals, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* FLAG_Lstsq on checked operands, within the caller's scope. Gives the rank. *rcond, unless NULL,
   gets that of the scaled triangular factor, or 0 if the rank is not full. */
FLAG_Dim flag_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                            const FLAG_Obj *residuals, double *rcond);

/* The same for a band, at the default tolerance. One whose rank is in doubt
   is made dense if it is small enough, and otherwise fails with FLAG_ERROR_SINGULAR. */
FLAG_Dim flag_band_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double *rcond,
                                 bool *stayed_band);

/* norms := those of the columns of B - A X. */
void flag_measure_residuals(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, FLAG_Obj norms);

#endif
