/* Bands as operands of a call. */
#ifndef FLAG_INTERNAL_BAND_H
#define FLAG_INTERNAL_BAND_H

#include "core/call.h"

typedef struct flag_band {
    flag_view whole;       /* the m x n matrix, of which only the stored diagonals may be touched */
    FLAG_Dim kl, ku;       /* not negative, and no more than the matrix has */
    FLAG_Dim below, above; /* the stored diagonals, at least as many */
} flag_band;

/* A band of the call's type. A dense matrix is a band of full width. */
flag_band flag_band_matrix(flag_call *call, const char *name, FLAG_Obj object);

/* The same for a call that is also for dense matrices, and so sees all of a stored block of a band.
   Only with `integers` may the type be FLAG_INT. */
flag_band flag_band_or_dense(flag_call *call, const char *name, FLAG_Obj object, bool integers);

static inline bool flag_band_is_full(flag_band a)
{
    return flag_is_empty(a.whole) || (a.kl == a.whole.m - 1 && a.ku == a.whole.n - 1);
}

bool flag_check_widths(flag_call *call, FLAG_Dim kl, FLAG_Dim ku);

/* Whether a live band has room for the corners of blocks, which an attached one lacks. */
bool flag_band_has_corners(FLAG_Obj A);

/* That the storage has room for the fill of LU or QR. */
bool flag_check_fill(flag_call *call, flag_band a);

static inline flag_band flag_band_op_of(FLAG_Trans trans, flag_band a)
{
    const flag_view v = flag_op_of(trans, a.whole);
    return flag_transposes(trans) ? (flag_band){v, a.ku, a.kl, a.above, a.below}
                                  : (flag_band){v, a.kl, a.ku, a.below, a.above};
}

/* The rows and columns that diagonals -ku to kl reach. An operation must get no more, or its
   operand would seem to overlap other objects. */
static inline flag_view flag_band_reach(flag_view a, FLAG_Dim kl, FLAG_Dim ku)
{
    return flag_block(a, 0, 0, flag_min(a.m, a.n + kl), flag_min(a.n, a.m + ku));
}

/* Whether the backend has a kernel for a banded operation that beats a loop over blocks. */
bool flag_band_is_fused(const flag_call *call, const flag_op *op);

/* The shape and the storage that FLAG_Obj_create_band would give a band, without any memory. */
flag_band flag_band_model(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku);

/* The m x n matrix whose diagonals -ku and below are the rows of `storage`, as in LAPACK. */
static inline flag_view flag_band_in(flag_view storage, FLAG_Dim m, FLAG_Dim n, FLAG_Dim ku)
{
    flag_view a = flag_block(storage, ku, 0, m, n);
    a.cs -= a.rs;
    return a;
}

/* Queues an element-wise operation on diagonals -ku to kl of c, and of a if it has one. */
FLAG_Error flag_submit_on_band(flag_call *call, flag_op op, FLAG_Dim kl, FLAG_Dim ku);

/* The same on the diagonals of `shape`, and as a dense operation if that has all of them. */
FLAG_Error flag_submit_within(flag_call *call, flag_op op, flag_band shape);

/* Zeros what is stored of a below diagonal kl, or above diagonal -ku. */
void flag_band_clear_below(flag_call *call, flag_band a, FLAG_Dim kl);
void flag_band_clear_above(flag_call *call, flag_band a, FLAG_Dim ku);

/* As FLAG_Band_copy. */
FLAG_Error flag_band_copy(flag_call *call, flag_band a, flag_band b);

/* Queues a reduction of a into the 1 x 1 object `result`, as flag_submit_norm does. */
FLAG_Error flag_band_norm(flag_call *call, flag_op_kind kind, flag_band a, FLAG_Obj result);

/* The same for the 1-norm of a - a^H, which is 0 just if a square a is Hermitian. */
FLAG_Error flag_band_skew_norm(flag_call *call, flag_band a, FLAG_Obj result);

/* Zeros in host memory for a in LAPACK's layout, up to the last column that it reaches. `data` goes
   to flag_heap_release. Empty if the call fails. */
flag_view flag_band_on_host(flag_call *call, flag_band a);

/* As flag_move, for the band of a alone. If `host` is a batch, a may be one. */
void flag_band_move(flag_call *call, flag_direction direction, flag_view host, flag_band a);

/* A band of zeros, as flag_workspace gives a matrix. */
FLAG_Obj flag_band_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                             FLAG_Dim kl, FLAG_Dim ku);

/* The same with the shape and the widths of a, and the members of the call if it has any; and the
   elements that each of them takes. */
FLAG_Obj flag_band_workspace_like(flag_call *call, flag_band a);
FLAG_Dim flag_band_elements(flag_band a);

#endif
