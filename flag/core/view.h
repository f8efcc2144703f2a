/* What a backend sees of an object: an address, a shape and strides. Shared with the CUDA code. */
#ifndef FLAG_VIEW_H
#define FLAG_VIEW_H

#include <flag/types.h>

#ifdef __CUDACC__
#define FLAG_INLINE static inline __host__ __device__
#else
#define FLAG_INLINE static inline
#endif

typedef struct flag_view {
    void *data;
    FLAG_Dim m, n;
    FLAG_Dim rs, cs;
    FLAG_Datatype type;
    bool conj;    /* stands for the conjugates of the stored elements */
    bool foreign; /* host memory that the backend cannot reach; staged before the backend runs */

    /* A batch has `count` members, `ms` elements apart. For a lone matrix both are 0. A user's
       batch whose stride is 0 is a lone matrix that keeps its count. */
    FLAG_Dim count, ms;
} flag_view;

/* A host value, or the element of `stored` if that has data. */
typedef struct flag_scalar {
    double re, im;
    flag_view stored;
} flag_scalar;

/* The elements of a matrix that an operation covers. */
typedef enum flag_region {
    REGION_ALL,
    REGION_LOWER,
    REGION_UPPER,
    REGION_STRICTLY_LOWER,
    REGION_STRICTLY_UPPER
} flag_region;

FLAG_INLINE bool flag_region_holds(flag_region region, FLAG_Dim i, FLAG_Dim j)
{
    if (i == j)
        return region != REGION_STRICTLY_LOWER && region != REGION_STRICTLY_UPPER;
    if (i > j)
        return region != REGION_UPPER && region != REGION_STRICTLY_UPPER;
    return region != REGION_LOWER && region != REGION_STRICTLY_LOWER;
}

FLAG_INLINE flag_region flag_region_transposed(flag_region region)
{
    const flag_region opposite[] = {REGION_ALL, REGION_UPPER, REGION_LOWER, REGION_STRICTLY_UPPER,
                                    REGION_STRICTLY_LOWER};
    return opposite[region];
}

