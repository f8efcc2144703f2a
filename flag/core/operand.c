#include "operand.h"

#include <inttypes.h>

#include "context.h"
#include "element.h"
#include "object/handle.h"

const char *flag_type_name(FLAG_Datatype type)
{
    static const char *const names[] = {"FLAG_FLOAT",          "FLAG_DOUBLE", "FLAG_COMPLEX",
                                        "FLAG_DOUBLE_COMPLEX", "FLAG_INT",    "FLAG_CONSTANT"};
    return names[type - FLAG_FLOAT];
}

/* Why a handle cannot be an operand on this device, or NULL. */
static const char *unusable(flag_handle handle, int device)
{
    if (handle.type == FLAG_CONSTANT)
        return "is a constant, which has no storage";
    if (handle.base == NULL)
        return "is not an object: it was never created, or came from a call that failed";
    if (!flag_is_live(handle))
        return "was freed";
    if (handle.base->sparse != NULL)
        return "is a sparse matrix, which this call does not take; FLAG_Copy makes it dense";
    if (handle.base->whole.data == NULL && !flag_is_empty(handle.base->whole))
        return "has no buffer attached";
    if (handle.base->device != device && handle.base->device != DEVICE_HOST)
        return "lives on a GPU that this context does not use";
    const flag_base *failures = handle.is_batch ? flag_unwrap(handle.base->failures).base : NULL;
    if (failures != NULL && failures->device != device)
        return "is a batch that keeps its status on another device than this context's";
    return NULL;
}

static flag_view nothing(void)
{
    return flag_dense(NULL, FLAG_DOUBLE, 0, 0);
}

/* That the call can take this view of a band. Read as a dense matrix, a whole band would gain
   whatever lies beyond it: fill, or in full storage anything. */
static bool check_band(flag_call *call, const char *name, flag_handle view)
{
    const FLAG_Dim m = view.size[ROWS], n = view.size[COLS];
    if (m == 0 || n == 0)
        return true;
    const bool is_full = flag_width(view, ROWS) >= m - 1 && flag_width(view, COLS) >= n - 1;
    if (!call->takes_band && !view.is_block && !is_full)
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "%s is a band, and this call is for dense matrices; see FLAG_Band_copy",
                       name);
    else if (call->takes_band ? flag_stored(view, ROWS) < 0 || flag_stored(view, COLS) < 0
                              : !flag_is_stored(view))
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "%s, of %" PRId64 " x %" PRId64 ", reaches beyond the stored band", name, m,
                       n);
    return flag_ok(call);
}

static bool check_batch(flag_call *call, const char *name, flag_handle view)
{
    call->first_member = flag_max(call->first_member, view.base->first_member);
    if (!call->takes_batches) {
        flag_call_fail(call, FLAG_ERROR_OBJECT,
                       "%s is a batch, and this call is for one matrix; see FLAG_Obj_member", name);
    } else if (call->batch_source == NULL) {
        call->batch_source = name;
        call->members = view.count;
    } else if (view.count != call->members) {
        flag_call_fail(call, FLAG_ERROR_SHAPE, "%s has %" PRId64 " members, but %s has %" PRId32,
                       call->batch_source, call->members, name, view.count);
    }
    return flag_ok(call);
}

/* The members of a base that a view has. Without any it has no address, and no offsets from it. */
static flag_view members_of(flag_view whole, flag_handle view)
{
    flag_view members = flag_member(whole, view.first);
    if (view.is_batch) {
        members.count = view.count;
        members.ms = whole.ms;
    }
    if (view.is_batch && view.count == 0) {
        members.data = NULL;
        members.rs = members.cs = 0;
    }
    return members;
}

/* The CPU may have taken the pages of an exposed object. A few come back as quickly by faults. */
static void prefetch(const flag_call *call, flag_view v)
{
    enum { LEAST_PREFETCH = 256 << 10 };
    flag_device *device = &call->context->device;
    const FLAG_Dim bytes =
        (flag_extent(v) + (flag_member_count(v) - 1) * v.ms) * flag_type_size(v.type);
    if (call->follows_cpu && !call->is_query && !flag_is_empty(v) && bytes >= LEAST_PREFETCH)
        device->backend->prefetch(device, v.data, (size_t)bytes);
}

