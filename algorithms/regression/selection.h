/* What the files of stepwise regression share. */
#ifndef FLAG_ALGORITHMS_SELECTION_H
#define FLAG_ALGORITHMS_SELECTION_H

#include "core/call.h"

/* In epsilons. Data that was saved with 15 digits is collinear only to within this. */
enum { USUAL_TOLERANCE = 256 };

/* The problem is kept scaled by powers of two, so that X's columns and y have norms near 1. */
struct FLAG_Stepwise_path {
    bool forward;
    FLAG_Dim n, rank;
    FLAG_Dim least; /* the kept columns that are not collinear */
    double noise;   /* the rounding error of a component of y */
    FLAG_Obj R, c;  /* the model of size s solves their first s rows and columns */

    /* In host memory, each with n + 1 elements */
    FLAG_Dim *order;
    int *exponents;     /* of the scales of the columns of [X y] */
    double *offsets;    /* the multiples of the first scaled column that the others lack */
    double *residuals;  /* the norms, by size */
    bool *splits_group; /* by size */
};

bool flag_check_criterion(flag_call *call, FLAG_Dim observations, double penalty);

/* Whether the first column of X is constant, and another is nearly so. T is the triangular factor
   of the scaled X. */
bool flag_has_offsets(flag_call *call, FLAG_Obj X, FLAG_Obj T);

/* Takes the offsets off such columns of A, the scaled X, and notes them in arrays like the
   path's. Under a tolerance of the caller's, `usual_tolerance` is 0, and the columns keep their
   scales. */
void flag_remove_offsets(flag_call *call, FLAG_Obj A, double usual_tolerance, int *exponents,
                         double *offsets);

/* The ways of choosing among the columns of R, for fitting c. Each lists its choices in `chosen`,
   and returns their number: 0 if the call fails. */
typedef struct flag_selection {
    flag_call *call;
    FLAG_Obj R, c;
    double tolerance, noise;
    FLAG_Dim *chosen;
} flag_selection;

/* The columns in the order in which they enter, until the others are collinear with them. The first
   `leading` ones have their turn first. R has any shape. */
FLAG_Dim flag_select_forward(const flag_selection *s, FLAG_Dim leading);

/* The first columns to leave a square, nonsingular upper triangle R, in order: as many as rounding
   leaves in no doubt by the update, and one by a batch. */
typedef FLAG_Dim flag_elimination(const flag_selection *s);
flag_elimination flag_eliminate_by_update, flag_eliminate_by_batch;

/* W := inv(R)^T, for a square upper triangle R. A zero pivot gives infinities, and no error. */
void flag_invert_transposed(FLAG_Obj R, FLAG_Obj W);

/* ---- The search for a path ---- */

/* The arguments of FLAG_Stepwise_groups. */
typedef struct flag_groups {
    const FLAG_Dim *labels;
    FLAG_Dim observations;
    double penalty;
} flag_groups;

typedef struct flag_search {
    flag_call *call;
    FLAG_Stepwise_path *path;
    FLAG_Obj T; /* a triangle. Column j is that of path->order[j], and the last is y's */
    double tolerance;
    bool is_usual; /* that tolerance */
    bool has_offsets;
    const flag_groups *groups; /* NULL if each column stands alone */

    /* With an element for each column */
    FLAG_Obj pivots;
    int32_t *host_pivots;
    FLAG_Dim *chosen, *wanted, *place;
} flag_search;

/* A := the R of its QR factorization. */
void flag_triangulate(flag_call *call, FLAG_Obj A);

/* The choice among `count` columns of T from `first`, in a model that has those before them. */
flag_selection flag_selection_of(const flag_search *s, FLAG_Dim first, FLAG_Dim count);

/* Brings the columns of X in `wanted` to places first .. end - 1, which they have among them. */
void flag_rearrange(const flag_search *s, FLAG_Dim first, FLAG_Dim end);

/* Of the columns at first .. end - 1, `count` chosen ones go to the front in their order, or to the
   back in reverse. The others keep their order. */
void flag_move_chosen(const flag_search *s, FLAG_Dim first, FLAG_Dim end, FLAG_Dim count,
                      bool to_front);

/* Each orders the columns before `end`, with the collinear ones last, and gives their rank: by
   forward selection after the `leading` ones, or else as they stand. */
FLAG_Dim flag_go_forward(const flag_search *s, FLAG_Dim end, FLAG_Dim leading);
FLAG_Dim flag_bring_basis_forward(const flag_search *s, FLAG_Dim end);

/* Orders all columns by their groups, and sets the path's rank. */
void flag_rank_groups(const flag_search *s, FLAG_Stepwise_method method, FLAG_Dim kept);

#endif
