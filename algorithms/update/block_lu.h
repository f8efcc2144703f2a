/* The state of the block-LU update, whose bordered system flag/block_lu.h shows.

   Each replacement borders this system, and the LU factors of C, by a row and a column, which are
   its slot. The column is the one that enters. The row holds the one that leaves at zero, whether
   that is of B0 or has a slot itself. Only a new column in the place of one of B0 needs a larger C.
   The other three cases leave spent slots behind, and every so often those are packed away.
   A sparse basis is factored again by then. */
#ifndef FLAG_ALGORITHMS_BLOCK_LU_H
#define FLAG_ALGORITHMS_BLOCK_LU_H

#include "common/slice.h"
#include "core/call.h"
#include "sparse_lu.h"

enum {
    NONE = -1,      /* in the place of an index */
    MOST_SPENT = 64 /* slots */
};

/* What stands at a position of the basis. */
typedef struct flag_basic_column {
    FLAG_Dim label;
    FLAG_Dim origin; /* its place in B0, or NONE */
    FLAG_Dim slot;   /* its column of Y, or NONE if it has its unknown in B0 */
} flag_basic_column;

/* What has become of a column of B0. */
typedef struct flag_factored_column {
    FLAG_Dim label;
    FLAG_Dim slot; /* its column of Z, or NONE */
    bool absent;
} flag_factored_column;

typedef struct flag_basis_factors {
    FLAG_Obj A; /* gets the matrix to factor */
    double norm, rcond;
    FLAG_Obj p; /* of a dense one */
    flag_sparse_lu sparse;
    FLAG_Obj room; /* for the solves with a sparse one */
} flag_basis_factors;

/* All that the update asks of the factors B0 = L0 U0, dense or sparse. */
typedef struct flag_basis_form {
    bool is_sparse;
    FLAG_Dim limit;  /* the default */
    FLAG_Dim strip;  /* right-hand sides at a time */
    FLAG_Dim probes; /* columns, of which hardly all will miss a direction by chance */
    void (*factor)(flag_call *call, const FLAG_Block_LU *lu, flag_basis_factors *f);

    /* W := inv(op(L0)) W, W := inv(op(U0)) W and z := inv(U0^T) e_j */
    void (*solve_l)(const flag_basis_factors *f, FLAG_Trans trans, FLAG_Obj W);
    void (*solve_u)(const flag_basis_factors *f, FLAG_Trans trans, FLAG_Obj W);
    void (*solve_unit)(const flag_basis_factors *f, FLAG_Dim j, FLAG_Obj z);
} flag_basis_form;

extern const flag_basis_form flag_dense_basis, flag_sparse_basis;

/* All that has a row or a column for each slot. */
typedef struct flag_border {
    FLAG_Obj Y, Z;  /* sparse if the basis is, and the backend can change them cheaply */
    FLAG_Obj C, p;  /* its factors, and pivots for the packed slots */
    FLAG_Obj W;     /* a strip of unknowns: the slots', and below them B0's */
    FLAG_Obj swaps; /* pivots for W, that take each slot's unknown to its position */
} flag_border;

/* Magnitudes that are read back: the largest of x, of a - B x and of the probe, C's new pivot, and
 * B's norm. */
enum { FIGURE_SOLUTION, FIGURE_RESIDUAL, FIGURE_PROBE, FIGURE_PIVOT, FIGURE_NORM, FIGURES };

struct FLAG_Block_LU {
    const flag_basis_form *form;
    bool in_scratch; /* its dense matrices are workspace */
    FLAG_Datatype type;
    FLAG_Dim m;
    FLAG_Dim limit;
    FLAG_Refinement refinement;

    FLAG_Obj B;
    flag_basis_factors B0, spare; /* a basis is factored in the spare, in case it is refused */
    FLAG_Dim factorizations;

    flag_border border;
    FLAG_Dim size, slots; /* the slots that C needs, and that it has */
    FLAG_Dim packed;      /* those that it last began with */
    double upkeep;        /* what a sparse border has cost so far, like the `cost` of B0 */
    double flops;         /* see flag_block_lu_collect_flops */
    FLAG_Obj moves;       /* pivots that take the unknowns of B0 to their positions */
    bool has_moves;
    bool is_lost; /* packing has failed, so B must be factored before the next solve */

    FLAG_Obj entering, solution; /* a, and x = inv(B) a */
    bool has_entering;
    FLAG_Obj probe; /* inv(B) times random columns, which grows as B drifts towards singular */
    FLAG_Obj figures;
    FLAG_Obj R; /* a strip of residuals */

    flag_basic_column *basic;
    flag_factored_column *factored;
    FLAG_Dim *absentees; /* the `size` columns of B0 that are absent */
    int32_t *work;       /* 2 m */
};

static inline FLAG_Obj flag_figure(const FLAG_Block_LU *lu, int figure)
{
    return FLAG_Obj_view(lu->figures, figure, 0, 1, 1);
}

/* Y, Z and the factors of C for the first k slots. */
typedef struct flag_schur {
    FLAG_Obj Y, Z, C, p;
} flag_schur;

static inline flag_schur flag_schur_of(const FLAG_Block_LU *lu, FLAG_Dim k)
{
    return (flag_schur){.Y = flag_first_columns(lu->border.Y, k),
                        .Z = flag_first_columns(lu->border.Z, k),
                        .C = FLAG_Obj_view(lu->border.C, 0, 0, k, k),
                        .p = FLAG_Obj_view(lu->border.p, 0, 0, lu->packed, 1)};
}

/* ---- Starting afresh ---- */

/* Factors B, with the entering column at `position` unless that is NONE, and starts again from it.
   Changes nothing if the call fails. */
void flag_block_lu_refactor(flag_call *call, FLAG_Block_LU *lu, FLAG_Dim position, FLAG_Dim label);

/* Removes the spent slots, and factors C afresh with pivoting. Returns whether that succeeded, and
   keeps no error. */
bool flag_block_lu_pack(FLAG_Block_LU *lu);

#endif
