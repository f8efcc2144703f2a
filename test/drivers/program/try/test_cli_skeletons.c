/* The loops that flag new writes: every partitioning, in either direction. */
#include <dlfcn.h>

#include "support/operand.h"
#include "support/program/workbench.h"

/* An operation, and the shapes of its operands at some size. */
typedef struct subject {
    const char *name;
    struct {
        FLAG_Dim m, n;
    } operands[4];
    bool forward_only;
} subject;

static const subject subjects[] = {
    {"chol", .operands = {{5, 5}}},
    {"lu-nopiv", .operands = {{5, 7}}},
    {"lu", {{5, 7}, {5, 1}}, .forward_only = true},
    {"qr", {{7, 5}, {5, 1}}, .forward_only = true},
    {"trinv", .operands = {{5, 5}}},
    {"ttmm", .operands = {{5, 5}}},
    {"gemm", .operands = {{5, 3}, {3, 7}, {5, 7}}},
    {"symm", .operands = {{5, 5}, {5, 3}, {5, 3}}},
    {"syrk", .operands = {{5, 7}, {5, 5}}},
    {"syr2k", .operands = {{5, 3}, {5, 3}, {5, 5}}},
    {"trmm", .operands = {{5, 5}, {5, 7}}},
    {"trsm", .operands = {{5, 5}, {5, 3}}},
};

#define FOR_EACH_SUBJECT(s)                                                                        \
    for (const subject *(s) = subjects; (s) < subjects + COUNT(subjects); (s)++)

static int operand_count(const subject *s)
{
    int count = 0;
    while (s->operands[count].m > 0)
        count++;
    return count;
}

/* Writes a variant for each choice that a wrong one brings up, each direction and each kind.
   Returns a call of each, on the operands x. */
static const char *write_every_form(const subject *s)
{
    const char *list = cli(2, "flag new %s v --partition 3x3", s->name).messages;
    assert_contains(list, "choose one of ");
    const char *choices = strstr(list, "one of ") + strlen("one of ");
    const int count = operand_count(s);
    return cli(0,
               "k=0; x='%.*s'; for how in $(echo '%s' | tr -d ,); do for way in forward %s; do"
               "  v=v%td_$((k += 1)); new=\"flag new %s --partition $how --direction $way\";"
               "  $new ${v}b >&2 && $new ${v}u --unblocked >&2 || exit 1;"
               "  echo \"${v}b($x, 2) || ${v}u($x) ||\"; done; done",
               6 * count - 2, "x[0], x[1], x[2]", choices, s->forward_only ? "" : "backward",
               s - subjects, s->name)
        .output;
}

static void release_library(void *handle)
{
    dlclose(handle);
}

TEST(every_form_compiles_without_warnings_and_ends)
{
    require_program("cc");
    const char *callers = "";
    FOR_EACH_SUBJECT (s)
        callers = scratch_text("%sint call%td(const FLAG_Obj *x) { return %s 0; }\n", callers,
                               s - subjects, write_every_form(s));
    scratch_file("callers", callers);
    cli(0, "cat v*.c callers > all.c");
    must_run("cc -std=c11 -Wall -Wextra -Wshadow -pedantic -Werror -Iinclude -shared -fPIC '%s' "
             "-o '%s' 2>&1",
             scratch_path("all.c"), scratch_path("all.so"));

    void *library = dlopen(scratch_path("all.so"), RTLD_NOW);
    assert_that(library != NULL);
    scratch_defer(release_library, library);
    FOR_EACH_SUBJECT (s) {
        FLAG_Obj x[COUNT(s->operands)];
        for (int k = 0; k < operand_count(s); k++)
            x[k] = place(k == 1 && strcmp(s->name, "lu") == 0 ? FLAG_INT : FLAG_DOUBLE,
                         ALIGNED_COLUMNS, filled(s->operands[k].m, s->operands[k].n, 0))
                       ->view;
        int (*const call)(const FLAG_Obj *) = dlsym(library, scratch_text("call%td", s - subjects));
        describe_case("%s", s->name);
        assert_success(call(x));
    }
}

static const char *partition_of(const char *arguments)
{
    return text_of(cli(0, "rm -f v.c && flag new %s v --json", arguments).json, "partition");
}

TEST(the_other_operands_follow_conformally)
{
    static const char *const cases[][2] = {
        {"gemm", "A:2x1, C:2x1"},
        {"gemm --partition 1x2", "B:1x2, C:1x2"},
        {"gemm --partition A:1x2", "A:1x2, B:2x1"},
        {"gemm --partition 2x2", "A:2x1, B:1x2, C:2x2"},
        {"symm", "A:2x2, B:2x1, C:2x1"},
        {"syrk", "A:2x1, C:2x2"},
        {"syr2k --partition B:1x2", "A:1x2, B:1x2"},
        {"trsm --partition 2x2", "L:2x2, B:2x1"},
        {"trsm --partition B:2x2", "L:2x2, B:2x2"},
        {"trmm --partition L:1x2", "L:1x2, B:2x1"},
        {"chol --partition 1x2", "A:1x2"},
        {"lu", "A:2x2, p:2x1"},
        {"qr --partition 1x2", "A:1x2, t:2x1"},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_string_equal(partition_of(cases[k][0]), cases[k][1]);
}

TEST(an_impossible_choice_lists_the_possible_ones)
{
    assert_refused("flag new lu v --partition p:1x2", "one of A:2x2, A:2x1, A:1x2, p:2x1\n");
    assert_refused("flag new band-lu v --partition 1x2", "one of A:2x2\n");
    assert_refused("flag new trsm v --partition A:2x2", "trsm has no 'A:2x2'");
    assert_string_equal(cli(0, "ls").output, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_form_compiles_without_warnings_and_ends),
        library_test(the_other_operands_follow_conformally),
        library_test(an_impossible_choice_lists_the_possible_ones),
    };
    return RUN_TESTS(tests, argc, argv);
}
