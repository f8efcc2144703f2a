/* Two-sided reductions to a band with k >= 1 diagonals beside the main one: the first of the two
   stages that lead to eigenvalues and the SVD. All their work is level 3.

   They have no numerical failure, and do not scale A: its norm may be up to an eighth of the
   largest number. A NaN or an infinity spreads. Each call takes a batch, as batch.h says. */
#ifndef FLAG_TO_BAND_H
#define FLAG_TO_BAND_H

#include "types.h"

/* A = Q B Q^H for a Hermitian A, with B in its place in the `uplo` triangle. The other is not
   touched. t has max(n - k, 0) elements. The reflectors are stored as by hetrd_he2hb: in the lower
   form Q is that of FLAG_QR in the rows from k on, so reflector j has its 1 at row j + k. In the
   upper form Q^H is that of FLAG_LQ in the columns from k on. */
FLAG_API FLAG_Error FLAG_Hermitian_to_band(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t);

/* A = U B V^H for m >= n, where B is upper triangular, with a real diagonal and k diagonals above
   it. U is stored as by FLAG_QR, and V^H as by FLAG_LQ in the columns from k on. tu has n elements,
   and tv has max(n - k, 0). */
FLAG_API FLAG_Error FLAG_General_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv);

/* ---- The variants, on the lower triangle if A is Hermitian. 1 updates the trailing matrix after
   each panel of k columns, and 2 after nb columns, rounded up to whole panels. Each returns
   FLAG_Status().

   t, or both tu and tv, may stop short at a multiple s of k. The first s columns and rows are then
   final, and a call on the rest of A goes on. ---- */

FLAG_API FLAG_Error FLAG_Hermitian_to_band_var1(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_Hermitian_to_band_var2(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Dim nb);

FLAG_API FLAG_Error FLAG_General_to_band_var1(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv);
FLAG_API FLAG_Error FLAG_General_to_band_var2(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv,
                                              FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* A, if the other arguments suit it as above. Otherwise the call fails, so a variant that starts
   with it writes nothing. */
FLAG_API FLAG_Obj FLAG_Matching_hermitian_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t);
FLAG_API FLAG_Obj FLAG_Matching_general_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv);

/* FLAG_QR_panel, which also gives its Q as I - U V^H, so that two products apply it. VU := [V U]
   has the rows of A, and two columns for each element of t. V holds the reflectors with their ones
   and zeros, and U is V times their triangular factor, as larft makes it. */
FLAG_API FLAG_Error FLAG_QR_panel_expanded(FLAG_Obj A, FLAG_Obj t, FLAG_Obj VU);

/* The same in one kernel, if the device has one for the shape. *is_done says whether it has. */
FLAG_API FLAG_Error FLAG_QR_expanded_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj VU, bool *is_done);

#endif
