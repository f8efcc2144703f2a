/* The step that all updates share, in the place of the textbook's plane rotations. A window is a
   few rows of a factor. The QR of a small panel P from those rows gives a unitary G, which then
   turns the rest of them by one product:

       G [P I] = [T G], with T upper triangular. */
#ifndef FLAG_ALGORITHMS_WINDOW_H
#define FLAG_ALGORITHMS_WINDOW_H

#include "core/call.h"

typedef struct flag_window {
    flag_call *call;
    FLAG_Dim step; /* a window has up to this many rows beside the k of the update */
    FLAG_Obj P, G; /* side by side in `panels` */
    FLAG_Obj panels, t, by_columns, by_rows;
} flag_window;

/* Rows that need not lie together. */
typedef struct flag_rows {
    FLAG_Obj top, bottom;
} flag_rows;

static inline flag_rows flag_rows_of(FLAG_Obj A)
{
    return (flag_rows){A, FLAG_Obj_view(A, 0, 0, 0, FLAG_Obj_width(A))};
}

/* The rank beyond which an update does best in several sweeps. */
FLAG_Dim flag_window_best_rank(const flag_call *call);

/* For updates of R of a rank up to k, with a Q of m rows. Close it even if the call fails. */
flag_window flag_window_open(flag_call *call, FLAG_Obj R, FLAG_Dim k, FLAG_Dim m);
void flag_window_close(flag_window *w);

/* P := m x n zeros for the caller to fill, and G := I. */
void flag_window_start(flag_window *w, FLAG_Dim m, FLAG_Dim n);

/* Makes the first `steps` columns of [P G] upper triangular, with exact zeros below a diagonal that
   is not negative. */
void flag_window_reduce(const flag_window *w, FLAG_Dim steps);

/* to := G from, or conj(G) from, which turns the transpose of Q. The two may share any rows. */
void flag_window_turn(const flag_window *w, FLAG_Trans trans, flag_rows from, flag_rows to);

/* Both for rows that lie together: R1 := G R1, and Qt1 := conj(G) Qt1. */
void flag_window_turn_factors(const flag_window *w, FLAG_Obj Qt1, FLAG_Obj R1);

#endif
