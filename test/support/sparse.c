#include "sparse.h"

#include "chance.h"
#include "element.h"
#include "harness.h"
#include "operand.h"
#include "scratch.h"

dense random_sparse(FLAG_Dim m, FLAG_Dim n, FLAG_Dim per_column)
{
    const dense A = filled(m, n, 0), values = random_dense(per_column, n);
    FOR_EACH_ENTRY (k, j, values)
        if (m > 0)
            *at(A, chance_between(0, m - 1), j) = *at(values, k, j);
    return A;
}

static void release(void *A)
{
    FLAG_Obj_free(A);
}

FLAG_Obj sparse_object(FLAG_Datatype type, dense A)
{
    const operand *rounded = place(type, ALIGNED_COLUMNS, A);
    FLAG_Dim *starts = scratch_memory((size_t)(A.n + 1) * sizeof *starts);
    FLAG_Dim *rows = scratch_memory((size_t)(A.m * A.n) * sizeof *rows);
    void *values = scratch_memory((size_t)(A.m * A.n) * FLAG_Obj_datatype_size(type));
    assign(A, rounded->value);
    assert_success(FLAG_get_from_Obj(&rounded->view, values));
    FOR_EACH_ENTRY (i, j, A) {
        rows[i + j * A.m] = i;
        starts[j + 1] = (j + 1) * A.m;
    }
    FLAG_Obj *made = scratch_memory(sizeof *made);
    assert_success(FLAG_Sparse_create(type, A.m, A.n, starts, rows, values, made));
    scratch_defer(release, made);
    return *made;
}
