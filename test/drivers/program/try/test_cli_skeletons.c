/* The loops that flag new writes: every partitioning, in either direction. */
#include <dlfcn.h>

#include "support/operand.h"
#include "support/program/workbench.h"

#define WARNINGS "-std=c11 -Wall -Wextra -Wshadow -pedantic -Werror -Iinclude"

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
    must_run("cc " WARNINGS " -shared -fPIC '%s' "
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

TEST(filled_in_ones_pass)
{
    write_variant("gemm --partition A:1x2 --direction backward --unblocked",
                  "FLAG_Ger(FLAG_ONE, a1, b1t, C);");
    try_variant(0, "--op gemm -n 8");
    write_variant("trsm --partition 1x2",
                  "FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, "
                  "FLAG_NONUNIT_DIAG, FLAG_ONE, L, B1);");
    try_variant(0, "--op trsm -n 8");
}

/* y := b + x, with operands that it leaves alone. Their parts' names would clash. */
static const char awkward_operation[] =
    "#include <flag/operation.h>\n"
    "static FLAG_Error add(FLAG_Obj b, FLAG_Obj x, FLAG_Obj y, FLAG_Obj B, FLAG_Obj BT,\n"
    "                      FLAG_Obj work) { FLAG_Copy(b, y); return FLAG_Axpy(FLAG_ONE, x, y); }\n"
    "static double flops(const FLAG_Obj *in) { return FLAG_Obj_length(in[0]); }\n"
    "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
    "    FLAG_Axpy(FLAG_MINUS_ONE, in[0], out[2]);\n"
    "    FLAG_Axpy(FLAG_MINUS_ONE, in[1], out[2]);\n"
    "    return FLAG_Scaled_residual(out[2], FLAG_Norm_of(in[0]) + FLAG_Norm_of(in[1])); }\n"
    "const FLAG_Operation operation = {.summary = \"a */ sum /* of two\",\n"
    "    .operands = {{\"b\", \"n\", \"1\", FLAG_IN}, {\"x\", \"1\", \" n\", FLAG_IN},\n"
    "                 {\"y\", \"n\", \"1\", FLAG_OUT}, {\"B\", \"n\", \"2\", FLAG_IN},\n"
    "                 {\"BT\", \"n + 1\", \"1\", FLAG_IN}, {\"work\", \"n\", \"2\", FLAG_WORK}},\n"
    "    .flops = flops, .residual = residual, .variants = {FLAG_VARIANT(add)}};\n";

TEST(a_users_operation_gets_names_that_do_not_clash)
{
    require_program("cc");
    scratch_file("sum.c", awkward_operation);
    cli(0, "flag new sum.c blocked");
    write_variant("sum.c --unblocked", "FLAG_Copy(beta1, psi1); FLAG_Axpy(FLAG_ONE, chi1, psi1);");
    must_run("cc " WARNINGS " -fsyntax-only '%s' '%s' 2>&1", scratch_path("blocked.c"),
             scratch_path("v.c"));
    assert_contains(file_text(scratch_path("v.c")), "FLAG_Part_2x1(B, &B_T,");
    assert_contains(file_text(scratch_path("v.c")), "&work_1,");
    try_variant(0, "--op sum.c -n 8");

    cli(0, "sed 's/\"1\", FLAG_IN}, {\"x/\"n\", FLAG_IN, .band = true}, {\"W/' sum.c > band.c");
    cli(0, "flag new band.c windowed && flag new band.c narrow --unblocked");
    assert_contains(file_text(scratch_path("narrow.c")), "FLAG_Part_2x2(V, &nu11, &v12t,");
    must_run("cc " WARNINGS " -fsyntax-only '%s' '%s' 2>&1", scratch_path("windowed.c"),
             scratch_path("narrow.c"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_form_compiles_without_warnings_and_ends),
        library_test(the_other_operands_follow_conformally),
        library_test(an_impossible_choice_lists_the_possible_ones),
        library_test(filled_in_ones_pass),
        library_test(a_users_operation_gets_names_that_do_not_clash),
    };
    return RUN_TESTS(tests, argc, argv);
}
