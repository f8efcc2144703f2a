/* Views, constants and questions about objects. */
#include <inttypes.h>

#include "core/call.h"
#include "core/operand.h"
#include "handle.h"

FLAG_Obj FLAG_Obj_view(FLAG_Obj A, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n)
{
    flag_handle view = flag_unwrap(A);
    if (!flag_is_live(view)) {
        flag_fail(FLAG_ERROR_OBJECT, __func__, "A is not a live object");
        return flag_wrap((flag_handle){0});
    }
    if (i < 0 || j < 0 || m < 0 || n < 0 || m > view.size[ROWS] - i || n > view.size[COLS] - j) {
        flag_fail(FLAG_ERROR_SHAPE, __func__,
                  "a block of %" PRId64 " x %" PRId64 " at (%" PRId64 ", %" PRId64
                  ") must lie inside A, but A is %" PRId64 " x %" PRId64,
                  m, n, i, j, view.size[ROWS], view.size[COLS]);
        return flag_wrap((flag_handle){0});
    }
    view.size[ROWS] = m;
    view.size[COLS] = n;
    view.origin[ROWS] = view.start[ROWS] += i;
    view.origin[COLS] = view.start[COLS] += j;
    view.taken_from[ROWS] = view.taken_from[COLS] = END_NONE;
    view.is_view = view.is_block = true;
    return flag_wrap(view);
}

FLAG_Obj FLAG_Obj_transposed(FLAG_Obj A)
{
    const flag_handle a = flag_unwrap(A);
    flag_handle view = a;
    for (int d = ROWS; d <= COLS; d++) {
        view.size[d] = a.size[1 - d];
        view.start[d] = a.start[1 - d];
        view.origin[d] = a.origin[1 - d];
        view.band[d] = a.band[1 - d];
        view.taken_from[d] = a.taken_from[1 - d];
    }
    view.transposed = !a.transposed;
    view.is_view = true;
    return flag_wrap(view);
}

/* Whether the diagonal on one side of a band, at a distance from the main one, counts and is
   stored. */
static bool has_diagonal(flag_handle band, int side, FLAG_Dim distance)
{
    return distance <= flag_min(flag_width(band, side), flag_stored(band, side));
}

FLAG_Obj FLAG_Obj_diagonal(FLAG_Obj A, FLAG_Dim offset)
{
    const flag_handle a = flag_unwrap(A);
    if (!flag_is_live(a)) {
        flag_fail(FLAG_ERROR_OBJECT, __func__, "A is not a live object");
        return flag_wrap((flag_handle){0});
    }
    const FLAG_Dim m = a.size[ROWS], n = a.size[COLS], k = flag_max(-m, flag_min(offset, n));
    const FLAG_Dim i = flag_max(-k, 0), j = flag_max(k, 0), length = flag_min(m - i, n - j);
    if (length > 0 && flag_counts_as_band(a) &&
        !(has_diagonal(a, ROWS, -k) && has_diagonal(a, COLS, k))) {
        flag_fail(FLAG_ERROR_SHAPE, __func__,
                  "the diagonal at offset %" PRId64 " is outside A, a band with kl = %" PRId64
                  " and ku = %" PRId64 ", or is not stored",
                  offset, flag_width(a, ROWS), flag_width(a, COLS));
        return flag_wrap((flag_handle){0});
    }

    /* A square has the diagonal of its transpose. That of a diagonal is one element at most. */
    const FLAG_Obj square = FLAG_Obj_view(A, i, j, length, length);
    flag_handle view = flag_unwrap(a.transposed ? FLAG_Obj_transposed(square) : square);
    if (!view.is_diagonal)
        view.origin[COLS] = view.start[COLS] -= view.start[ROWS];
    view.size[COLS] = 1;
    view.is_diagonal = true;
    view.is_band = false;
    return flag_wrap(view);
}

FLAG_Obj FLAG_Scalar(double value)
{
    return FLAG_Scalar_complex(value, 0.0);
}

FLAG_Obj FLAG_Scalar_complex(double re, double im)
{
    return flag_wrap((flag_handle){.size = {1, 1}, .re = re, .im = im, .type = FLAG_CONSTANT});
}

FLAG_Dim FLAG_Obj_length(FLAG_Obj A)
{
    return flag_unwrap(A).size[ROWS];
}

FLAG_Dim FLAG_Obj_width(FLAG_Obj A)
{
    return flag_unwrap(A).size[COLS];
}

FLAG_Dim FLAG_Obj_min_dim(FLAG_Obj A)
{
    return flag_min(FLAG_Obj_length(A), FLAG_Obj_width(A));
}

FLAG_Dim FLAG_Obj_max_dim(FLAG_Obj A)
{
    return flag_max(FLAG_Obj_length(A), FLAG_Obj_width(A));
}

FLAG_Dim FLAG_Obj_row_offset(FLAG_Obj A)
{
    return flag_offset(flag_unwrap(A), ROWS);
}

FLAG_Dim FLAG_Obj_col_offset(FLAG_Obj A)
{
    return flag_offset(flag_unwrap(A), COLS);
}

FLAG_Datatype FLAG_Obj_datatype(FLAG_Obj A)
{
    return flag_unwrap(A).type;
}

FLAG_Datatype FLAG_Obj_datatype_proj_to_real(FLAG_Obj A)
{
    return flag_type_real(FLAG_Obj_datatype(A));
}

bool FLAG_Obj_is_complex(FLAG_Obj A)
{
    return flag_type_is_complex(FLAG_Obj_datatype(A));
}

size_t FLAG_Obj_datatype_size(FLAG_Datatype type)
{
    return type >= FLAG_FLOAT && type <= FLAG_INT ? (size_t)flag_type_size(type) : 0;
}

static flag_view storage(const char *name, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    call.takes_band = true;
    const flag_view a = flag_resolve(&call, "A", A);
    return flag_ok(&call) ? a : (flag_view){0};
}

void *FLAG_Obj_buffer_at_view(FLAG_Obj A)
{
    FLAG_Get_stream(); /* the caller may be about to use the memory there */
    void *data = storage(__func__, A).data;
    if (data != NULL)
        flag_unwrap(A).base->is_pinned = true;
    return data;
}

FLAG_Dim FLAG_Obj_row_stride(FLAG_Obj A)
{
    return storage(__func__, A).rs;
}

FLAG_Dim FLAG_Obj_col_stride(FLAG_Obj A)
{
    return storage(__func__, A).cs;
}

FLAG_Dim FLAG_Obj_member_stride(FLAG_Obj A)
{
    return storage(__func__, A).ms;
}
