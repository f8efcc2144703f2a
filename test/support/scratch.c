#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

typedef struct debt {
    struct debt *older;
    FLAG_Context *context;
    void (*release)(void *);
    void *resource;
} debt;

static debt *newest;

void scratch_defer(void (*release)(void *), void *resource)
{
    debt *added = malloc(sizeof *added);
    assert_that(added != NULL);
    *added = (debt){newest, FLAG_Get_context(), release, resource};
    newest = added;
}

void scratch_release(void)
{
    while (newest != NULL) {
        const debt due = *newest;
        free(newest);
        newest = due.older;
        FLAG_Set_context(due.context);
        due.release(due.resource);
    }
}

void *scratch_memory(size_t bytes)
{
    void *memory = calloc(1, bytes > 0 ? bytes : 1);
    assert_that(memory != NULL);
    scratch_defer(free, memory);
    return memory;
}

char *scratch_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    assert_that(length >= 0);
    scratch_defer(free, text);
    return text;
}

static void free_object(void *object)
{
    FLAG_Obj_free(object);
}

void scratch_own(FLAG_Obj *A)
{
    scratch_defer(free_object, A);
}

FLAG_Obj scratch_object(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(FLAG_Obj_create(type, m, n, A));
    scratch_own(A);
    return *A;
}

FLAG_Obj random_object(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj A = scratch_object(type, m, n);
    assert_success(FLAG_Random_matrix(A));
    return A;
}

FLAG_Obj scratch_attached(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, void *buffer, FLAG_Dim rs,
                          FLAG_Dim cs)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(FLAG_Obj_create_without_buffer(type, m, n, A));
    scratch_own(A);
    assert_success(FLAG_Obj_attach_buffer(buffer, rs, cs, A));
    return *A;
}

FLAG_Obj scratch_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(FLAG_Obj_create_batch(type, m, n, count, A));
    scratch_own(A);
    return *A;
}

FLAG_Obj scratch_attached_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count,
                                void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Dim ms)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(FLAG_Obj_attach_batch(type, m, n, count, buffer, rs, cs, ms, A));
    scratch_own(A);
    return *A;
}

static void free_context(void *context)
{
    FLAG_Context_free(context);
}

FLAG_Context *scratch_context(FLAG_Backend backend)
{
    FLAG_Context *context = NULL;
    assert_success(FLAG_Context_create(backend, -1, &context));
    scratch_defer(free_context, context);
    return context;
}
