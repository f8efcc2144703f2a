/* The SVD of any matrix, within a call that has a scope and has checked its operands. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_SVD_H
#define FLAG_ALGORITHMS_SPECTRAL_SVD_H

#include "bidiagonal.h"

/* A is overwritten, and keeps the members' status. U or V may be a view of it. */
void flag_solve_svd(flag_call *call, const flag_svd_problem *problem);

/* The elements of workspace that this takes for each member, about. */
double flag_svd_workspace(FLAG_Obj A, bool has_vectors);

#endif
