#include "operand.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "chance.h"
#include "element.h"
#include "harness.h"
#include "scratch.h"

typedef enum home { OBJECT, BACKEND_MEMORY, HOST_MEMORY } home;

typedef struct plan {
    const char *name;
    home home;
    bool by_rows;
    FLAG_Dim margin; /* elements before the view in each line of the frame */
    FLAG_Dim step;   /* between neighbours in a line */
} plan;

enum { ALIGNMENT = 4 }; /* elements of the smallest type in 16 bytes */

static const plan plans[LAYOUT_COUNT] = {
    [ALIGNED_COLUMNS] = {"aligned columns", OBJECT, false, ALIGNMENT, 1},
    [ALIGNED_ROWS] = {"aligned rows", OBJECT, true, ALIGNMENT, 1},
    [ODD_COLUMNS] = {"odd columns", OBJECT, false, 1, 1},
    [ODD_ROWS] = {"odd rows", OBJECT, true, 3, 1},
    [ATTACHED_COLUMNS] = {"attached columns", BACKEND_MEMORY, false, 2, 1},
    [ATTACHED_ROWS] = {"attached rows", BACKEND_MEMORY, true, 2, 1},
    [ATTACHED_STRIDED] = {"attached strided", BACKEND_MEMORY, false, 2, 2},
    [HOST_COLUMNS] = {"host columns", HOST_MEMORY, false, 2, 1},
    [HOST_ROWS] = {"host rows", HOST_MEMORY, true, 2, 1},
    [HOST_STRIDED] = {"host strided", HOST_MEMORY, true, 2, 3},
};

typedef struct crowd {
    FLAG_Dim count, subject;
} crowd;

/* The frames of attached members follow each other, or take turns by lines or by elements. */
typedef enum mixture { APART, BY_LINES, BY_ELEMENTS } mixture;

/* The frame has one spare line on each side of the view. Its element `offset + i * rs + j * cs +
   k * ms` is the (i, j) of member k. */
typedef struct frame {
    const plan *plan;
    FLAG_Dim line, lines, offset, rs, cs, ms;
    mixture mixture;
    crowd crowd;
    void *image;     /* the frames of all members in host memory */
    FLAG_Obj object; /* the frame itself, unless the image is */
} frame;

static operand *newest;
static crowd next_crowd;

const char *layout_name(layout where)
{
    return plans[where].name;
}

layout any_layout(void)
{
    return (layout)chance_between(0, LAYOUT_COUNT - 1);
}

layout backend_layout(void)
{
    return (layout)chance_between(0, ATTACHED_STRIDED);
}

operand *newest_operand(void)
{
    return newest;
}

static void forget(void *placed)
{
    newest = ((operand *)placed)->older;
}

static void disperse(void *unused)
{
    (void)unused;
    next_crowd = (crowd){0};
}

void place_in_batches(FLAG_Dim count, FLAG_Dim subject)
{
    next_crowd = (crowd){count, subject};
    scratch_defer(disperse, NULL);
}

void place_in_any_batches(void)
{
    const FLAG_Dim count = chance_between(1, 3);
    place_in_batches(count, chance_between(0, count - 1));
}

static frame frame_around(const plan *p, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Dim used = p->margin + (p->by_rows ? n : m) * p->step;
    const FLAG_Dim line =
        p->margin == ALIGNMENT ? (used / ALIGNMENT + 1) * ALIGNMENT : (used + 1) | 1;
    const FLAG_Dim lines = (p->by_rows ? m : n) + 2;
    const mixture mixed = next_crowd.count > 1 && p->home != OBJECT
                              ? (mixture)chance_between(APART, BY_ELEMENTS)
                              : APART;
    const FLAG_Dim along = mixed == BY_ELEMENTS ? next_crowd.count : 1;
    const FLAG_Dim across = mixed == APART ? line : line * next_crowd.count;
    return (frame){.plan = p,
                   .line = line,
                   .lines = lines,
                   .offset = across + p->margin * along,
                   .rs = p->by_rows ? across : p->step * along,
                   .cs = p->by_rows ? p->step * along : across,
                   .ms = mixed == APART      ? line * lines
                         : mixed == BY_LINES ? line
                                             : 1,
                   .mixture = mixed,
                   .crowd = next_crowd};
}

static FLAG_Dim members(const frame *f)
{
    return f->crowd.count > 0 ? f->crowd.count : 1;
}

static FLAG_Dim position(const frame *f, FLAG_Dim i, FLAG_Dim j, FLAG_Dim k)
{
    return f->offset + i * f->rs + j * f->cs + k * f->ms;
}

/* Hands the image to the library, and returns the view. */
static FLAG_Obj install(frame *f, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const plan *p = f->plan;
    const FLAG_Dim count = f->crowd.count, size = f->line * f->lines;
    char *memory = f->image;
    if (p->home != HOST_MEMORY) {
        f->object = p->home != OBJECT ? scratch_object(type, size * members(f), 1)
                    : count > 0       ? scratch_batch(type, f->line, f->lines, count)
                                      : scratch_object(type, f->line, f->lines);
        assert_success(FLAG_Obj_set_from_buffer(f->image, &f->object));
        memory = FLAG_Obj_buffer_at_view(f->object);
    }
    memory += (size_t)f->offset * type_size(type);
    if (p->home != OBJECT)
        return count > 0 ? scratch_attached_batch(type, m, n, count, memory, f->rs, f->cs, f->ms)
                         : scratch_attached(type, m, n, memory, f->rs, f->cs);
    return p->by_rows ? FLAG_Obj_transposed(FLAG_Obj_view(f->object, p->margin, 1, n, m))
                      : FLAG_Obj_view(f->object, p->margin, 1, m, n);
}

