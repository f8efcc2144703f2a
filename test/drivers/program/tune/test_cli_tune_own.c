/* flag tune on users' variants and operations. The checks of flag try stop short of n = 300. */
#include "support/program/workbench.h"

#define TUNE "FLAG_TUNING=tables flag tune "
#define FEW " --budget 2 --diag device --lookahead on --json"

/* The entries of the one table, with single spaces. */
static const char *entries(void)
{
    return cli(0, "grep -hv '^%%\\|^flag-\\|^end' tables/*.txt | tr -s ' '").output;
}

/* A right Cholesky NAME.c, which first does `deed` to a matrix of order 300. */
static void write_cholesky(const char *name, const char *deed)
{
    write_variant("chol",
                  scratch_text("if (FLAG_Obj_length(A) == 300) { %s; } " CHOL_UPDATES, deed));
    cli(0, "{ echo '#include <stdio.h>'; sed 's/\\bv(/%s(/' v.c; } >%s.c && rm v.c", name, name);
}

TEST(a_variant_gets_an_entry_beside_the_librarys)
{
    write_cholesky("mine", "if (FLAG_Obj_length(A00) == 0) printf(\"[%d %d %d]\\n\", (int)nb, "
                           "FLAG_Get_strategy() == FLAG_STRATEGY_IMP2, FLAG_Get_lookahead())");
    const cli_result result = cli(0, TUNE "chol mine.c -n 300 --variant 1 --nb 96 --diag imp2 "
                                          "--lookahead off --json");
    const json_t *rows = passed_rows(result.json, 3);
    assert_string_equal(column_of(rows, "variant"), "blk_var3 blk_var1 mine");
    assert_string_equal(column_of(rows, "entry"), "chol chol chol/mine");
    assert_that(truth_of(json_array_get(rows, 2), "chosen"));
    assert_that(truth_of(json_array_get(rows, 0), "chosen") !=
                truth_of(json_array_get(rows, 1), "chosen"));
    assert_contains(result.messages, "[96 1 0]");
    assert_contains(result.messages, "(\"chol/mine\", FLAG_DOUBLE, 1, (FLAG_Dim[]){n}, NULL, &nb");
    assert_contains(entries(), "chol d 300 300 blk_var");
    assert_contains(entries(), "\nchol/mine d 300 mine 96 imp2 off\n");

    /* Its entry is timed again, and FLAG's is left alone. */
    const char *before = cli(0, "grep '^chol ' tables/*.txt").output;
    const json_t *again = cli(0, TUNE "chol --variant mine.c -n 300 --nb 64" FEW).json;
    assert_contains(column_of(again, "method"), "table hybrid");
    assert_contains(column_of(again, "nb"), " 96 64");
    assert_that(is_null(json_array_get(again, 0), "entry"));
    assert_string_equal(cli(0, "grep '^chol ' tables/*.txt").output, before);
}

TEST(the_sketch_is_tuned_apart_from_true_pivoting)
{
    passed_rows(cli(0, TUNE "qr-piv --variant sketch -n 40 --nb 16" FEW).json, 2);
    assert_string_equal(entries(), "qr-piv/sketch d 40 40 sketch 16 device on\n");
}

TEST(a_faulty_variant_is_dropped_and_the_search_goes_on)
{
    write_cholesky("crashes", "abort()");
    write_variant("chol", CHOL_DIAG);
    const cli_result result = cli(1, TUNE "chol --variant v.c,crashes.c,2 -n 100,300 --nb 96" FEW);
    assert_string_equal(column_of(result.json, "fault"), "wrong_result - - - crash - -");
    assert_string_equal(column_of(result.json, "n"), "2 100 100 100 300 300 300");
    assert_contains(result.messages, "crashes fails at n = 300, nb = 96");
    assert_contains(entries(), "chol d 300 300 blk_var");
    assert_null(strstr(entries(), "crashes d 300"));
    assert_null(strstr(entries(), "chol/v"));
}

TEST(so_is_one_in_an_operations_file)
{
    require_program("cc");
    cli(0, "flag new operation op && mv op.c v.c");
    edit_variant("const FLAG_Operation operation",
                 "#define OF(name) static FLAG_Error name(FLAG_Obj L, FLAG_Obj B)\n"
                 "OF(errs) { return FLAG_Copy(L, B); }\n"
                 "OF(lazy) { (void)L, (void)B; return FLAG_SUCCESS; }\n"
                 "OF(spins) { for (;;) FLAG_Obj_length(L), FLAG_Obj_length(B); }\n"
                 "OF(whole) { return reference(L, B, 99); }\n"
                 "const FLAG_Operation operation");
    edit_variant("FLAG_VARIANT(reference)",
                 "FLAG_VARIANT(reference), FLAG_VARIANT(errs), FLAG_VARIANT(lazy), "
                 "FLAG_VARIANT(spins), FLAG_VARIANT(whole)");
    const json_t *rows = cli(1, TUNE "v.c -m 9 -n 5 --variant errs,lazy,spins,whole --timeout 1 "
                                     "--backend host" FEW)
                             .json;
    assert_string_equal(column_of(rows, "fault"), "error wrong_result timeout - -");
    assert_string_equal(column_of(rows, "variant"), "errs lazy spins reference whole");
    assert_string_equal(entries(), "v/whole d 9 5 whole 0 device on\n");
}

TEST(an_operation_of_the_users_has_an_entry_for_each_variant)
{
    require_program("cc");
    cli(0, "flag new operation lu && sed -i 's/\"n\"/\"rhs\"/' lu.c");
    const cli_result result = cli(0, TUNE "lu.c -m 24 --size rhs=40,60 --nb 8" FEW);
    const json_t *rows = passed_rows(result.json, 5);
    assert_string_equal(column_of(rows, "method"), "reference hybrid reference table hybrid");
    assert_string_equal(column_of(rows, "rhs"), "40 40 60 60 60");
    assert_contains(result.messages, "(FLAG_Dim[]){m, rhs}");
    assert_string_equal(entries(), "lu/reference d 24 40 reference 8 device on\n"
                                   "lu/reference d 24 60 reference 8 device on\n");

    FLAG_Dim nb = 0;
    assert_success(FLAG_Set_context(scratch_context(FLAG_Get_backend())));
    assert_success(FLAG_Tuning_load(scratch_path(cli(0, "printf %%s tables/*.txt").output)));
    assert_success(FLAG_Tuning_get_for("lu/reference", FLAG_DOUBLE, 2, (FLAG_Dim[]){30, 50}, NULL,
                                       &nb, NULL, NULL));
    assert_int_equal(nb, 8);
}

TEST(bad_usage_is_refused)
{
    assert_refused(TUNE "chol none.c", "none.c");
    assert_refused(TUNE "spdinv none.c", "takes no variant of yours");
    assert_refused(TUNE "chol --variant mine", "'mine' is not one of");
    assert_string_equal(cli(0, "ls").output, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_variant_gets_an_entry_beside_the_librarys),
        library_test(the_sketch_is_tuned_apart_from_true_pivoting),
        library_test(a_faulty_variant_is_dropped_and_the_search_goes_on),
        library_test(so_is_one_in_an_operations_file),
        library_test(an_operation_of_the_users_has_an_entry_for_each_variant),
        library_test(bad_usage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
