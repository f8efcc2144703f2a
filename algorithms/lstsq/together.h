/* The ways to solve all least-squares problems of a batch at once. They are those of lstsq.c, but
   nothing is decided on the way. Each member takes every step, and guards tell whether its result
   is one that lstsq.c would have accepted. */
#ifndef FLAG_ALGORITHMS_TOGETHER_H
#define FLAG_ALGORITHMS_TOGETHER_H

#include "core/call.h"

/* A member's outcome is its rank once it is solved, and until then one of these. */
enum {
    IN_DOUBT = -1,       /* its rank is */
    HAS_FULL_ROWS = -2,  /* its rank is m once its rows are scaled */
    HAS_SHORT_ROWS = -3, /* likewise, but that has left an X that does not suit its columns */
    NEEDS_CARE = -4,     /* only lstsq.c can tell */
    NOT_FINITE = -5,     /* its A or B is */
    OVERFLOWS = -6
};

typedef struct flag_fits {
    flag_call *call;
    FLAG_Obj A, B, X;
    double tolerance;
    int attempt;      /* at a rank that is in doubt, from 0. Each clears larger columns. */
    FLAG_Obj outcome; /* a label, as members.h says */
} flag_fits;

/* Each sets the outcomes, and reads nothing back. */
typedef void flag_way(const flag_fits *s);

/* By one QR or LQ, for a rank that is full beyond doubt */
flag_way flag_fit_full_rank;

/* Queues the same as one step that needs no workspace and no outcomes, if the backend has one. It
   clears the status of `keeper`. A member in doubt gets NaN, and FLAG_ERROR_SINGULAR is kept. */
bool flag_fits_in_one_step(const flag_fits *s, FLAG_Obj keeper);

/* Sets the outcomes after that step. */
flag_way flag_judge_fits;

/* Finds the members that the next three cannot solve, and those for the first. It writes no X. */
flag_way flag_screen_fits;

/* With pivoting, for HAS_FULL_ROWS, HAS_SHORT_ROWS and IN_DOUBT */
flag_way flag_fit_full_rows, flag_fit_short_rows, flag_fit_any_rank;

#endif