operand *place(FLAG_Datatype type, layout where, dense value)
{
    frame *f = scratch_memory(sizeof *f);
    *f = frame_around(&plans[where], value.m, value.n);
    f->image = poisoned_buffer(type, f->line * f->lines * members(f));
    const dense rounded = filled(value.m, value.n, 0);
    FOR_EACH_ENTRY (i, j, value) {
        const double complex x = at(value, i, j)->value;
        for (FLAG_Dim k = 0; k < members(f); k++)
            store(type, f->image, position(f, i, j, k),
                  k == f->crowd.subject ? x : x / (double)(k + 2));
        at(rounded, i, j)->value = load(type, f->image, position(f, i, j, f->crowd.subject));
    }
    operand *A = scratch_memory(sizeof *A);
    *A = (operand){install(f, type, value.m, value.n), type, rounded, copy_of(rounded), f, newest};
    newest = A;
    scratch_defer(forget, A);
    return A;
}

operand *block_of(const operand *whole, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n)
{
    operand *block = scratch_memory(sizeof *block);
    *block = (operand){.view = FLAG_Obj_view(whole->view, i, j, m, n),
                       .type = whole->type,
                       .value = window(whole->value, i, j, m, n),
                       .expected = window(whole->expected, i, j, m, n)};
    return block;
}

void expect(operand *A, dense value)
{
    assign(A->expected, value);
}

/* Names the operands of the case in the order in which they were placed, and marks A. */
static const char *roll_call(const operand *A)
{
    static const char *const mixtures[] = {"", ", interleaved by lines", ", interleaved"};
    const char *text = "";
    for (const operand *B = newest; B != NULL; B = B->older)
        text = scratch_text("%s%ld x %ld in %s%s%s%s", B == A ? "=> " : "", B->value.m, B->value.n,
                            B->frame->plan->name, mixtures[B->frame->mixture],
                            B == newest ? "" : "; ", text);
    return text;
}

dense fetch(const operand *A)
{
    const frame *f = A->frame;
    const FLAG_Dim count = f->line * f->lines * members(f);
    const size_t bytes = (size_t)count * type_size(A->type);
    void *now = scratch_memory(bytes);
    if (f->plan->home == HOST_MEMORY)
        memcpy(now, f->image, bytes);
    else
        assert_success(FLAG_get_from_Obj(&f->object, now));

    /* Once the elements that may hold numbers are poisoned again, nothing else may be left. */
    const dense actual = filled(A->value.m, A->value.n, 0);
    FOR_EACH_ENTRY (i, j, actual) {
        at(actual, i, j)->value = load(A->type, now, position(f, i, j, f->crowd.subject));
        for (FLAG_Dim k = 0; k < members(f) && !isnan(creal(at(A->expected, i, j)->value)); k++)
            store(A->type, now, position(f, i, j, k), NAN);
    }
    for (FLAG_Dim e = 0; e < count; e++)
        if (!is_poison(A->type, now, e))
            fail_case("%s: wrote to place %ld of line %ld, which must stay untouched", roll_call(A),
                      e % f->line - f->plan->margin, e / f->line - 1);
    return actual;
}

void assert_close(const char *what, FLAG_Datatype type, dense actual, dense expected)
{
    assert_that(actual.m == expected.m && actual.n == expected.n);
    const double unit = THRESHOLD * epsilon(type);
    FOR_EACH_ENTRY (i, j, actual) {
        const double complex got = at(actual, i, j)->value, wanted = at(expected, i, j)->value;
        const double tolerance = unit * at(expected, i, j)->gauge;
        const bool both_nan = isnan(creal(wanted)) && isnan(creal(got));
        if (!(both_nan || got == wanted || magnitude(got - wanted) <= tolerance))
            fail_case("%s: element (%ld, %ld) is %.17g%+.17gi, not %.17g%+.17gi within %.3g", what,
                      i, j, creal(got), cimag(got), creal(wanted), cimag(wanted), tolerance);
    }
}

void check_operands(void)
{
    for (const operand *A = newest; A != NULL; A = A->older)
        assert_close(roll_call(A), A->type, fetch(A), A->expected);
}

void check_solution(FLAG_Datatype type, dense A, dense X, dense B)
{
    const dense R = difference(product(A, X), B);
    const double unit = THRESHOLD * one_norm(A) * epsilon(type) / 2;
    for (FLAG_Dim j = 0; j < X.n; j++)
        assert_that(one_norm(window(R, 0, j, R.m, 1)) <= unit * one_norm(window(X, 0, j, X.m, 1)));
}

double norm_by(FLAG_Error (*call)(FLAG_Obj, FLAG_Obj), FLAG_Obj A)
{
    const FLAG_Obj norm = scratch_object(real_type(FLAG_Obj_datatype(A)), 1, 1);
    double value = 0;
    assert_success(call(A, norm));
    assert_success(FLAG_Obj_get_scalar(norm, &value, NULL));
    return value;
}

FLAG_Obj duplicate(FLAG_Obj A)
{
    const FLAG_Obj B = scratch_object(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
    assert_success(FLAG_Copy(A, B));
    return B;
}

dense contents(FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const dense values = filled(FLAG_Obj_length(A), FLAG_Obj_width(A), 0);
    void *buffer = poisoned_buffer(type, values.m * values.n);
    assert_success(FLAG_get_from_Obj(&A, buffer));
    FOR_EACH_ENTRY (i, j, values)
        at(values, i, j)->value = load(type, buffer, i + j * values.m);
    return values;
}
