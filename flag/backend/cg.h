/* The steps of conjugate gradients that a backend takes. */
#ifndef FLAG_INTERNAL_CG_H
#define FLAG_INTERNAL_CG_H

#include <flag/cg.h>

#include "op.h"

/* The order of the tiles of A, each of which gives two partial products. */
enum { CG_TILE = 64 };

typedef enum flag_cg_verdict { CG_GOES_ON, CG_CONVERGED, CG_BROKE_DOWN } flag_cg_verdict;

/* It lies in the backend's memory as a column of doubles. */
typedef struct flag_cg_state {
    double rho; /* r^H D r */
    double steps, verdict;
} flag_cg_state;

typedef enum flag_cg_task {
    CG_RESIDUAL, /* r := r - A x, for an A that is given */
    CG_START,    /* p := D r, and a new state */
    CG_STEPS     /* up to `steps` steps, or none once there is a verdict */
} flag_cg_task;

/* All vectors are columns without gaps. */
typedef struct flag_cg_op {
    flag_cg_task task;

    /* The Hermitian matrix, from its diagonal and `width` more below that. Without one there is a
       single step, for which Q holds A p. */
    flag_view A;
    FLAG_Dim width;

    flag_view x, r, p;
    flag_view D; /* the real diagonal of the preconditioner, or nothing for the identity */
    flag_view Q; /* flag_cg_partials() columns of workspace */
    flag_cg_state *state;

    int steps;
    double unit;   /* r and p are in these units, so that their squares stay in range */
    double target; /* for r^H r */
} flag_cg_op;

/* How many tiles the band reaches below a diagonal one. */
FLAG_INLINE FLAG_Dim flag_cg_depth(FLAG_Dim width)
{
    return (width + CG_TILE - 1) / CG_TILE;
}

FLAG_INLINE FLAG_Dim flag_cg_partials(FLAG_Dim width)
{
    return 2 * (flag_cg_depth(width) + 1);
}

/* For the two quadratic forms of a step, which a definite matrix keeps positive. */
FLAG_INLINE bool flag_cg_is_sound(double form)
{
    return form > 0.0 && form <= 0x1.fffffffffffffp1023;
}

FLAG_INLINE flag_cg_verdict flag_cg_judge(const flag_cg_op *op, double squares, double rho)
{
    return squares <= op->target   ? CG_CONVERGED
           : flag_cg_is_sound(rho) ? CG_GOES_ON
                                   : CG_BROKE_DOWN;
}

/* The choice of FLAG_Set_CG_kernels. */
typedef struct flag_cg_kernels {
    FLAG_CG_gemv gemv;
    FLAG_CG_dot dot;
    int threads;
} flag_cg_kernels;

#endif
