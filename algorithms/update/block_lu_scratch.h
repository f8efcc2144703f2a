/* The block-LU update within another algorithm. */
#ifndef FLAG_ALGORITHMS_BLOCK_LU_SCRATCH_H
#define FLAG_ALGORITHMS_BLOCK_LU_SCRATCH_H

#include <flag/block_lu.h>

/* FLAG_Block_LU_create for an object that ends with the call that makes it, and so can reuse the
   scratch memory that the backend holds. `limit` lowers the default one. */
FLAG_Error flag_block_lu_create_in_scratch(FLAG_Obj B, const FLAG_Dim *labels, FLAG_Dim limit,
                                           FLAG_Block_LU **lu);

/* About the flops of a sparse basis since the last call: those of its factorizations, and for each
   replacement those of the solves in an iteration of the simplex method. */
double flag_block_lu_collect_flops(FLAG_Block_LU *lu);

#endif
