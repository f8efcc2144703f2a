/* Sparse matrices, and what a backend does with them. */
#ifndef FLAG_BACKEND_SPARSE_H
#define FLAG_BACKEND_SPARSE_H

#include "op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Column j has values[k] in rows[k], for starts[j] <= k < ends[j], and its rows rise. The elements
   from starts[n] to `capacity` are free. Until a column is replaced, ends[j] is starts[j + 1]. All
   arrays lie in one block of memory, which begins at `starts`. */
typedef struct flag_compressed {
    FLAG_Datatype type;
    FLAG_Dim m, n, capacity;
    FLAG_Dim *starts, *ends, *rows;
    void *values;
} flag_compressed;

struct flag_device;

enum { BY_COLUMNS, BY_ROWS, SPARSE_FORMS };

/* The form BY_ROWS is the transpose. It lacks its arrays on the host once a column is replaced. */
typedef struct flag_sparse {
    flag_compressed host[SPARSE_FORMS], resident[SPARSE_FORMS];
    const struct flag_sparse_backend *backend;
    bool is_resident; /* false from a change until the next use */
    void *state;      /* the backend's own */
} flag_sparse;

/* b and c are apart, unconjugated, and have columns without gaps. */
typedef struct flag_sparse_op {
    flag_sparse *a;
    FLAG_Dim first, count; /* the columns of a that count */
    bool transposed;
    flag_scalar alpha, beta; /* host values */
    flag_view b, c;
} flag_sparse_op;

typedef struct flag_sparse_backend {
    /* If so, its products may take some columns alone, and replacing one costs no more than that
       column. If not, it is given both forms each time. */
    bool works_in_place;

    /* `take` makes the resident forms match the host's. `release` needs no context. */
    FLAG_Error (*take)(struct flag_device *device, flag_sparse *a);
    void (*release)(flag_sparse *a);

    /* c := alpha op(a) b + beta c, where a zero beta ignores what c held */
    FLAG_Error (*multiply)(struct flag_device *device, const flag_sparse_op *op);

    /* c := inv(op(I + a)) c, for a strictly lower triangle of doubles that was never changed */
    FLAG_Error (*solve)(struct flag_device *device, const flag_sparse_op *op);
} flag_sparse_backend;

extern const flag_sparse_backend flag_host_sparse;
extern const flag_sparse_backend flag_cuda_sparse; /* if FLAG_WITH_CUDA is defined */

/* The values as a column. */
FLAG_INLINE flag_view flag_values_of(const flag_compressed *a)
{
    return flag_dense(a->values, a->type, a->capacity, 1);
}

#ifdef __cplusplus
}
#endif

#endif
