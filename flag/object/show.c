/* Printing objects. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "band.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "handle.h"
#include "schedule/move.h"

typedef enum conversion { CONVERTS_BADLY, CONVERTS_DOUBLE, CONVERTS_INT } conversion;

/* The argument that a printf format takes, if it takes exactly one double or one int. */
static conversion parse(const char *format)
{
    conversion found = CONVERTS_BADLY;
    for (const char *at = strchr(format, '%'); at != NULL; at = strchr(at + 1, '%')) {
        if (*++at == '%')
            continue;
        at += strspn(at, "-+ #0");
        at += strspn(at, "0123456789");
        if (*at == '.')
            at += 1 + strspn(at + 1, "0123456789");
        const bool is_int = *at == 'd' || *at == 'i';
        at += *at == 'l';
        if (found != CONVERTS_BADLY || *at == '\0' || (!is_int && strchr("aAeEfFgG", *at) == NULL))
            return CONVERTS_BADLY;
        found = is_int ? CONVERTS_INT : CONVERTS_DOUBLE;
    }
    return found;
}

static void print_element(FILE *file, const char *format, FLAG_Datatype type, double complex value)
{
    if (parse(format) == CONVERTS_INT)
        fprintf(file, format, (int)creal(value));
    else
        fprintf(file, format, creal(value));
    if (flag_type_is_complex(type)) {
        fputs(signbit(cimag(value)) ? " - " : " + ", file);
        fprintf(file, format, fabs(cimag(value)));
        fputc('i', file);
    }
}

static void print_rows(FILE *file, const char *format, flag_view a)
{
    for (FLAG_Dim i = 0; i < a.m; i++) {
        for (FLAG_Dim j = 0; j < a.n; j++) {
            print_element(file, format, a.type, flag_load(a, i, j));
            fputc(j + 1 < a.n ? ' ' : '\n', file);
        }
    }
}

static flag_view fetch_band(flag_call *call, FLAG_Obj A)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    flag_view copy = flag_dense(NULL, a.whole.type, a.whole.m, a.whole.n);
    const FLAG_Dim most = MOST_BYTES / flag_type_size(copy.type) / flag_max(a.whole.count, 1);
    const bool has_a_size = copy.m <= most / flag_max(copy.n, 1);
    if (has_a_size)
        copy = flag_packed(NULL, a.whole);
    if (has_a_size && flag_dense_bytes(copy) <= flag_heap_available())
        copy.data = flag_heap_allocate(flag_dense_bytes(copy));
    if (copy.data == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for a dense copy of the band A");
        return copy;
    }
    memset(copy.data, 0, flag_dense_bytes(copy));
    flag_band_move(call, DOWNLOAD, copy, a);
    return copy;
}

/* A copy of A in host memory, which the caller releases. */
static flag_view fetch(flag_call *call, FLAG_Obj A)
{
    const bool constant = FLAG_Obj_datatype(A) == FLAG_CONSTANT;
    const flag_view a =
        constant ? flag_dense(NULL, FLAG_DOUBLE_COMPLEX, 1, 1) : flag_object(call, "A", A);
    flag_view copy = flag_packed(flag_heap_allocate(flag_dense_bytes(a)), a);
    if (copy.data == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for a copy of A");
    } else if (constant) {
        double *parts = copy.data;
        if (flag_ok(call) && FLAG_Obj_get_scalar(A, &parts[0], &parts[1]) == FLAG_SUCCESS &&
            parts[1] == 0.0)
            copy.type = FLAG_DOUBLE;
    } else {
        flag_move(call, DOWNLOAD, copy, a);
    }
    return copy;
}

static FLAG_Error show(const char *name, FILE *file, const char *before, FLAG_Obj A,
                       const char *format, const char *after)
{
    flag_call call = flag_call_begin_batched(name);
    if (!flag_check_pointer(&call, "file", file) || !flag_check_pointer(&call, "before", before) ||
        !flag_check_pointer(&call, "format", format) || !flag_check_pointer(&call, "after", after))
        return call.error;
    const conversion takes = parse(format);
    if (takes == CONVERTS_BADLY || (takes == CONVERTS_INT && FLAG_Obj_datatype(A) != FLAG_INT))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "format is \"%s\"; it needs one conversion that suits A, such as %%g",
                       format);

    const flag_view a =
        flag_counts_as_band(flag_unwrap(A)) ? fetch_band(&call, A) : fetch(&call, A);
    if (flag_ok(&call)) {
        fprintf(file, "%s\n", before);
        for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(A); k++) {
            if (FLAG_Obj_is_batch(A))
                fprintf(file, "member %" PRId64 ":\n", k);
            print_rows(file, format, flag_member(a, k));
        }
        fprintf(file, "%s\n", after);
        if (fflush(file) != 0 || ferror(file))
            flag_call_fail(&call, FLAG_ERROR_FILE, "the output cannot be written");
    }
    flag_heap_release(a.data);
    return call.error;
}

FLAG_Error FLAG_Obj_show(const char *before, FLAG_Obj A, const char *format, const char *after)
{
    return show(__func__, stdout, before, A, format, after);
}

FLAG_Error FLAG_Obj_fshow(FILE *file, const char *before, FLAG_Obj A, const char *format,
                          const char *after)
{
    return show(__func__, file, before, A, format, after);
}