FLAG_INLINE FLAG_Dim flag_min(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

FLAG_INLINE FLAG_Dim flag_max(FLAG_Dim a, FLAG_Dim b)
{
    return a > b ? a : b;
}

FLAG_INLINE bool flag_type_is_complex(FLAG_Datatype type)
{
    return type == FLAG_COMPLEX || type == FLAG_DOUBLE_COMPLEX;
}

FLAG_INLINE FLAG_Datatype flag_type_real(FLAG_Datatype type)
{
    if (type == FLAG_COMPLEX)
        return FLAG_FLOAT;
    return type == FLAG_DOUBLE_COMPLEX ? FLAG_DOUBLE : type;
}

/* Bytes in an element of a type that has storage. */
FLAG_INLINE FLAG_Dim flag_type_size(FLAG_Datatype type)
{
    const FLAG_Dim part = flag_type_real(type) == FLAG_DOUBLE ? 8 : 4;
    return flag_type_is_complex(type) ? 2 * part : part;
}

/* An m x n matrix whose columns follow each other without gaps. */
FLAG_INLINE flag_view flag_dense(void *data, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const flag_view dense = {data, m, n, 1, flag_max(m, 1), type, false, false, 0, 0};
    return dense;
}

FLAG_INLINE bool flag_is_batch(flag_view v)
{
    return v.ms != 0;
}

FLAG_INLINE bool flag_is_shared(flag_view v)
{
    return v.ms == 0 && v.count != 0;
}

FLAG_INLINE FLAG_Dim flag_member_count(flag_view v)
{
    return flag_is_batch(v) ? v.count : 1;
}

/* The same with the type, the shape and the members of v. */
FLAG_INLINE flag_view flag_packed(void *data, flag_view v)
{
    flag_view packed = flag_dense(data, v.type, v.m, v.n);
    packed.count = flag_is_batch(v) ? v.count : 0;
    packed.ms = flag_is_batch(v) ? flag_max(v.m * v.n, 1) : 0;
    return packed;
}

FLAG_INLINE size_t flag_dense_bytes(flag_view v)
{
    return (size_t)(v.m * v.n * flag_member_count(v) * flag_type_size(v.type));
}

/* The elements from the first of a member to its last. */
FLAG_INLINE FLAG_Dim flag_extent(flag_view v)
{
    return (v.m - 1) * v.rs + (v.n - 1) * v.cs + 1;
}

/* Member k as a lone matrix. A lone matrix serves as every member. */
FLAG_INLINE flag_view flag_member(flag_view v, FLAG_Dim k)
{
    if (v.data != NULL)
        v.data = (char *)v.data + k * v.ms * flag_type_size(v.type);
    v.count = v.ms = 0;
    return v;
}

/* Some members of a batch, at least one. A lone matrix serves as all of them. */
FLAG_INLINE flag_view flag_members(flag_view v, FLAG_Dim first, FLAG_Dim count)
{
    flag_view some = flag_member(v, first);
    some.count = flag_is_batch(v) ? count : 0;
    some.ms = v.ms;
    return some;
}

/* Whether the tall methods of QR apply. A single column is one reflector already. */
FLAG_INLINE bool flag_is_tall(FLAG_Dim m, FLAG_Dim n)
{
    return n > 1 && m / 2 >= n;
}

FLAG_INLINE bool flag_is_empty(flag_view v)
{
    return v.m == 0 || v.n == 0 || flag_member_count(v) == 0;
}

/* Whether two views hold the same elements in the same places, conjugated or not. */
FLAG_INLINE bool flag_is_same(flag_view p, flag_view q)
{
    return p.data == q.data && p.type == q.type && p.m == q.m && p.n == q.n && p.rs == q.rs &&
           p.cs == q.cs && p.ms == q.ms;
}

FLAG_INLINE void *flag_address(flag_view v, FLAG_Dim i, FLAG_Dim j)
{
    return (char *)v.data + (i * v.rs + j * v.cs) * flag_type_size(v.type);
}

/* An element of a view of doubles, or 1 if it has no data. */
FLAG_INLINE double flag_weight(flag_view v, FLAG_Dim i, FLAG_Dim j)
{
    return v.data != NULL ? ((const double *)v.data)[i * v.rs + j * v.cs] : 1.0;
}

FLAG_INLINE flag_view flag_block(flag_view v, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n)
{
    v.data = m > 0 && n > 0 ? flag_address(v, i, j) : NULL;
    v.m = m;
    v.n = n;
    return v;
}

/* The real parts of the elements. */
FLAG_INLINE flag_view flag_real_parts(flag_view v)
{
    const FLAG_Dim parts = flag_type_is_complex(v.type) ? 2 : 1;
    v.type = flag_type_real(v.type);
    v.rs *= parts;
    v.cs *= parts;
    v.ms *= parts;
    return v;
}

FLAG_INLINE flag_view flag_transposed(flag_view v)
{
    const flag_view t = {v.data, v.n, v.m, v.cs, v.rs, v.type, v.conj, v.foreign, v.count, v.ms};
    return t;
}

/* The conjugate if `conjugate` is set. A real view is its own. */
FLAG_INLINE flag_view flag_conj_if(bool conjugate, flag_view v)
{
    v.conj = v.conj != (conjugate && flag_type_is_complex(v.type));
    return v;
}

FLAG_INLINE bool flag_transposes(FLAG_Trans trans)
{
    return trans == FLAG_TRANSPOSE || trans == FLAG_CONJ_TRANSPOSE;
}

/* op(v) */
FLAG_INLINE flag_view flag_op_of(FLAG_Trans trans, flag_view v)
{
    return flag_conj_if(trans == FLAG_CONJ_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE,
                        flag_transposes(trans) ? flag_transposed(v) : v);
}

/* The diagonal, as a column. */
FLAG_INLINE flag_view flag_diagonal(flag_view v)
{
    v.m = flag_min(v.m, v.n);
    v.n = 1;
    v.rs += v.cs;
    v.cs = v.m * v.rs;
    return v;
}

/* Whether the view is stored as the BLAS expects, with the leading dimension below. */
FLAG_INLINE bool flag_is_by_columns(flag_view v)
{
    return (v.rs == 1 || v.m <= 1) && (v.cs >= v.m || v.n <= 1);
}

FLAG_INLINE FLAG_Dim flag_leading_dim(flag_view v)
{
    return flag_max(v.cs, flag_max(v.m, 1));
}

FLAG_INLINE flag_scalar flag_value(double re)
{
    const flag_scalar value = {re, 0.0, flag_dense(NULL, FLAG_CONSTANT, 1, 1)};
    return value;
}

/* Whether the host knows that the scalar is `re`. */
FLAG_INLINE bool flag_scalar_is(flag_scalar s, double re)
{
    return s.stored.data == NULL && s.re == re && s.im == 0.0;
}

#endif