flag_view flag_resolve(flag_call *call, const char *name, FLAG_Obj object)
{
    if (!flag_ok(call))
        return nothing();
    const flag_handle handle = flag_unwrap(object);
    const int device = call->context->device.number;
    const char *reason = unusable(handle, device);
    if (reason != NULL) {
        flag_call_fail(call, FLAG_ERROR_OBJECT, "%s %s", name, reason);
        return nothing();
    }
    if ((handle.is_band && !check_band(call, name, handle)) ||
        (handle.is_batch && !check_batch(call, name, handle)))
        return nothing();
    flag_view whole = members_of(handle.base->whole, handle);
    if (handle.is_diagonal)
        whole.rs += whole.cs;
    if (handle.transposed)
        whole = flag_transposed(whole);
    whole.foreign = handle.base->device != device;
    const flag_view v = flag_block(whole, handle.start[ROWS], handle.start[COLS], handle.size[ROWS],
                                   handle.size[COLS]);
    call->context->uses_exposed |= flag_is_exposed(handle.base);
    if (flag_has_moved(handle.base))
        prefetch(call, v);
    return v;
}

void flag_note_operand(flag_call *call, const char *name, flag_view v)
{
    if (call->operand_count < MOST_OPERANDS) {
        call->operands[call->operand_count].name = name;
        call->operands[call->operand_count].m = v.m;
        call->operands[call->operand_count++].n = v.n;
    }
}

flag_view flag_object(flag_call *call, const char *name, FLAG_Obj object)
{
    if (flag_call_traces(call))
        flag_trace_object(call->context, name, object);
    const flag_view v = flag_resolve(call, name, object);
    flag_note_operand(call, name, v);
    return v;
}

void flag_check_type(flag_call *call, const char *name, flag_view v)
{
    if (call->type_source == NULL) {
        call->type = v.type;
        call->type_source = name;
    } else if (v.type != call->type) {
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s is %s, but %s is %s", call->type_source,
                       flag_type_name(call->type), name, flag_type_name(v.type));
    }
}

flag_view flag_array(flag_call *call, const char *name, FLAG_Obj object)
{
    const flag_view v = flag_object(call, name, object);
    flag_check_type(call, name, v);
    return v;
}

flag_view flag_matrix(flag_call *call, const char *name, FLAG_Obj object)
{
    const flag_view v = flag_array(call, name, object);
    if (v.type == FLAG_INT)
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s is FLAG_INT, not of a floating type", name);
    return v;
}

flag_view flag_vector(flag_call *call, const char *name, FLAG_Obj object)
{
    flag_view v = flag_matrix(call, name, object);
    if (v.m != 1 && v.n != 1 && (v.m > 0 || v.n > 0))
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "%s must be a row or a column, but is %" PRId64 " x %" PRId64, name, v.m,
                       v.n);
    if (v.n != 1)
        v = flag_transposed(v);
    v.n = 1;
    return v;
}

flag_view flag_pivots(flag_call *call, FLAG_Obj p)
{
    const flag_view v = flag_object(call, "p", p);
    if (v.type != FLAG_INT)
        flag_call_fail(call, FLAG_ERROR_TYPE, "p must be FLAG_INT, but is %s",
                       flag_type_name(v.type));
    flag_check_shapes(call, v.n == 1, "p must be a column");
    return v;
}

/* That a part of the factors of `a` has members just if that has. */
static void check_companion(flag_call *call, const char *name, flag_view v, flag_view a)
{
    if (flag_is_batch(v) == flag_is_batch(a))
        return;
    if (flag_is_shared(v) || flag_is_shared(a))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "A and %s must both have a member stride of 0, or neither", name);
    flag_call_fail(call, FLAG_ERROR_SHAPE, "A and %s must both be batches, or neither", name);
}

flag_view flag_pivots_of(flag_call *call, FLAG_Obj p, flag_view a)
{
    const flag_view v = flag_pivots(call, p);
    check_companion(call, "p", v, a);
    flag_check_shapes(call, v.m == flag_min(a.m, a.n), "p must be as long as the diagonal of A");
    flag_check_shapes(call, a.m < INT32_MAX, "the rows of A must be countable in a FLAG_INT");
    return v;
}

