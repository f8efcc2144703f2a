/* Partitioning and block sizes in FLAME/C. Include FLAME.h. */
#ifndef FLAG_FLAME_PARTITION_H
#define FLAG_FLAME_PARTITION_H

#include <stdlib.h>

#include "FLAME_types.h"

#define FLA_Part_2x2(...) flag_flame_code(FLAG_Part_2x2(__VA_ARGS__))
#define FLA_Repart_2x2_to_3x3(...) flag_flame_code(FLAG_Repart_2x2_to_3x3(__VA_ARGS__))
#define FLA_Cont_with_3x3_to_2x2(...) flag_flame_code(FLAG_Cont_with_3x3_to_2x2(__VA_ARGS__))
#define FLA_Merge_2x2(...) flag_flame_code(FLAG_Merge_2x2(__VA_ARGS__))

#define FLA_Part_2x1(...) flag_flame_code(FLAG_Part_2x1(__VA_ARGS__))
#define FLA_Repart_2x1_to_3x1(...) flag_flame_code(FLAG_Repart_2x1_to_3x1(__VA_ARGS__))
#define FLA_Cont_with_3x1_to_2x1(...) flag_flame_code(FLAG_Cont_with_3x1_to_2x1(__VA_ARGS__))
#define FLA_Merge_2x1(...) flag_flame_code(FLAG_Merge_2x1(__VA_ARGS__))

#define FLA_Part_1x2(...) flag_flame_code(FLAG_Part_1x2(__VA_ARGS__))
#define FLA_Repart_1x2_to_1x3(...) flag_flame_code(FLAG_Repart_1x2_to_1x3(__VA_ARGS__))
#define FLA_Cont_with_1x3_to_1x2(...) flag_flame_code(FLAG_Cont_with_1x3_to_1x2(__VA_ARGS__))
#define FLA_Merge_1x2(...) flag_flame_code(FLAG_Merge_1x2(__VA_ARGS__))

/* A block size for each floating type. */
typedef struct fla_blocksize_t {
    dim_t s, d, c, z;
} fla_blocksize_t;

static inline void FLA_Blocksize_set(fla_blocksize_t *sizes, dim_t s, dim_t d, dim_t c, dim_t z)
{
    const fla_blocksize_t given = {s, d, c, z};
    *sizes = given;
}

/* Gives NULL if there is no memory. */
static inline fla_blocksize_t *FLA_Blocksize_create(dim_t s, dim_t d, dim_t c, dim_t z)
{
    fla_blocksize_t *sizes = (fla_blocksize_t *)malloc(sizeof *sizes);
    if (sizes != NULL)
        FLA_Blocksize_set(sizes, s, d, c, z);
    return sizes;
}

static inline fla_blocksize_t *FLA_Blocksize_create_copy(const fla_blocksize_t *sizes)
{
    return FLA_Blocksize_create(sizes->s, sizes->d, sizes->c, sizes->z);
}

static inline void FLA_Blocksize_scale(fla_blocksize_t *sizes, double factor)
{
    FLA_Blocksize_set(sizes, (dim_t)(factor * (double)sizes->s), (dim_t)(factor * (double)sizes->d),
                      (dim_t)(factor * (double)sizes->c), (dim_t)(factor * (double)sizes->z));
}

/* The default is the same for each type and dimension. */
typedef int FLA_Dimension;
enum { FLA_DIMENSION_M = 9010, FLA_DIMENSION_K, FLA_DIMENSION_N, FLA_DIMENSION_MIN };
enum { FLAG_FLAME_BLOCK = 128 };

#define FLA_Query_blocksize(type, dimension)                                                       \
    ((void)(type), (void)(dimension), (dim_t)FLAG_FLAME_BLOCK)
#define FLA_Query_blocksizes(dimension)                                                            \
    ((void)(dimension),                                                                            \
     FLA_Blocksize_create(FLAG_FLAME_BLOCK, FLAG_FLAME_BLOCK, FLAG_FLAME_BLOCK, FLAG_FLAME_BLOCK))

static inline void FLA_Blocksize_free(fla_blocksize_t *sizes)
{
    free(sizes);
}

/* Gives 0, which ends a loop with an error, for NULL or for a type that is not floating. */
static inline dim_t FLA_Blocksize_extract(FLA_Datatype type, const fla_blocksize_t *sizes)
{
    if (sizes == NULL || type < FLA_FLOAT || type > FLA_DOUBLE_COMPLEX)
        return 0;
    const dim_t by_type[] = {sizes->s, sizes->d, sizes->c, sizes->z};
    return by_type[type - FLA_FLOAT];
}

/* The size of the next block out of `rest`, which is the named side or quadrant of a partition. */
static inline dim_t FLA_Determine_blocksize(FLA_Obj rest, FLA_Quadrant where,
                                            const fla_blocksize_t *sizes)
{
    FLAG_Dim left = FLAG_Obj_min_dim(rest);
    if (where == FLA_TOP || where == FLA_BOTTOM)
        left = FLAG_Obj_length(rest);
    else if (where == FLA_LEFT || where == FLA_RIGHT)
        left = FLAG_Obj_width(rest);
    const dim_t wanted = FLA_Blocksize_extract(FLAG_Obj_datatype(rest), sizes);
    return min((dim_t)left, wanted);
}

#endif
