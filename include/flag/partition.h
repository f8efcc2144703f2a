/* Partitioning. These calls make views: they allocate nothing and touch no element.

   Part cuts A so that the named quadrant or side has the given size, or all that there is.
   Repart cuts the middle block, of the given size, out of the named quadrant or side.
   Cont_with adds the middle block to the named quadrant or side. Merge joins neighbours.

   A Repart fails if its block does not fit, or has size 0 in each dimension that it cuts.
   A call that fails gives views that every operation refuses, and the Cont_with that receives them
   ends the loop: the part that was growing then has a huge size and the others have none. */
#ifndef FLAG_PARTITION_H
#define FLAG_PARTITION_H

#include "types.h"

/* The size of the next block: nb, or what is left of `rest` along the dimensions in which it was
   partitioned, or what a band has room for. An nb below 1 is an error and gives 0. */
FLAG_API FLAG_Dim FLAG_Block_size(FLAG_Obj rest, FLAG_Dim nb);

/* A, if p is a column of FLAG_INT, or t one of A's type, as long as its diagonal. Otherwise the
   call fails, so a variant that starts with it writes nothing. A may be a band. */
FLAG_API FLAG_Obj FLAG_Matching_pivots(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Obj FLAG_Matching_taus(FLAG_Obj A, FLAG_Obj t);

/* clang-format off */
FLAG_API FLAG_Error FLAG_Part_2x2(FLAG_Obj A, FLAG_Obj *ATL, FLAG_Obj *ATR,
                                              FLAG_Obj *ABL, FLAG_Obj *ABR,
                                  FLAG_Dim mb, FLAG_Dim nb, FLAG_Quadrant quadrant);

FLAG_API FLAG_Error FLAG_Repart_2x2_to_3x3(
    FLAG_Obj ATL, FLAG_Obj ATR,    FLAG_Obj *A00, FLAG_Obj *A01, FLAG_Obj *A02,
                                   FLAG_Obj *A10, FLAG_Obj *A11, FLAG_Obj *A12,
    FLAG_Obj ABL, FLAG_Obj ABR,    FLAG_Obj *A20, FLAG_Obj *A21, FLAG_Obj *A22,
    FLAG_Dim mb, FLAG_Dim nb, FLAG_Quadrant quadrant);

FLAG_API FLAG_Error FLAG_Cont_with_3x3_to_2x2(
    FLAG_Obj *ATL, FLAG_Obj *ATR,    FLAG_Obj A00, FLAG_Obj A01, FLAG_Obj A02,
                                     FLAG_Obj A10, FLAG_Obj A11, FLAG_Obj A12,
    FLAG_Obj *ABL, FLAG_Obj *ABR,    FLAG_Obj A20, FLAG_Obj A21, FLAG_Obj A22,
    FLAG_Quadrant quadrant);

FLAG_API FLAG_Error FLAG_Merge_2x2(FLAG_Obj ATL, FLAG_Obj ATR,
                                   FLAG_Obj ABL, FLAG_Obj ABR, FLAG_Obj *A);

/* By rows: the side is FLAG_TOP or FLAG_BOTTOM. */

FLAG_API FLAG_Error FLAG_Part_2x1(FLAG_Obj A, FLAG_Obj *AT,
                                              FLAG_Obj *AB, FLAG_Dim mb, FLAG_Side side);

FLAG_API FLAG_Error FLAG_Repart_2x1_to_3x1(FLAG_Obj AT, FLAG_Obj *A0,
                                                        FLAG_Obj *A1,
                                           FLAG_Obj AB, FLAG_Obj *A2, FLAG_Dim mb, FLAG_Side side);

FLAG_API FLAG_Error FLAG_Cont_with_3x1_to_2x1(FLAG_Obj *AT, FLAG_Obj A0,
                                                            FLAG_Obj A1,
                                              FLAG_Obj *AB, FLAG_Obj A2, FLAG_Side side);

FLAG_API FLAG_Error FLAG_Merge_2x1(FLAG_Obj AT,
                                   FLAG_Obj AB, FLAG_Obj *A);

/* By columns: the side is FLAG_LEFT or FLAG_RIGHT. */

FLAG_API FLAG_Error FLAG_Part_1x2(FLAG_Obj A, FLAG_Obj *AL, FLAG_Obj *AR,
                                  FLAG_Dim nb, FLAG_Side side);

FLAG_API FLAG_Error FLAG_Repart_1x2_to_1x3(FLAG_Obj AL,                FLAG_Obj AR,
                                           FLAG_Obj *A0, FLAG_Obj *A1, FLAG_Obj *A2,
                                           FLAG_Dim nb, FLAG_Side side);

FLAG_API FLAG_Error FLAG_Cont_with_1x3_to_1x2(FLAG_Obj *AL,             FLAG_Obj *AR,
                                              FLAG_Obj A0, FLAG_Obj A1, FLAG_Obj A2,
                                              FLAG_Side side);

FLAG_API FLAG_Error FLAG_Merge_1x2(FLAG_Obj AL, FLAG_Obj AR, FLAG_Obj *A);
/* clang-format on */

#endif