flag_view flag_subdiagonal_of(flag_call *call, FLAG_Obj e, flag_view a)
{
    const flag_view v = flag_matrix(call, "e", e);
    check_companion(call, "e", v, a);
    flag_check_shapes(call, v.m == a.m && v.n == 1, "e must be a column with the rows of A");
    return v;
}

flag_view flag_given_taus(flag_call *call, FLAG_Obj t, flag_view a)
{
    const flag_view v = flag_matrix(call, "t", t);
    check_companion(call, "t", v, a);
    flag_check_shapes(call, v.n == 1, "t must be a column");
    flag_check_shapes(call, v.m <= flag_min(a.m, a.n),
                      "t must be no longer than the diagonal of A");
    return v;
}

flag_view flag_some_taus(flag_call *call, FLAG_Obj t, flag_view a)
{
    const flag_view v = flag_given_taus(call, t, a);
    flag_check_apart(call, "t", v, "A", a);
    return v;
}

flag_view flag_taus(flag_call *call, FLAG_Obj t, flag_view a)
{
    const flag_view v = flag_some_taus(call, t, a);
    flag_check_shapes(call, v.m == flag_min(a.m, a.n), "t must be as long as the diagonal of A");
    return v;
}

static void check_one_element(flag_call *call, const char *name, flag_view v)
{
    if (v.m != 1 || v.n != 1)
        flag_call_fail(call, FLAG_ERROR_SHAPE, "%s must be 1 x 1, but is %" PRId64 " x %" PRId64,
                       name, v.m, v.n);
}

flag_view flag_result(flag_call *call, const char *name, FLAG_Obj object, FLAG_Datatype type)
{
    const flag_view v = flag_object(call, name, object);
    check_one_element(call, name, v);
    if (flag_ok(call) && v.type != type)
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must be %s, but is %s", name,
                       flag_type_name(type), flag_type_name(v.type));
    return v;
}

/* Whether a scalar is sure to be a value of the real, complex or integer kind of `type`. */
static bool suits(flag_scalar s, FLAG_Datatype type)
{
    if (flag_type_is_complex(type))
        return true;
    if (s.stored.data != NULL)
        return type == FLAG_INT ? s.stored.type == FLAG_INT : !flag_type_is_complex(s.stored.type);
    if (type == FLAG_INT && !(s.re >= INT32_MIN && s.re <= INT32_MAX && s.re == (int32_t)s.re))
        return false;
    return s.im == 0.0;
}

static flag_scalar coefficient(flag_call *call, const char *name, FLAG_Obj object,
                               FLAG_Datatype type)
{
    const flag_handle handle = flag_unwrap(object);
    flag_scalar s = flag_value(handle.re);
    s.im = handle.im;
    if (handle.type != FLAG_CONSTANT) {
        s.stored = flag_resolve(call, name, object);
        check_one_element(call, name, s.stored);
    }
    if (flag_call_traces(call))
        flag_trace_object(call->context, name, object);
    if (!suits(s, type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must be %s", name,
                       type == FLAG_INT ? "a 32-bit integer" : "real");
    if (flag_ok(call) && s.stored.foreign && !flag_is_batch(s.stored)) {
        const double complex value = flag_scalar_value(s);
        s = flag_value(creal(value));
        s.im = cimag(value);
    }
    return s;
}

flag_scalar flag_coefficient(flag_call *call, const char *name, FLAG_Obj object)
{
    return coefficient(call, name, object, call->type);
}

flag_scalar flag_real_coefficient(flag_call *call, const char *name, FLAG_Obj object)
{
    return coefficient(call, name, object, flag_type_real(call->type));
}

flag_view flag_check_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view a = flag_matrix(call, "A", A);
    const flag_view b = flag_matrix(call, "B", B);
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_square(call, a);
    flag_check_shapes(call, b.m == a.m, "B must have the rows of A");
    flag_check_shapes(call, x.m == b.m && x.n == b.n, "X must have the shape of B");
    flag_check_members(call, x);
    flag_check_apart(call, "X", x, "A", a);
    return a;
}
